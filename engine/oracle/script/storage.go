package script

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"
)

const (
	diskDriver    = "disk.example.com"
	trackedDriver = "tracked.example.com"
	ebsDriver     = "ebs.csi.aws.com"
)

var classNames = []string{"zonal", "zonal", "restricted", "local", "local", "local", "tracked", "tracked", "network", "in-tree"}

func (g *generator) putStorage() {
	class := func(name, provisioner string) *storagev1.StorageClass {
		c := &storagev1.StorageClass{ObjectMeta: named("", name), Provisioner: provisioner, VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer)}
		g.put(c)
		return c
	}
	class("zonal", diskDriver)
	class("local", volume.NotSupportedProvisioner)
	class("tracked", trackedDriver)
	class("in-tree", InTreeProvisioner)
	class("immediate", diskDriver).VolumeBindingMode = new(storagev1.VolumeBindingImmediate)
	class("network", diskDriver).Annotations = map[string]string{ZonalAnnotation: "false"}
	class("restricted", diskDriver).AllowedTopologies = []corev1.TopologySelectorTerm{{
		MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: corev1.LabelTopologyZone, Values: some(g.dice, 2, zones...)}},
	}}

	g.put(&storagev1.CSIDriver{
		ObjectMeta: named("", trackedDriver),
		Spec:       storagev1.CSIDriverSpec{StorageCapacity: new(true), PreventPodSchedulingIfMissing: new(g.chance(60))},
	})
	// One capacity to a zone: of several that fit, kube-scheduler scores whichever it lists first.
	for _, zone := range some(g.dice, 3, zones...) {
		g.put(&storagev1.CSIStorageCapacity{
			ObjectMeta:        named(metav1.NamespaceDefault, "capacity-"+zone),
			StorageClassName:  "tracked",
			NodeTopology:      &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelTopologyZone: zone}},
			Capacity:          new(g.quantity("3Gi", "12Gi", "50Gi")),
			MaximumVolumeSize: pick(g.dice, nil, nil, new(g.quantity("2Gi", "6Gi"))),
		})
	}
	for range g.between(2, 12) {
		pv := g.volume(pick(g.dice, "local", "local", "local", "zonal"))
		pv.Labels = map[string]string{"disk": pick(g.dice, nodeLabels["disk"]...)}
		g.put(pv)
	}
}

func (g *generator) putCSINode(name string) {
	n := &storagev1.CSINode{ObjectMeta: named("", name)}
	for _, driver := range some(g.dice, 3, diskDriver, trackedDriver, ebsDriver) {
		d := storagev1.CSINodeDriver{Name: driver, NodeID: name}
		if g.chance(80) {
			d.Allocatable = &storagev1.VolumeNodeResources{Count: new(int32(g.between(1, 4)))}
		}
		n.Spec.Drivers = append(n.Spec.Drivers, d)
	}
	g.put(n)
}

// volume has a size that no other has: of equal ones, kube-scheduler binds whichever it lists first.
func (g *generator) volume(class string) *corev1.PersistentVolume {
	g.volumes++
	pv := &corev1.PersistentVolume{ObjectMeta: named("", fmt.Sprintf("pv%d", g.volumes))}
	size := resource.NewQuantity(pick[int64](g.dice, 2, 6, 10, 40)<<30+int64(g.volumes)<<20, resource.BinarySI)
	pv.Spec = corev1.PersistentVolumeSpec{
		StorageClassName: class,
		Capacity:         corev1.ResourceList{corev1.ResourceStorage: *size},
		AccessModes:      pick(g.dice, []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}, []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce, corev1.ReadWriteMany}),
		VolumeMode:       new(corev1.PersistentVolumeFilesystem),
	}
	pv.Spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: diskDriver, VolumeHandle: pv.Name}
	pv.Status.Phase = corev1.VolumeAvailable
	switch g.IntN(5) {
	case 0, 1:
		pv.Spec.NodeAffinity = VolumeAffinity(corev1.LabelHostname, pick(g.dice, g.nodes...).Name)
	case 2, 3:
		pv.Spec.NodeAffinity = VolumeAffinity(corev1.LabelTopologyZone, some(g.dice, 2, zones...)...)
	}
	return pv
}
