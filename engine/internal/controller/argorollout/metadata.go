package argorollout

import (
	"encoding/json"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/api/argo"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
)

// syncMetadata follows reconcileEphemeralMetadata in ephemeralmetadata.go.
func (r *rollout) syncMetadata() {
	latest, stable := r.spec.Strategy.Metadata()
	if latest == nil && stable == nil {
		return
	}
	for _, set := range r.set(r.id).Children {
		var wanted *argo.Metadata
		switch set {
		case r.stable:
			wanted = stable
		case r.latest:
			wanted = latest
		}
		r.giveMetadata(set, wanted)
	}
}

// giveMetadata changes a ReplicaSet's template and its pods in place.
func (r *rollout) giveMetadata(id cluster.WorkloadID, metadata *argo.Metadata) {
	var had, wanted argo.Metadata
	if metadata != nil {
		wanted = *metadata
	}
	was := r.set(id).WorkloadSpec
	// Argo too takes an annotation that is missing or unreadable for no metadata.
	_ = json.Unmarshal([]byte(was.Typed.GetAnnotations()[argo.MetadataAnnotation]), &had)
	if maps.Equal(had.Labels, wanted.Labels) && maps.Equal(had.Annotations, wanted.Annotations) {
		return
	}
	change := func(meta *metav1.ObjectMeta) {
		meta.Labels = replaced(meta.Labels, had.Labels, wanted.Labels)
		meta.Annotations = replaced(meta.Annotations, had.Annotations, wanted.Annotations)
	}
	// Maps of strings always encode.
	record, _ := json.Marshal(wanted)
	r.State.PutWorkload(r.Derive(controller.Derivation{From: was, Name: string(record)}, func() *cluster.WorkloadSpec {
		spec, object, template, set := *was, *was.Object, *was.PodTemplate, was.Typed.(*appsv1.ReplicaSet).DeepCopy()
		change(&template.ObjectMeta)
		metav1.SetMetaDataAnnotation(&set.ObjectMeta, argo.MetadataAnnotation, string(record))
		set.Spec.Template, object.Typed = template, set
		spec.Object, spec.PodTemplate = &object, &template
		return &spec
	}), r.id)
	for pod, p := range r.State.PodsOf(id) {
		changed := *p.Template.Unbound.Pod
		change(&changed.ObjectMeta)
		r.State.SetTemplate(pod, r.State.Intern(&changed))
	}
}

// replaced is a copy of a map without the keys of had, and with the entries of wanted.
func replaced(entries, had, wanted map[string]string) map[string]string {
	result := map[string]string{}
	maps.Copy(result, entries)
	for key := range had {
		delete(result, key)
	}
	maps.Copy(result, wanted)
	return result
}
