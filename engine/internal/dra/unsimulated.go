package dra

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

// Simulates reports whether an object is one of this package's, in a form that it reads.
func Simulates(o *api.Object) bool { return o.Group == resourcev1.GroupName && Readable(o) }

// UnsimulatedUse names what is not simulated of a pod's claims, if anything.
func UnsimulatedUse(st *cluster.State, pod *corev1.Pod) string {
	switch {
	case len(pod.Spec.ResourceClaims) == 0:
		return ""
	case !Described(st):
		return "the input has no DeviceClass or ResourceSlice of resource.k8s.io/v1, so dynamic resource allocation (resourceClaims)"
	case pod.Spec.NodeName != "" && len(pod.Status.ResourceClaimStatuses) == 0:
		return "it has a nodeName, so no scheduler allocates its resourceClaims; the wait for them"
	}
	return ""
}

// Unsimulated names a setting of an object that bears on devices and is not followed, if it has one.
func Unsimulated(st *cluster.State, o *api.Object) (part, field string) {
	switch typed := o.Typed.(type) {
	case *resourcev1.ResourceSlice:
		if i := slices.IndexFunc(typed.Spec.Devices, func(d resourcev1.Device) bool { return len(d.BindingConditions) > 0 }); i >= 0 {
			return "the wait for its devices' bindingConditions", fmt.Sprintf("spec.devices[%d].bindingConditions", i)
		}
	case *corev1.ResourceQuota:
		for _, name := range slices.Sorted(maps.Keys(typed.Spec.Hard)) {
			if text := string(name); strings.HasSuffix(text, corev1.ResourceClaimsPerClass) || strings.HasPrefix(text, "count/resourceclaims.") {
				return "its limit on " + text, "spec.hard[" + text + "]"
			} else if chargesClaims(st, o.Namespace, text) {
				return "the charge of devices to its limit on " + text, "spec.hard[" + text + "]"
			}
		}
	}
	return "", ""
}

// chargesClaims reports whether a quota on an extended resource counts devices that no pod requests by
// that name (pkg/quota/v1/evaluator/core/resource_claims.go, addExtendedResourceQuota).
func chargesClaims(st *cluster.State, namespace, limit string) bool {
	name, isRequest := strings.CutPrefix(limit, corev1.DefaultResourceRequestsPrefix)
	if !isRequest || !st.Kubernetes.Has(kubeversion.DRAExtendedResource) {
		return false
	}
	class := classesByResource(all[*resourcev1.DeviceClass](st, cluster.DeviceClasses))[corev1.ResourceName(name)]
	if class == nil || class.Spec.ExtendedResourceName == nil {
		return false
	}
	claims := slices.Concat(st.ObjectsIn(cluster.ResourceClaims, namespace), st.ObjectsIn(cluster.ResourceClaimTemplates, namespace))
	return name != *class.Spec.ExtendedResourceName || slices.ContainsFunc(claims, func(o *api.Object) bool {
		return slices.Contains(ClassKeys(o), cluster.KeyOf(cluster.DeviceClasses, "", class.Name))
	})
}
