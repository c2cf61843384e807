package check

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/check/delivery"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/runner"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// unknownHooks warns of each object that the change gives an event which its tool does not know.
func (g *gate) unknownHooks() (warnings []runner.Warning) {
	for _, o := range objectsOf(g.change.after.manifests) {
		if problem := delivery.UnknownHook(o); problem != "" && g.edited[o.Key] != nil {
			for _, warning := range warn(o, ruleUnknownHook, problem, "correct the annotation") {
				warning.Unchecked = true
				warnings = append(warnings, warning)
			}
		}
	}
	return warnings
}

// waitingClaims warns of each new claim that holds up its Argo CD wave, which counts a Pending claim
// as Progressing. It is no failure, since an installation may have its own health check.
func (g *gate) waitingClaims(w *sim.World) (warnings []runner.Warning) {
	for _, key := range g.purposes[w.Step].waitsFor {
		if key.GroupKind() != cluster.Claims || g.edited[key] == nil || g.beforeChange.State.Object(key) != nil || w.State.Object(key) == nil {
			continue
		}
		claim := w.State.Object(key).Typed.(*corev1.PersistentVolumeClaim)
		class := w.State.Object(cluster.KeyOf(cluster.StorageClasses, "", volume.GetPersistentVolumeClaimClass(claim)))
		if claim.Spec.VolumeName == "" && class != nil && ptr.Deref(class.Typed.(*storagev1.StorageClass).VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer {
			warnings = append(warnings, warn(g.edited[key], ruleWaveWaits,
				"Argo CD would wait for ever for this claim: its StorageClass binds it only for a pod, and none uses it before the next wave",
				"put the claim in the same wave as the pods that use it")...)
		}
	}
	return warnings
}

// takesTurns reports a Job that ends after this step and has a pod on a node. Its other pods get
// that room in turn.
func (g *gate) takesTurns(w *sim.World, f failingWorkload) bool {
	return f.placed.have > 0 && f.blocked == 0 && slices.Contains(g.purposes[w.Step].hooks, w.State.Workloads[f.id].Key)
}

// forLateObject is the advice for a workload that needs something which a later wave brings, or empty.
func (g *gate) forLateObject(w *sim.World, id cluster.WorkloadID) string {
	workload := &w.State.Workloads[id]
	spec := &workload.PodTemplate.Spec
	classes := []api.Key{
		cluster.KeyOf(cluster.PriorityClasses, "", spec.PriorityClassName),
		cluster.KeyOf(cluster.RuntimeClasses, "", ptr.Deref(spec.RuntimeClassName, "")),
	}
	for _, key := range append(classes, claimsOf(workload.Namespace, spec)...) {
		if g.phase(w) == midRollout && g.underTest[key] != nil && w.State.Object(key) == nil {
			return fmt.Sprintf("the %s %s is created only after this step, so put it in an earlier hook or sync wave", key.Kind, key.Name)
		}
	}
	return ""
}
