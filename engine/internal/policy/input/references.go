package input

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

// mostCandidates keeps many missing names from being compared with as many present ones.
const mostCandidates = 500

// missingReference is a name that nothing answers to.
type missingReference struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Field string `json:"field"`
	// KindInCluster and KindInNamespace say whether other objects of that kind exist.
	KindInCluster   bool     `json:"kind_in_cluster"`
	KindInNamespace bool     `json:"kind_in_namespace"`
	Suggestion      string   `json:"suggestion"`
	Why             []string `json:"why"`
}

// missing has one item, or none if the name is empty or the object exists.
func (s *Step) missing(field string, key api.Key, why ...string) []missingReference {
	if key.Name == "" || s.Exists(key) {
		return nil
	}
	var names []string
	for _, o := range s.st.ObjectsIn(key.GroupKind(), key.Namespace) {
		names = append(names, o.Name)
	}
	if strings.HasSuffix(field, "Ref") {
		for _, w := range s.st.AllWorkloads() {
			if w.GroupKind() == key.GroupKind() && w.Namespace == key.Namespace {
				names = append(names, w.Name)
			}
		}
	}
	ref := missingReference{
		Group: key.Group, Kind: key.Kind, Name: key.Name, Field: field, Why: append([]string{}, why...),
		KindInCluster: len(names)+len(s.st.Objects(key.GroupKind())) > 0, KindInNamespace: len(names) > 0,
	}
	if len(names) <= mostCandidates {
		ref.Suggestion = diag.Suggest(key.Name, names)
	}
	return []missingReference{ref}
}

func (w *workload) missingReferences() (all []missingReference) {
	need := func(field string, kind schema.GroupKind, namespace, name string) {
		if name != "" {
			all = append(all, w.step.missing(w.field(field), cluster.KeyOf(kind, namespace, name))...)
		}
	}
	spec := w.written()
	need("priorityClassName", cluster.PriorityClasses, "", spec.PriorityClassName)
	need("runtimeClassName", cluster.RuntimeClasses, "", ptr.Deref(spec.RuntimeClassName, ""))
	need("serviceAccountName", cluster.ServiceAccounts, w.Namespace, spec.ServiceAccountName)
	for i := range spec.Volumes {
		if volume := &spec.Volumes[i]; volume.PersistentVolumeClaim != nil && !hasClaimTemplate(w.Object, volume.Name) {
			need("volumes", cluster.Claims, w.Namespace, volume.PersistentVolumeClaim.ClaimName)
		}
	}
	if !w.Live {
		for _, key := range cluster.Dependencies(w.Namespace, spec) {
			if key.GroupKind() != cluster.ServiceAccounts && !w.step.Exists(key) {
				all = append(all, missingReference{Kind: key.Kind, Name: key.Name, Field: w.field("containers"), Suggestion: w.step.suggestUnused(key), Why: []string{}})
			}
		}
	}
	referred := api.Key{Group: appsv1.GroupName, Kind: "Deployment", Namespace: w.Namespace, Name: admission.WorkloadRef(w.Object)}
	return append(all, w.step.missing("spec.workloadRef", referred)...)
}

// suggestUnused offers a ConfigMap or Secret that no workload needs, and whose name is the missing one
// with a typo, or with words added or left out at one end.
func (s *Step) suggestUnused(missing api.Key) string {
	extends := func(long, short string) bool {
		return strings.HasPrefix(long, short+"-") || strings.HasSuffix(long, "-"+short)
	}
	candidates := s.st.ObjectsIn(missing.GroupKind(), missing.Namespace)
	for _, o := range candidates[:min(len(candidates), mostCandidates)] {
		if !o.Live && (extends(o.Name, missing.Name) || extends(missing.Name, o.Name) || diag.Misspelt(missing.Name, []string{o.Name}) != "") && !s.needed(o.Key) {
			return fmt.Sprintf("; did you mean %q, which no pod needs?", o.Name)
		}
	}
	return ""
}

func (s *Step) needed(key api.Key) bool {
	for _, w := range s.st.AllWorkloads() {
		if w.Namespace == key.Namespace && slices.Contains(cluster.Dependencies(w.Namespace, &w.PodTemplate.Spec), key) {
			return true
		}
	}
	return false
}

func hasClaimTemplate(o *api.Object, name string) bool {
	set, ok := o.Typed.(*appsv1.StatefulSet)
	return ok && slices.ContainsFunc(set.Spec.VolumeClaimTemplates, func(c corev1.PersistentVolumeClaim) bool { return c.Name == name })
}

// claim is input.claim.
type claim struct{ stored }

func (*claim) facts() table { return claimTable }

var claimTable = storedTable[*claim](table{"missing_references": define((*claim).missingReferences)})

func (s *Step) listClaims(add func(member, bool)) {
	for _, o := range s.st.Objects(cluster.Claims) {
		add(&claim{stored{s, o}}, o.Live)
	}
}

func (c *claim) missingReferences() []missingReference {
	spec := &c.object.Typed.(*corev1.PersistentVolumeClaim).Spec
	if spec.VolumeName != "" {
		return c.step.missing("spec.volumeName", cluster.KeyOf(cluster.Volumes, "", spec.VolumeName))
	}
	class := ptr.Deref(spec.StorageClassName, "")
	missing := c.step.missing("spec.storageClassName", cluster.KeyOf(cluster.StorageClasses, "", class))
	// Volumes that are made by hand may share the name of a class that has no object.
	madeByHand := func(volume *api.Object) bool {
		return volume.Typed.(*corev1.PersistentVolume).Spec.StorageClassName == class
	}
	if missing == nil || slices.ContainsFunc(c.step.st.Objects(cluster.Volumes), madeByHand) {
		return nil
	}
	return missing
}

func (o *stored) missingTarget(field string, ref *autoscalingv2.CrossVersionObjectReference) []missingReference {
	if target, why := o.step.world.Autoscalers.Target(o.step.st, o.object); target == cluster.NoWorkload {
		return o.step.missing(field, targetKey(o.object, ref), why)
	}
	return nil
}

// missingReferences has only those containers that are near misses: a policy may well name a sidecar that a webhook adds.
func (v *vpaFacts) missingReferences() (all []missingReference) {
	if v.target == nil {
		ref := v.spec.TargetRef
		return v.missingTarget("spec.targetRef", &autoscalingv2.CrossVersionObjectReference{APIVersion: ref.APIVersion, Kind: ref.Kind, Name: ref.Name})
	}
	var names []string
	for c := range admission.Containers(v.target.written()) {
		names = append(names, c.Name)
	}
	for _, policy := range v.spec.ResourcePolicy.ContainerPolicies {
		if name := policy.ContainerName; name != "*" && diag.Misspelt(name, names) != "" {
			all = append(all, missingReference{Kind: "container", Name: name, Field: "spec.resourcePolicy", Suggestion: diag.Suggest(name, names), Why: []string{}})
		}
	}
	return all
}
