package expect

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Names reports whether some expectation is about a pod, or about its neighbours.
func (p *Plan) Names(w *sim.World, pod *cluster.Pod) bool {
	return slices.ContainsFunc(p.steps, func(all []*scenario.Expectation) bool {
		return slices.ContainsFunc(all, func(e *scenario.Expectation) bool {
			return selects(w, e, pod) || slices.ContainsFunc(e.Check.Selection().Pods, func(others scenario.PodSelector) bool { return isAmong(w, others, pod) })
		})
	})
}

func isAmong(w *sim.World, sel scenario.PodSelector, p *cluster.Pod) bool {
	return w.Scope().Pod(sel.Selector, sel.Namespace, p.Name, p.Template, p.Owner)
}

// Harm guesses, for each of some nodes, how much nearer a pod there brings this step or a later one to failing.
func (p *Plan) Harm(w *sim.World, pod *cluster.Pod, nodes []cluster.NodeID) []int {
	harm := make([]int, len(nodes))
	// beside adds a weight for each of some other pods that shares the node's domain.
	beside := func(n *neighbours, weight int, counts func(*cluster.Pod) bool) {
		h, inDomain := neighbourhood{over: n.over}, map[string]int{}
		for _, other := range w.State.AllPods() {
			if !other.Pending() && !other.Terminating && counts(other) {
				inDomain[h.domain(&w.State.Nodes[other.Node])]++
			}
		}
		for i, id := range nodes {
			harm[i] += weight * inDomain[h.domain(&w.State.Nodes[id])]
		}
	}
	for _, e := range slices.Concat(p.steps[w.Step:]...) {
		about, ok := e.Check.(*pods)
		if !ok {
			continue
		}
		own := func(other *cluster.Pod) bool { return selects(w, e, other) }
		facing := func(n *neighbours, weight int) {
			if own(pod) {
				beside(n, weight, func(other *cluster.Pod) bool { return isAmong(w, n.pods, other) })
			} else if isAmong(w, n.pods, pod) {
				beside(n, weight, own)
			}
		}
		for _, keyed := range about.checks {
			switch c := keyed.podCheck.(type) {
			case *placement:
				for i, id := range nodes {
					if own(pod) && w.Scope().Node(c.nodes, w.State.Nodes[id].NodeSpec) != c.inside {
						harm[i] += certainHarm
					}
				}
			case *spread:
				if own(pod) {
					beside(&neighbours{over: c.over}, 1, func(other *cluster.Pod) bool {
						return own(other) && (!about.eachWorkload || w.State.Top(other.Owner) == w.State.Top(pod.Owner))
					})
				}
			case apartFrom:
				facing(c.neighbours, certainHarm)
			case near:
				facing(c.neighbours, -1)
			}
		}
	}
	return harm
}

// certainHarm is that of a placement which fails an expectation, unless the pod moves again.
const certainHarm = 1000
