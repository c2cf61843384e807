package admission

import (
	"cmp"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	volumehelper "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

var storageRequestPath = specPath.Child("resources.requests.storage")

func (u *update) claim(st *cluster.State, old, updated *corev1.PersistentVolumeClaim) {
	was, now := &old.Spec, &updated.Spec
	fixed := func(name string, kept bool) {
		u.forbiddenIf(!kept, specPath.Child(name), "spec is immutable after creation except resources.requests and volumeAttributesClassName for bound claims")
	}
	u.immutable(was.AccessModes, now.AccessModes, specPath.Child("accessModes"))
	u.immutable(was.VolumeMode, now.VolumeMode, specPath.Child("volumeMode"))
	u.immutableIf(was.StorageClassName != nil && now.StorageClassName != nil, was.StorageClassName, now.StorageClassName, specPath.Child("storageClassName"))
	fixed("volumeName", was.VolumeName == "" || now.VolumeName == "" || was.VolumeName == now.VolumeName || generatedVolume(st, old))
	fixed("selector", u.keeps(was.Selector, now.Selector))
	fixed("resources", u.keeps(was.Resources.Limits, now.Resources.Limits))
	fixed("dataSource", u.keeps(dataSource(was), dataSource(now)))
	bound := boundOnceUsed(st, old)
	fixed("volumeAttributesClassName", bound || u.keeps(was.VolumeAttributesClassName, now.VolumeAttributesClassName))

	// A smaller request is allowed only to back out of an expansion that has not happened.
	before, after := was.Resources.Requests.Storage(), now.Resources.Requests.Storage()
	if after.Cmp(*before) < 0 {
		capacity := old.Status.Capacity.Storage()
		u.forbiddenIf(!u.live || capacity.IsZero() || after.Cmp(*capacity) <= 0, storageRequestPath, "field can not be less than status.capacity")
	}
}

// generatedVolume reports whether a claim's volume has a name that the simulation made up.
func generatedVolume(st *cluster.State, claim *corev1.PersistentVolumeClaim) bool {
	volume := st.Object(cluster.KeyOf(cluster.Volumes, "", claim.Spec.VolumeName))
	return volume != nil && !volume.Live && volume.Typed.GetAnnotations()[volumehelper.AnnDynamicallyProvisioned] != ""
}

// dataSource is a claim's source, of which the server copies each spelling to the other.
func dataSource(spec *corev1.PersistentVolumeClaimSpec) *corev1.TypedObjectReference {
	if source := spec.DataSource; source != nil {
		return cmp.Or(spec.DataSourceRef, &corev1.TypedObjectReference{APIGroup: source.APIGroup, Kind: source.Kind, Name: source.Name})
	}
	return spec.DataSourceRef
}

// boundOnceUsed reports whether a claim is bound, or would be in a cluster whose CronJobs have run.
func boundOnceUsed(st *cluster.State, claim *corev1.PersistentVolumeClaim) bool {
	if claim.Status.Phase == corev1.ClaimBound || claim.Spec.VolumeName != "" {
		return true
	}
	mounts := func(v corev1.Volume) bool {
		return v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == claim.Name
	}
	for _, w := range st.AllWorkloads() {
		if w.Traits().StartsJobs && w.Namespace == claim.Namespace && slices.ContainsFunc(w.PodTemplate.Spec.Volumes, mounts) {
			return true
		}
	}
	return false
}

// admitResize takes a claim that grows through the admission plugins.
func admitResize(st *cluster.State, old, updated *api.Object) (errs diag.List) {
	was, now := old.Typed.(*corev1.PersistentVolumeClaim), updated.Typed.(*corev1.PersistentVolumeClaim)
	if now.Spec.Resources.Requests.Storage().Cmp(*was.Spec.Resources.Requests.Storage()) <= 0 {
		return nil
	}
	_, overLimit := AdmitClaim(st, updated)
	if err := cmp.Or(checkExpansion(st, was), overLimit); err != nil {
		errs.Addf(updated.Locate(storageRequestPath.String()), "persistentvolumeclaims %q is forbidden: %v", updated.Name, err)
	}
	return errs
}

// checkExpansion follows plugin/pkg/admission/storage/persistentvolume/resize.
func checkExpansion(st *cluster.State, claim *corev1.PersistentVolumeClaim) error {
	name := volumehelper.GetPersistentVolumeClaimClass(claim)
	class := st.Object(cluster.KeyOf(cluster.StorageClasses, "", name))
	switch {
	case class == nil && (name != "" || claim.Spec.StorageClassName == nil && len(st.Objects(cluster.StorageClasses)) == 0):
		// The input does not show the class, which the rule missing-reference reports.
		return nil
	case !boundOnceUsed(st, claim):
		return errors.New("Only bound persistent volume claims can be expanded") //nolint:staticcheck // the server's words
	case class == nil || !Expands(class):
		return errors.New("only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc must support resize")
	}
	return nil
}

// Expands reports whether a class lets its claims grow. Some snapshots do not say, and then it may.
func Expands(class *api.Object) bool {
	fromSnapshot := partial(class) && !class.Typed.GetCreationTimestamp().Time.IsZero()
	return ptr.Deref(class.Typed.(*storagev1.StorageClass).AllowVolumeExpansion, fromSnapshot)
}

func (u *update) volume(was, now *corev1.PersistentVolumeSpec) {
	u.forbiddenIf(!u.partial && !same(volumeSource(was, was), volumeSource(now, was)), specPath, "spec.persistentvolumesource is immutable after creation")
	u.immutable(was.VolumeMode, now.VolumeMode, specPath.Child("volumeMode"))
	u.immutableIf(was.NodeAffinity != nil && !u.keeps(withStableLabels(was.NodeAffinity), withStableLabels(now.NodeAffinity)),
		was.NodeAffinity, now.NodeAffinity, specPath.Child("nodeAffinity"))
	u.forbiddenIf(!u.live && was.VolumeAttributesClassName != nil && now.VolumeAttributesClassName == nil,
		specPath.Child("volumeAttributesClassName"), "update from non-nil value to nil is forbidden")
}

// volumeSource is a volume's source with its defaults, less the secret that may be added later.
func volumeSource(spec, old *corev1.PersistentVolumeSpec) *corev1.PersistentVolumeSource {
	source := spec.PersistentVolumeSource.DeepCopy()
	if source.CSI != nil && old.CSI != nil && old.CSI.ControllerExpandSecretRef == nil {
		source.CSI.ControllerExpandSecretRef = nil
	}
	defaultVolume(&corev1.VolumeSource{HostPath: source.HostPath, AzureDisk: source.AzureDisk})
	if source.ISCSI != nil {
		setIfZero(&source.ISCSI.ISCSIInterface, "default")
	}
	if source.RBD != nil {
		setIfZero(&source.RBD.RBDPool, "rbd")
		setIfZero(&source.RBD.RadosUser, "admin")
		setIfZero(&source.RBD.Keyring, "/etc/ceph/keyring")
	}
	return source
}

// stableLabels are the successors of beta labels, to which a volume's affinity may move.
var stableLabels = map[string]string{
	corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
	corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
	corev1.LabelInstanceType:            corev1.LabelInstanceTypeStable,
	"beta.kubernetes.io/os":             corev1.LabelOSStable,
	"beta.kubernetes.io/arch":           corev1.LabelArchStable,
}

func withStableLabels(affinity *corev1.VolumeNodeAffinity) *corev1.VolumeNodeAffinity {
	if affinity = affinity.DeepCopy(); affinity != nil && affinity.Required != nil {
		for _, term := range affinity.Required.NodeSelectorTerms {
			for i, r := range term.MatchExpressions {
				term.MatchExpressions[i].Key = cmp.Or(stableLabels[r.Key], r.Key)
			}
		}
	}
	return affinity
}

func (u *update) storageClass(was, now *storagev1.StorageClass) {
	u.immutable(was.Provisioner, now.Provisioner, newPath("provisioner"))
	u.immutable(was.VolumeBindingMode, now.VolumeBindingMode, newPath("volumeBindingMode"))
	u.immutable(was.ReclaimPolicy, now.ReclaimPolicy, newPath("reclaimPolicy"))
	u.immutableIf(!u.partial || len(was.Parameters) > 0, was.Parameters, now.Parameters, newPath("parameters"))
}

func (u *update) csiDriver(was, now *storagev1.CSIDriverSpec) {
	modes := func(spec *storagev1.CSIDriverSpec) []storagev1.VolumeLifecycleMode {
		if len(spec.VolumeLifecycleModes) == 0 {
			return []storagev1.VolumeLifecycleMode{storagev1.VolumeLifecyclePersistent}
		}
		return spec.VolumeLifecycleModes
	}
	u.immutable(was.AttachRequired, now.AttachRequired, specPath.Child("attachRequired"))
	u.immutableIf(!u.partial, modes(was), modes(now), specPath.Child("volumeLifecycleModes"))
}

func (u *update) csiNode(was, now []storagev1.CSINodeDriver) {
	for i, driver := range now {
		if j := slices.IndexFunc(was, func(old storagev1.CSINodeDriver) bool { return old.Name == driver.Name }); j >= 0 && !u.partial {
			u.immutable(was[j].NodeID, driver.NodeID, specPath.Child("drivers").Index(i).Child("nodeID"))
			u.immutable(was[j].TopologyKeys, driver.TopologyKeys, specPath.Child("drivers").Index(i).Child("topologyKeys"))
		}
	}
}
