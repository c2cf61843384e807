package scheduler

import (
	"iter"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// nodeTable holds what follows from the nodes' specs alone. Between one state and the next, only
// the nodes whose spec differs are looked at again.
type nodeTable struct {
	version int64
	// generation counts the specs that have differed, and recent has the nodes of the latest of them.
	generation int64
	recent     []cluster.NodeID
	// specs is nil where a node is gone.
	specs []*cluster.NodeSpec
	count int

	order       nameOrder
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
	nodeChanged(node cluster.NodeID, was, now *cluster.NodeSpec)
}

// nodeIndexOf gives the index of some type, which is built on first use.
func nodeIndexOf[T any, P interface {
	*T
	nodeIndex
}](t *nodeTable) P {
	if index, found := firstOfType[P](t.indexes); found {
		return index
	}
	index := P(new(T))
	for id, spec := range t.specs {
		index.nodeChanged(cluster.NodeID(id), nil, spec)
	}
	t.indexes = append(t.indexes, index)
	return index
}

// follow takes all that has changed in the state since the last call, or nil if that is not known.
func (t *nodeTable) follow(st *cluster.State, changes []cluster.Change) {
	if t.version == st.NodeVersion {
		return
	}
	t.version, t.count = st.NodeVersion, st.NodeCount()
	for id := len(st.Nodes); id < len(t.specs); id++ {
		t.set(cluster.NodeID(id), nil)
	}
	t.specs = extended(t.specs, len(st.Nodes))
	update := func(id cluster.NodeID) {
		if n := &st.Nodes[id]; n.Gone {
			t.set(id, nil)
		} else {
			t.set(id, n.NodeSpec)
		}
	}
	if changes == nil {
		for id := range st.Nodes {
			update(cluster.NodeID(id))
		}
	}
	for i := range changes {
		if changes[i].Kind == cluster.NodeChanged {
			update(changes[i].Node)
		}
	}
	for id := len(t.perNode.domains); id < len(t.specs); id++ {
		t.perNode.domains = append(t.perNode.domains, int32(id))
	}
	if t.perNode.size != len(t.specs) {
		// Slots that hold no node have come or gone, which only the lengths of columns show.
		t.perNode.size = len(t.specs)
		t.noteChange(cluster.NoNode)
	}
}

func (t *nodeTable) set(id cluster.NodeID, spec *cluster.NodeSpec) {
	was := t.specs[id]
	if spec == was {
		return
	}
	t.specs[id] = spec
	t.noteChange(id)
	if spec != nil {
		t.order.name(id, spec.Name)
	}
	for _, index := range t.indexes {
		index.nodeChanged(id, was, spec)
	}
}

func (t *nodeTable) noteChange(id cluster.NodeID) {
	if keep := len(t.specs) + 16; len(t.recent) >= 2*keep {
		t.recent = append(t.recent[:0], t.recent[len(t.recent)-keep:]...)
	}
	t.recent = append(t.recent, id)
	t.generation++
}

// changedSince yields at least the nodes whose spec has changed after a generation, and the slots from known on.
func (t *nodeTable) changedSince(generation int64, known int) iter.Seq[cluster.NodeID] {
	return func(yield func(cluster.NodeID) bool) {
		behind := int(t.generation - generation)
		if known = min(known, len(t.specs)); behind > min(len(t.recent), known) {
			behind, known = 0, 0
		}
		for _, id := range t.recent[len(t.recent)-behind:] {
			if id != cluster.NoNode && int(id) < known && !yield(id) {
				return
			}
		}
		for id := known; id < len(t.specs); id++ {
			if !yield(cluster.NodeID(id)) {
				return
			}
		}
	}
}
