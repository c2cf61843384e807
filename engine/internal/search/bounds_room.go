package search

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// room is what the nodes of the base have free, before any new pod is placed.
type room struct {
	base *sim.World
	work *int64
	// trial is a clone of the base to try pods in, with a scheduler that need follow no other state.
	trial     *cluster.State
	scheduler *scheduler.Scheduler
	// roomiest has the nodes with the most free CPU first, but for the twins, which share a hostname:
	// one pod could close two of those.
	roomiest []cluster.NodeID
	twins    map[cluster.NodeID]bool
	// lowest is the lowest priority in the base.
	lowest int32
	// readsNamespaces means that some pod's anti-affinity selects namespaces by their labels.
	readsNamespaces bool

	needs map[*cluster.Template]*needs
	scans map[*cluster.Template]*scan
}

// scan has the nodes that take a template's pod, among the first so many of roomiest.
type scan struct {
	tried    int
	feasible []cluster.NodeID
}

func newRoom(base *sim.World, work *int64) *room {
	st := base.State
	r := &room{
		base: base, work: work, trial: st.Clone(), scheduler: scheduler.New(base.Program.Config), lowest: math.MaxInt32,
		twins: map[cluster.NodeID]bool{}, needs: map[*cluster.Template]*needs{}, scans: map[*cluster.Template]*scan{},
	}
	for _, p := range st.AllPods() {
		r.lowest, r.readsNamespaces = min(r.lowest, p.Template.Priority), r.readsNamespaces || selectsNamespaces(p.Template)
	}
	first := map[string]cluster.NodeID{}
	for id, n := range st.AllNodes() {
		hostname, named := n.Object.Labels[corev1.LabelHostname]
		if twin, taken := first[hostname]; named && taken {
			r.twins[id], r.twins[twin] = true, true
		}
		first[hostname], r.roomiest = id, append(r.roomiest, id)
	}
	r.roomiest = slices.DeleteFunc(r.roomiest, func(id cluster.NodeID) bool { return r.twins[id] })
	slices.SortStableFunc(r.roomiest, func(a, b cluster.NodeID) int {
		return cmp.Compare(free(st, b, corev1.ResourceCPU), free(st, a, corev1.ResourceCPU))
	})
	return r
}

func selectsNamespaces(t *cluster.Template) bool {
	a := t.Pod.Spec.Affinity
	return a != nil && a.PodAntiAffinity != nil && slices.ContainsFunc(a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution, func(term corev1.PodAffinityTerm) bool {
		return term.NamespaceSelector != nil && term.NamespaceSelector.Size() > 0
	})
}

func (r *room) needsOf(t *cluster.Template) *needs {
	n, known := r.needs[t]
	if !known {
		n = needsOf(t)
		r.needs[t] = n
	}
	return n
}

// free is how much of a resource a node has left.
func free(st *cluster.State, id cluster.NodeID, name corev1.ResourceName) int64 {
	n := &st.Nodes[id]
	switch name {
	case corev1.ResourcePods:
		return n.MaxPods - n.PodCount
	case attachments:
		left := attachLimit(st, n.Name)
		for _, p := range st.PodsOn(id) {
			left -= disksOf(p.Template)
		}
		return left
	default:
		return n.Allocatable.Of(name) - n.Requested.Of(name)
	}
}

// attachLimit is the lowest of the limits of a node's drivers.
func attachLimit(st *cluster.State, node string) int64 {
	limit := int64(math.MaxInt32)
	if o := st.Object(cluster.KeyOf(cluster.CSINodes, "", node)); o != nil {
		for _, driver := range o.Typed.(*storagev1.CSINode).Spec.Drivers {
			if driver.Allocatable != nil && driver.Allocatable.Count != nil {
				limit = min(limit, int64(*driver.Allocatable.Count))
			}
		}
	}
	return limit
}

// feasible lists the nodes that take a pod among at least so many of the roomiest, and reports whether
// that is all of them. It leaves out the spread constraints that are wider than a node, which depend
// on the other new pods. owner stands in for any workload if the base has none.
func (r *room) feasible(n *needs, owner *cluster.WorkloadSpec, among int) (nodes []cluster.NodeID, all bool) {
	s := r.scans[n.Template]
	if s == nil {
		s = &scan{}
		r.scans[n.Template] = s
	}
	if among = min(among, len(r.roomiest)); s.tried < among {
		t := n.Template
		if len(n.spreads) > 0 {
			unspread := t.LabelledPod()
			unspread.Spec.TopologySpreadConstraints = nil
			t = r.trial.Intern(unspread)
		}
		pod := addTrialPod(r.trial, t, owner, cluster.NoNode)
		for _, id := range r.roomiest[s.tried:among] {
			if r.fits(r.trial, pod, id) && r.suitsSpreads(n, id) {
				s.feasible = append(s.feasible, id)
			}
		}
		r.trial.RemovePod(pod, cluster.Deleted)
		s.tried = among
	}
	return s.feasible, s.tried == len(r.roomiest)
}

// addTrialPod takes any workload for the owner, on which only scores depend.
func addTrialPod(st *cluster.State, t *cluster.Template, owner *cluster.WorkloadSpec, pin cluster.NodeID) cluster.PodID {
	if len(st.Workloads) == 0 {
		st.PutWorkload(owner, cluster.NoWorkload)
	}
	pod := st.NewPod("", t, 0)
	pod.Pinned = pin
	return st.AddPod(pod)
}

func (r *room) fits(st *cluster.State, pod cluster.PodID, node cluster.NodeID) bool {
	before := r.scheduler.Work()
	fits := r.scheduler.Fits(st, pod, node)
	*r.work += r.scheduler.Work() - before
	return fits
}

// suitsSpreads reports whether a node has the label of each hard constraint, and no pod that one by hostname counts.
func (r *room) suitsSpreads(n *needs, id cluster.NodeID) bool {
	for _, c := range n.spreads {
		if _, labelled := r.trial.Nodes[id].Object.Labels[c.TopologyKey]; !labelled {
			return false
		}
	}
	for _, spread := range n.repels {
		for _, p := range r.trial.PodsOn(id) {
			if spread.isSpread && spread.selects(n.Template, p.Template) {
				return false
			}
		}
	}
	return true
}
