package check

import (
	"math"
	"strings"

	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/runner"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// harmlessLosses spares the search most nodes of a large cluster under --survive node.
//
// Only the manifests' workloads can fail a loss. One of their pods that has a node leaves it only
// with that node, by preemption, or at the hands of a timer or an autoscaler. So where none of the
// last two is at work, a node is harmless if it holds none of those pods and no pod that outranks one.
func (g *gate) harmlessLosses(s *script) runner.HarmlessNodes {
	return func(w *sim.World) func(cluster.NodeID) bool {
		st, sc := w.State, w.Program.Scenario
		if !s.purposes[w.Step].onlyRemoves || g.strict || len(g.underTest) == 0 ||
			w.Program.AddsNodes || len(sc.Mutations) > 0 || len(st.Objects(cluster.VPAs)) > 0 || w.NextTimer() != cluster.Never {
			return nil
		}
		needed, lowest := map[cluster.NodeID]bool{}, int32(math.MaxInt32)
		for id, workload := range topLevel(st) {
			if !g.owns(st, id) && !g.scales(st, workload.Key) {
				continue
			}
			for _, p := range st.PodsUnder(id) {
				if !p.Running() {
					return nil
				}
				lowest, needed[p.Node] = min(lowest, p.Template.Priority), needed[p.Node] || !workload.Traits().PerNode
			}
		}
		outranks := outranking(st, lowest)
		for _, p := range st.AllPods() {
			switch traits := st.Workloads[p.Owner].OwnerTraits(); {
			case !outranks(p):
			case !p.Running():
				return nil
			case !traits.PerNode && !traits.Static:
				needed[p.Node] = true
			}
		}
		return func(node cluster.NodeID) bool { return !needed[node] }
	}
}

// outranking tells whether a pod, or the one that would replace it, has a higher priority than some.
func outranking(st *cluster.State, priority int32) func(*cluster.Pod) bool {
	// The classes may have changed since the pod was admitted. The default one has no name here.
	higher := map[string]bool{}
	for _, o := range st.Objects(cluster.PriorityClasses) {
		if class := o.Typed.(*schedulingv1.PriorityClass); class.Value > priority {
			higher[class.Name], higher[""] = true, higher[""] || class.GlobalDefault
		}
	}
	return func(p *cluster.Pod) bool {
		class := st.Workloads[st.Top(p.Owner)].PodTemplate.Spec.PriorityClassName
		return p.Template.Priority > priority || higher[class] || strings.HasPrefix(class, "system-") || higher[st.Workloads[p.Owner].PodTemplate.Spec.PriorityClassName]
	}
}
