package scheduler

import (
	"cmp"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// domainCounts sums, in each domain of a topology, the weights of the placed pods that a rule cares about.
type domainCounts struct {
	index    int
	topology *topology
	// byDomain is zero up to its capacity, apart from what has been added since the last reset.
	byDomain []int32
	// If the topology was unique at that reset, used has the nodes whose count has left zero, some of them twice.
	sparse bool
	used   []nodeDomain
	// pods is how many additions the counts hold.
	pods int32

	// locate, if set, overrides the topology: it may leave a node's pods out with noDomain.
	locate func(cluster.NodeID) int32
	// skipTerminating leaves out terminating pods.
	skipTerminating bool
	// onlyMovedPods keeps the counts at zero, so that only a nodeCopy differs.
	onlyMovedPods bool
	// scope is how far a change to a count bears on filtering.
	scope scope
	// unskipsFilter means that the Filter ignores nominated pods while no pod counts at all.
	unskipsFilter bool
	// minimum, if set, is kept current.
	minimum *minimumCount
}

type nodeDomain struct {
	node   cluster.NodeID
	domain int32
}

type scope uint8

const (
	scoresOnly scope = iota
	ownDomain
	everyNode
)

// contribution is what each pod of some template adds to some counts.
type contribution struct {
	counts *domainCounts
	weight int32
}

func (f *framework) newDomainCounts(t domainCounts) *domainCounts {
	t.index = len(f.counts)
	f.counts = append(f.counts, &t)
	f.stale = true
	return &t
}

// domainOf is where the pods on a node count.
func (t *domainCounts) domainOf(node cluster.NodeID) int32 {
	if t.locate != nil {
		return t.locate(node)
	}
	return t.topology.domains[node]
}

// release zeroes the counts, at the cost of those that were used, and gives up their memory.
func (t *domainCounts) release(pool *spares[[]int32]) {
	if !t.sparse {
		clear(t.byDomain)
	}
	for _, u := range t.used {
		t.byDomain[u.domain] = 0
	}
	if t.byDomain != nil {
		*pool = append(*pool, t.byDomain)
	}
	t.byDomain, t.used = nil, t.used[:0]
}

func (t *domainCounts) reset(pool *spares[[]int32]) {
	t.release(pool)
	t.byDomain, t.pods, t.sparse = resized(pool.take(), t.topology.size), 0, t.topology.unique
	if t.minimum != nil {
		t.minimum.domainsAt = 0
	}
}

func (t *domainCounts) add(node cluster.NodeID, weight, times int32) {
	domain := t.domainOf(node)
	if domain == noDomain || t.onlyMovedPods {
		return
	}
	before := t.byDomain[domain]
	t.byDomain[domain] += weight * times
	t.pods += times
	if t.sparse && before == 0 {
		t.noteUse(nodeDomain{node, domain})
	}
	if t.minimum != nil {
		t.minimum.update(before, t.byDomain[domain])
	}
}

func (t *domainCounts) noteUse(u nodeDomain) {
	if len(t.used) > 2*len(t.byDomain) {
		slices.SortFunc(t.used, func(a, b nodeDomain) int { return cmp.Compare(a.node, b.node) })
		t.used = slices.Compact(t.used)
	}
	t.used = append(t.used, u)
}

// inDomainOf is the count in a node's domain, and whether it has one.
func (t *domainCounts) inDomainOf(node cluster.NodeID) (count int32, labelled bool) {
	domain := t.topology.domains[node]
	if domain == noDomain {
		return 0, false
	}
	return t.byDomain[domain], true
}

// delta is what a nodeCopy adds to the count in its node's domain.
func (t *domainCounts) delta(n *nodeInfo) int32 {
	if n.modified == nil {
		return 0
	}
	return n.modified.deltas[t.index]
}

// occupied reports whether a pod counts in the node's domain.
func (t *domainCounts) occupied(n *nodeInfo) bool {
	count, _ := t.inDomainOf(n.id)
	return count+t.delta(n) > 0
}
