package sim

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/dra"
	"github.com/schedtest/sched-test/engine/internal/natural"
)

// waiting is a pod in the queue. It is stale once the pod's slot has another ticket.
type waiting struct {
	pod      cluster.PodID `state:"keyed"`
	priority int32         `state:"derived"`
	ticket   int32         `state:"keyed"`
	daemon   bool          `state:"derived"`
	// claimless is the template that the pod was made with, if that can have no claim of the pod's own.
	claimless *cluster.Template `state:"cache"`
}

// plain is as the function, but mostly spares a look into the pod's spec.
func (w waiting) plain(p *cluster.Pod) bool {
	return p.Template == w.claimless && p.Pinned == cluster.NoNode && p.Nominated == cluster.NoNode || plain(p)
}

// before orders by priority, then DaemonSets ahead of others, then by arrival.
func before(a, b waiting) int {
	switch {
	case a.priority != b.priority:
		return cmp.Compare(b.priority, a.priority)
	case a.daemon != b.daemon:
		return natural.TrueLast(b.daemon, a.daemon)
	}
	return cmp.Compare(a.ticket, b.ticket)
}

// queue holds the pods that have no node.
type queue struct {
	// active is what the scheduler tries in this round.
	active []waiting `state:"keyed"`
	// unschedulable pods wait for something to be freed. retryable ones are tried after a placement too.
	unschedulable, retryable []waiting `state:"keyed"`
	freed, placed            bool      `state:"keyed"`
	// tickets has, for each pod's slot, its ticket or zero.
	tickets    []int32 `state:"derived"`
	lastTicket int32   `state:"derived"`
	// settledTicket was the last when the cluster last settled. The pods up to it have waited.
	settledTicket int32 `state:"derived"`
	// failed is the template that last found no node, when the journal had failedAt entries.
	failed   *cluster.Template `state:"cache"`
	failedAt int               `state:"cache"`
}

func (q *queue) clone() queue {
	c := *q
	c.active, c.unschedulable, c.retryable = slices.Clone(q.active), slices.Clone(q.unschedulable), slices.Clone(q.retryable)
	c.tickets, c.failed = slices.Clone(q.tickets), nil
	return c
}

func (q *queue) observe(st *cluster.State, c *cluster.Change) {
	switch c.Kind {
	case cluster.PodCreated:
		for int(c.Pod) >= len(q.tickets) {
			q.tickets = append(q.tickets, 0)
		}
		q.lastTicket++
		q.tickets[c.Pod] = q.lastTicket
		if !st.Pods[c.Pod].Pending() {
			// A snapshot's pod comes with its node.
			return
		}
		w := waiting{pod: c.Pod, priority: c.Template.Priority, ticket: q.lastTicket, daemon: st.Workloads[c.Owner].Traits().PerNode}
		if !c.Template.NamesClaims() && !c.Template.MayUseDevices() {
			w.claimless = c.Template
		}
		q.active = append(q.active, w)
	case cluster.PodBound:
		q.tickets[c.Pod], q.placed = 0, true
	case cluster.PodRemoved:
		q.tickets[c.Pod], q.freed = 0, q.freed || c.Node != cluster.NoNode
	case cluster.PodReadinessChanged:
	default:
		q.freed = true
	}
}

func (q *queue) stale(w waiting) bool { return q.tickets[w.pod] != w.ticket }

// refill starts a round, with the new pods and those that may have better luck than last time.
func (q *queue) refill() {
	if q.freed {
		q.active, q.unschedulable = append(q.active, q.unschedulable...), q.unschedulable[:0]
	}
	if q.freed || q.placed {
		q.active, q.retryable = append(q.active, q.retryable...), q.retryable[:0]
	}
	q.freed, q.placed = false, false
	q.active = slices.DeleteFunc(q.active, q.stale)
	// The next pod comes last, where it is cheap to take off and put back.
	slices.SortFunc(q.active, func(a, b waiting) int { return before(b, a) })
}

func (q *queue) pop() (waiting, bool) {
	for len(q.active) > 0 {
		next := q.active[len(q.active)-1]
		if q.active = q.active[:len(q.active)-1]; !q.stale(next) {
			return next, true
		}
	}
	return waiting{}, false
}

func (q *queue) settled() { q.settledTicket = q.lastTicket }

// candidates yields the pods that a race may try next: one of each run of like pods. A new pod may
// be overtaken by any other, since it might as well have been made later. One that has waited is
// in the queue for certain, so it keeps its place ahead of lower priorities.
func (q *queue) candidates(st *cluster.State) iter.Seq[cluster.PodID] {
	return func(yield func(cluster.PodID) bool) {
		q.refill()
		// seen has a bit for each template.
		var seen []uint64
		floor := int32(math.MinInt32)
		for _, next := range slices.Backward(q.active) {
			if next.priority < floor {
				return
			}
			if next.ticket <= q.settledTicket {
				floor = next.priority
			}
			if p := &st.Pods[next.pod]; next.plain(p) {
				word, bit := int(p.Template.ID/64), uint64(1)<<(p.Template.ID%64)
				if word >= len(seen) {
					seen = append(seen, make([]uint64, word+1-len(seen))...)
				}
				if seen[word]&bit != 0 {
					continue
				}
				seen[word] |= bit
			}
			if !yield(next.pod) {
				return
			}
		}
	}
}

// take removes one of the candidates.
func (q *queue) take(pod cluster.PodID) waiting {
	i := slices.IndexFunc(q.active, func(w waiting) bool { return w.pod == pod })
	taken := q.active[i]
	q.active = slices.Delete(q.active, i, i+1)
	return taken
}

func (q *queue) retry(w waiting) { q.active = append(q.active, w) }

func (q *queue) addUnschedulable(w waiting, retryable bool) {
	if retryable {
		q.retryable = append(q.retryable, w)
	} else {
		q.unschedulable = append(q.unschedulable, w)
	}
}

// plain reports whether nothing but its template decides where a pod can go.
func plain(p *cluster.Pod) bool {
	return p.Pinned == cluster.NoNode && p.Nominated == cluster.NoNode && !p.Template.NamesClaims() && !dra.HasShownClaims(p)
}

func (q *queue) noteFailure(st *cluster.State, p *cluster.Pod) {
	if plain(p) {
		q.failed, q.failedAt = p.Template, len(st.Journal)
	}
}

// failsLikeLast reports whether an equal pod has just found no node, and nothing changed since.
func (q *queue) failsLikeLast(st *cluster.State, p *cluster.Pod) bool {
	return p.Template == q.failed && len(st.Journal) == q.failedAt && plain(p)
}

// Queue yields the pending pods in the order in which they are tried, each with a number for the
// list that it is on and, in a race, for whether it has waited.
func (w *World) Queue() iter.Seq2[cluster.PodID, int] {
	type listed struct {
		waiting
		list int
	}
	var all []listed
	for list, pods := range [][]waiting{w.queue.active, w.queue.unschedulable, w.queue.retryable} {
		for _, pod := range pods {
			if !w.queue.stale(pod) {
				entry := listed{pod, 2 * list}
				if w.racing && pod.ticket <= w.queue.settledTicket {
					entry.list++
				}
				all = append(all, entry)
			}
		}
	}
	slices.SortFunc(all, func(a, b listed) int { return before(a.waiting, b.waiting) })
	return func(yield func(cluster.PodID, int) bool) {
		for _, entry := range all {
			if !yield(entry.pod, entry.list) {
				return
			}
		}
	}
}

// Backlog is how many pods the scheduler has yet to try, at most.
func (w *World) Backlog() int { return len(w.queue.active) }
