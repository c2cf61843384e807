package policy

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/vpa"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

var serviceAccounts = schema.GroupKind{Kind: "ServiceAccount"}

// referenceFact is a name that nothing answers to.
type referenceFact struct {
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	Suggestion string `json:"suggestion"`
}

func (s *survey) references() {
	for _, v := range s.workloads() {
		s.podReferences(v)
	}
	for _, o := range s.st.Objects(cluster.Claims) {
		s.claimReferences(o)
	}
	for _, o := range s.st.Objects(cluster.HPAs) {
		ref := o.Typed.(*autoscalingv2.HorizontalPodAutoscaler).Spec.ScaleTargetRef
		s.needTarget(o, "spec.scaleTargetRef", targetKey(o, ref.APIVersion, ref.Kind, ref.Name))
	}
	for _, o := range s.st.Objects(cluster.VPAs) {
		if spec, _ := vpa.Parse(o); spec != nil {
			s.needTarget(o, "spec.targetRef", targetKey(o, spec.TargetRef.APIVersion, spec.TargetRef.Kind, spec.TargetRef.Name))
			s.containerReferences(o, spec)
		}
	}
}

// containerReferences reports only near misses: a policy may well name a sidecar that a webhook adds.
func (s *survey) containerReferences(o *api.Object, spec *vpa.Spec) {
	target, _ := s.world.Autoscalers.Target(s.st, o)
	if target == cluster.NoWorkload {
		return
	}
	var names []string
	for c := range admission.Containers(&s.st.Workloads[target].PodTemplate.Spec) {
		names = append(names, c.Name)
	}
	for _, policy := range spec.ResourcePolicy.ContainerPolicies {
		if name := policy.ContainerName; name != "*" && diag.Misspelt(name, names) != "" {
			s.show(objectSubject(o).at("spec.resourcePolicy"), referenceFact{Kind: "container", Name: name, Suggestion: diag.Suggest(name, names)})
		}
	}
}

func (s *survey) podReferences(v *workloadView) {
	// A dump often leaves whole kinds out, and what runs in it shows that they exist.
	need := func(field string, kind schema.GroupKind, namespace, name string) {
		if name != "" && (!v.Live || v.running == 0 || len(s.st.Objects(kind)) > 0 && kind != cluster.PriorityClasses) {
			s.need(v.field("%s", field), cluster.KeyOf(kind, namespace, name))
		}
	}
	need("priorityClassName", cluster.PriorityClasses, "", v.written.PriorityClassName)
	need("runtimeClassName", cluster.RuntimeClasses, "", ptr.Deref(v.written.RuntimeClassName, ""))
	// Snapshots hold no ServiceAccounts, so one is missed only where the manifests bring their own.
	if !v.Live && len(s.st.ObjectsIn(serviceAccounts, v.Namespace)) > 0 {
		need("serviceAccountName", serviceAccounts, v.Namespace, v.written.ServiceAccountName)
	}
	for _, volume := range v.written.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil && !hasClaimTemplate(v.Object, volume.Name) {
			need("volumes", cluster.Claims, v.Namespace, claim.ClaimName)
		}
	}
	if name := admission.WorkloadRef(v.Object); name != "" {
		s.need(v.about.at("spec.workloadRef"), api.Key{Group: appsv1.GroupName, Kind: "Deployment", Namespace: v.Namespace, Name: name})
	}
}

func hasClaimTemplate(o *api.Object, name string) bool {
	set, ok := o.Typed.(*appsv1.StatefulSet)
	return ok && slices.ContainsFunc(set.Spec.VolumeClaimTemplates, func(c corev1.PersistentVolumeClaim) bool { return c.Name == name })
}

func (s *survey) claimReferences(o *api.Object) {
	spec := &o.Typed.(*corev1.PersistentVolumeClaim).Spec
	class := ptr.Deref(spec.StorageClassName, "")
	// Volumes that are made by hand may share the name of a class that has no object.
	madeByHand := func(volume *api.Object) bool {
		return volume.Typed.(*corev1.PersistentVolume).Spec.StorageClassName == class
	}
	switch volumes := s.st.Objects(cluster.Volumes); {
	case spec.VolumeName != "":
		if !o.Live || len(volumes) > 0 {
			s.need(objectSubject(o).at("spec.volumeName"), cluster.KeyOf(cluster.Volumes, "", spec.VolumeName))
		}
	case class != "" && !slices.ContainsFunc(volumes, madeByHand):
		s.need(objectSubject(o).at("spec.storageClassName"), cluster.KeyOf(cluster.StorageClasses, "", class))
	}
}

func targetKey(autoscaler *api.Object, apiVersion, kind, name string) api.Key {
	return cluster.KeyOf(schema.FromAPIVersionAndKind(apiVersion, kind).GroupKind(), autoscaler.Namespace, name)
}

func (s *survey) needTarget(o *api.Object, field string, key api.Key) {
	// A dump seldom holds the custom kinds that its autoscalers point at.
	if o.Live && strings.Contains(key.Group, ".") {
		return
	}
	if target, why := s.world.Autoscalers.Target(s.st, o); target == cluster.NoWorkload {
		s.need(objectSubject(o).at(field), key, why)
	}
}

func (s *survey) need(about subject, key api.Key, why ...string) {
	if s.outOfScope(&about) || s.st.Object(key) != nil || s.st.WorkloadAt(key) != cluster.NoWorkload {
		return
	}
	var names []string
	for _, o := range s.st.ObjectsIn(key.GroupKind(), key.Namespace) {
		names = append(names, o.Name)
	}
	if strings.HasSuffix(about.field, "Ref") {
		for _, w := range s.st.AllWorkloads() {
			if w.GroupKind() == key.GroupKind() && w.Namespace == key.Namespace {
				names = append(names, w.Name)
			}
		}
	}
	fact := referenceFact{Kind: key.Kind, Name: key.Name}
	if len(names) <= mostCandidates {
		fact.Suggestion = diag.Suggest(key.Name, names)
	}
	s.show(about, fact, why...)
}

// mostCandidates keeps many missing names from being compared with as many present ones.
const mostCandidates = 500
