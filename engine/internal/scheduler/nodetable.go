package scheduler

import (
	"cmp"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// nodeTable holds what follows from the nodes' specs alone. Between one state and the next, only
// the nodes whose spec differs are looked at again.
type nodeTable struct {
	version int64
	// generation grows whenever a spec differs, and changed has the one in which each node last did.
	generation int64
	changed    []int64
	// specs is nil where a node is gone.
	specs []*cluster.NodeSpec
	count int

	// ranks is each node's place in name order, or empty until it is asked for.
	ranks       []int32
	perNode     topology
	topologies  map[string]*topology
	columns     map[columnKey]*specColumn
	columnsMade int32
	classes     map[string]*classes
	indexes     []nodeIndex
}

func newNodeTable() *nodeTable {
	return &nodeTable{version: -1, perNode: topology{unique: true}, topologies: map[string]*topology{}, columns: map[columnKey]*specColumn{}, classes: map[string]*classes{}}
}

// A nodeIndex is what a plugin keeps about all nodes, for all its frameworks.
type nodeIndex interface {
	// nodeChanged is given nil for a node that is not there.
	nodeChanged(was, now *cluster.NodeSpec)
}

// nodeIndexOf gives the index of some type, which starts as its zero value.
func nodeIndexOf[T any, P interface {
	*T
	nodeIndex
}](t *nodeTable) P {
	for _, index := range t.indexes {
		if found, is := index.(P); is {
			return found
		}
	}
	index := P(new(T))
	t.indexes = append(t.indexes, index)
	return index
}

func (t *nodeTable) notify(was, now *cluster.NodeSpec) {
	for _, index := range t.indexes {
		index.nodeChanged(was, now)
	}
}

func (t *nodeTable) follow(st *cluster.State) {
	if t.version == st.NodeVersion {
		return
	}
	t.version, t.count = st.NodeVersion, st.NodeCount()
	next := t.generation + 1
	if len(st.Nodes) < len(t.specs) {
		for _, was := range t.specs[len(st.Nodes):] {
			t.notify(was, nil)
		}
		t.specs, t.changed = t.specs[:len(st.Nodes)], t.changed[:len(st.Nodes)]
		t.generation = next
	}
	for len(t.specs) < len(st.Nodes) {
		t.specs, t.changed = append(t.specs, nil), append(t.changed, next)
		t.generation = next
	}
	for id := range st.Nodes {
		was, spec := t.specs[id], st.Nodes[id].NodeSpec
		if st.Nodes[id].Gone {
			spec = nil
		}
		if spec == was {
			continue
		}
		t.specs[id], t.changed[id], t.generation = spec, next, next
		if spec != nil && (was == nil || was.Name != spec.Name) {
			t.ranks = t.ranks[:0]
		}
		t.notify(was, spec)
	}
	for id := len(t.perNode.domains); id < len(t.specs); id++ {
		t.perNode.domains = append(t.perNode.domains, int32(id))
	}
	t.perNode.size = len(t.specs)
}

func (t *nodeTable) nameRanks() []int32 {
	if len(t.ranks) > 0 {
		return t.ranks
	}
	order := make([]int, 0, t.count)
	for id, spec := range t.specs {
		if spec != nil {
			order = append(order, id)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(t.specs[a].Name, t.specs[b].Name) })
	t.ranks = resized(t.ranks, len(t.specs))
	for rank, id := range order {
		t.ranks[id] = int32(rank)
	}
	return t.ranks
}

// updateColumn recomputes a column's values for the nodes that changed after a generation.
func updateColumn[T any](t *nodeTable, column []T, since int64, compute func(*cluster.NodeSpec) T) []T {
	column = append(column, make([]T, max(0, len(t.specs)-len(column)))...)[:len(t.specs)]
	for id, generation := range t.changed {
		if generation > since {
			column[id] = compute(t.specs[id])
		}
	}
	return column
}
