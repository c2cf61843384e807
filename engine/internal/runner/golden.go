package runner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/golden"
	"github.com/schedtest/sched-test/engine/internal/policy"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// goldenRun transcribes the canonical run, to compare it with the golden file or to write that.
type goldenRun struct {
	file       *golden.File
	transcript golden.Transcript
	write      bool
	scenario   diag.Pos
	// rules are the scenario's own. What --policy adds must not change the file.
	rules []string
}

func (r *Runner) openGolden() diag.List {
	sc := r.program.Scenario
	file, err := golden.Open(sc.Pos.File, sc.Cluster)
	if err != nil {
		return diag.List{diag.Errorf(sc.Pos, "%v", err)}
	}
	r.options.Read(file.Path)
	required, forbidden := sc.Golden != nil && *sc.Golden, sc.Golden != nil && !*sc.Golden
	if write := r.options.Update && !forbidden; write || required || file.Exists {
		// Errors in these policies were reported when they were loaded with the others.
		own, _ := policy.Load(sc.Policies)
		r.golden = &goldenRun{file: file, write: write, scenario: sc.Pos, rules: own.RuleNames()}
	}
	return nil
}

func (g *goldenRun) add(name string, w *sim.World, violations []policy.Violation) {
	step := golden.Step{Name: name, Elapsed: w.State.Now, Events: w.Events, Facts: factsOf(w)}
	for _, b := range w.Blocked() {
		step.Remarks = append(step.Remarks, "blocked: "+b.Message)
	}
	var said []string
	for _, v := range violations {
		if level := "warn"; !v.Builtin && slices.Contains(g.rules, v.Rule) {
			if v.Deny {
				level = "deny"
			}
			said = append(said, fmt.Sprintf("%s %s: %s", level, v.Rule, v.Statement()))
		}
	}
	slices.Sort(said)
	step.Remarks = append(step.Remarks, said...)
	g.transcript.Add(step)
}

func factsOf(w *sim.World) []golden.Fact {
	st := w.State
	var facts []golden.Fact
	for _, n := range st.AllNodes() {
		facts = append(facts, golden.Fact{Kind: golden.Node, Name: n.Name, State: nodeFact(n)})
	}
	messages := expect.NewMessages(w)
	for id, p := range st.AllPods() {
		var state string
		switch {
		case p.Pending():
			state = "pending: " + messages.Of(id)
		case p.Terminating:
			state = st.Nodes[p.Node].Name + ", terminating"
		case st.InTransit(p):
			state = st.Nodes[p.Node].Name + ", starting"
		case !p.Ready:
			state = st.Nodes[p.Node].Name + ", not ready"
		default:
			state = st.Nodes[p.Node].Name
		}
		facts = append(facts, golden.Fact{Kind: golden.Pod, Name: strings.TrimPrefix(p.FullName(), "default/"), State: state})
	}
	for id, workload := range st.AllWorkloads() {
		if refusal := st.Refusal(id); refusal != "" && workload.Parent == cluster.NoWorkload {
			facts = append(facts, golden.Fact{Kind: golden.Refusal, Name: expect.Object(st, id), State: refusal})
		}
	}
	return facts
}

func nodeFact(n *cluster.Node) string {
	parts := []string{"ready"}
	if n.Failed {
		parts[0] = "unreachable"
	}
	if n.Object.Spec.Unschedulable {
		parts = append(parts, "cordoned")
	}
	if zone := n.Zone(); zone != "" {
		parts = append(parts, "zone "+zone)
	}
	for _, taint := range n.Object.Spec.Taints {
		// Kubernetes' own taints repeat the node's condition.
		if !strings.HasPrefix(taint.Key, "node.kubernetes.io/") {
			parts = append(parts, "taint "+taint.ToString())
		}
	}
	return strings.Join(parts, ", ")
}

// finish writes the file, or fails the result if the file differs.
func (g *goldenRun) finish(result *Result) diag.List {
	text := g.transcript.String()
	switch diff := g.file.Diff(text); {
	case diff == "":
	case g.write:
		if err := g.file.Write(text); err != nil {
			return diag.List{diag.Errorf(g.scenario, "%v", err)}
		}
		result.Golden = &GoldenUpdate{File: g.file.Path, Created: !g.file.Exists, Diff: diff}
	case !g.file.Exists:
		result.Failures = append(result.Failures, at(g.scenario, Finding{
			Message: fmt.Sprintf("the golden file %s must exist, and does not", g.file.Path),
			Fix:     "write it with --update, and commit it",
		}))
	default:
		result.Failures = append(result.Failures, Finding{
			File: g.file.Path, Line: g.file.FirstDifference(text), Diff: diff,
			Message: "the run differs from the golden file",
			Fix:     "if the change is meant, run with --update and commit the file",
		})
	}
	return nil
}
