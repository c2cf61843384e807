package expect

import (
	"fmt"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

func (j *judge) onlyOn(g *group) fault {
	return j.on(g, g.OnlyOn, true, "only on", "send them there with a nodeSelector or a required node affinity; a toleration or a preference does not")
}

func (j *judge) neverOn(g *group) fault {
	return j.on(g, g.NeverOn, false, "never on", "keep them away with a taint on those nodes, or a required node affinity with NotIn")
}

func (j *judge) on(g *group, nodes selector.Selector, inside bool, where, fix string) fault {
	if nodes == nil {
		return nil
	}
	suits := func(n *cluster.Node) bool { return j.Node(nodes, n.NodeSpec) == inside }
	strays := j.without(g.running, func(id cluster.PodID) bool { return suits(j.nodeOf(id)) })
	if len(strays) == 0 {
		return nil
	}
	return func() Failure {
		return Failure{
			Message:   fmt.Sprintf("expected to run %s %s, but found %s", where, nodes, j.placements(strays)),
			Fix:       fix,
			Misplaced: j.misplacement(strays[:1], suits),
		}
	}
}

// without lists the pods that lack some quality, by name.
func (j *judge) without(pods []cluster.PodID, quality func(cluster.PodID) bool) []cluster.PodID {
	var lacking []cluster.PodID
	for _, id := range pods {
		if !quality(id) {
			lacking = append(lacking, id)
		}
	}
	j.sortPods(lacking)
	return lacking
}

func (j *judge) nodeOf(id cluster.PodID) *cluster.Node { return &j.Nodes[j.Pods[id].Node] }

// neighbourhood is the running pods on the other side of a `near` or `apartFrom`, by domain.
type neighbourhood struct {
	over selector.Topology
	pods map[string][]cluster.PodID
}

func (j *judge) neighbourhood(g *group, n *scenario.Neighbours) *neighbourhood {
	if known := g.neighbours[n]; known != nil {
		return known
	}
	h := &neighbourhood{over: n.Over, pods: map[string][]cluster.PodID{}}
	for _, id := range j.livePods(n.Pods, n.Namespace) {
		if j.Pods[id].Running() {
			domain := h.domain(j.nodeOf(id))
			h.pods[domain] = append(h.pods[domain], id)
		}
	}
	g.neighbours[n] = h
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

func (j *judge) near(g *group) fault {
	if g.Near == nil {
		return nil
	}
	h := j.neighbourhood(g, g.Near)
	lonely := j.without(g.running, func(id cluster.PodID) bool { return h.beside(id, j.nodeOf(id)) })
	if len(lonely) == 0 {
		return nil
	}
	return func() Failure {
		var others []cluster.PodID
		for _, pods := range h.pods {
			others = append(others, pods...)
		}
		why := fmt.Sprintf("no pod of %s runs in any %s", g.Near.Pods, h.over.Text)
		if len(others) > 0 {
			why = fmt.Sprintf("%s runs as %s", g.Near.Pods, j.placements(others))
		}
		return Failure{
			Message:   fmt.Sprintf("expected each to share a %s with %s, but found none beside %s", h.over.Text, g.Near.Pods, j.placements(lonely)),
			Why:       []string{why},
			Fix:       "add a required pod affinity with the topologyKey " + h.over.Key(),
			Misplaced: j.misplacement(lonely[:1], func(n *cluster.Node) bool { return h.beside(lonely[0], n) }),
		}
	}
}

func (j *judge) apartFrom(g *group) fault {
	if g.ApartFrom == nil {
		return nil
	}
	h := j.neighbourhood(g, g.ApartFrom)
	crowded := j.without(g.running, func(id cluster.PodID) bool { return !h.beside(id, j.nodeOf(id)) })
	if len(crowded) == 0 {
		return nil
	}
	return func() Failure {
		first := crowded[0]
		domain := h.domain(j.nodeOf(first))
		others := j.without(h.pods[domain], func(id cluster.PodID) bool { return id == first })
		f := Failure{
			Message: fmt.Sprintf("expected none to share a %s with %s, but %s shares %s with %s",
				h.over.Text, g.ApartFrom.Pods, j.podName(first), domain, j.podNames(others)),
			Fix:       "add a required pod anti-affinity with the topologyKey " + h.over.Key(),
			Misplaced: j.misplacement([]cluster.PodID{first, others[0]}, func(n *cluster.Node) bool { return !h.beside(first, n) }),
		}
		if j.Pods[first].Template.Namespace != j.Pods[others[0]].Template.Namespace {
			f.Fix += ", and namespaces or a namespaceSelector: without them it sees only the pod's own namespace"
		}
		if len(crowded) > 1 {
			f.Why = []string{"these have such a neighbour too: " + j.placements(crowded[1:])}
		}
		return f
	}
}
