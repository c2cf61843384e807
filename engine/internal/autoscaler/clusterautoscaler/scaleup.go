package clusterautoscaler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/quantity"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

const (
	// The autoscaler waits for more while all pending pods are newer than this.
	pendingGrace    = 2 * time.Second
	gpuPendingGrace = 30 * time.Second
	delayAfterAdd   = 10 * time.Minute
	mostNodesAtOnce = 1000

	gpu = "nvidia.com/gpu"
)

// restoreMinimums stands for the cloud provider, which replaces the nodes that a pool lacks.
func (l *Loop) restoreMinimums(ch choice.Chooser) (ordered bool) {
	for _, pool := range l.pools {
		c := l.nodeCounts(l.host.State(), pool)
		if c.size >= pool.Min {
			continue
		}
		shapes := balancedShapes(l.shapeCounts(pool), zonePreference(l.host.State(), pool, ch), pool.Min-c.size)
		if len(shapes) == 0 {
			continue
		}
		l.order(l.host.State().Now, pool, shapes)
		autoscaler.Announce(l.host, "pool %s grows from %d to %d, its minimum", pool.Name, c.size, pool.Min)
		ordered = true
	}
	return ordered
}

// zonePreference orders a pool's shapes, for when zones have equally many nodes. It leaves out those in an outage.
func zonePreference(st *cluster.State, pool *Pool, ch choice.Chooser) []int {
	var order []int
	for i, shape := range pool.Shapes {
		if _, lost := st.OutageOf(shape.Object.Labels); !lost {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(pool.Shapes[a].Zone(), pool.Shapes[b].Zone()) })
	for i := 0; i < len(order)-1; i++ {
		var names []string
		for _, shape := range order[i:] {
			names = append(names, "zone "+pool.Shapes[shape].Zone())
		}
		pick := i + ch.Option(choice.Tie{Kind: choice.Other, What: "where pool " + pool.Name + " grows sooner"}, names)
		shape := order[pick]
		order = slices.Insert(slices.Delete(order, pick, pick+1), i, shape)
	}
	return order
}

// balancedShapes deals new nodes, each to the zone that has fewest.
func balancedShapes(byShape, preference []int, nodes int) []int {
	if len(preference) == 0 {
		return nil
	}
	shapes := make([]int, nodes)
	for i := range shapes {
		shapes[i] = emptiestFirst(preference, byShape)[0]
		byShape[shapes[i]]++
	}
	return shapes
}

func emptiestFirst(preference, nodes []int) []int {
	return slices.SortedStableFunc(slices.Values(preference), func(a, b int) int { return cmp.Compare(nodes[a], nodes[b]) })
}

// demand is the pending pods that no node has room for, even among those that are booting.
type demand struct {
	// booting has the booting nodes, with the pods that they will take. It is nil if there are no such nodes, or no pods.
	booting *binpacker
	pods    []cluster.PodID
	// nextChange is when a pod that is too new will count.
	nextChange time.Duration
}

// waitingPods is the demand if no node is booting.
func (l *Loop) waitingPods(why *autoscaler.Explanation) demand {
	st := l.host.State()
	d := demand{nextChange: cluster.Never}
	var expendable, delayed int
	for id, pod := range st.PendingPods() {
		if pod.Pinned != cluster.NoNode || pod.Nominated != cluster.NoNode || !l.host.Queued(st, id) {
			continue
		}
		switch delay := scaleUpDelay(pod.Template); {
		case pod.Template.Priority < expendablePriority:
			expendable++
		case st.Now-pod.Created < delay:
			delayed++
			d.nextChange = min(d.nextChange, st.Now+min(delay-(st.Now-pod.Created), cluster.Never-st.Now))
		default:
			d.pods = append(d.pods, id)
		}
	}
	if expendable > 0 {
		why.Addf("no pool grows for %s with a priority below %d", autoscaler.Count(expendable, "pending pod"), expendablePriority)
	}
	if delayed > 0 {
		why.Addf("no pool grows for %s before %s, by the annotation pod-scale-up-delay", autoscaler.Count(delayed, "pending pod"), autoscaler.Span(d.nextChange))
	}
	return d
}

// ScaleUpWork is about what the next scan would cost to find nodes for the pods that are pending now.
func (l *Loop) ScaleUpWork() int {
	if !slices.ContainsFunc(l.pools, func(pool *Pool) bool { return l.nodeCounts(l.host.State(), pool).size < pool.Max }) {
		return 0
	}
	return 2 * packWork * len(l.waitingPods(nil).pods)
}

