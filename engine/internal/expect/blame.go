package expect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// Misplacement asks why the scheduler did not put a pod somewhere better. Only the attempt that placed
// the pod can tell, and runs do not keep those: the caller repeats the run to catch it.
type Misplacement struct {
	// Candidates are NAMESPACE/NAME. The one that was placed last is to blame.
	Candidates []string
	// Since is the first step whose attempts count.
	Since  int
	better map[string]bool
	// unscheduled says why the first candidate is on its node, should the scheduler have placed none.
	unscheduled string
}

func (v *evaluator) misplacement(candidates []cluster.PodID, better func(*cluster.Node) bool) *Misplacement {
	m := &Misplacement{better: map[string]bool{}}
	for _, id := range candidates {
		m.Candidates = append(m.Candidates, v.Pods[id].FullName())
	}
	for _, n := range v.AllNodes() {
		if better(n) {
			m.better[n.Name] = true
		}
	}
	switch first := &v.Pods[candidates[0]]; {
	case first.Origin != nil:
		m.unscheduled = v.podName(candidates[0]) + " is where the snapshot shows it"
	case first.Template.Pod.Spec.NodeName != "":
		m.unscheduled = v.podName(candidates[0]) + " has a nodeName, so it skipped the scheduler"
	}
	return m
}

// Attempt is the scheduling attempt that put a pod on a node.
type Attempt struct {
	Pod, Node string
	// Pinned marks a DaemonSet's pod.
	Pinned      bool
	Explanation scheduler.Explanation
}

// Why names the filter or the score that made an attempt pass over the better nodes. The attempt is
// nil if the scheduler placed no candidate. Ties are left out where a counterexample's picks tell them.
func (m *Misplacement) Why(a *Attempt, tellTies bool) []string {
	switch {
	case a == nil && m.unscheduled == "":
		return nil
	case a == nil:
		return []string{m.unscheduled}
	}
	pod := strings.TrimPrefix(a.Pod, "default/")
	if a.Pinned {
		return []string{pod + " belongs to a DaemonSet, which puts a pod on every node that admits it"}
	}
	var chosen, rival *scheduler.Verdict
	refused := map[string][]string{}
	for i := range a.Explanation.Nodes {
		switch v := &a.Explanation.Nodes[i]; {
		case v.Name == a.Node:
			chosen = v
		case !m.better[v.Name]:
		case !v.Feasible:
			reason := fmt.Sprintf("%s: %s", v.Filter, strings.Join(v.Reasons, ", "))
			refused[reason] = append(refused[reason], v.Name)
		case rival == nil || v.Total > rival.Total:
			rival = v
		}
	}
	switch {
	case chosen != nil && (m.better[a.Node] || rival != nil && rival.Total == chosen.Total && !tellTies):
		return nil
	case chosen != nil && rival != nil:
		return []string{outscored(pod, chosen, rival)}
	case len(refused) == 0:
		return []string{fmt.Sprintf("when %s was placed on %s, there was no better node to consider", pod, a.Node)}
	}
	var why []string
	for _, reason := range slices.Sorted(maps.Keys(refused)) {
		nodes := refused[reason]
		why = append(why, fmt.Sprintf("%s could not go to %s (%s)", pod, words.Some(nodes, mostNames), reason))
	}
	return clip(why)
}

func outscored(pod string, chosen, rival *scheduler.Verdict) string {
	switch {
	case chosen.Total < rival.Total:
		return fmt.Sprintf("%s took %s, where it had preempted, whatever the scores", pod, chosen.Name)
	case chosen.Total == rival.Total:
		return fmt.Sprintf("%s went to %s, which ties with %s at a score of %d: the scheduler may take either", pod, chosen.Name, rival.Name, chosen.Total)
	}
	lead := func(plugin string) int64 { return chosen.Scores[plugin] - rival.Scores[plugin] }
	plugins := slices.Sorted(maps.Keys(chosen.Scores))
	slices.SortStableFunc(plugins, func(a, b string) int { return cmp.Compare(lead(b), lead(a)) })
	var parts []string
	for _, plugin := range plugins {
		if lead(plugin) != 0 {
			parts = append(parts, fmt.Sprintf("%s %d to %d", plugin, chosen.Scores[plugin], rival.Scores[plugin]))
		}
	}
	return fmt.Sprintf("%s went to %s, which outscored %s by %d to %d (%s)", pod, chosen.Name, rival.Name, chosen.Total, rival.Total, strings.Join(parts, ", "))
}
