package sim

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/nodelifecycle"
	"github.com/schedtest/sched-test/engine/internal/dra"
)

// SuccessorSuffix is added to the name of a node that is in no pool, for the node that replaces it.
const SuccessorSuffix = "-new"

// Fresh is a node as a new one of its kind would be: healthy, and not cordoned.
func Fresh(spec *cluster.NodeSpec) *cluster.NodeSpec {
	fresh := nodelifecycle.Healthy(spec)
	fresh.Object.Spec.Unschedulable = false
	fresh.Object.Spec.Taints = slices.DeleteFunc(fresh.Object.Spec.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeUnschedulable })
	return fresh
}

// CopyDrivers gives a new node the CSINode and the ResourceSlices of the one that it is like.
func CopyDrivers(st *cluster.State, from, to string) {
	dra.CopySlices(st, from, to)
	if o := st.Object(cluster.KeyOf(cluster.CSINodes, "", from)); o != nil {
		copied := *o.Typed.(*storagev1.CSINode)
		copied.Name = to
		st.PutObject(o.With(&copied))
	}
}

// Successor is a fresh node like an old one, under the next free name of its pool.
func Successor(st *cluster.State, old *cluster.NodeSpec) *cluster.NodeSpec {
	name := old.Name
	for i := 0; st.NodeNameTaken(name); i++ {
		if name += SuccessorSuffix; old.Pool != "" {
			name = old.Pool + "-" + strconv.Itoa(i)
		}
	}
	fresh := Fresh(old)
	fresh.Object.Name = name
	if _, labelled := fresh.Object.Labels[corev1.LabelHostname]; labelled {
		fresh.Object.Labels[corev1.LabelHostname] = name
	}
	return fresh.With(fresh.Object)
}
