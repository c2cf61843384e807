package search

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// A trace names this many picks, and this many alternatives of each.
const (
	maxPicks        = 12
	maxAlternatives = 3
)

// trace runs a path once more, and puts its deviations, its delays and its domains into words.
func (e *explorer) trace(p path) *Counterexample {
	trace := &Counterexample{Replay: p.token()}
	var fixes, raceFixes []string
	log := e.record(p)
	for _, n := range log.notable {
		if n.isTie {
			trace.Picks, fixes = append(trace.Picks, n.text), addFix(fixes, n.fix)
		}
		for _, d := range n.overtook {
			if log.waitedFor(d.event, n.event) {
				trace.Picks, raceFixes = append(trace.Picks, d.text+" when "+n.text), addFix(raceFixes, d.fix)
			}
		}
	}
	if len(raceFixes) > 0 {
		fixes = raceFixes
	}
	if p.racing && len(trace.Picks) == 0 {
		trace.Picks = []string{"the controllers and the scheduler work side by side, and do not take turns"}
	}
	if more := len(trace.Picks) - maxPicks; more > 0 {
		trace.Picks = append(trace.Picks[:maxPicks], fmt.Sprintf("and %d more picks", more))
	}
	if len(fixes) > 1 {
		fixes = slices.DeleteFunc(fixes, func(fix string) bool { return fix == placementFix })
	}
	trace.Fix = strings.Join(fixes, "; ")
	return trace
}

func addFix(fixes []string, fix string) []string {
	if fix == "" || slices.Contains(fixes, fix) {
		return fixes
	}
	return append(fixes, fix)
}

func when(w *sim.World) string {
	if w.Step == 0 {
		return "at the start"
	}
	if step := w.Program.Scenario.Steps[w.Step-1]; step.Pos.Line == 0 {
		// Nobody wrote it, so nobody knows its number.
		return fmt.Sprintf("in the step %q", step.Name)
	}
	return fmt.Sprintf("in step %d", w.Step)
}

func optionNames(st *cluster.State, d *decision) []string {
	names := slices.Clone(d.names)
	for _, id := range d.nodes {
		names = append(names, st.Nodes[id].Name)
	}
	for _, id := range d.pods {
		name := st.Pods[id].Name
		if node := st.Pods[id].Node; node != cluster.NoNode {
			name += " on " + st.Nodes[node].Name
		}
		names = append(names, name)
	}
	return names
}

func sentence(st *cluster.State, d *decision, index int) string {
	alternatives := optionNames(st, d)
	taken := alternatives[index]
	if alternatives = slices.Delete(alternatives, index, index+1); len(alternatives) > maxAlternatives+1 {
		alternatives = append(alternatives[:maxAlternatives], fmt.Sprintf("%d more", len(alternatives)-maxAlternatives))
	}
	tied := alternatives[len(alternatives)-1]
	if len(alternatives) > 1 {
		tied = strings.Join(alternatives[:len(alternatives)-1], ", ") + " and " + tied
	}
	switch {
	case d.Kind == choice.Domain:
		return fmt.Sprintf("the %s picked is %s", d.What, taken)
	case d.Kind == choice.Placement:
		return fmt.Sprintf("%s goes to %s, which ties with %s at a score of %d", st.Pods[d.Pod].Name, taken, tied, d.Score)
	case d.Kind == choice.PreemptionNode && d.What != "":
		return fmt.Sprintf("%s %s on %s before %s", st.Pods[d.Pod].Name, d.What, taken, tied)
	case d.Kind == choice.PreemptionNode:
		return fmt.Sprintf("%s preempts on %s, which ranks equal to %s", st.Pods[d.Pod].Name, taken, tied)
	case d.Kind == choice.ScaleDown:
		return fmt.Sprintf("%s removes %s, which ranks equal to %s", d.What, taken, tied)
	case d.Kind == choice.Rollout:
		return fmt.Sprintf("%s replaces %s before %s", d.What, taken, tied)
	case d.Kind == choice.Eviction && (d.Left > 0 || d.What == ""):
		return fmt.Sprintf("%s is evicted before %s", taken, tied)
	default:
		return fmt.Sprintf("%s is %s, where it might as well be %s", taken, d.What, strings.Replace(tied, " and ", " or ", 1))
	}
}

const placementFix = "nothing makes the scheduler prefer one of these nodes; make it certain with a nodeSelector, " +
	"a required affinity, or a topology spread constraint with DoNotSchedule"

// fixFor is what would take chance out of a decision.
func fixFor(st *cluster.State, d *decision) string {
	switch d.Kind {
	case choice.Placement:
		if p := &st.Pods[d.Pod]; spreadCountsOldPods(st, p) {
			return matchLabelKeysFix
		}
		return placementFix
	case choice.ScaleDown:
		if spreadCountsOldPods(st, &st.Pods[d.pods[0]]) {
			return matchLabelKeysFix
		}
		return "a controller that scales down ignores zones and spread constraints; keep more replicas, or mark the pods to lose with " + corev1.PodDeletionCost
	case choice.PreemptionNode, choice.Reprieve:
		return "give the pods that must stay a higher priority, or a PodDisruptionBudget"
	case choice.Eviction, choice.Rollout, choice.NodeOrder, choice.Other:
		return "Kubernetes promises no order here; leave room for any order, or expect only what holds in all"
	default:
		return ""
	}
}

const matchLabelKeysFix = "the spread constraint counts old and new pods together, so a rollout can skew it; " +
	"add matchLabelKeys: [" + appsv1.DefaultDeploymentUniqueLabelKey + "] to it"

func spreadCountsOldPods(st *cluster.State, p *cluster.Pod) bool {
	top := &st.Workloads[st.Top(p.Owner)]
	return top.Traits().Child == cluster.ReplicaSet && top.Status.Rolling &&
		slices.ContainsFunc(top.PodTemplate.Spec.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool {
			return !slices.Contains(c.MatchLabelKeys, appsv1.DefaultDeploymentUniqueLabelKey)
		})
}
