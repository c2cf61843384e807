package engine

import (
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/runner"
)

// The public types are declared in this package, so that its documentation is whole. Each has an
// internal twin with the same fields. The compiler holds a flat type to its twin, and
// TestConversionsCarryEveryField holds the others.

func (o Options) internal() runner.Options {
	return runner.Options{
		Ties:         runner.TieMode(o.Ties),
		Races:        runner.RaceLevel(o.Races),
		Budget:       o.Budget,
		Replay:       o.Replay,
		Kubernetes:   o.Kubernetes,
		Policies:     o.Policies,
		Repositories: o.Repositories,
		Destination:  o.Destination,
		Update:       o.Update,
		OnProgress:   o.OnProgress,
		OmitSteps:    o.OmitSteps,
		OnInput:      o.OnInput,
	}
}

func (q Query) internal() runner.Query { return runner.Query(q) }

func publicResult(r runner.Result) Result {
	return Result{
		File:        r.File,
		Name:        r.Name,
		Cluster:     r.Cluster,
		Kubernetes:  r.Kubernetes,
		Status:      Status(r.Status),
		Failures:    publicFindings(r.Failures),
		Warnings:    publicFindings(r.Warnings),
		Unchecked:   publicFindings(r.Unchecked),
		Vacuous:     r.Vacuous,
		Notes:       r.Notes,
		Ties:        Ties(r.Ties),
		Races:       Races{RaceLevel(r.Races.Level), r.Races.Exhaustive, r.Races.Found, r.Races.States, r.Races.Runs},
		Impact:      (*Impact)(r.Impact),
		FewestNodes: r.FewestNodes,
		Steps:       convertEach(r.Steps, publicStep),
		Timeline:    convertEach(r.Timeline, publicSeries),
		Golden:      (*GoldenUpdate)(r.Golden),
	}
}

func publicFindings(findings []runner.Finding) []Finding { return convertEach(findings, publicFinding) }

func inputErrors(errs diag.List) []Finding { return publicFindings(runner.InputErrors(errs)) }

func publicFinding(f runner.Finding) Finding {
	return Finding{
		Rule:           f.Rule,
		Message:        f.Message,
		File:           f.File,
		Line:           f.Line,
		Column:         f.Column,
		Source:         f.Source,
		Step:           f.Step,
		Object:         f.Object,
		Why:            f.Why,
		Fix:            f.Fix,
		Diff:           f.Diff,
		Counterexample: (*Counterexample)(f.Counterexample),
	}
}

func publicStep(s runner.Step) Step {
	return Step{
		Name:      s.Name,
		Seconds:   s.Seconds,
		Pods:      convertEach(s.Pods, func(p runner.Pod) Pod { return Pod(p) }),
		Nodes:     convertEach(s.Nodes, func(n runner.Node) Node { return Node(n) }),
		Events:    s.Events,
		Requested: s.Requested,
	}
}

func publicSeries(s runner.Series) Series {
	return Series{Measure: s.Measure, Workload: s.Workload, Points: convertEach(s.Points, func(p runner.Point) Point { return Point(p) })}
}

func publicExplanation(e runner.Explanation) Explanation {
	return Explanation{
		Pod:     e.Pod,
		Node:    e.Node,
		Message: e.Message,
		Victims: e.Victims,
		Why:     e.Why,
		Nodes:   convertEach(e.Nodes, func(v runner.NodeVerdict) NodeVerdict { return NodeVerdict(v) }),
	}
}

// convertEach keeps nil apart from empty, as JSON does.
func convertEach[From, To any](from []From, convert func(From) To) []To {
	if from == nil {
		return nil
	}
	to := make([]To, len(from))
	for i := range from {
		to[i] = convert(from[i])
	}
	return to
}
