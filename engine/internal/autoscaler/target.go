package autoscaler

import (
	"fmt"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Target finds the workload of an HPA or a VPA. If it cannot act on one, why says so, and the
// workload is cluster.NoWorkload.
func Target(st *cluster.State, o *api.Object) (workload cluster.WorkloadID, why string) {
	if h, ok := o.Typed.(*autoscalingv2.HorizontalPodAutoscaler); ok {
		return scaleTarget(st, o.Namespace, &h.Spec.ScaleTargetRef)
	}
	spec, errs := ParseVPA(o)
	if errs != nil {
		return cluster.NoWorkload, "it is not valid"
	}
	return spec.target(st, o.Namespace)
}

func scaleTarget(st *cluster.State, namespace string, ref *autoscalingv2.CrossVersionObjectReference) (cluster.WorkloadID, string) {
	id, why := findTarget(st, api.Key{Group: groupOf(ref.APIVersion), Kind: ref.Kind, Namespace: namespace, Name: ref.Name})
	if id == cluster.NoWorkload {
		return id, why
	}
	if w := &st.Workloads[id]; w.ControllerKind != cluster.Deployment && w.ControllerKind != cluster.ReplicaSet && w.ControllerKind != cluster.StatefulSet {
		return cluster.NoWorkload, fmt.Sprintf("its target %s is a %s, which cannot scale", w.Ref(), w.ControllerKind)
	}
	return id, ""
}

// builtInGroups holds the kinds that the VPA knows whatever their apiVersion says.
var builtInGroups = map[string]string{
	"Deployment": "apps", "ReplicaSet": "apps", "StatefulSet": "apps", "DaemonSet": "apps",
	"Job": "batch", "CronJob": "batch", "ReplicationController": "",
}

func (v *VPA) target(st *cluster.State, namespace string) (cluster.WorkloadID, string) {
	key := api.Key{Group: groupOf(v.TargetRef.APIVersion), Kind: v.TargetRef.Kind, Namespace: namespace, Name: v.TargetRef.Name}
	if group, known := builtInGroups[key.Kind]; known && st.WorkloadAt(key) == cluster.NoWorkload {
		key.Group = group
	}
	id, why := findTarget(st, key)
	switch {
	case id == cluster.NoWorkload:
		return id, why
	case st.Workloads[id].ControllerKind == cluster.BarePod:
		return cluster.NoWorkload, "its target is a Pod, and must be a controller"
	case st.Top(id) != id:
		return cluster.NoWorkload, fmt.Sprintf("its target must be the topmost controller, %s", st.Workloads[st.Top(id)].Ref())
	}
	return id, ""
}

func groupOf(apiVersion string) string {
	return schema.FromAPIVersionAndKind(apiVersion, "").Group
}

func findTarget(st *cluster.State, key api.Key) (cluster.WorkloadID, string) {
	if id := st.WorkloadAt(key); id != cluster.NoWorkload {
		return id, ""
	}
	ref := strings.ToLower(key.Kind) + "/" + key.Name
	if st.Object(key) != nil {
		return cluster.NoWorkload, fmt.Sprintf("its target %s is of a kind that is not simulated; see `workloads`", ref)
	}
	for _, w := range st.AllWorkloads() {
		if w.Namespace == key.Namespace && w.Name == key.Name && w.ControllerKind != cluster.BarePod {
			return cluster.NoWorkload, fmt.Sprintf("it targets a %s, but %s is a %s", key.GroupKind(), key.Name, w.GroupKind())
		}
	}
	return cluster.NoWorkload, fmt.Sprintf("its target %s does not exist in the namespace %s", ref, key.Namespace)
}
