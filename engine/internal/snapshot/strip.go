package snapshot

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/dra"
)

func with[Spec any](h head, spec Spec, s status) document[Spec] { return document[Spec]{h, spec, s} }

// strip gives what is kept of an object, for encoding as JSON. It may change the object.
func strip(o *api.Object) any {
	h := headOf(o)
	switch t := o.Typed.(type) {
	case *corev1.Pod:
		return with(h, stripPodSpec(&t.Spec), podStatus(t))
	case *corev1.Node:
		return with(h, corev1.NodeSpec{Unschedulable: t.Spec.Unschedulable, Taints: t.Spec.Taints}, nodeStatus(t))
	case *appsv1.Deployment:
		stripTemplate(&t.Spec.Template)
		return with(h, t.Spec, status{})
	case *appsv1.ReplicaSet:
		stripTemplate(&t.Spec.Template)
		return with(h, t.Spec, status{})
	case *corev1.ReplicationController:
		stripTemplate(t.Spec.Template)
		return with(h, t.Spec, status{})
	case *appsv1.StatefulSet:
		stripTemplate(&t.Spec.Template)
		stripClaimTemplates(t.Spec.VolumeClaimTemplates)
		return with(h, t.Spec, status{CurrentRevision: t.Status.CurrentRevision, UpdateRevision: t.Status.UpdateRevision})
	case *appsv1.DaemonSet:
		stripTemplate(&t.Spec.Template)
		return with(h, t.Spec, daemonSetStatus(t))
	case *batchv1.Job:
		stripTemplate(&t.Spec.Template)
		return with(h, t.Spec, jobStatus(t))
	case *batchv1.CronJob:
		stripJobTemplate(&t.Spec.JobTemplate)
		return with(h, t.Spec, status{})
	case *corev1.Service:
		return with(h, corev1.ServiceSpec{Selector: t.Spec.Selector}, status{})
	case *corev1.LimitRange:
		return with(h, t.Spec, status{})
	case *corev1.ResourceQuota:
		return with(h, t.Spec, status{})
	case *policyv1.PodDisruptionBudget:
		return with(h, t.Spec, status{})
	case *autoscalingv1.HorizontalPodAutoscaler:
		return with(h, t.Spec, status{})
	case *autoscalingv2.HorizontalPodAutoscaler:
		return with(h, t.Spec, hpaStatus(t))
	case *corev1.PersistentVolumeClaim:
		return with(h, t.Spec, status{Phase: string(t.Status.Phase)})
	case *corev1.PersistentVolume:
		return with(h, stripVolume(&t.Spec), status{Phase: string(t.Status.Phase)})
	case *storagev1.CSINode:
		return with(h, stripCSINode(t.Spec), status{})
	case *storagev1.CSIDriver:
		return with(h, storagev1.CSIDriverSpec{
			AttachRequired: t.Spec.AttachRequired, StorageCapacity: t.Spec.StorageCapacity, PreventPodSchedulingIfMissing: t.Spec.PreventPodSchedulingIfMissing,
		}, status{})
	case *metav1.PartialObjectMetadata:
		return stripUnread(h, o)
	}
	if kept := stripDevices(h, o.Typed); kept != nil && dra.Readable(o) {
		return kept
	}
	return stripClass(h, o)
}

// stripClass handles the kinds that have their fields at the top, with no spec.
func stripClass(h head, o *api.Object) any {
	kind := metav1.TypeMeta{APIVersion: h.APIVersion, Kind: h.Kind}
	m := h.Metadata
	meta := metav1.ObjectMeta{Name: m.Name, Namespace: m.Namespace, CreationTimestamp: m.CreationTimestamp, Labels: m.Labels, Annotations: m.Annotations}
	switch t := o.Typed.(type) {
	case *schedulingv1.PriorityClass:
		return schedulingv1.PriorityClass{TypeMeta: kind, ObjectMeta: meta, Value: t.Value, GlobalDefault: t.GlobalDefault, PreemptionPolicy: t.PreemptionPolicy}
	case *nodev1.RuntimeClass:
		return nodev1.RuntimeClass{TypeMeta: kind, ObjectMeta: meta, Handler: t.Handler, Overhead: t.Overhead, Scheduling: t.Scheduling}
	case *storagev1.StorageClass:
		return storagev1.StorageClass{
			TypeMeta: kind, ObjectMeta: meta, Provisioner: t.Provisioner, ReclaimPolicy: t.ReclaimPolicy,
			VolumeBindingMode: t.VolumeBindingMode, AllowedTopologies: t.AllowedTopologies,
			AllowVolumeExpansion: new(admission.Expands(o)),
		}
	case *storagev1.CSIStorageCapacity:
		return storagev1.CSIStorageCapacity{
			TypeMeta: kind, ObjectMeta: meta, NodeTopology: t.NodeTopology, StorageClassName: t.StorageClassName,
			Capacity: t.Capacity, MaximumVolumeSize: t.MaximumVolumeSize,
		}
	}
	return h
}

func nodeStatus(node *corev1.Node) status {
	s := status{Allocatable: node.Status.Allocatable, Images: node.Status.Images, DeclaredFeatures: node.Status.DeclaredFeatures}
	s.NodeInfo.KubeletVersion = node.Status.NodeInfo.KubeletVersion
	if s.Allocatable == nil {
		s.Allocatable = node.Status.Capacity
	}
	// The kubelet lists images in an order that varies.
	for _, image := range s.Images {
		slices.Sort(image.Names)
	}
	slices.SortFunc(s.Images, func(a, b corev1.ContainerImage) int {
		return cmp.Or(slices.Compare(a.Names, b.Names), cmp.Compare(a.SizeBytes, b.SizeBytes))
	})
	for _, c := range node.Status.Conditions {
		if c.Type == corev1.NodeReady {
			s.Conditions = append(s.Conditions, condition{string(c.Type), c.Status})
		}
	}
	return s
}

// daemonSetStatus keeps the counts only during a rollout, since they change with every node.
func daemonSetStatus(set *appsv1.DaemonSet) status {
	if set.Status.UpdatedNumberScheduled >= set.Status.CurrentNumberScheduled {
		return status{}
	}
	return status{CurrentNumberScheduled: set.Status.CurrentNumberScheduled, UpdatedNumberScheduled: set.Status.UpdatedNumberScheduled}
}

func jobStatus(job *batchv1.Job) status {
	s := status{Succeeded: job.Status.Succeeded}
	for _, c := range job.Status.Conditions {
		if (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed) && c.Status == corev1.ConditionTrue {
			s.Conditions = append(s.Conditions, condition{string(c.Type), c.Status})
		}
	}
	return s
}

// hpaStatus tells a target that the HPA took to zero from one that a user did.
func hpaStatus(hpa *autoscalingv2.HorizontalPodAutoscaler) (s status) {
	for _, c := range hpa.Status.Conditions {
		if c.Type == autoscalingv2.ScaledToZero && c.Status == corev1.ConditionTrue {
			s.Conditions = append(s.Conditions, condition{string(c.Type), c.Status})
		}
	}
	return s
}