// demand needs a why if the options for it are to have one.
func (l *Loop) demand(why *autoscaler.Explanation) demand {
	st, d := l.host.State(), l.waitingPods(why)
	l.work += packWork * int64(len(d.pods))
	if len(d.pods) > 0 && len(l.booting) > 0 {
		d.pods = sortedByRank(st, d.pods, func(t *cluster.Template) float64 { return float64(t.Priority) })
		d.booting = newBinpacker(l.host, d.pods, why != nil)
		for _, n := range l.booting {
			d.booting.added.add(d.booting.start(n.pool, n.shape), d.booting.placer.Free)
		}
		d.pods = slices.DeleteFunc(d.pods, func(id cluster.PodID) bool { return d.booting.place(id) != cluster.NoNode })
	}
	return d
}

func scaleUpDelay(t *cluster.Template) (delay time.Duration) {
	if text, annotated := t.Pod.Annotations[annotationPrefix+"pod-scale-up-delay"]; annotated {
		// Upstream too goes on without an annotation that is no duration.
		delay, _ = time.ParseDuration(text)
	}
	return delay
}

// graceEnd is when the oldest of the pods has been pending long enough to act on.
func (d *demand) graceEnd(st *cluster.State) time.Duration {
	oldest, oldestGPU := cluster.Never, cluster.Never
	for _, id := range d.pods {
		p := &st.Pods[id]
		if oldest = min(oldest, p.Created); p.Template.Requests.Of(gpu) > 0 {
			oldestGPU = min(oldestGPU, p.Created)
		}
	}
	if oldestGPU != cluster.Never {
		return oldestGPU + gpuPendingGrace
	}
	return oldest + pendingGrace
}

// scaleUp adds nodes to the pool that would waste least of them: ScaleUp in
// core/scaleup/orchestrator/orchestrator.go, with expander/waste. If it adds none, nextChange is when it may.
func (l *Loop) scaleUp(ch choice.Chooser) (scaledUp bool, nextChange time.Duration) {
	now := l.host.State().Now
	d := l.demand(nil)
	if d.booting != nil {
		defer d.booting.st.Discard()
	}
	if len(d.pods) == 0 {
		return false, d.nextChange
	}
	if end := d.graceEnd(l.host.State()); end > now {
		return false, min(d.nextChange, end)
	}
	var options []option
	for _, pool := range l.pools {
		if o := l.option(&d, pool, choice.First{}, nil); len(o.shapes) > 0 {
			options = append(options, o)
		}
	}
	if len(options) == 0 {
		return false, d.nextChange
	}
	slices.SortStableFunc(options, func(a, b option) int { return cmp.Compare(a.waste(), b.waste()) })
	var tied []string
	for _, o := range options {
		if o.waste() == options[0].waste() {
			tied = append(tied, "pool "+o.pool.Name)
		}
	}
	pick := 0
	if len(tied) > 1 {
		pick = ch.Option(choice.Tie{Kind: choice.Other, What: "the pool that grows"}, tied)
	}
	best := options[pick]
	if best.zoneByChance && !ch.Canonical() {
		best = l.option(&d, best.pool, ch, nil)
	}
	if l.host.Recording() {
		autoscaler.Announce(l.host, "%s", best.describe(now, slices.Delete(options, pick, pick+1)))
	}
	l.order(now, best.pool, best.shapes)
	l.cooldownEnd = max(l.cooldownEnd, now+delayAfterAdd)
	return true, now
}

// option is what one pool could do for the pending pods.
type option struct {
	pool *Pool
	size int
	// shapes has an entry for each new node.
	shapes           []int
	pods             int
	requested, added cluster.Resources
	// zoneByChance means that another preference among zones might give other nodes.
	zoneByChance bool
}

func (o *option) wasted(r quantity.Resource) float64 {
	added := o.added.Of(quantity.Names[r])
	return float64(added-o.requested.Of(quantity.Names[r])) / float64(max(added, 1))
}

func (o *option) waste() float64 { return o.wasted(quantity.CPU) + o.wasted(quantity.Memory) }

