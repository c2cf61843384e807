package autoscaler

import (
	"fmt"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// ScaleTarget finds the workload whose replicas an autoscaler sets. If there is none, why says so.
func ScaleTarget(st *cluster.State, namespace string, ref *autoscalingv2.CrossVersionObjectReference) (cluster.WorkloadID, string) {
	id, why := FindTarget(st, api.Key{Group: GroupOf(ref.APIVersion), Kind: ref.Kind, Namespace: namespace, Name: ref.Name})
	if id == cluster.NoWorkload {
		return id, why
	}
	if w := &st.Workloads[id]; !w.Traits().Scalable {
		return cluster.NoWorkload, fmt.Sprintf("its target %s is a %s, which cannot scale", w.Ref(), w.ControllerKind)
	}
	return id, ""
}

// GroupOf is the API group of an apiVersion.
func GroupOf(apiVersion string) string {
	return schema.FromAPIVersionAndKind(apiVersion, "").Group
}

// FindTarget finds the workload that an autoscaler names, or says why there is none.
func FindTarget(st *cluster.State, key api.Key) (cluster.WorkloadID, string) {
	if id := st.WorkloadAt(key); id != cluster.NoWorkload {
		return id, ""
	}
	ref := strings.ToLower(key.Kind) + "/" + key.Name
	if st.Object(key) != nil {
		return cluster.NoWorkload, fmt.Sprintf("its target %s is of a kind that is not simulated; see `workloads`", ref)
	}
	for _, w := range st.AllWorkloads() {
		if w.Namespace == key.Namespace && w.Name == key.Name && !w.Traits().Bare {
			return cluster.NoWorkload, fmt.Sprintf("it targets a %s, but %s is a %s", key.GroupKind(), key.Name, w.GroupKind())
		}
	}
	return cluster.NoWorkload, fmt.Sprintf("its target %s does not exist in the namespace %s", ref, key.Namespace)
}
