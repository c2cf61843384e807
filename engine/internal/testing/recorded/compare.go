package recorded

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
)

// compare gives the most telling difference: a node's verdict says more than the outcome that follows from it.
func (p *player) compare(cycle *Cycle) *Disagreement {
	pod := p.pods[cycle.Pod]
	canonical := p.compareCanonical(cycle, pod)
	return cmp.Or(p.compareNodes(cycle, pod), p.compareTies(cycle, pod), canonical, p.compareMessage(cycle, pod))
}

func (p *player) preemption(o scheduler.Outcome) Preemption {
	named := Preemption{Node: p.nodeName(o.Nominated)}
	for _, victim := range o.Victims {
		named.Victims = append(named.Victims, p.Pods[victim].FullName())
	}
	slices.Sort(named.Victims)
	return named
}

func (p *player) nodeName(id cluster.NodeID) string {
	if id == cluster.NoNode {
		return ""
	}
	return p.Nodes[id].Name
}

func (p *player) compareCanonical(cycle *Cycle, pod cluster.PodID) *Disagreement {
	outcome := p.canonical.Schedule(p.State, pod, choice.First{})
	first, preemption := "", p.preemption(outcome)
	if len(cycle.Best) > 0 {
		first = cycle.Best[0]
	}
	deallocated := ""
	if outcome.Deallocate != nil && len(cycle.Preemptions) == 0 {
		deallocated = outcome.Deallocate.Name
	}
	// Of victims that are interchangeable, ours are the first by name. That is some other order's outcome.
	victims := cycle.Canonical.Victims
	if len(victims) == len(preemption.Victims) && (cycle.Partial || contains(cycle.Preemptions, preemption)) {
		victims = preemption.Victims
	}
	return cmp.Or(
		differ("canonical node", "", first, p.nodeName(outcome.Node)),
		differ("canonical preemption", "", Preemption{cycle.Canonical.Node, victims}, preemption),
		differ("clearing of the nomination", "", cycle.ClearNomination, outcome.ClearNomination),
		differ("deallocated claim", "", cycle.Deallocate, deallocated))
}

func contains(sorted []Preemption, p Preemption) bool {
	_, found := slices.BinarySearchFunc(sorted, p, Preemption.Compare)
	return found
}

// maxPaths bounds the runs of one cycle, each with other picks.
const maxPaths = 300

// compareTies checks what the tie search is offered. One option too few would make a proof false, and
// one too many a counterexample.
func (p *player) compareTies(cycle *Cycle, pod cluster.PodID) *Disagreement {
	picks := &explorer{}
	outcome := p.searching.Schedule(p.State, pod, picks)
	var best []string
	if outcome.Node != cluster.NoNode {
		best = picks.offeredOr(p.nodeName(outcome.Node))
	}
	if d := differ("best nodes", "", cycle.Best, best); d != nil || outcome.Nominated == cluster.NoNode {
		return cmp.Or(d, differ("preemptions", "", cycle.Preemptions, nil))
	}

	ours, more := []Preemption{p.preemption(outcome)}, picks.advance()
	for ; more && len(ours) < maxPaths; more = picks.advance() {
		ours = append(ours, p.preemption(p.searching.Schedule(p.State, pod, picks)))
	}
	ours = SortPreemptions(ours)
	invented := slices.ContainsFunc(ours, func(o Preemption) bool { return !contains(cycle.Preemptions, o) })
	missed := slices.ContainsFunc(cycle.Preemptions, func(o Preemption) bool { return !contains(ours, o) })
	if invented && !cycle.Partial || missed && !more {
		return differ("preemptions", "", cycle.Preemptions, ours)
	}
	return nil
}

// failingDevice says where the allocator failed. kube-scheduler reports whichever node it filtered first.
var failingDevice = regexp.MustCompile(`claim \S+: selector #\d+ on device \S+:|claim \S+, request \S+: cannot add device \S+`)

// onAnyNode also sorts the failures of preemption's dry runs, which kube-scheduler lists from a random node on.
func onAnyNode(message string) string {
	message = failingDevice.ReplaceAllString(message, "some device")
	before, list, several := strings.Cut(message, "[running ")
	if !several {
		return message
	}
	failures := strings.Split(strings.TrimSuffix(list, "]"), ", running ")
	slices.Sort(failures)
	return before + strings.Join(failures, ", ")
}

func (p *player) compareMessage(cycle *Cycle, pod cluster.PodID) *Disagreement {
	if cycle.Message == "" {
		return nil
	}
	return differ("message", "", onAnyNode(cycle.Message), onAnyNode(p.explaining.Message(p.State, pod)))
}

func (p *player) compareNodes(cycle *Cycle, pod cluster.PodID) *Disagreement {
	if len(cycle.Nodes) == 0 {
		return nil
	}
	explained := p.explaining.Explain(p.State, pod).Nodes
	if d := differ("number of nodes", "", len(cycle.Nodes), len(explained)); d != nil {
		return d
	}
	ours := make([]Verdict, len(explained))
	for i, theirs := range cycle.Nodes {
		v := explained[i]
		ours[i] = Verdict{Node: v.Name, Filter: v.Filter, Reasons: slices.Sorted(slices.Values(v.Reasons)), Scores: v.Scores}
		// kube-scheduler names no filter for the nodes that a pod's list of node names rules out.
		if theirs.Filter == "" {
			ours[i].Filter = ""
		}
		fits := p.explaining.Fits(p.State, pod, p.NodeNamed(theirs.Node))
		if d := cmp.Or(
			differ("name of node", "", theirs.Node, ours[i].Node),
			differ("reasons of node", theirs.Node, theirs.Reasons, ours[i].Reasons),
			differ("filter of node", theirs.Node, theirs.Filter, ours[i].Filter),
			differ("feasibility of node", theirs.Node, len(theirs.Reasons) == 0, v.Feasible),
			differ("Fits on node", theirs.Node, len(theirs.Reasons) == 0, fits),
		); d != nil {
			return d
		}
	}
	for i, theirs := range cycle.Nodes {
		if theirs.Scores == nil {
			continue
		}
		if a, b := withoutIdle(theirs.Scores), withoutIdle(ours[i].Scores); !maps.Equal(a, b) {
			return differ("scores of node", theirs.Node, a, b)
		}
	}
	return nil
}

// withoutIdle drops the zeros of the two plugins that score even a pod which gives them nothing to do.
func withoutIdle(scores map[string]int64) map[string]int64 {
	scores = maps.Clone(scores)
	maps.DeleteFunc(scores, func(plugin string, score int64) bool {
		return score == 0 && (plugin == "VolumeBinding" || plugin == "DynamicResources")
	})
	return scores
}