// option packs the pods, largest first, into as few new nodes as it can: Estimate in
// estimator/binpacking_estimator.go.
func (l *Loop) option(d *demand, pool *Pool, ch choice.Chooser, why *autoscaler.Explanation) option {
	c := l.nodeCounts(l.host.State(), pool)
	o := option{pool: pool, size: c.size}
	if tooManyUnready(c.unready, c.size) {
		why.Addf("%d of its %d nodes are unready", c.unready, c.size)
		return o
	}
	room := min(pool.Max-c.size, mostNodesAtOnce)
	if room <= 0 {
		why.Addf("it is at its maximum of %d", pool.Max)
		return o
	}
	l.work += packWork * int64(len(d.pods))
	preference := zonePreference(l.host.State(), pool, ch)
	pods := sortedByRank(l.host.State(), d.pods, func(t *cluster.Template) float64 { return share(&t.Requests, pool.Shapes[0]) })
	var pack *binpacker
	if d.booting != nil {
		pack = d.booting.fork()
	} else {
		pack = newBinpacker(l.host, pods, why != nil)
	}
	defer pack.st.Discard()
	pods = pack.keepSchedulable(pods, pool, preference, why)
	byShape := l.shapeCounts(pool)
	var unfit *cluster.Template
	for _, id := range pods {
		t := pack.st.Pods[id].Template
		if t == unfit {
			continue
		}
		node := pack.place(id)
		if node != cluster.NoNode && pack.old.has(node) {
			continue
		}
		if node == cluster.NoNode {
			shape := -1
			if len(o.shapes) < room {
				shape = pack.placeOnNew(id, pool, emptiestFirst(preference, byShape), why)
			}
			if shape < 0 {
				unfit = t
				continue
			}
			byShape[shape]++
			o.shapes = append(o.shapes, shape)
			o.added.Add(&pool.Shapes[shape].Allocatable, 1)
		}
		o.pods++
		o.requested.Add(&t.Requests, 1)
	}
	o.zoneByChance = slices.Min(byShape) != slices.Max(byShape)
	return o
}

func share(requests *cluster.Resources, n *cluster.NodeSpec) float64 {
	return float64(requests.CPU)/float64(max(n.Allocatable.CPU, 1)) + float64(requests.Memory)/float64(max(n.Allocatable.Memory, 1))
}

func (o *option) describe(now time.Duration, others []option) string {
	var text strings.Builder
	fmt.Fprintf(&text, "pool %s grows from %d to %d for %s, ready at %s: they would leave %.0f%% of the new cpu and %.0f%% of the new memory unused",
		o.pool.Name, o.size, o.size+len(o.shapes), autoscaler.Count(o.pods, "pending pod"), autoscaler.Span(now+o.pool.BootTime), o.wasted(quantity.CPU)*100, o.wasted(quantity.Memory)*100)
	for _, other := range others {
		fmt.Fprintf(&text, "; in pool %s, %.0f%% and %.0f%%", other.pool.Name, other.wasted(quantity.CPU)*100, other.wasted(quantity.Memory)*100)
	}
	return text.String()
}

func (l *Loop) explainScaleUp() []string {
	st, lines := l.host.State(), &autoscaler.Explanation{}
	d := l.demand(lines)
	for _, pool := range l.pools {
		c := l.nodeCounts(st, pool)
		if i := slices.IndexFunc(l.booting, func(n newNode) bool { return n.pool.Name == pool.Name }); i >= 0 {
			lines.Addf("pool %s has %s booting, the first until %s", pool.Name, autoscaler.Count(c.booting, "node"), autoscaler.Span(l.booting[i].readyAt))
		}
		if c.size < pool.Min && len(zonePreference(st, pool, choice.First{})) > 0 {
			lines.Addf("pool %s is below its minimum of %d, and will grow during a `wait`", pool.Name, pool.Min)
		}
		if len(d.pods) == 0 {
			continue
		}
		why := &autoscaler.Explanation{}
		if o := l.option(&d, pool, choice.First{}, why); len(o.shapes) > 0 {
			lines.Addf("pool %s could add %s for %s; the cluster autoscaler looks every %s of a `wait`, and a node takes %s to boot",
				pool.Name, autoscaler.Count(len(o.shapes), "node"), autoscaler.Count(o.pods, "pending pod"), autoscaler.Span(scanPeriod), autoscaler.Span(pool.BootTime))
		} else {
			why.Clauses = why.Clauses[:min(len(why.Clauses), 3)]
			lines.Addf("pool %s does not grow for %s: %s", pool.Name, autoscaler.Count(len(d.pods), "pending pod"), why)
		}
	}
	return lines.Clauses
}
