// Package controller holds the controllers of Kubernetes 1.37 that make, replace and evict pods.
//
// Each is a function from the state to its next state. The Manager learns from the journal which
// of them have work to do, and runs one at a time.
package controller

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// Manager runs the controllers over one state.
type Manager struct {
	st     *cluster.State
	host   loop.Host
	shared *shared

	// dirty has the workloads to sync, the next one last.
	dirty []cluster.WorkloadID
	// refused has the workloads that may get a missing pod after some change.
	refused      []cluster.WorkloadID
	retryRefused bool
	// daemons, looseSets and referrers are the DaemonSets, the ReplicaSets that users wrote, and
	// the Rollouts with a workloadRef. Some may be gone.
	daemons, looseSets, referrers []cluster.WorkloadID
	// counters holds the next number of each series of names.
	counters []int32
	// admissionVersion changes with the objects that admission reads.
	admissionVersion int64
	doomedClaims     []api.Key

	nodesChanged bool
	zones        map[string]zoneLimiter
	// retainted has the nodes whose pods the taint eviction controller has yet to look at.
	retainted []cluster.NodeID
	// evictionDue is set when some pod's EvictAt or deadline may have come.
	evictionDue bool
}

// shared is what a Manager and its clones have in common: the rules, and caches.
type shared struct {
	mutations []admission.Mutation
	reserved  map[series]bool
	series    map[series]int
	specs     map[*api.Object]*cluster.WorkloadSpec
	derived   map[derivation]*cluster.WorkloadSpec
	admitted  map[podRecipe]admitted
	eligible  map[*cluster.WorkloadSpec]*eligibility
}

// New makes the controllers for an empty state. Generated names keep clear of the declared objects.
func New(host loop.Host, mutations []admission.Mutation, declared []*api.Object) *Manager {
	return &Manager{st: host.State(), host: host, shared: &shared{
		mutations: mutations,
		reserved:  reservedNames(declared),
		series:    map[series]int{},
		specs:     map[*api.Object]*cluster.WorkloadSpec{},
		derived:   map[derivation]*cluster.WorkloadSpec{},
		admitted:  map[podRecipe]admitted{},
		eligible:  map[*cluster.WorkloadSpec]*eligibility{},
	}}
}

// Clone goes with a clone of the state. The Manager must have observed the whole journal.
func (m *Manager) Clone(host loop.Host) loop.Loop {
	c := *m
	c.st, c.host = host.State(), host
	c.dirty, c.refused = slices.Clone(m.dirty), slices.Clone(m.refused)
	c.daemons, c.looseSets, c.referrers = slices.Clip(m.daemons), slices.Clip(m.looseSets), slices.Clip(m.referrers)
	c.counters, c.doomedClaims = slices.Clone(m.counters), slices.Clone(m.doomedClaims)
	c.zones, c.retainted = maps.Clone(m.zones), slices.Clone(m.retainted)
	return &c
}

// Observe notes what one change gives the controllers to do. It may add to the journal.
func (m *Manager) Observe(c *cluster.Change) {
	m.retryRefused = len(m.refused) > 0
	switch c.Kind {
	case cluster.NodeChanged:
		m.nodesChanged = true
		m.retainted = append(m.retainted, c.Node)
		for _, id := range m.daemons {
			m.Wake(id)
		}
	case cluster.ObjectChanged:
		if readByAdmission(c.Object.GroupKind()) {
			m.admissionVersion = m.st.ObjectVersion
		}
	case cluster.PodBound, cluster.PodTemplateChanged:
		m.timeEviction(c.Pod)
		m.Wake(c.Owner)
	case cluster.PodRemoved, cluster.PodTerminating:
		if c.Kind == cluster.PodTerminating {
			m.timeEviction(c.Pod)
		}
		m.countJobFailure(c)
		m.releaseClaims(c)
		m.Wake(c.Owner)
	case cluster.PodReadinessChanged:
		m.Wake(c.Owner)
	case cluster.PodCreated, cluster.PodNominated:
	}
}

func readByAdmission(kind schema.GroupKind) bool {
	return kind == cluster.LimitRanges || kind == cluster.PriorityClasses || kind == cluster.RuntimeClasses ||
		kind == cluster.Namespaces || kind == cluster.Quotas
}

// Wake asks for a sync of a workload, and then of its parent.
func (m *Manager) Wake(id cluster.WorkloadID) {
	w := &m.st.Workloads[id]
	if w.Gone {
		return
	}
	if i, found := slices.BinarySearchFunc(m.dirty, id, m.syncsLater); !found {
		m.dirty = slices.Insert(m.dirty, i, id)
	}
	if w.Parent != cluster.NoWorkload {
		m.Wake(w.Parent)
	}
}

// syncsLater orders workloads by arrival, with children before their parent, so that a
// Deployment never acts on counts that its ReplicaSets have yet to bring about.
func (m *Manager) syncsLater(a, b cluster.WorkloadID) int {
	topA, topB := m.st.Top(a), m.st.Top(b)
	return cmp.Or(cmp.Compare(topB, topA), trueFirst(a == topA, b == topB), cmp.Compare(b, a))
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

// Sync runs one controller that has work to do, and reports whether there was one.
func (m *Manager) Sync(ch choice.Chooser) bool {
	switch {
	case m.nodesChanged:
		m.nodesChanged = false
		m.syncNodeLifecycle(ch)
	case len(m.retainted) > 0 || m.evictionDue:
		m.syncPodEnds()
	case len(m.dirty) > 0:
		id := m.dirty[len(m.dirty)-1]
		m.dirty = m.dirty[:len(m.dirty)-1]
		m.syncWorkload(id, ch)
	case m.retryRefused:
		for _, id := range m.refused {
			m.Wake(id)
		}
		m.refused, m.retryRefused = nil, false
	default:
		return false
	}
	return true
}

func (m *Manager) syncWorkload(id cluster.WorkloadID, ch choice.Chooser) {
	w := &m.st.Workloads[id]
	if w.Gone {
		return
	}
	if !w.Status.Done {
		w.Refusal, w.Status.Rejected = "", false
	}
	if w.PodTemplate == noTemplate {
		w.Refusal = "the Deployment that its workloadRef names does not exist"
		return
	}
	switch w.ControllerKind {
	case cluster.BarePod:
		m.syncBarePod(id)
	case cluster.ReplicaSet:
		m.syncReplicaSet(id, ch)
	case cluster.Deployment:
		m.syncDeployment(id)
	case cluster.StatefulSet:
		m.syncStatefulSet(id)
	case cluster.DaemonSet:
		m.syncDaemonSet(id, ch)
	case cluster.Job:
		m.syncJob(id, ch)
	case cluster.CronJob:
	}
}
