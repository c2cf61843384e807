package statefulset

import (
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/controller/claims"
)

// PreparePod follows initIdentity and updateStorage in stateful_set_utils.go.
func (Controller) PreparePod(pod *corev1.Pod, r controller.PodRequest) {
	set := r.Spec.Typed.(*appsv1.StatefulSet)
	metav1.SetMetaDataLabel(&pod.ObjectMeta, appsv1.StatefulSetPodNameLabel, r.Name)
	metav1.SetMetaDataLabel(&pod.ObjectMeta, appsv1.PodIndexLabel, strconv.Itoa(int(r.Ordinal)))
	metav1.SetMetaDataLabel(&pod.ObjectMeta, appsv1.StatefulSetRevisionLabel, r.Spec.Name+"-"+controller.RevisionHash(r.Spec.Revision))
	pod.Spec.Hostname, pod.Spec.Subdomain = r.Name, set.Spec.ServiceName
	for _, claim := range set.Spec.VolumeClaimTemplates {
		pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == claim.Name })
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: claim.Name, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name + "-" + r.Name},
		}})
	}
}

func createClaims(st *cluster.State, spec *cluster.WorkloadSpec, pod string) error {
	for _, template := range spec.Typed.(*appsv1.StatefulSet).Spec.VolumeClaimTemplates {
		if err := claims.Create(st, spec.Namespace, template.Name+"-"+pod, template.ObjectMeta, template.Spec, spec.Pos); err != nil {
			return err
		}
	}
	return nil
}

func deleteClaims(m *controller.Manager, spec *cluster.WorkloadSpec, pod string) {
	for _, template := range spec.Typed.(*appsv1.StatefulSet).Spec.VolumeClaimTemplates {
		claims.Of(m.Host.Loops()).Delete(cluster.KeyOf(cluster.Claims, spec.Namespace, template.Name+"-"+pod))
	}
}

// Finalize deletes the claims, if the retention policy says so.
func (Controller) Finalize(m *controller.Manager, id cluster.WorkloadID) {
	w := &m.State.Workloads[id]
	if retention(w.Typed.(*appsv1.StatefulSet)).WhenDeleted == appsv1.DeletePersistentVolumeClaimRetentionPolicyType {
		for _, p := range m.State.PodsOf(id) {
			deleteClaims(m, w.WorkloadSpec, p.Name)
		}
	}
}

// ExtraPod is the pod with the next ordinal. It creates that pod's claims.
func (Controller) ExtraPod(m *controller.Manager, id cluster.WorkloadID) (controller.PodRequest, error) {
	w := &m.State.Workloads[id]
	r := requestFor(m, id, w.Replicas)
	w.Replicas++
	return r, createClaims(m.State, w.WorkloadSpec, r.Name)
}

// requestFor asks for the pod in a slot, which counts from the first ordinal.
func requestFor(m *controller.Manager, id cluster.WorkloadID, slot int32) controller.PodRequest {
	w := &m.State.Workloads[id]
	ordinal := controller.FirstOrdinal(w.Typed.(*appsv1.StatefulSet)) + slot
	r := m.NewRequest(id, controller.Numbered(w.Name, ordinal))
	r.Ordinal = ordinal
	return r
}
