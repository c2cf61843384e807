package admission

import (
	"maps"
	"math"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func setIfZero[T comparable](target *T, value T) {
	var zero T
	if *target == zero {
		*target = value
	}
}

// setIfNil returns what the pointer then points to.
func setIfNil[T any](target **T, value T) *T {
	if *target == nil {
		*target = new(value)
	}
	return *target
}

func setDefaults(typed metav1.Object) {
	if template := PodTemplate(typed); template != nil {
		defaultPodSpec(&template.Spec)
	}
	if claim, _ := deviceClaimOf(typed); claim != nil {
		defaultDeviceClaim(claim)
	}
	switch o := typed.(type) {
	case *corev1.Pod:
		defaultPod(o)
	case *appsv1.Deployment:
		defaultDeployment(&o.Spec)
	case *appsv1.StatefulSet:
		defaultStatefulSet(&o.Spec)
	case *appsv1.DaemonSet:
		defaultDaemonSet(&o.Spec.UpdateStrategy)
	case *batchv1.Job:
		defaultJob(&o.Spec)
	case *batchv1.CronJob:
		setIfZero(&o.Spec.ConcurrencyPolicy, batchv1.AllowConcurrent)
		setIfNil(&o.Spec.Suspend, false)
		defaultJob(&o.Spec.JobTemplate.Spec)
	case *corev1.Node:
		if roundUp(&o.Status.Capacity); o.Status.Allocatable == nil {
			o.Status.Allocatable = o.Status.Capacity
		}
		roundUp(&o.Status.Allocatable)
	case *corev1.Namespace:
		o.Labels = maps.Clone(o.Labels) // a stored object shares them
		metav1.SetMetaDataLabel(&o.ObjectMeta, corev1.LabelMetadataName, o.Name)
	case *corev1.LimitRange:
		defaultLimitRange(o)
	case *corev1.ResourceQuota:
		roundUp(&o.Spec.Hard)
	case *corev1.PersistentVolume:
		setIfZero(&o.Spec.PersistentVolumeReclaimPolicy, corev1.PersistentVolumeReclaimRetain)
		setIfNil(&o.Spec.VolumeMode, corev1.PersistentVolumeFilesystem)
	case *corev1.PersistentVolumeClaim:
		setIfZero(&o.Status.Phase, corev1.ClaimPending)
		defaultClaim(&o.Spec)
	case *storagev1.StorageClass:
		setIfNil(&o.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete)
		setIfNil(&o.VolumeBindingMode, storagev1.VolumeBindingImmediate)
	case *storagev1.CSIDriver:
		setIfNil(&o.Spec.AttachRequired, true)
		setIfNil(&o.Spec.StorageCapacity, false)
	case *schedulingv1.PriorityClass:
		setIfNil(&o.PreemptionPolicy, corev1.PreemptLowerPriority)
	case *autoscalingv2.HorizontalPodAutoscaler:
		defaultHPA(&o.Spec)
	}
}

func defaultDeployment(spec *appsv1.DeploymentSpec) {
	setIfZero(&spec.Strategy.Type, appsv1.RollingUpdateDeploymentStrategyType)
	if spec.Strategy.Type == appsv1.RollingUpdateDeploymentStrategyType {
		rolling := setIfNil(&spec.Strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
		setIfNil(&rolling.MaxUnavailable, intstr.FromString("25%"))
		setIfNil(&rolling.MaxSurge, intstr.FromString("25%"))
	}
	setIfNil(&spec.RevisionHistoryLimit, 10)
	setIfNil(&spec.ProgressDeadlineSeconds, 600)
}

func defaultDaemonSet(strategy *appsv1.DaemonSetUpdateStrategy) {
	setIfZero(&strategy.Type, appsv1.RollingUpdateDaemonSetStrategyType)
	if strategy.Type == appsv1.RollingUpdateDaemonSetStrategyType {
		rolling := setIfNil(&strategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
		setIfNil(&rolling.MaxUnavailable, intstr.FromInt32(1))
		setIfNil(&rolling.MaxSurge, intstr.FromInt32(0))
	}
}

// defaultStatefulSet leaves rollingUpdate nil where only the type is written, as Kubernetes does.
func defaultStatefulSet(spec *appsv1.StatefulSetSpec) {
	setIfZero(&spec.PodManagementPolicy, appsv1.OrderedReadyPodManagement)
	strategy := &spec.UpdateStrategy
	if strategy.Type == "" {
		strategy.Type = appsv1.RollingUpdateStatefulSetStrategyType
		setIfNil(&strategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
	}
	if strategy.Type == appsv1.RollingUpdateStatefulSetStrategyType && strategy.RollingUpdate != nil {
		setIfNil(&strategy.RollingUpdate.Partition, 0)
		setIfNil(&strategy.RollingUpdate.MaxUnavailable, intstr.FromInt32(1))
	}
	retention := setIfNil(&spec.PersistentVolumeClaimRetentionPolicy, appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{})
	setIfZero(&retention.WhenDeleted, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
	setIfZero(&retention.WhenScaled, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
	for i := range spec.VolumeClaimTemplates {
		defaultClaim(&spec.VolumeClaimTemplates[i].Spec)
	}
}

func defaultJob(spec *batchv1.JobSpec) {
	if spec.Parallelism == nil {
		spec.Parallelism = new(int32(1))
		setIfNil(&spec.Completions, 1)
	}
	if spec.BackoffLimitPerIndex != nil {
		setIfNil(&spec.BackoffLimit, math.MaxInt32)
	}
	setIfNil(&spec.BackoffLimit, 6)
	setIfNil(&spec.CompletionMode, batchv1.NonIndexedCompletion)
	setIfNil(&spec.Suspend, false)
	if spec.PodFailurePolicy != nil {
		setIfNil(&spec.PodReplacementPolicy, batchv1.Failed)
		for _, rule := range spec.PodFailurePolicy.Rules {
			for i := range rule.OnPodConditions {
				setIfZero(&rule.OnPodConditions[i].Status, corev1.ConditionTrue)
			}
		}
	}
	setIfNil(&spec.PodReplacementPolicy, batchv1.TerminatingOrFailed)
}

func defaultClaim(spec *corev1.PersistentVolumeClaimSpec) {
	setIfNil(&spec.VolumeMode, corev1.PersistentVolumeFilesystem)
	roundUp(&spec.Resources.Requests)
}

func defaultLimitRange(limits *corev1.LimitRange) {
	for i := range limits.Spec.Limits {
		item := &limits.Spec.Limits[i]
		for _, list := range []*corev1.ResourceList{&item.Max, &item.Min, &item.Default, &item.DefaultRequest, &item.MaxLimitRequestRatio} {
			roundUp(list)
		}
		if item.Type == corev1.LimitTypeContainer {
			fillIn(&item.Default, item.Max)
			fillIn(&item.DefaultRequest, item.Default)
			fillIn(&item.DefaultRequest, item.Min)
		}
	}
}

func defaultHPA(spec *autoscalingv2.HorizontalPodAutoscalerSpec) {
	setIfNil(&spec.MinReplicas, 1)
	if len(spec.Metrics) == 0 {
		spec.Metrics = []autoscalingv2.MetricSpec{cpuUtilization(80)}
	}
	if spec.Behavior == nil {
		return
	}
	everything := autoscalingv2.HPAScalingPolicy{Type: autoscalingv2.PercentScalingPolicy, Value: 100, PeriodSeconds: 15}
	up := setIfNil(&spec.Behavior.ScaleUp, autoscalingv2.HPAScalingRules{})
	setIfNil(&up.StabilizationWindowSeconds, 0)
	setIfNil(&up.SelectPolicy, autoscalingv2.MaxChangePolicySelect)
	if up.Policies == nil {
		up.Policies = []autoscalingv2.HPAScalingPolicy{{Type: autoscalingv2.PodsScalingPolicy, Value: 4, PeriodSeconds: 15}, everything}
	}
	// The window for scaling down stays nil: it is the controller's own setting.
	down := setIfNil(&spec.Behavior.ScaleDown, autoscalingv2.HPAScalingRules{})
	setIfNil(&down.SelectPolicy, autoscalingv2.MaxChangePolicySelect)
	if down.Policies == nil {
		down.Policies = []autoscalingv2.HPAScalingPolicy{everything}
	}
}
