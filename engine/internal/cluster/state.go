// Package cluster holds the state of a simulated cluster and the indexes over it.
//
// The state is a few flat slices of small records that point at immutable data, so a clone
// is a few copies of memory. Records are read directly and changed through State's methods,
// which keep the indexes and the journal current. A pointer to a record lasts only until the
// next record of its type is added.
package cluster

import (
	"math"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

// Never is the time of a timer that is not set.
const Never = time.Duration(math.MaxInt64)

// State is a cluster at one instant.
type State struct {
	// Kubernetes is the version that is simulated. It is set once, before anything is added.
	Kubernetes kubeversion.Version `state:"derived"`
	// Now is virtual time. What a snapshot shows happened before zero.
	Now       time.Duration `state:"keyed"`
	Nodes     []Node        `state:"keyed"`
	Pods      []Pod         `state:"keyed"`
	Workloads []Workload    `state:"keyed"`
	// Outages is sorted, and never changed in place.
	Outages []Outage `state:"keyed"`
	// NodeVersion and ObjectVersion change with any NodeSpec, and with the catalog. Related states
	// that have the same version have the same content, so caches keyed by them outlive clones.
	NodeVersion, ObjectVersion int64 `state:"cache"`
	// Journal lists the changes since the state was made or cloned.
	Journal []Change `state:"cache"`
	// Pace is set during a transition. With none, as in a clone, pods start and stop at once.
	Pace Pace `state:"derived"`

	shared          *shared                        `state:"cache"`
	nodeByName      nameIndex[string, NodeID]      `state:"derived"`
	workloadByKey   nameIndex[api.Key, WorkloadID] `state:"derived"`
	staticPods      []WorkloadID                   `state:"derived"`
	catalog         catalog                        `state:"keyed"`
	firstOfTemplate []PodID                        `state:"derived"`
	firstPending    PodID                          `state:"derived"`
	freePods        []PodID                        `state:"derived"`
	nodeCount       int                            `state:"derived"`
}

// New makes an empty cluster.
func New() *State {
	return &State{shared: newShared(), firstPending: NoPod}
}

// Clone makes an independent state with an empty journal. Related states share caches, so they
// belong to one goroutine.
func (s *State) Clone() *State {
	s.nodeByName.share()
	s.workloadByKey.share()
	s.catalog.share()
	c := *s
	spare := s.shared.takeRecords()
	c.Journal, c.Pace = spare.journal[:0], nil
	c.Nodes, c.Pods, c.Workloads = cloneInto(spare.nodes, s.Nodes), cloneInto(spare.pods, s.Pods), cloneInto(spare.workloads, s.Workloads)
	c.firstOfTemplate = slices.Clone(s.firstOfTemplate)
	c.freePods = slices.Clone(s.freePods)
	return &c
}

// Discard lets the next clone use the state's memory. Nothing may read its nodes, pods, workloads or journal afterwards.
func (s *State) Discard() {
	s.shared.spare = append(s.shared.spare, records{s.Nodes, s.Pods, s.Workloads, s.Journal})
	s.Nodes, s.Pods, s.Workloads, s.Journal = nil, nil, nil, nil
}

// records is the memory of a discarded state.
type records struct {
	nodes     []Node
	pods      []Pod
	workloads []Workload
	journal   []Change
}

func (s *shared) takeRecords() (spare records) {
	if last := len(s.spare) - 1; last >= 0 {
		spare = s.spare[last]
		s.spare = slices.Delete(s.spare, last, last+1)
	}
	return spare
}

// cloneInto leaves some room, or the first pod that a clone adds would copy all pods again.
func cloneInto[T any](room, list []T) []T {
	if cap(room) < len(list) {
		room = make([]T, 0, len(list)+len(list)/32)
	}
	return append(room[:0], list...)
}

// Reserve makes room for so many more workloads, and pods that have a node.
func (s *State) Reserve(workloads, pods int) {
	s.Workloads, s.Pods = slices.Grow(s.Workloads, workloads), slices.Grow(s.Pods, pods)
	s.Journal = slices.Grow(s.Journal, 2*pods+workloads)
	if workloads > 0 && len(s.shared.templates)+len(s.Workloads) == 0 {
		// About half of the workloads are ReplicaSets, each with a template of two labels or more.
		s.shared.byContent, s.shared.byLabel = make(map[xxh3.Uint128]*Template, workloads/2), make(map[labelKey][]*Template, workloads)
		s.workloadByKey.older = cowMap[api.Key, WorkloadID]{make(map[api.Key]WorkloadID, workloads), true}
	}
}

// Related reports whether two states descend from the same New, and so share templates and versions.
func (s *State) Related(other *State) bool { return s.shared == other.shared }
