package karpenter

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/instancetype"
	"github.com/schedtest/sched-test/engine/internal/natural"
)

// view is the cluster as Karpenter sees it at one instant: pkg/controllers/state. All the
// simulations of one decision share it.
type view struct {
	st        *cluster.State
	cache     *cache
	config    *config
	overheads *overheads
	// active has the nodes that are not marked for deletion: those that run, and then those that boot, each by name.
	active []*nodeInfo
	// waiting has the pending pods and those of nodes that are marked for deletion. ignored has the pending ones that it passes over.
	waiting, ignored []*pod

	// oneRun is for comparing with one run of Karpenter, on pods whose UIDs are in the order of their names.
	oneRun bool
	// nextChange is when time alone next changes something that was looked at.
	nextChange time.Duration
	// work counts what the simulations cost, for the search's budget.
	work int64

	scopes      map[*term]*scope
	shunning    map[*cluster.Template][]*antiAffinityTerm
	budgetsOver map[*cluster.Template][]*cluster.Budget
	evictions   map[*cluster.Budget]int
}

// nodeInfo is a node that runs or boots.
type nodeInfo struct {
	// id is cluster.NoNode while it boots.
	id   cluster.NodeID
	spec *cluster.NodeSpec
	// pool is nil for a node that is not Karpenter's, and instanceType also for one of an unknown type.
	pool         *pool
	instanceType *instanceType
	host         string
	taints       []corev1.Taint
	// room is what is free, less what the DaemonSets that have yet to start will take.
	room         amounts
	overdrawn    bool
	ports        []hostPort
	volumes      []attachment
	attachLimits map[string]int
	// settling means that a pod came or went within the pool's consolidateAfter.
	settling bool
}

func (n *nodeInfo) booting() bool { return n.id == cluster.NoNode }

func (n *nodeInfo) capacityOf(name corev1.ResourceName) int64 {
	switch {
	case name == nodeCount:
		return 1
	case len(n.spec.Object.Status.Capacity) == 0 && n.instanceType != nil:
		return n.instanceType.capacity.of(name)
	}
	return amountOf(name, capacityOf(n.spec)[name])
}

// price is zero if it is not known: resolveNodePrice.
func (n *nodeInfo) price() float64 {
	if t := n.instanceType; t != nil && t.requirements.get(corev1.LabelTopologyZone).has(n.spec.Zone()) {
		return ptr.Deref(priceAs(t.Type, n.spec.Object.Labels[capacityTypeLabel]), instancetype.Price{}).PerHour
	}
	return 0
}

func deleting(n *cluster.Node) bool { return n.Claim != nil && n.Claim.DrainAt != cluster.Never }

func (l *Loop) view() *view {
	st := l.host.State()
	v := &view{st: st, cache: l.cache, config: l.config(), nextChange: cluster.Never}
	v.overheads = v.config.overheadsOf(l.cache.daemonPods(st))
	for id, n := range st.AllNodes() {
		if !deleting(n) {
			v.active = append(v.active, v.describeNode(id, n.NodeSpec))
			continue
		}
		for id, p := range st.PodsOn(id) {
			if v.movesNow(p) {
				v.waiting = append(v.waiting, v.pod(id))
			}
		}
	}
	for _, b := range l.booting {
		v.active = append(v.active, v.describeNode(cluster.NoNode, b.node))
	}
	slices.SortFunc(v.active, func(a, b *nodeInfo) int {
		return cmp.Or(natural.TrueLast(a.booting(), b.booting()), cmp.Compare(a.spec.Name, b.spec.Name))
	})
	for id, p := range st.AllPods() {
		if !l.provisionable(id, p) {
			continue
		}
		if pod := v.pod(id); pod.ignored == "" && pod.unusable == "" {
			v.waiting = append(v.waiting, pod)
		} else {
			v.ignored = append(v.ignored, pod)
		}
	}
	v.work = int64(len(st.Nodes) + len(st.Pods))
	return v
}

// provisionable is IsProvisionable in pkg/utils/pod/scheduling.go.
func (l *Loop) provisionable(id cluster.PodID, p *cluster.Pod) bool {
	st := l.host.State()
	return p.Pending() && p.Nominated == cluster.NoNode && !belongsToNode(st, p) && l.host.Queued(st, id)
}

func belongsToNode(st *cluster.State, p *cluster.Pod) bool {
	owner := st.Workloads[p.Owner].OwnerTraits()
	return owner.PerNode || owner.Static
}

func (v *view) pod(id cluster.PodID) *pod {
	p := &v.st.Pods[id]
	return &pod{id, v.cache.specOf(p.Template), storageOf(v.st, p)}
}

func (v *view) describeNode(id cluster.NodeID, spec *cluster.NodeSpec) *nodeInfo {
	n := &nodeInfo{id: id, spec: spec, pool: v.config.poolOf(spec), host: hostOf(spec), taints: spec.Object.Spec.Taints, room: amounts{spec.Allocatable, spec.MaxPods}}
	if n.pool != nil {
		n.instanceType = n.pool.typeOf(spec)
	}
	missing := v.expectedOn(spec)
	if !n.booting() {
		node := &v.st.Nodes[id]
		n.room.add(&amounts{node.Requested, node.PodCount}, -1)
		n.attachLimits = attachLimits(v.st, spec.Name)
		for _, p := range v.st.PodsOn(id) {
			if v.st.Workloads[p.Owner].OwnerTraits().PerNode {
				missing.add(new(requestsOf(p.Template)), -1)
			}
			n.ports = append(n.ports, hostPortsOf(&p.Template.Pod.Spec)...)
			if n.attachLimits != nil {
				n.volumes = withVolumes(n.volumes, storageOf(v.st, p).volumes)
			}
		}
		if n.pool != nil && node.Claim != nil && n.pool.consolidateAfter != cluster.Never {
			n.settling = v.before(after(node.Claim.LastPodEvent, n.pool.consolidateAfter))
		}
	}
	n.room.add(new(missing.positive()), -1)
	// A resource that the node does not list is not subtracted from.
	n.room.Other = filter(n.room.Other, func(a cluster.Amount) bool {
		_, listed := spec.Object.Status.Allocatable[a.Name]
		return listed
	})
	n.overdrawn = n.room.overdrawn()
	return n
}

// before tells whether an instant is still to come, and notes it if so.
func (v *view) before(instant time.Duration) bool {
	v.changesAt(instant)
	return v.st.Now < instant
}

func (v *view) changesAt(instant time.Duration) {
	if instant > v.st.Now {
		v.nextChange = min(v.nextChange, instant)
	}
}

func (v *view) typesOf(p *pool) []*poolType { return v.overheads.types[p] }

func (v *view) scopeOf(t *term) *scope {
	return memo(&v.scopes, t, func(t *term) *scope { return newScope(v.st, t) })
}

// compareOwners orders pods by their workloads, and then by name.
func (v *view) compareOwners(a, b cluster.PodID) int {
	if p, q := v.st.Pods[a].Owner, v.st.Pods[b].Owner; p != q {
		x, y := &v.st.Workloads[p], &v.st.Workloads[q]
		if order := cmp.Or(cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Name, y.Name)); order != 0 {
			return order
		}
	}
	return v.st.ComparePods(a, b)
}
