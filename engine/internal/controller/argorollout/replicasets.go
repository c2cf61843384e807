package argorollout

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api/argo"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/controller/deployment"
)

const defaultScaleDownDelaySeconds = 30

// ensureLatest makes the ReplicaSet for the Rollout's template. One that comes back into use gets
// its anti-affinity anew, since the stable revision may be another by now.
func (r *rollout) ensureLatest() {
	spec, rule := r.set(r.id).WorkloadSpec, r.spec.Strategy.Common().AntiAffinity
	hash := controller.RevisionHash(spec.Revision)
	if r.latest != cluster.NoWorkload {
		if rule == nil || r.latest == r.stable || r.set(r.latest).Replicas > 0 || r.hash(r.latest) != hash {
			return
		}
	}
	var stable *cluster.WorkloadSpec
	if rule != nil && r.stable != cluster.NoWorkload {
		stable = r.set(r.stable).WorkloadSpec
	}
	r.latest = r.State.PutWorkload(r.Derive(controller.Derivation{From: spec, With: stable, Name: argo.HashLabel}, func() *cluster.WorkloadSpec {
		set := deployment.NewReplicaSet(spec, argo.HashLabel, hash)
		if stable != nil {
			set.PodTemplate.Spec.Affinity = avoiding(set.PodTemplate.Spec.Affinity, rule, spec.Namespace, r.hash(r.stable))
		}
		return set
	}), r.id)
}

func (r *rollout) hash(set cluster.WorkloadID) string {
	return r.set(set).PodTemplate.Labels[argo.HashLabel]
}

// avoiding follows GenerateReplicaSetAffinity in utils/replicaset/replicaset.go.
func avoiding(own *corev1.Affinity, rule *argo.AntiAffinity, namespace, stableHash string) *corev1.Affinity {
	term := corev1.PodAffinityTerm{
		Namespaces: []string{namespace}, TopologyKey: corev1.LabelHostname,
		LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{argo.HashLabel: stableHash}},
	}
	affinity := cmp.Or(own.DeepCopy(), &corev1.Affinity{})
	anti := cmp.Or(affinity.PodAntiAffinity, &corev1.PodAntiAffinity{})
	if rule.Preferred != nil {
		anti.PreferredDuringSchedulingIgnoredDuringExecution = append(anti.PreferredDuringSchedulingIgnoredDuringExecution,
			corev1.WeightedPodAffinityTerm{Weight: rule.Preferred.Weight, PodAffinityTerm: term})
	} else {
		anti.RequiredDuringSchedulingIgnoredDuringExecution = append(anti.RequiredDuringSchedulingIgnoredDuringExecution, term)
	}
	affinity.PodAntiAffinity = anti
	return affinity
}

// others lists the ReplicaSets that want pods and are neither the latest nor stable, newest first.
func (r *rollout) others() (sets []cluster.WorkloadID) {
	for _, set := range slices.Backward(r.set(r.id).Children) {
		if set != r.latest && set != r.stable && r.set(set).Replicas > 0 {
			sets = append(sets, set)
		}
	}
	return sets
}

func (r *rollout) total() (wanted int32) {
	for _, set := range r.set(r.id).Children {
		wanted += r.set(set).Replicas
	}
	return wanted
}

func (r *rollout) available(set cluster.WorkloadID) int32 {
	return r.State.AvailablePods(set, r.set(r.id).MinReady)
}

// scale reports whether it changed anything.
func (r *rollout) scale(set cluster.WorkloadID, replicas int32) bool {
	changed := r.set(set).Replicas != replicas
	if changed {
		r.Scale(set, replicas)
	}
	return changed
}

// sizeWhileDelayed follows scaleDownDelayHelper. An old ReplicaSet keeps some size until its delay
// is over, unless too many newer ones are waiting already.
func (r *rollout) sizeWhileDelayed(set cluster.WorkloadID, newer int, size int32) int32 {
	common, until := r.spec.Strategy.Common(), &r.set(set).Status.Until
	tooMany := newer >= int(ptr.Deref(common.ScaleDownDelayRevisionLimit, math.MaxInt32))
	if tooMany || r.waited(until, int64(ptr.Deref(common.ScaleDownDelaySeconds, defaultScaleDownDelaySeconds))) {
		*until = 0
		return 0
	}
	return size
}

// Restore reads the status of a snapshot's Rollout, once its ReplicaSets and pods are there. With
// no status, the oldest ReplicaSet is stable.
func Restore(m *controller.Manager, id cluster.WorkloadID) {
	r := read(m, id)
	w := r.set(id)
	if len(w.Children) == 0 {
		return
	}
	shown, stable := w.Argo.Status, w.Children[0]
	for _, set := range w.Children {
		if shown.StableRS != "" && r.hash(set) == shown.StableRS {
			stable = set
		}
		if shown.CurrentPodHash != "" && r.hash(set) == shown.CurrentPodHash {
			// The controller adds anti-affinity and labels, so the set's template may differ from the Rollout's.
			spec := *r.set(set).WorkloadSpec
			spec.Revision = w.Revision
			m.State.PutWorkload(&spec, id)
			for _, p := range m.State.PodsOf(set) {
				p.Revision = w.Revision
			}
		}
	}
	r.set(stable).Status.Stable = true
	w.Status.Step, w.Status.Aborted = max(shown.CurrentStepIndex, 0), shown.Abort
}
