package advice

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// fieldsOfPlugins has the field of a pod's spec that makes each plugin refuse a node.
var fieldsOfPlugins = map[string][]string{
	"NodeAffinity":      {"nodeSelector", "affinity.nodeAffinity"},
	"InterPodAffinity":  {"affinity.podAntiAffinity", "affinity.podAffinity"},
	"PodTopologySpread": {"topologySpreadConstraints"},
	"TaintToleration":   {"tolerations"},
}

// Position is where to mend a workload that lacks pods. For one that was rendered or patched, that is
// where the field in its way was set, which may be far from the workload itself.
func Position(w *sim.World, id cluster.WorkloadID) diag.Pos {
	st, workload := w.State, &w.State.Workloads[id]
	pending := st.PendingUnder(id)
	if len(pending) == 0 || workload.Source == nil {
		return workload.Pos
	}
	closest, found := closestNode(w, slices.MinFunc(pending, st.ComparePods))
	if found == nil {
		return workload.Pos
	}
	spec := admission.PodSpecPath(workload.Object)
	for _, r := range w.Scheduler.Rejections(st, closest.id, closest.nodeID) {
		fields := fieldsOfPlugins[r.Plugin]
		if name, isShort := strings.CutPrefix(r.Reason, "Insufficient "); isShort {
			fields = largestRequest(&workload.PodTemplate.Spec, corev1.ResourceName(name))
		}
		for _, field := range fields {
			// A field that is not written is where its parent is.
			pos, parent := workload.Locate(spec+"."+field), workload.Locate(spec+"."+field[:max(strings.LastIndexAny(field, ".["), 0)])
			if pos != parent && (workload.Origin != nil || pos.File != workload.Pos.File) {
				return pos
			}
		}
	}
	return workload.Pos
}

// largestRequest names the request of the container that asks for most, and the limit that it may default to.
func largestRequest(spec *corev1.PodSpec, name corev1.ResourceName) (fields []string) {
	var largest int64
	for list, containers := range [][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i, c := range containers {
			amount, requested := c.Resources.Requests[name]
			if !requested {
				amount = c.Resources.Limits[name]
			}
			if resources := fmt.Sprintf("%s[%d].resources", []string{"containers", "initContainers"}[list], i); amount.MilliValue() > largest {
				largest, fields = amount.MilliValue(), []string{fmt.Sprintf("%s.requests[%s]", resources, name), fmt.Sprintf("%s.limits[%s]", resources, name)}
			}
		}
	}
	return fields
}
