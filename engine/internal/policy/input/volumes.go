package input

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	volumehelper "k8s.io/component-helpers/storage/volume"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// immediateVolume is a new volume whose provisioner picked its zone before the pod had a node.
type immediateVolume struct {
	Name  string `json:"name"`
	Class string `json:"class"`
}

// immediateVolumes are those of the first pod, where there are several zones to pick from.
func (w *workload) immediateVolumes() (all []immediateVolume) {
	st := w.step.st
	for _, p := range st.PodsUnder(w.id) {
		for _, volume := range p.Template.Pod.Spec.Volumes {
			if source := volume.PersistentVolumeClaim; source != nil {
				if class := immediateClass(st, w.Namespace, source.ClaimName); class != nil && spansZones(st, class) {
					all = append(all, immediateVolume{volume.Name, class.Name})
				}
			}
		}
		break
	}
	return all
}

// immediateClass is the class that provisioned a claim's volume at once, if that volume is tied to some nodes.
func immediateClass(st *cluster.State, namespace, name string) *storagev1.StorageClass {
	claim := st.Object(cluster.KeyOf(cluster.Claims, namespace, name))
	if claim == nil {
		return nil
	}
	volume := st.Object(cluster.KeyOf(cluster.Volumes, "", claim.Typed.(*corev1.PersistentVolumeClaim).Spec.VolumeName))
	if volume == nil || volume.Live || volume.Typed.GetAnnotations()[volumehelper.AnnDynamicallyProvisioned] == "" {
		return nil
	}
	spec := &volume.Typed.(*corev1.PersistentVolume).Spec
	if o := st.Object(cluster.KeyOf(cluster.StorageClasses, "", spec.StorageClassName)); o != nil && spec.NodeAffinity != nil {
		if class := o.Typed.(*storagev1.StorageClass); *class.VolumeBindingMode == storagev1.VolumeBindingImmediate {
			return class
		}
	}
	return nil
}

func spansZones(st *cluster.State, class *storagev1.StorageClass) bool {
	first := ""
	for _, n := range st.AllNodes() {
		if zone := n.Zone(); zone != "" && allows(class, n.Object) {
			if first != "" && zone != first {
				return true
			}
			first = zone
		}
	}
	return false
}

func allows(class *storagev1.StorageClass, node *corev1.Node) bool {
	return len(class.AllowedTopologies) == 0 || slices.ContainsFunc(class.AllowedTopologies, func(term corev1.TopologySelectorTerm) bool {
		return !slices.ContainsFunc(term.MatchLabelExpressions, func(r corev1.TopologySelectorLabelRequirement) bool {
			return !slices.Contains(r.Values, node.Labels[r.Key])
		})
	})
}
