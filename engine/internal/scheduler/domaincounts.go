package scheduler

import "github.com/schedtest/sched-test/engine/internal/cluster"

// domainCounts sums, in each domain of a topology, the weights of the placed pods that a rule cares about.
type domainCounts struct {
	index    int
	topology *topology
	byDomain []int32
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
	t.index, t.byDomain = len(f.counts), f.s.frameworks.spareCounts.take()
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

func (t *domainCounts) reset() {
	t.byDomain, t.pods = zeroed(t.byDomain, t.topology.size), 0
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
	if t.minimum != nil {
		t.minimum.update(before, t.byDomain[domain])
	}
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
