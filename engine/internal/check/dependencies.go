package check

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/check/delivery"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/dra"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/kinds"
)

// The simulation starts a pod whatever ConfigMaps, Secrets and ServiceAccounts it names, since the
// input seldom shows them all. But the change itself can show that one is missing.

// missingDependencies fails each workload that needs an object which its release creates too late,
// or which the change deletes.
func (c *change) missingDependencies(waves []delivery.Wave) (failures []expect.Failure) {
	if len(c.baseErrors) > 0 {
		return nil
	}
	existing := c.after.inCluster()
	maps.Copy(existing, byKey(c.base()))
	manifests := objectsOf(c.after.manifests)
	// A snapshot shows no ConfigMap or Secret, so with no base an earlier release may have left any.
	hidesConfig := !c.hasBase && slices.ContainsFunc(manifests, func(o *api.Object) bool { return o.Namespace != "" && existing[o.Key] != nil })
	declared, pruned := byKey(manifests), map[api.Key]bool{}
	for _, wave := range waves {
		maps.Copy(existing, byKey(wave.Objects))
		for _, waitedFor := range wave.WaitsFor {
			o := existing[waitedFor]
			for _, key := range dependenciesOf(o) {
				if late := declared[key]; late != nil && existing[key] == nil && sameRelease(o, late) && (!hidesConfig || key.GroupKind() == cluster.ServiceAccounts) {
					failures = append(failures, cannotStart(o, key, fmt.Sprintf("%s creates it only after the step %q, which waits for these pods", late.Pos, wave.Name),
						"give it an earlier hook weight or sync wave than the pods that need it"))
				}
			}
		}
		for _, key := range wave.Prune {
			pruned[key] = true
		}
	}
	if len(pruned) == 0 {
		return failures
	}
	// The cluster's own workloads count too, but not its Jobs and pods, which are not made again.
	others := slices.DeleteFunc(objectsOf(c.after.cluster), func(o *api.Object) bool {
		traits := controller.KindOf(o).Traits()
		return declared[o.Key] != nil || pruned[o.Key] || len(o.Typed.GetOwnerReferences()) > 0 || traits.Bare || traits.Completes
	})
	for _, o := range slices.Concat(manifests, others) {
		for _, key := range slices.Concat(dependenciesOf(o), claimsInUse(o), deviceDependencies(o, existing)) {
			if pruned[key] && !c.mayRecreate(key) {
				failures = append(failures, cannotStart(o, key, "the change deletes it", "keep it, or use its new name here too"))
			}
		}
	}
	return failures
}

func dependenciesOf(o *api.Object) []api.Key {
	if o == nil || api.Ignores(o.Typed.GetAnnotations(), "missing-reference") {
		return nil
	}
	if pod, ok := o.Typed.(*corev1.Pod); ok {
		return cluster.Dependencies(o.Namespace, &pod.Spec)
	}
	if template := admission.PodTemplate(o.Typed); template != nil {
		return cluster.Dependencies(o.Namespace, &template.Spec)
	}
	return nil
}

// claimsInUse lists the claims of a workload that runs for good. Its pods keep a deleted claim from
// going, but no new pod may use that.
func claimsInUse(o *api.Object) []api.Key {
	template := admission.PodTemplate(o.Typed)
	if traits := controller.KindOf(o).Traits(); template == nil || traits.Bare || traits.Completes || traits.StartsJobs {
		return nil
	}
	return claimsOf(o.Namespace, &template.Spec)
}

// deviceDependencies lists a workload's ResourceClaims and their templates, and the classes that those ask for.
func deviceDependencies(o *api.Object, existing map[api.Key]*api.Object) (keys []api.Key) {
	template := admission.PodTemplate(o.Typed)
	if template == nil {
		return nil
	}
	for _, key := range dra.ClaimKeys(o.Namespace, &template.Spec) {
		keys = append(append(keys, key), dra.ClassKeys(existing[key])...)
	}
	return keys
}

func claimsOf(namespace string, spec *corev1.PodSpec) (keys []api.Key) {
	for _, v := range spec.Volumes {
		if v.PersistentVolumeClaim != nil {
			keys = append(keys, cluster.KeyOf(cluster.Claims, namespace, v.PersistentVolumeClaim.ClaimName))
		}
	}
	return keys
}

// sameRelease reports whether one tool applies both in turn. Other releases run side by side.
func sameRelease(a, b *api.Object) bool {
	return a.Origin == b.Origin || a.Origin != nil && b.Origin != nil && a.Origin.Tool == b.Origin.Tool && a.Origin.Name == b.Origin.Name
}

// mayRecreate reports whether something that is not simulated, such as an ExternalSecret, may
// take a deleted object's place.
func (c *change) mayRecreate(key api.Key) bool {
	return len(c.after.manifests.Unchecked) > 0 || slices.ContainsFunc(objectsOf(c.after.manifests), func(o *api.Object) bool {
		return !kinds.BuiltIn(o.Group, o.Kind) && bytes.Contains(o.Raw, []byte(strconv.Quote(key.Name))) && !c.hadBefore(o)
	})
}

func cannotStart(o *api.Object, missing api.Key, why, fix string) expect.Failure {
	name := o.Title()
	return expect.Failure{
		Pos: o.Pos, Object: name, Why: []string{why}, Fix: fix,
		Message: fmt.Sprintf("%s: its new pods could not start without the %s %q", name, missing.Kind, missing.Name),
	}
}
