package scheduler

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// awaitsFirstPod marks a volume that no pod has used yet. It holds the node label that will tie it down.
const awaitsFirstPod = "sched-test/awaits-first-pod"

// provision makes a volume for a claim, usable wherever the class allows until it is anchored.
func provision(st *cluster.State, claim *corev1.PersistentVolumeClaim, class *storagev1.StorageClass) *corev1.PersistentVolume {
	name := freeVolumeName(st, claim)
	pv := &corev1.PersistentVolume{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: cluster.Volumes.Kind},
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{volume.AnnDynamicallyProvisioned: class.Provisioner}},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:                      corev1.ResourceList{corev1.ResourceStorage: *claim.Spec.Resources.Requests.Storage()},
			AccessModes:                   claim.Spec.AccessModes,
			VolumeMode:                    claim.Spec.VolumeMode,
			VolumeAttributesClassName:     claim.Spec.VolumeAttributesClassName,
			StorageClassName:              class.Name,
			PersistentVolumeReclaimPolicy: ptr.Deref(class.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete),
		},
	}
	if driver, _ := driverOf(class); driver != "" {
		pv.Spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: driver, VolumeHandle: name}
	}
	if cluster.Local(class) {
		pv.Annotations[awaitsFirstPod] = corev1.LabelHostname
	} else if cluster.Zonal(class) {
		pv.Annotations[awaitsFirstPod] = corev1.LabelTopologyZone
	}
	var terms []corev1.NodeSelectorTerm
	for _, allowed := range class.AllowedTopologies {
		var term corev1.NodeSelectorTerm
		for _, r := range allowed.MatchLabelExpressions {
			term.MatchExpressions = append(term.MatchExpressions, labelIn(r.Key, r.Values...))
		}
		terms = append(terms, term)
	}
	if len(terms) > 0 {
		pv.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: terms}}
	}
	return pv
}

// anchor ties a provisioned volume to the zone or the node of its first pod.
func anchor(st *cluster.State, pv *corev1.PersistentVolume, node *corev1.Node) {
	if pv == nil || !metav1.HasAnnotation(pv.ObjectMeta, awaitsFirstPod) {
		return
	}
	pv = pv.DeepCopy()
	key := pv.Annotations[awaitsFirstPod]
	delete(pv.Annotations, awaitsFirstPod)
	if domain, has := node.Labels[key]; has {
		if pv.Spec.NodeAffinity == nil {
			pv.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: make([]corev1.NodeSelectorTerm, 1)}}
		}
		terms := pv.Spec.NodeAffinity.Required.NodeSelectorTerms
		for i := range terms {
			terms[i].MatchExpressions = append(terms[i].MatchExpressions, labelIn(key, domain))
		}
	}
	put(st, cluster.Volumes.Kind, pv)
}

func labelIn(key string, values ...string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values}
}
