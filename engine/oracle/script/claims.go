package script

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"
)

// What the recorder needs to stand in for the volume controllers.

// ZonalAnnotation, when "false" on a StorageClass, frees its volumes from any zone.
const ZonalAnnotation = "sched-test/zonal"

// InTreeProvisioner is one whose volumes are counted under the CSI driver that has replaced it.
const InTreeProvisioner = "kubernetes.io/aws-ebs"

// VolumeAffinity ties a volume to the nodes whose label has one of the values.
func VolumeAffinity(key string, values ...string) *corev1.VolumeNodeAffinity {
	return &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
		MatchExpressions: []corev1.NodeSelectorRequirement{{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values}},
	}}}}
}

// BindClaim leaves a claim and a volume as the volume controller would.
func BindClaim(claim *corev1.PersistentVolumeClaim, pv *corev1.PersistentVolume) {
	pv.Spec.ClaimRef = &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID}
	pv.Status.Phase = corev1.VolumeBound
	claim.Spec.VolumeName = pv.Name
	claim.Status.Phase = corev1.ClaimBound
	metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnBindCompleted, "yes")
}
