package admission

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

func (v *validator) accessModes(modes []corev1.PersistentVolumeAccessMode, path *fieldPath) {
	v.requiredIf(len(modes) == 0, path, "at least 1 access mode is required")
	for _, mode := range modes {
		oneOf(v, &mode, path, corev1.ReadOnlyMany, corev1.ReadWriteMany, corev1.ReadWriteOnce, corev1.ReadWriteOncePod)
	}
	other := func(mode corev1.PersistentVolumeAccessMode) bool { return mode != corev1.ReadWriteOncePod }
	v.forbiddenIf(slices.Contains(modes, corev1.ReadWriteOncePod) && slices.ContainsFunc(modes, other), path,
		"may not use ReadWriteOncePod with other access modes")
}

func (v *validator) size(list corev1.ResourceList, path *fieldPath) {
	size, set := list[corev1.ResourceStorage]
	v.requiredIf(!set, path.Key("storage"), "")
	if set {
		v.positiveAmount(&size, path.Key("storage"))
	}
}

func (v *validator) claim(spec *corev1.PersistentVolumeClaimSpec, path *fieldPath) {
	v.accessModes(spec.AccessModes, path.Child("accessModes"))
	v.selector(spec.Selector, path.Child("selector"))
	v.size(spec.Resources.Requests, path.Child("resources.requests"))
	if spec.StorageClassName != nil {
		v.optionalName(*spec.StorageClassName, path.Child("storageClassName"))
	}
	oneOf(v, spec.VolumeMode, path.Child("volumeMode"), corev1.PersistentVolumeBlock, corev1.PersistentVolumeFilesystem)
}

func (v *validator) volume(volume *corev1.PersistentVolume) {
	spec, affinityPath := &volume.Spec, specPath.Child("nodeAffinity")
	v.accessModes(spec.AccessModes, specPath.Child("accessModes"))
	v.size(spec.Capacity, specPath.Child("capacity"))
	v.optionalName(spec.StorageClassName, specPath.Child("storageClassName"))
	oneOf(v, spec.VolumeMode, specPath.Child("volumeMode"), corev1.PersistentVolumeBlock, corev1.PersistentVolumeFilesystem)
	v.requiredIf(spec.Local != nil && spec.NodeAffinity == nil, affinityPath, "Local volume requires node affinity")
	if spec.NodeAffinity != nil {
		v.requiredIf(spec.NodeAffinity.Required == nil, affinityPath.Child("required"), "must specify required node constraints")
		v.nodeSelector(spec.NodeAffinity.Required, affinityPath.Child("required"))
	}
}

func (v *validator) storageClass(class *storagev1.StorageClass) {
	v.requiredIf(class.Provisioner == "", newPath("provisioner"), "")
	oneOf(v, class.VolumeBindingMode, newPath("volumeBindingMode"), storagev1.VolumeBindingImmediate, storagev1.VolumeBindingWaitForFirstConsumer)
	oneOf(v, class.ReclaimPolicy, newPath("reclaimPolicy"), corev1.PersistentVolumeReclaimDelete, corev1.PersistentVolumeReclaimRetain)
	for _, key := range []string{cluster.LocalAnnotation, cluster.ZonalAnnotation} {
		if value, has := class.Annotations[key]; has {
			oneOf(v, &value, newPath("metadata.annotations").Key(key), "true", "false")
		}
	}
	for i, term := range class.AllowedTopologies {
		keys := map[string]bool{}
		for j, r := range term.MatchLabelExpressions {
			at := newPath("allowedTopologies").Index(i).Child("matchLabelExpressions").Index(j)
			v.format(r.Key, at.Child("key"), isLabelKey)
			v.unique(keys, r.Key, at.Child("key"))
			v.requiredIf(len(r.Values) == 0, at.Child("values"), "")
		}
	}
}

func (v *validator) csiNode(node *storagev1.CSINode) {
	names := map[string]bool{}
	for i, driver := range node.Spec.Drivers {
		at := specPath.Child("drivers").Index(i)
		v.unique(names, driver.Name, at.Child("name"))
		if driver.Allocatable != nil {
			v.nonNegative(driver.Allocatable.Count, at.Child("allocatable.count"))
		}
	}
}
