package scheduler

import (
	"maps"
	"slices"

	"github.com/zeebo/xxh3"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// identityLabels give each pod of a StatefulSet a template of its own. While no selector reads them
// the pods can share one framework, which keeps a large set from costing the square of its size.
var identityLabels = []string{appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel}

func hasIdentity(set map[string]string) bool {
	return slices.ContainsFunc(identityLabels, func(key string) bool { _, has := set[key]; return has })
}

func readsIdentity(selector labels.Selector) bool {
	requirements, _ := selector.Requirements()
	return slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return slices.Contains(identityLabels, r.Key()) })
}

// serviceIndex says whether some Service selects by identity.
type serviceIndex struct{ readsIdentity bool }

func (x *serviceIndex) build(st *cluster.State) {
	x.readsIdentity = slices.ContainsFunc(st.Objects(cluster.Services), func(o *api.Object) bool { return hasIdentity(o.Typed.(*corev1.Service).Spec.Selector) })
}

// sharedTemplate is the template whose framework serves the pods of this one.
func (s *Scheduler) sharedTemplate(t *cluster.Template) *cluster.Template {
	x := s.templates
	if x.representatives[t.ID] == nil {
		x.representatives[t.ID] = x.firstSibling(t)
	}
	if x.representatives[t.ID] == t || catalogIndexOf[serviceIndex](s).readsIdentity || templateIndexOf[affinityIndex](x).readsIdentity {
		return t
	}
	return x.representatives[t.ID]
}

// firstSibling is the first template to be scheduled that differs from this one only in its
// identity, and in the names of its claims, which each cycle reads from the pod itself.
func (x *templateTable) firstSibling(t *cluster.Template) *cluster.Template {
	spreadsByIdentity := func(c corev1.TopologySpreadConstraint) bool { return readsIdentity(spreadSelector(&c, t.Labels)) }
	if !hasIdentity(t.Labels) || slices.ContainsFunc(t.Pod.Spec.TopologySpreadConstraints, spreadsByIdentity) {
		return t
	}
	pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: t.Namespace, Labels: maps.Clone(t.Labels)}, Spec: t.Pod.Spec, Status: t.Pod.Status}
	for _, key := range identityLabels {
		delete(pod.Labels, key)
	}
	pod.Spec.Hostname, pod.Spec.Volumes = "", slices.Clone(pod.Spec.Volumes)
	for i := range pod.Spec.Volumes {
		if v := &pod.Spec.Volumes[i]; v.PersistentVolumeClaim != nil {
			v.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{}
		}
	}
	content, _ := pod.Marshal()
	digest := xxh3.Hash128(content)
	if x.byDigest[digest] == nil {
		x.byDigest[digest] = t
	}
	return x.byDigest[digest]
}
