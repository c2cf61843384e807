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

	shared          *shared                     `state:"cache"`
	nodeByName      cowMap[string, NodeID]      `state:"derived"`
	workloadByKey   cowMap[api.Key, WorkloadID] `state:"derived"`
	catalog         catalog                     `state:"keyed"`
	firstOfTemplate []PodID                     `state:"derived"`
	firstPending    PodID                       `state:"derived"`
	freePods        []PodID                     `state:"derived"`
	nodeCount       int                         `state:"derived"`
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
	c.Journal, c.Pace = nil, nil
	c.Nodes = slices.Clone(s.Nodes)
	c.Pods = slices.Clone(s.Pods)
	c.Workloads = slices.Clone(s.Workloads)
	c.firstOfTemplate = slices.Clone(s.firstOfTemplate)
	c.freePods = slices.Clone(s.freePods)
	return &c
}

// Related reports whether two states descend from the same New, and so share templates and versions.
func (s *State) Related(other *State) bool { return s.shared == other.shared }
