// Package advice works out the smallest change that would let a pod run, or a drain or a rollout
// finish. It visits every node, so it is for reports and not for the search.
package advice

import (
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// ForWorkload says what to try so that the missing pods of a workload run. It may be empty.
func ForWorkload(w *sim.World, id cluster.WorkloadID) string {
	st := w.State
	var pending, blocked []cluster.PodID
	missing, failed := st.Wanted(id), ""
	for pod, p := range st.PodsUnder(id) {
		if !p.Terminating {
			missing--
		}
		if p.Pending() {
			pending = append(pending, pod)
		} else if p.Blocked != cluster.NotBlocked && !p.Terminating {
			blocked = append(blocked, pod)
		} else if n := &st.Nodes[p.Node]; n.Failed && (failed == "" || n.Name < failed) {
			failed = n.Name
		}
	}
	switch refusal := st.Refusal(id); {
	case len(pending) > 0:
		return ForPod(w, slices.MinFunc(pending, st.ComparePods))
	case refusal != "":
		return ForRefusal(refusal, max(missing, 1))
	case len(blocked) > 0:
		_, fix := st.WhyBlocked(&st.Pods[slices.MinFunc(blocked, st.ComparePods)])
		return fix
	case failed != "":
		return "recover or remove " + failed + ", which is unreachable"
	default:
		return ""
	}
}

// ForBlockage says what to try so that a drain or a rollout finishes. It may be empty.
func ForBlockage(w *sim.World, b sim.Blockage) string {
	if b.Workload == cluster.NoWorkload {
		return forDrain(w)
	}
	return either(b.Fix, ForWorkload(w, b.Workload))
}

// either joins alternatives, of which some may be empty.
func either(fixes ...string) string {
	return strings.Join(slices.DeleteFunc(fixes, func(fix string) bool { return fix == "" }), "; or ")
}

func podName(p *cluster.Pod) string { return strings.TrimPrefix(p.FullName(), "default/") }
