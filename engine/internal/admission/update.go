package admission

import (
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/dra"
)

// AdmitUpdate reports the changes between two prepared objects that the API server would refuse.
// It follows the Validate…Update functions of pkg/apis/*/validation.
func AdmitUpdate(st *cluster.State, old, updated *api.Object) diag.List {
	// A custom kind has rules of its own, and a ReplicationController may change its selector.
	if !builtIn(updated.Group) || updated.Kind == "ReplicationController" || Recreated(updated) {
		return nil
	}
	u := update{live: old.Live, partial: partial(old)}
	switch now := updated.Typed.(type) {
	case *appsv1.Deployment:
		u.immutable(old.Typed.(*appsv1.Deployment).Spec.Selector, now.Spec.Selector, selectorPath)
	case *appsv1.ReplicaSet:
		u.immutable(old.Typed.(*appsv1.ReplicaSet).Spec.Selector, now.Spec.Selector, selectorPath)
	case *appsv1.DaemonSet:
		u.immutable(old.Typed.(*appsv1.DaemonSet).Spec.Selector, now.Spec.Selector, selectorPath)
	case *appsv1.StatefulSet:
		u.statefulSet(&old.Typed.(*appsv1.StatefulSet).Spec, &now.Spec)
	case *batchv1.Job:
		u.job(st.Kubernetes, &old.Typed.(*batchv1.Job).Spec, &now.Spec)
	case *corev1.Pod:
		u.pod(old.Typed.(*corev1.Pod), now)
	case *corev1.Node:
		u.node(&old.Typed.(*corev1.Node).Spec, &now.Spec)
	case *corev1.Service:
		u.service(&old.Typed.(*corev1.Service).Spec, &now.Spec)
	case *corev1.ResourceQuota:
		u.immutable(sets.New(old.Typed.(*corev1.ResourceQuota).Spec.Scopes...), sets.New(now.Spec.Scopes...), specPath.Child("scopes"))
	case *corev1.PersistentVolumeClaim:
		if u.claim(st, old.Typed.(*corev1.PersistentVolumeClaim), now); len(u.errs) == 0 {
			return admitResize(st, old, updated)
		}
	case *corev1.PersistentVolume:
		u.volume(&old.Typed.(*corev1.PersistentVolume).Spec, &now.Spec)
	case *storagev1.StorageClass:
		u.storageClass(old.Typed.(*storagev1.StorageClass), now)
	case *storagev1.CSIDriver:
		u.csiDriver(&old.Typed.(*storagev1.CSIDriver).Spec, &now.Spec)
	case *storagev1.CSINode:
		u.csiNode(old.Typed.(*storagev1.CSINode).Spec.Drivers, now.Spec.Drivers)
	case *storagev1.CSIStorageCapacity:
		was := old.Typed.(*storagev1.CSIStorageCapacity)
		u.immutable(was.NodeTopology, now.NodeTopology, newPath("nodeTopology"))
		u.immutable(was.StorageClassName, now.StorageClassName, newPath("storageClassName"))
	case *resourcev1.ResourceClaim:
		if was, typed := old.Typed.(*resourcev1.ResourceClaim); typed {
			u.immutableIf(dra.Readable(old), u.deviceClaimSpec(was.Spec), u.deviceClaimSpec(now.Spec), specPath)
		}
	case *resourcev1.ResourceClaimTemplate:
		if was, typed := old.Typed.(*resourcev1.ResourceClaimTemplate); typed {
			u.immutableIf(dra.Readable(old), u.deviceClaimTemplate(was.Spec), u.deviceClaimTemplate(now.Spec), specPath)
		}
	case *nodev1.RuntimeClass:
		was := old.Typed.(*nodev1.RuntimeClass)
		u.immutableIf(was.Handler != "", was.Handler, now.Handler, newPath("handler"))
	case *schedulingv1.PriorityClass:
		was := old.Typed.(*schedulingv1.PriorityClass)
		u.forbiddenIf(was.Value != now.Value, newPath("value"), "may not be changed in an update.")
		u.immutable(was.PreemptionPolicy, now.PreemptionPolicy, newPath("preemptionPolicy"))
	}
	return locate(updated, u.errs)
}

func builtIn(group string) bool {
	return !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io")
}

var selectorPath = specPath.Child("selector")

// update collects what is wrong with the change of one object.
type update struct {
	validator
	// live means that others may have set fields of the old object. An apply that omits them keeps them.
	live bool
	// partial means that the old object may lack fields that it has in the cluster.
	partial bool
}

// partial reports whether an object is from a snapshot, or describes a cluster by hand.
func partial(o *api.Object) bool {
	return o.Live && o.Typed.GetUID() == "" && o.Typed.GetResourceVersion() == ""
}

func same[T any](was, now T) bool { return equality.Semantic.DeepEqual(was, now) }

// keeps reports whether applying now leaves a field as it was.
func (u *update) keeps(was, now any) bool {
	return same(was, now) || u.live && equality.Semantic.DeepDerivative(now, was)
}

func (u *update) immutable(was, now any, path *fieldPath) { u.immutableIf(true, was, now, path) }

func (u *update) immutableIf(known bool, was, now any, path *fieldPath) {
	u.invalidIf(known && !same(was, now), path, field.OmitValueType{}, "field is immutable")
}

// setOnce checks a field that the cluster fills in where a manifest omits it.
func (u *update) setOnce(was, now string, path *fieldPath) {
	u.invalidIf(was != "" && now != "" && was != now, path, now, "may not change once set")
}

func (u *update) node(was, now *corev1.NodeSpec) {
	u.setOnce(was.PodCIDR, now.PodCIDR, specPath.Child("podCIDR"))
	u.immutableIf(len(was.PodCIDRs) > 0 && len(now.PodCIDRs) > 0, was.PodCIDRs, now.PodCIDRs, specPath.Child("podCIDRs"))
	u.setOnce(was.ProviderID, now.ProviderID, specPath.Child("providerID"))
}

func (u *update) service(was, now *corev1.ServiceSpec) {
	if was.Type == corev1.ServiceTypeExternalName || now.Type == corev1.ServiceTypeExternalName {
		return
	}
	before, after := clusterIP(was), clusterIP(now)
	if before == "" && after == corev1.ClusterIPNone && !u.partial {
		before = "the address that the server gave it"
	}
	u.setOnce(before, after, specPath.Child("clusterIP"))
	if len(was.IPFamilies) > 0 && len(now.IPFamilies) > 0 && before != corev1.ClusterIPNone {
		u.setOnce(string(was.IPFamilies[0]), string(now.IPFamilies[0]), specPath.Child("ipFamilies"))
	}
	if was.Type == corev1.ServiceTypeLoadBalancer && now.Type == was.Type {
		u.invalidIf(!u.partial && !u.keeps(was.LoadBalancerClass, now.LoadBalancerClass), specPath.Child("loadBalancerClass"), field.OmitValueType{}, "may not change once set")
		u.immutableIf(was.HealthCheckNodePort != 0 && now.HealthCheckNodePort != 0, was.HealthCheckNodePort, now.HealthCheckNodePort, specPath.Child("healthCheckNodePort"))
	}
}

func clusterIP(spec *corev1.ServiceSpec) string {
	if spec.ClusterIP == "" && len(spec.ClusterIPs) > 0 {
		return spec.ClusterIPs[0]
	}
	return spec.ClusterIP
}
