package scheduler

import (
	"math"
	"math/bits"
	"time"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// countedVictims is how many victims a victimRange can tell from more.
const countedVictims = 4

// victimRange sums up, for some nodes, what the preemption of pods up to one priority could achieve.
// It covers only the nodes that have a pod of just that priority.
type victimRange struct {
	// first is the first of those nodes by name, or NoNode.
	first cluster.NodeID
	// lowest is the lowest priority there, and latest the latest start at the tree's priority.
	lowest int32
	latest time.Duration
	// after has the most room that one victim can leave, two, and so on. Its last is for any number.
	after [countedVictims + 1]cluster.Room
}

func victimsOn(st *cluster.State, node cluster.NodeID, priority int32) victimRange {
	r := victimRange{first: cluster.NoNode, lowest: priority, latest: math.MinInt64}
	if int(node) >= len(st.Nodes) || st.Nodes[node].Gone {
		return r
	}
	// largest has the largest requests of each resource, in falling order.
	var largest [countedVictims]cluster.Room
	free := st.Nodes[node].Free()
	all := free
	for _, pod := range st.PodsOn(node) {
		t := pod.Template
		if t.Priority > priority {
			continue
		}
		if r.lowest = min(r.lowest, t.Priority); t.Priority == priority {
			r.first, r.latest = node, max(r.latest, pod.Started)
		}
		freed := t.Takes()
		all = all.Plus(freed)
		for i := range largest {
			largest[i], freed = largest[i].Max(freed), largest[i].Min(freed)
		}
	}
	for i := range largest {
		free = free.Plus(largest[i])
		r.after[i] = free
	}
	r.after[countedVictims] = all
	return r
}

// leastCost is at most that of making room on any of the nodes, with victims whose top priority is the tree's.
func (r *victimRange) leastCost(priority int32, need *cluster.Room) (c cost, possible bool) {
	if r.first == cluster.NoNode || !r.after[countedVictims].Covers(need) {
		return aboveAnyCost, false
	}
	c = cost{topPriority: priority, prioritySum: int64(priority) - math.MinInt32, victims: 1, started: r.latest}
	for ; !r.after[c.victims-1].Covers(need); c.victims++ {
		c.prioritySum += int64(r.lowest) - math.MinInt32
	}
	return c, true
}

// victimTree is a complete binary tree over all nodes, laid out like a loadTree, for one priority.
type victimTree struct {
	priority int32
	// It is as of this many switches of state, and this far into the journal.
	switches int64
	read     int
	ranges   []victimRange
	// current is by vertex.
	current []bool
}

func (t *victimTree) leaves() int { return len(t.ranges) / 2 }

// victimTree gives that of a priority, true of the scheduler's state.
func (s *Scheduler) victimTree(priority int32) *victimTree {
	t := remember(&s.victimTrees, priority, func() *victimTree { return &victimTree{priority: priority} })
	if t.switches != s.switches || t.leaves() < len(s.st.Nodes) {
		vertices := 2 << bits.Len(uint(len(s.st.Nodes)))
		t.switches, t.read, t.ranges, t.current = s.switches, s.read, resized(t.ranges, vertices), zeroed(t.current, vertices)
		s.work += int64(len(s.st.Nodes))
	}
	for ; t.read < s.read; t.read++ {
		if node := s.st.Journal[t.read].Node; node != cluster.NoNode {
			for i := t.leaves() + int(node); i >= root && t.current[i]; i /= 2 {
				t.current[i] = false
			}
		}
	}
	t.refresh(root, s.st, s.nodes.order.ranks())
	return t
}

func (t *victimTree) refresh(i int, st *cluster.State, ranks []int32) {
	if t.current[i] {
		return
	}
	t.current[i] = true
	r := &t.ranges[i]
	if i >= t.leaves() {
		*r = victimsOn(st, cluster.NodeID(i-t.leaves()), t.priority)
		return
	}
	t.refresh(2*i, st, ranks)
	t.refresh(2*i+1, st, ranks)
	a, b := &t.ranges[2*i], &t.ranges[2*i+1]
	if a.first == cluster.NoNode || b.first != cluster.NoNode && ranks[b.first] < ranks[a.first] {
		a, b = b, a
	}
	if *r = *a; b.first != cluster.NoNode {
		r.lowest, r.latest = min(a.lowest, b.lowest), max(a.latest, b.latest)
		for k := range r.after {
			r.after[k] = a.after[k].Max(b.after[k])
		}
	}
}
