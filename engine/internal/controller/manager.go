// Package controller holds what the workload controllers of Kubernetes 1.37 share: the work queue,
// the creation and deletion of pods, and generated names.
//
// Each package below it is one controller. Those for a kind of workload implement Controller, and
// the others loop.Loop. Both are listed in sim/loops.go.
package controller

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/loop"
	"github.com/schedtest/sched-test/engine/internal/natural"
)

// Manager is the loop that runs workloads. It keeps the one work queue that all Controllers share.
type Manager struct {
	State  *cluster.State `state:"derived"`
	Host   loop.Host      `state:"derived"`
	shared *shared        `state:"cache"`

	// dirty has the workloads to sync, the next one last.
	dirty []cluster.WorkloadID `state:"keyed"`
	// refused has the workloads that may get a missing pod after some change.
	refused      []cluster.WorkloadID `state:"keyed"`
	retryRefused bool                 `state:"keyed"`
	// perNode, looseSets and referrers are the DaemonSets, the ReplicaSets that users wrote, and
	// the Rollouts with a workloadRef. Some may be gone.
	perNode, looseSets, referrers []cluster.WorkloadID `state:"derived"`
	// timed has the workloads that have timers, and cronJobs those that start Jobs. Some may be gone.
	timed, cronJobs []cluster.WorkloadID `state:"derived"`
	// counters holds the next number of each series of names. See AppendCounters.
	counters []int32 `state:"keyed"`
	// admissionVersion changes with the objects that admission reads.
	admissionVersion int64 `state:"cache"`
}

// shared is what a Manager and its clones have in common: configuration and caches.
type shared struct {
	controllers []Controller
	kinds       []cluster.Kind
	mutations   []admission.Mutation
	reserved    names
	sidecars    map[api.Key]*Sidecars
	series      map[series]int
	specs       map[*api.Object]*cluster.WorkloadSpec
	lastSpec    *cluster.WorkloadSpec
	derived     map[Derivation]*cluster.WorkloadSpec
	admitted    map[admissionKey]admitted
	work        int64
}

// New makes a Manager for an empty cluster. Generated names keep clear of the declared objects.
func New(host loop.Host, mutations []admission.Mutation, declared []*api.Object, controllers ...Controller) *Manager {
	// Most workloads that no cluster has stored yet get one entry in each map.
	arriving := 0
	for _, o := range declared {
		if KindOf(o) != "" && !o.Stored() {
			arriving++
		}
	}
	s := &shared{
		controllers: controllers,
		mutations:   mutations,
		reserved:    reservedNames(declared),
		sidecars:    map[api.Key]*Sidecars{},
		series:      make(map[series]int, arriving),
		specs:       make(map[*api.Object]*cluster.WorkloadSpec, arriving),
		derived:     make(map[Derivation]*cluster.WorkloadSpec, arriving),
		admitted:    make(map[admissionKey]admitted, arriving),
	}
	for _, c := range controllers {
		s.kinds = append(s.kinds, c.Kind())
	}
	return &Manager{State: host.State(), Host: host, shared: s}
}

func (m *Manager) controllerOf(spec *cluster.WorkloadSpec) Controller {
	kind := spec.ControllerKind
	if spec.Argo != nil {
		kind = cluster.ArgoRollout
	}
	return m.shared.controllers[slices.Index(m.shared.kinds, kind)]
}

// Clone implements loop.Loop.
func (m *Manager) Clone(host loop.Host) loop.Loop {
	c := *m
	c.State, c.Host = host.State(), host
	c.dirty, c.refused, c.counters = slices.Clone(m.dirty), slices.Clone(m.refused), slices.Clone(m.counters)
	c.perNode, c.looseSets, c.referrers = slices.Clip(m.perNode), slices.Clip(m.looseSets), slices.Clip(m.referrers)
	c.timed, c.cronJobs = slices.Clip(m.timed), slices.Clip(m.cronJobs)
	return &c
}

// AppendKey implements loop.Loop.
func (m *Manager) AppendKey(key []byte) []byte {
	key = loop.AppendInts(key, len(m.dirty), len(m.refused))
	key = loop.AppendInts(loop.AppendInts(key, m.dirty...), m.refused...)
	return loop.AppendFlags(key, m.retryRefused)
}

// Observe implements loop.Loop.
func (m *Manager) Observe(c *cluster.Change) {
	m.retryRefused = len(m.refused) > 0
	switch c.Kind {
	case cluster.NodeChanged:
		for _, id := range m.perNode {
			m.Wake(id)
		}
	case cluster.ObjectChanged:
		if readByAdmission(c.Object.GroupKind()) {
			m.admissionVersion = m.State.ObjectVersion
		}
	case cluster.PodRemoved, cluster.PodTerminating:
		m.controllerOf(m.State.Workloads[c.Owner].WorkloadSpec).PodDeleted(m, c)
		m.Wake(c.Owner)
	case cluster.PodBound, cluster.PodTemplateChanged, cluster.PodReadinessChanged:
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
	w := &m.State.Workloads[id]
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
	topA, topB := m.State.Top(a), m.State.Top(b)
	if topA != topB {
		return cmp.Compare(topB, topA)
	}
	return cmp.Or(natural.TrueLast(a != topA, b != topB), cmp.Compare(b, a))
}

// Queued lists the workloads that wait for a sync, the next one last. It lasts until the next change.
func (m *Manager) Queued() []cluster.WorkloadID { return m.dirty }

// Sync implements loop.Loop.
func (m *Manager) Sync(ch choice.Chooser) bool {
	switch {
	case len(m.dirty) > 0:
		m.SyncQueued(len(m.dirty)-1, ch)
	case m.retryRefused:
		m.RetryRefused()
	default:
		return false
	}
	return true
}

// RetryRefused queues the workloads that lack a pod, if anything has changed since they last tried.
func (m *Manager) RetryRefused() {
	if m.retryRefused {
		for _, id := range m.refused {
			m.Wake(id)
		}
		m.refused, m.retryRefused = nil, false
	}
}

// Work counts what the syncs of this Manager and its clones have cost, in about that of a visit to a node.
func (m *Manager) Work() int64 { return m.shared.work }

// SyncQueued takes the workload at an index of Queued off the queue, and syncs it.
func (m *Manager) SyncQueued(i int, ch choice.Chooser) {
	id := m.dirty[i]
	m.dirty = slices.Delete(m.dirty, i, i+1)
	w := &m.State.Workloads[id]
	if m.shared.work += 1 + int64(w.Active)/4; w.Gone {
		return
	}
	if w.Traits().PerNode {
		m.shared.work += int64(len(m.State.Nodes)) / 4
	}
	if !w.Status.Done {
		w.Refusal, w.Status.Rejected = "", false
	}
	if w.PodTemplate == noTemplate {
		w.Refusal = "the Deployment that its workloadRef names does not exist"
		return
	}
	m.controllerOf(w.WorkloadSpec).Sync(m, id, ch)
}

// NextTimer implements loop.Loop.
func (m *Manager) NextTimer() time.Duration {
	next := cluster.Never
	for _, id := range m.timed {
		next = min(next, m.timerOf(id))
	}
	return next
}

func (m *Manager) timerOf(id cluster.WorkloadID) time.Duration {
	w := &m.State.Workloads[id]
	if w.Gone {
		return cluster.Never
	}
	return m.controllerOf(w.WorkloadSpec).NextTimer(m, id)
}

// AdvanceTo implements loop.Loop.
func (m *Manager) AdvanceTo(now time.Duration) {
	for _, id := range m.timed {
		if m.timerOf(id) <= now {
			m.Wake(id)
		}
	}
}
