package karpenter

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/natural"
)

// overheads is the room that DaemonSets take: buildDaemonOverheadGroups in scheduler.go.
type overheads struct {
	daemons []*daemon
	types   map[*pool][]*poolType
	onNode  map[*cluster.NodeSpec]amounts
}

// poolType is an instance type with the DaemonSets that it would run in one pool.
type poolType struct {
	*instanceType
	// room is what is left for other pods.
	room        amounts
	daemonPorts []hostPort
}

// daemon is the pod of a DaemonSet.
type daemon struct {
	*podSpec
	tolerations []corev1.Toleration
	// alternatives has its required terms. As upstream, one that some type fails is dropped for good, unless it is the last.
	alternatives []requirements
}

// daemonPods has a pod for each DaemonSet: its newest, or else its template as written, which no webhook has seen.
func (c *cache) daemonPods(st *cluster.State) (specs []*podSpec) {
	for id, w := range st.AllWorkloads() {
		if !w.Traits().PerNode || w.Kind != string(cluster.DaemonSet) {
			continue
		}
		var newest *cluster.Pod
		for _, p := range st.PodsOf(id) {
			if newest == nil || cmp.Or(cmp.Compare(p.Created, newest.Created), natural.TrueLast(p.Revision == w.Revision, newest.Revision == w.Revision), cmp.Compare(p.Name, newest.Name)) > 0 {
				newest = p
			}
		}
		t := memo(&c.unrun, w.WorkloadSpec, func(w *cluster.WorkloadSpec) *cluster.Template { return st.Intern(podFor(w)) })
		if newest != nil {
			t = newest.Template.Unbound
		}
		if len(t.Pod.Spec.ResourceClaims) == 0 {
			specs = append(specs, c.specOf(t))
		}
	}
	return specs
}

// podFor is PodForDaemonSet in pkg/utils/daemonset.
func podFor(w *cluster.WorkloadSpec) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace}, Spec: *w.PodTemplate.Spec.DeepCopy()}
	for _, containers := range [][]corev1.Container{pod.Spec.Containers, pod.Spec.InitContainers} {
		for i := range containers {
			requests := corev1.ResourceList{}
			maps.Copy(requests, containers[i].Resources.Limits)
			maps.Copy(requests, containers[i].Resources.Requests)
			containers[i].Resources.Requests = requests
		}
	}
	return pod
}

func (c *config) overheadsOf(specs []*podSpec) *overheads {
	if o := c.overheads; o != nil && slices.EqualFunc(o.daemons, specs, func(d *daemon, spec *podSpec) bool { return d.podSpec == spec }) {
		return o
	}
	o := &overheads{types: map[*pool][]*poolType{}}
	for _, spec := range specs {
		s := newSteering(&spec.template.Pod.Spec)
		o.daemons = append(o.daemons, &daemon{spec, append(slices.Clip(s.tolerations), toleratePreferences), s.alternatives()})
	}
	for _, p := range c.pools {
		for _, t := range p.types {
			with := &poolType{instanceType: t, room: t.allocatable}
			for _, d := range o.daemons {
				if d.runsOn(p, t, c.wellKnown) {
					with.room.add(&d.requests, -1)
					with.daemonPorts = append(with.daemonPorts, d.ports...)
				}
			}
			if !with.room.overdrawn() {
				o.types[p] = append(o.types[p], with)
			}
		}
	}
	c.overheads = o
	return o
}

func (d *daemon) runsOn(p *pool, t *instanceType, wellKnown map[string]bool) bool {
	if untolerated(p.taints, d.tolerations) != nil {
		return false
	}
	for ; p.requirements.unmet(d.alternatives[0], wellKnown) != nil || t.requirements.conflict(d.alternatives[0]) != nil; d.alternatives = d.alternatives[1:] {
		if len(d.alternatives) == 1 {
			return false
		}
	}
	return true
}

// expectedOn sums the DaemonSets that belong on a node.
func (v *view) expectedOn(n *cluster.NodeSpec) amounts {
	return memo(&v.overheads.onNode, n, func(n *cluster.NodeSpec) (sum amounts) {
		for _, d := range v.overheads.daemons {
			if untolerated(n.Object.Spec.Taints, d.tolerations) == nil && v.cache.labelsOf(n).unmet(d.alternatives[0], nil) == nil {
				sum.add(&d.requests, 1)
			}
		}
		return sum
	})
}
