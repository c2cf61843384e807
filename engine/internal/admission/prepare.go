// Package admission does what the API server does to an object before it is stored: defaulting,
// validation of the fields that bear on scheduling, and the admission plugins that are on by default.
package admission

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

var (
	metadataPath = newPath("metadata")
	specPath     = newPath("spec")
)

// Prepare is PrepareFor the default version, less the warnings.
func Prepare(o *api.Object, customKinds map[schema.GroupKind]string) (*api.Object, diag.List) {
	prepared, _, errs := PrepareFor(kubeversion.Default, o, customKinds)
	return prepared, errs
}

// PrepareFor gives a copy of an object as a version's API server would store it, a warning for each
// field that is dropped, and what the server would refuse. The copy is never nil. customKinds maps
// custom kinds to the built-in kind that they act as. A stored object gets its defaults in place, since
// a snapshot is too large to copy.
//
// Custom workloads and ReplicationControllers get the Typed of the kind that they act as, and an HPA
// that of version 2. An omitted spec.replicas stays nil, since an update then keeps the live count.
func PrepareFor(version kubeversion.Version, o *api.Object, customKinds map[schema.GroupKind]string) (prepared *api.Object, dropped, errs diag.List) {
	if o.FirstReplica().Defaulted == o.Typed && o.Stored() {
		return o, nil, nil
	}
	typed, errs := canonical(o, customKinds)
	if len(errs) == 0 {
		setDefaults(typed)
	}
	if len(errs) == 0 && o.Stored() && typed == o.Typed {
		// Another scenario may know an untyped object's kind as a workload.
		if !o.Untyped() {
			o.FirstReplica().Defaulted = typed
		}
		return o, nil, nil
	}
	prepared = new(*o)
	if len(errs) > 0 {
		return prepared, nil, errs
	}
	if prepared.Typed = typed; prepared.Stored() {
		return prepared, nil, nil
	}
	if errs := notServed(prepared, version); len(errs) > 0 {
		return prepared, nil, errs
	}
	dropped, found := dropAndValidate(prepared, version)
	return prepared, dropped, locate(o, found)
}

// Freeze applies a stored object's defaults and fills its caches now, so that goroutines only read it.
func Freeze(o *api.Object) {
	if !o.Stored() {
		return
	}
	// Its errors are reported when it is prepared for a scenario.
	_, _ = Prepare(o, nil)
	if message, ok := o.Typed.(interface{ Size() int }); ok {
		// A quantity keeps its text when it is first marshalled.
		message.Size()
	}
}

// refusals is what the API server would refuse in an object that has its defaults.
func refusals(o *api.Object) field.ErrorList {
	found := validate(o)
	if o.Live {
		// A cluster that is described by hand may leave out what does not matter to it.
		found = slices.DeleteFunc(found, func(e *field.Error) bool { return e.Type == field.ErrorTypeRequired })
	}
	return found
}

// canonical is the object in the type that the engine works with: a copy, unless it is stored.
func canonical(o *api.Object, customKinds map[schema.GroupKind]string) (metav1.Object, diag.List) {
	switch typed := o.Typed.(type) {
	case *metav1.PartialObjectMetadata:
		if kind := actsAs(o, customKinds); kind != "" {
			return convertCustom(o, kind)
		}
		if scaledJob := convertScaledJob(o, typed); scaledJob != nil {
			return scaledJob, nil
		}
		return typed, nil
	case *corev1.ReplicationController:
		return convertReplicationController(typed.DeepCopy()), nil
	case *autoscalingv1.HorizontalPodAutoscaler:
		return convertHPA(typed.DeepCopy()), nil
	case *appsv1.Deployment:
		if !o.Stored() {
			return copyDeployment(typed), nil
		}
	case runtime.Object:
		if !o.Stored() {
			return typed.DeepCopyObject().(metav1.Object), nil
		}
	}
	return o.Typed, nil
}

func validate(o *api.Object) field.ErrorList {
	var v validator
	switch typed := o.Typed.(type) {
	case *corev1.Pod:
		v.pod(typed)
	case *appsv1.Deployment:
		v.deployment(typed, WorkloadRef(o) == "")
	case *appsv1.ReplicaSet:
		v.replicaSet(typed)
	case *appsv1.StatefulSet:
		v.statefulSet(typed)
	case *appsv1.DaemonSet:
		v.daemonSet(typed)
	case *batchv1.Job:
		v.job(&typed.Spec, specPath)
	case *batchv1.CronJob:
		v.cronJob(typed)
	case *corev1.Node:
		v.node(typed)
		v.nodeDevices(typed)
	case *resourcev1.DeviceClass, *resourcev1.DeviceTaintRule, *resourcev1.ResourceClaim, *resourcev1.ResourceClaimTemplate, *resourcev1.ResourceSlice:
		v.devices(typed)
	case *corev1.Service:
		v.labels(typed.Spec.Selector, specPath.Child("selector"))
	case *corev1.Namespace:
		v.namespace(typed)
	case *corev1.LimitRange:
		v.limitRange(typed)
	case *corev1.ResourceQuota:
		v.quota(typed)
	case *corev1.PersistentVolume:
		v.volume(typed)
	case *corev1.PersistentVolumeClaim:
		v.claim(&typed.Spec, specPath)
	case *storagev1.StorageClass:
		v.storageClass(typed)
	case *storagev1.CSINode:
		v.csiNode(typed)
	case *policyv1.PodDisruptionBudget:
		v.budget(typed)
	case *schedulingv1.PriorityClass:
		v.priorityClass(typed)
	case *nodev1.RuntimeClass:
		v.runtimeClass(typed)
	case *autoscalingv2.HorizontalPodAutoscaler:
		v.hpa(typed)
	default:
		return nil
	}
	v.metadata(o)
	v.containerSettings(o)
	return v.errs
}

// locate points each error at its field, in the order of the file.
func locate(o *api.Object, found field.ErrorList) diag.List {
	var errs diag.List
	for _, e := range found {
		errs.Addf(o.Locate(e.Field), "%s %q is invalid: %s", o.Kind, o.Name, e.Error())
	}
	slices.SortStableFunc(errs, func(a, b *diag.Error) int {
		if a.Pos.Line != b.Pos.Line {
			return a.Pos.Line - b.Pos.Line
		}
		return strings.Compare(a.Message, b.Message)
	})
	return slices.CompactFunc(errs, func(a, b *diag.Error) bool { return *a == *b })
}

// PodTemplate is the template inside a prepared workload, or nil for any other object.
func PodTemplate(typed metav1.Object) *corev1.PodTemplateSpec {
	switch w := typed.(type) {
	case *appsv1.Deployment:
		return &w.Spec.Template
	case *appsv1.ReplicaSet:
		return &w.Spec.Template
	case *appsv1.StatefulSet:
		return &w.Spec.Template
	case *appsv1.DaemonSet:
		return &w.Spec.Template
	case *batchv1.Job:
		return &w.Spec.Template
	case *batchv1.CronJob:
		return &w.Spec.JobTemplate.Spec.Template
	}
	return nil
}

// PodSpecPath is the field that holds the pod spec in a workload's manifest.
func PodSpecPath(o *api.Object) string {
	switch o.Typed.(type) {
	case *corev1.Pod:
		return "spec"
	case *batchv1.CronJob:
		if IsScaledJob(o) {
			return "spec.jobTargetRef.template.spec"
		}
		return "spec.jobTemplate.spec.template.spec"
	}
	return "spec.template.spec"
}
