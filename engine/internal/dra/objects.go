// Package dra is dynamic resource allocation: which devices there are, which claims a pod has, and
// what they get on a node. Kubernetes' own allocator, k8s.io/dynamic-resource-allocation, decides that.
//
// Comments name upstream files under pkg/scheduler/framework/plugins/dynamicresources.
package dra

import (
	"bytes"
	"slices"
	"strings"

	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// InventoryKinds are what an Inventory is read from.
var InventoryKinds = []schema.GroupKind{cluster.DeviceClasses, cluster.ResourceSlices, cluster.DeviceTaintRules, cluster.ResourceClaimTemplates}

// Readable is false of an object in a version that has no Go type here, and of one that an older
// snapshot kept only the name of.
func Readable(o *api.Object) bool {
	if o.Untyped() {
		return false
	}
	return !o.Stored() || o.Raw == nil || bytes.Contains(o.Raw, []byte(`"spec"`))
}

// simulated gives the typed object, unless it is nil, unreadable or has a stand-in.
func simulated[T metav1.Object](o *api.Object) (typed T, ok bool) {
	if o == nil || !Readable(o) || o.HasStandIn() {
		return typed, false
	}
	return o.Typed.(T), true
}

func all[T metav1.Object](st *cluster.State, kind schema.GroupKind) (list []T) {
	for _, o := range st.Objects(kind) {
		if typed, ok := simulated[T](o); ok {
			list = append(list, typed)
		}
	}
	return list
}

// Described reports whether the input tells of the cluster's devices. If it does not, claims are
// not simulated: most likely the devices were left out, and are not missing from the real cluster.
func Described(st *cluster.State) bool {
	both := slices.Concat(st.Objects(cluster.DeviceClasses), st.Objects(cluster.ResourceSlices))
	both = slices.DeleteFunc(both, (*api.Object).HasStandIn)
	return len(both) > 0 && !slices.ContainsFunc(both, func(o *api.Object) bool { return !Readable(o) })
}

// CopySlices gives a new node the devices of the one that it is like, as their drivers would.
func CopySlices(st *cluster.State, from, to string) {
	for _, o := range slices.Clone(st.Objects(cluster.ResourceSlices)) {
		slice, ok := simulated[*resourcev1.ResourceSlice](o)
		if !ok || from == to || slice.Spec.NodeName == nil || *slice.Spec.NodeName != from {
			continue
		}
		copied, typed := *o, *slice
		copied.Name = renamed(o.Name, from, to)
		typed.Name, typed.Spec.NodeName, typed.Spec.Pool.Name = copied.Name, &to, renamed(slice.Spec.Pool.Name, from, to)
		copied.Typed, copied.Raw = &typed, nil
		st.PutObject(&copied)
	}
}

func renamed(name, from, to string) string {
	if rest, cut := strings.CutPrefix(name, from); cut {
		return to + rest
	}
	return to + "-" + name
}
