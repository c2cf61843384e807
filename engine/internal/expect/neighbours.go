package expect

import (
	"fmt"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// neighbours is the other side of `near` or `apartFrom`.
type neighbours struct {
	pods scenario.PodSelector
	over selector.Topology
}

type (
	near      struct{ *neighbours }
	apartFrom struct{ *neighbours }
)

func readNear(r scenario.Reader, n *document.Node) podCheck { return near{readNeighbours(r, n)} }

func readApartFrom(r scenario.Reader, n *document.Node) podCheck {
	return apartFrom{readNeighbours(r, n)}
}

func readNeighbours(r scenario.Reader, n *document.Node) *neighbours {
	read := &neighbours{
		pods: scenario.PodSelector{Selector: r.Selector(n.Get("pods")), Namespace: r.Namespace(n, "")},
		over: selector.Topology{Text: "node", Pos: n.Pos()},
	}
	if over := n.Get("over"); over != nil {
		read.over = r.Topology(over)
	}
	return read
}

func (n *neighbours) Selection() scenario.Selection {
	return scenario.Selection{Pods: []scenario.PodSelector{n.pods}, Topologies: []selector.Topology{n.over}}
}

// neighbourhood is the running pods on the other side of a `near` or `apartFrom`, by domain.
type neighbourhood struct {
	over selector.Topology
	pods map[string][]cluster.PodID
}

func (v *evaluator) neighbourhood(n *neighbours) *neighbourhood {
	if known := v.neighbourhoods[n]; known != nil {
		return known
	}
	h := &neighbourhood{over: n.over, pods: map[string][]cluster.PodID{}}
	for _, id := range v.livePods(n.pods.Selector, n.pods.Namespace) {
		if v.Pods[id].Running() {
			domain := h.domain(v.nodeOf(id))
			h.pods[domain] = append(h.pods[domain], id)
		}
	}
	if v.neighbourhoods == nil {
		v.neighbourhoods = map[*neighbours]*neighbourhood{}
	}
	v.neighbourhoods[n] = h
	return h
}

// domain takes a node that lacks the label for a domain of its own: pods on one node are never apart.
func (h *neighbourhood) domain(n *cluster.Node) string {
	if domain, ok := h.over.Domain(n.Object); ok {
		return domain
	}
	return "the node " + n.Name
}

// beside reports whether a pod would have a neighbour, other than itself, on a node.
func (h *neighbourhood) beside(pod cluster.PodID, n *cluster.Node) bool {
	return slices.ContainsFunc(h.pods[h.domain(n)], func(other cluster.PodID) bool { return other != pod })
}

func (c near) evaluate(v *evaluator, g *group) mismatch {
	h := v.neighbourhood(c.neighbours)
	lonely := v.without(g.running, func(id cluster.PodID) bool { return h.beside(id, v.nodeOf(id)) })
	if len(lonely) == 0 {
		return nil
	}
	return func() Failure {
		var others []cluster.PodID
		for _, pods := range h.pods {
			others = append(others, pods...)
		}
		why := fmt.Sprintf("no pod of %s runs in any %s", c.pods, h.over.Text)
		if len(others) > 0 {
			why = fmt.Sprintf("%s runs as %s", c.pods, v.placements(others))
		}
		return Failure{
			Message:   fmt.Sprintf("expected each to share a %s with %s, but found none beside %s", h.over.Text, c.pods, v.placements(lonely)),
			Why:       []string{why},
			Fix:       "add a required pod affinity with the topologyKey " + h.over.Key(),
			Misplaced: v.misplacement(lonely[:1], func(n *cluster.Node) bool { return h.beside(lonely[0], n) }),
		}
	}
}

func (c apartFrom) evaluate(v *evaluator, g *group) mismatch {
	h := v.neighbourhood(c.neighbours)
	crowded := v.without(g.running, func(id cluster.PodID) bool { return !h.beside(id, v.nodeOf(id)) })
	if len(crowded) == 0 {
		return nil
	}
	return func() Failure {
		first := crowded[0]
		domain := h.domain(v.nodeOf(first))
		others := v.without(h.pods[domain], func(id cluster.PodID) bool { return id == first })
		f := Failure{
			Message: fmt.Sprintf("expected none to share a %s with %s, but %s shares %s with %s",
				h.over.Text, c.pods, v.podName(first), domain, v.podNames(others)),
			Fix:       "add a required pod anti-affinity with the topologyKey " + h.over.Key(),
			Misplaced: v.misplacement([]cluster.PodID{first, others[0]}, func(n *cluster.Node) bool { return !h.beside(first, n) }),
		}
		if v.Pods[first].Template.Namespace != v.Pods[others[0]].Template.Namespace {
			f.Fix += ", and namespaces or a namespaceSelector: without them it sees only the pod's own namespace"
		}
		if len(crowded) > 1 {
			f.Why = []string{"these have such a neighbour too: " + v.placements(crowded[1:])}
		}
		return f
	}
}
