package vpa

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Kinds implements autoscaler.WorkloadAutoscaler.
func (*Loop) Kinds() []schema.GroupKind { return []schema.GroupKind{cluster.VPAs} }

// Target implements autoscaler.WorkloadAutoscaler.
func (*Loop) Target(st *cluster.State, o *api.Object) (cluster.WorkloadID, string) {
	spec, errs := Parse(o)
	if errs != nil {
		return cluster.NoWorkload, "it is not valid"
	}
	return spec.target(st, o.Namespace)
}

// builtInGroups holds the kinds that the VPA knows whatever their apiVersion says.
var builtInGroups = map[string]string{
	"Deployment": "apps", "ReplicaSet": "apps", "StatefulSet": "apps", "DaemonSet": "apps",
	"Job": "batch", "CronJob": "batch", "ReplicationController": "",
}

// target follows FindTopMostWellKnownOrScalable in pkg/target/controller_fetcher.
func (v *Spec) target(st *cluster.State, namespace string) (cluster.WorkloadID, string) {
	key := api.Key{Group: autoscaler.GroupOf(v.TargetRef.APIVersion), Kind: v.TargetRef.Kind, Namespace: namespace, Name: v.TargetRef.Name}
	if group, known := builtInGroups[key.Kind]; known && st.WorkloadAt(key) == cluster.NoWorkload {
		key.Group = group
	}
	id, why := autoscaler.FindTarget(st, key)
	switch {
	case id == cluster.NoWorkload:
		return id, why
	case st.Workloads[id].Traits().Bare:
		return cluster.NoWorkload, "its target is a Pod, and must be a controller"
	case st.Top(id) != id:
		return cluster.NoWorkload, fmt.Sprintf("its target must be the topmost controller, %s", st.Workloads[st.Top(id)].Ref())
	}
	return id, ""
}
