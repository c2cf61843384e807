package cluster

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"
)

// The annotations by which a StorageClass overrides what its provisioner's name implies.
const (
	// ZonalAnnotation says whether its volumes stay in one zone.
	ZonalAnnotation = "sched-test/zonal"
	// LocalAnnotation says whether its volumes stay on one node.
	LocalAnnotation = "sched-test/local"
)

// networkFileSystems are parts of the names of provisioners whose volumes every node can mount.
var networkFileSystems = []string{
	"nfs", "efs.csi.aws.com", "aws-efs", "fsx.", "s3.csi.aws.com", "filestore.csi.storage.gke.io", "gcsfuse.csi.storage.gke.io",
	"file.csi.azure.com", "blob.csi.azure.com", "azure-file", "smb.csi.k8s.io", "cephfs", "glusterfs", "juicefs",
}

// localDisks are parts of the names of provisioners that make volumes on a node's own disks.
var localDisks = []string{
	"local-path", "lvm", "openebs.io/local", "local.csi.", "zfs.csi.openebs.io", "device.csi.openebs.io", "rawfile.csi.openebs.io",
	"hostpath.csi.k8s.io", "microk8s.io/hostpath", "hostpath-provisioner", "directpv", "localdisk.csi.", "localplugin.csi.",
}

func containsAny(name string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
}

// Zonal reports whether a class's volumes stay in the zone of their first pod.
func Zonal(class *storagev1.StorageClass) bool {
	if value, has := class.Annotations[ZonalAnnotation]; has {
		return value != "false"
	}
	return !containsAny(class.Provisioner, networkFileSystems)
}

// Local reports whether a class's volumes stay on the node of their first pod.
func Local(class *storagev1.StorageClass) bool {
	if value, has := class.Annotations[LocalAnnotation]; has {
		return value != "false"
	}
	return Zonal(class) && containsAny(class.Provisioner, localDisks)
}

// possibleDisks counts a pod's volumes, but for the kinds that its kubelet makes.
func possibleDisks(pod *corev1.Pod) (count int64) {
	for i := range pod.Spec.Volumes {
		if v := &pod.Spec.Volumes[i]; v.ConfigMap == nil && v.Secret == nil && v.Projected == nil && v.DownwardAPI == nil && v.EmptyDir == nil && v.HostPath == nil {
			count++
		}
	}
	return count
}

// exclusiveVolume finds a claim's volume if it can be attached to only one node at a time. It
// follows IsMultiAttachAllowed in pkg/volume/util/util.go.
func (s *State) exclusiveVolume(namespace, claim string) *corev1.PersistentVolume {
	o := s.Object(KeyOf(Claims, namespace, claim))
	if o != nil {
		o = s.Object(KeyOf(Volumes, "", o.Typed.(*corev1.PersistentVolumeClaim).Spec.VolumeName))
	}
	if o == nil {
		return nil
	}
	pv := o.Typed.(*corev1.PersistentVolume)
	modes := pv.Spec.AccessModes
	if len(modes) == 0 || slices.Contains(modes, corev1.ReadWriteMany) || slices.Contains(modes, corev1.ReadOnlyMany) || !s.attachable(&pv.Spec) {
		return nil
	}
	return pv
}

// attachable follows CanAttach of the volume plugins.
func (s *State) attachable(v *corev1.PersistentVolumeSpec) bool {
	if v.CSI == nil {
		return v.AWSElasticBlockStore != nil || v.GCEPersistentDisk != nil || v.AzureDisk != nil || v.Cinder != nil ||
			v.VsphereVolume != nil || v.ISCSI != nil || v.FC != nil
	}
	if driver := Typed[*storagev1.CSIDriver](s, CSIDrivers, "", v.CSI.Driver); driver != nil {
		return ptr.Deref(driver.Spec.AttachRequired, true)
	}
	// Few scenarios have the CSIDriver that a file system's driver installs. A name with a slash
	// is that of an external provisioner, which no CSI driver can have.
	return !containsAny(v.CSI.Driver, networkFileSystems) && !strings.Contains(v.CSI.Driver, "/")
}
