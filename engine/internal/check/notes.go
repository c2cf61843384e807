package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// How much of a list a note shows.
const (
	mostNotes = 30
	mostNames = 6
)

// takeNotes notes what the change does besides passing or failing.
func (g *gate) takeNotes(w *sim.World) {
	st := w.State
	switch g.phase(w) {
	case rolledOut:
		g.notes = slices.Concat(clip(preemptions(w), "pods are preempted"), heldRollouts(w), g.idleWorkloads(w), alreadyPending(st))
		if g.baseline != nil {
			g.notes = slices.Concat(g.notes, g.failingBefore(w), clip(moves(g.baseline.rolledOut.State, st), "workloads move"))
		}
	case atMax:
		for _, line := range clip(preemptions(w), "pods are preempted") {
			g.notes = append(g.notes, "at the maximum, "+line)
		}
	default:
	}
}

func clip(lines []string, what string) []string {
	if len(lines) <= mostNotes {
		return lines
	}
	return append(lines[:mostNotes], fmt.Sprintf("%d more %s", len(lines)-mostNotes, what))
}

func preemptions(w *sim.World) (lines []string) {
	for _, v := range watcherOf(w).victims {
		lines = append(lines, v.describe(w.State))
	}
	return lines
}

func (v victim) describe(st *cluster.State) string {
	whom := expect.Object(st, v.owner)
	if !st.Workloads[v.owner].Traits().Bare {
		whom = v.name + " of " + whom
	}
	who := "the change"
	if v.by != cluster.NoWorkload {
		who = expect.Object(st, v.by)
	}
	return fmt.Sprintf("%s preempts %s on %s", who, whom, st.Nodes[v.node].Name)
}

func heldRollouts(w *sim.World) (lines []string) {
	for _, b := range w.Held() {
		lines = append(lines, fmt.Sprintf("%s, since %s; the rest of it was not rolled out", b.Message, strings.Join(b.Why, ", ")))
	}
	return lines
}

// idleWorkloads tells of the manifests' workloads that have no pod for want of a node, and yet fail
// nothing: the cluster may look different when a CronJob's time comes.
func (g *gate) idleWorkloads(w *sim.World) (lines []string) {
	for id, workload := range topLevel(w.State) {
		switch template := g.tryTemplates(w)[workload.Key]; {
		case template != nil && template.crowded != "" && workload.Traits().StartsJobs:
			lines = append(lines, fmt.Sprintf("%s would find no room if it ran now: %s", expect.Object(w.State, id), template.crowded))
		case workload.Traits().PerNode && workload.Replicas == 0 && g.edited[workload.Key] != nil && g.previous().State.WorkloadAt(workload.Key) == cluster.NoWorkload:
			lines = append(lines, expect.Object(w.State, id)+" runs on no node of this cluster")
		}
	}
	return lines
}

func alreadyPending(st *cluster.State) []string {
	var names []string
	for _, p := range st.AllPods() {
		if p.Pending() && p.Origin != nil {
			names = append(names, p.FullName())
		}
	}
	if names == nil {
		return nil
	}
	slices.Sort(names)
	return []string{"Pending in the snapshot already, and not counted: " + words.Some(names, mostNames)}
}

// failingBefore names what would have failed, were it not so before the change too.
func (g *gate) failingBefore(w *sim.World) []string {
	alone, fails := *g, map[cluster.WorkloadID]bool{}
	alone.baseline = nil
	for f := range g.failing(w) {
		fails[f.id] = true
	}
	var names []string
	for f := range alone.failing(w) {
		if !fails[f.id] {
			names = append(names, expect.Object(w.State, f.id))
		}
	}
	if names == nil {
		return nil
	}
	return []string{"short of pods or stuck, but no more than before the change: " + words.Some(names, mostNames)}
}
