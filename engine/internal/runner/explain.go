package runner

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/policy"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Query says which scheduling attempt to explain.
type Query struct {
	Pod     string
	Step    *int
	Cluster string
}

// Explain shows a pod's last scheduling attempt. The findings are errors in the input or the query.
func (f File) Explain(ctx context.Context, query Query, options Options) (Explanation, []Finding) {
	var explanation Explanation
	options, errs := options.OnOneVersion()
	if len(errs) > 0 {
		return explanation, InputErrors(errs)
	}
	variants, errs := f.read(options)
	if len(errs) == 0 && options.Replay != "" && query.Cluster == "" {
		variants, errs = replayed(f.Path, variants, options.Replay)
	}
	if len(errs) > 0 {
		return explanation, InputErrors(errs)
	}
	crash := Guard(f.Path, func() { explanation, errs = explain(ctx, variants, query, options) })
	return explanation, InputErrors(slices.Concat(errs, crash))
}

func badQuery(format string, args ...any) diag.List {
	return diag.List{diag.Errorf(diag.Pos{}, format, args...)}
}

func variantOn(name string, variants []*scenario.Scenario) (*scenario.Scenario, diag.List) {
	var names []string
	for _, sc := range variants {
		if sc.Cluster == name || name == "" && len(variants) == 1 {
			return sc, nil
		}
		names = append(names, sc.Cluster)
	}
	if names[0] == "" {
		return nil, badQuery("the scenario has no clusters to choose from")
	}
	return nil, badQuery("name one of the scenario's clusters with --cluster: %s", strings.Join(names, ", "))
}

func explain(ctx context.Context, variants []*scenario.Scenario, query Query, options Options) (Explanation, diag.List) {
	sc, errs := variantOn(query.Cluster, variants)
	if len(errs) > 0 {
		return Explanation{}, errs
	}
	r, errs := New(sc, options, policy.Options{})
	if len(errs) > 0 {
		return Explanation{}, errs
	}
	return r.Explain(ctx, query)
}

// Explain shows a pod's last scheduling attempt.
func (r *Runner) Explain(ctx context.Context, query Query) (Explanation, diag.List) {
	lastStep := len(r.program.Scenario.Steps)
	if query.Step != nil {
		if *query.Step < 0 || *query.Step > lastStep {
			return Explanation{}, badQuery("there is no step %d: the start is 0, and the last is %d", *query.Step, lastStep)
		}
		lastStep = *query.Step
	}
	picks, errs := r.picks(r.options.Replay)
	if len(errs) > 0 {
		return Explanation{}, errs
	}
	trace := podTrace{pod: query.Pod, found: map[string]Explanation{}, others: map[string]bool{}}
	w := r.repeat(ctx, picks, lastStep, trace.attempted)
	if len(w.Errors) > 0 {
		return Explanation{}, w.Errors
	}
	trace.ended(w)
	return trace.answer(w)
}

// podTrace follows the pods of one name through a run.
type podTrace struct {
	pod string
	// found is by NAMESPACE/NAME, and others holds the names of all other pods.
	found  map[string]Explanation
	others map[string]bool
}

func (t *podTrace) isAbout(p *cluster.Pod) bool {
	if p.Name == t.pod || p.FullName() == t.pod {
		return true
	}
	t.others[p.Name] = true
	return false
}

func (t *podTrace) attempted(a attempt) {
	if !t.isAbout(a.subject()) {
		return
	}
	e := explanationOf(a.subject(), a.scheduler.Explain(a.state, a.pod))
	if a.subject().Nominated != cluster.NoNode {
		// The attempt that ends a preemption removes nobody, but it is that preemption's end.
		e.Victims = t.found[e.Pod].Victims
	}
	for _, victim := range a.outcome.Victims {
		e.Victims = append(e.Victims, a.state.Pods[victim].FullName())
	}
	slices.Sort(e.Victims)
	if a.outcome.Node != cluster.NoNode {
		e.Node, e.Message = a.state.Nodes[a.outcome.Node].Name, ""
	}
	t.found[e.Pod] = e
}

// ended brings the pods that are still pending up to date, and adds those that the scheduler never saw.
func (t *podTrace) ended(w *sim.World) {
	for id, p := range w.State.AllPods() {
		if !t.isAbout(p) {
			continue
		}
		last := t.found[p.FullName()]
		if p.Pending() {
			e := explanationOf(p, w.Scheduler.Explain(w.State, id))
			if last.Node == "" {
				e.Victims = last.Victims
			}
			e.Why = w.WhyNoNodeFor(id)
			t.found[e.Pod] = e
		} else if node := w.State.Nodes[p.Node].Name; last.Node != node {
			e := Explanation{Pod: p.FullName(), Node: node, Message: "the pod has a nodeName, so it skipped the scheduler"}
			if p.Origin != nil {
				e.Message = "the pod is where the snapshot shows it, and was not scheduled in this run"
			}
			t.found[e.Pod] = e
		}
	}
}

func (t *podTrace) answer(w *sim.World) (Explanation, diag.List) {
	names := slices.Sorted(maps.Keys(t.found))
	switch len(names) {
	case 0:
		return Explanation{}, t.missing(w.State)
	case 1:
		return t.found[names[0]], nil
	default:
		return Explanation{}, badQuery("several pods are named %q: %s", t.pod, strings.Join(names, ", "))
	}
}

func (t *podTrace) missing(st *cluster.State) diag.List {
	name := t.pod[strings.LastIndexByte(t.pod, '/')+1:]
	if t.others[name] {
		return badQuery("there is no pod %q, but %q is in another namespace", t.pod, name)
	}
	for id, w := range st.AllWorkloads() {
		if w.Name != name {
			continue
		}
		var pods []string
		for _, p := range st.PodsUnder(id) {
			pods = append(pods, p.FullName())
		}
		if len(pods) > 0 {
			return badQuery("there is no pod %q; %s has pods such as %s", t.pod, w.Ref(), slices.Min(pods))
		}
		if refusal := st.Refusal(id); refusal != "" {
			return badQuery("%s never reached the scheduler: %s", w.Ref(), refusal)
		}
	}
	return badQuery("there is no pod %q in this run%s", t.pod, diag.Suggest(name, slices.Collect(maps.Keys(t.others))))
}

func explanationOf(p *cluster.Pod, e scheduler.Explanation) Explanation {
	explanation := Explanation{Pod: p.FullName(), Message: e.Message}
	for _, v := range e.Nodes {
		explanation.Nodes = append(explanation.Nodes, NodeVerdict{
			Name: v.Name, Feasible: v.Feasible, Filter: v.Filter, Reasons: v.Reasons, Devices: v.Devices, Scores: v.Scores, Total: v.Total,
		})
	}
	return explanation
}
