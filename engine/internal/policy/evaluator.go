package policy

import (
	"context"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/policy/input"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// The levels of `rules` other than "warn". A rule with none denies and warns as it is written.
const (
	levelDeny = "deny"
	levelOff  = "off"
)

// What rules cost, in the scheduler's visits to a node.
const (
	workPerEvaluation = 500
	workPerStep       = 15
	workPerObject     = 10
)

// Options steer an Evaluator.
type Options struct {
	// OnlyUnderTest leaves out the built-in rules' findings, and all warnings, about Live objects.
	OnlyUnderTest bool
	// Edited has Live objects that are under test all the same, as far as not being simulated goes.
	Edited map[api.Key]*api.Object
	// WarningsDecide makes Decide apply every rule, since a warning changes the verdict too.
	WarningsDecide bool
}

// Evaluator applies a Set to the runs of one scenario. It belongs to one goroutine.
type Evaluator struct {
	set     *Set
	program *sim.Program
	options Options
	levels  map[string]string
	// rules leaves out those that are off, and the built-in ones whose name a user's rule has taken.
	rules []*rule
	// denies is set if some rule can deny.
	denies         bool
	inputs         *input.Builder
	probesCutShort bool
	// conftestResults has, by step, the manifests that a conftest policy reports on.
	conftestResults [][]conftestResult
	notes           []string
	work            int64
}

// NewEvaluator reports the names in `rules` and `violation` that no rule answers to. The Evaluator is never nil.
func (s *Set) NewEvaluator(program *sim.Program, options Options) (*Evaluator, diag.List) {
	ev := &Evaluator{set: s, program: program, options: options, levels: map[string]string{}, inputs: input.NewBuilder(program, options.OnlyUnderTest)}
	var errs diag.List
	exists := func(pos diag.Pos, name string, others ...string) bool {
		names := append(s.RuleNames(), others...)
		if !slices.Contains(names, name) {
			errs.Addf(pos, "no built-in rule or policy is named %q%s", name, diag.Suggest(name, names))
			return false
		}
		return true
	}
	for _, entry := range program.Scenario.Rules {
		if exists(entry.Pos, entry.Rule, sim.RuleDroppedField, sim.RuleDisabledAPI) {
			ev.levels[entry.Rule] = entry.Level
		}
	}
	for step := range len(program.Scenario.Steps) + 1 {
		for _, e := range ev.expectations(step) {
			pos, located := e.KeyPos["violation"]
			if !located {
				pos = e.Pos
			}
			if e.Violation != "" && exists(pos, e.Violation) && ev.levels[e.Violation] == levelOff {
				errs.Addf(pos, "the rule %q is off in `rules`, so it cannot report", e.Violation)
			}
		}
	}
	ev.rules = slices.DeleteFunc(slices.Concat(s.rules, builtinRules()), func(r *rule) bool {
		return ev.levels[r.name] == levelOff || r.builtin && s.userRule(r.name) != nil
	})
	ev.denies = slices.ContainsFunc(ev.rules, ev.canDeny)
	for _, note := range s.notes {
		ev.note(note)
	}
	for _, p := range s.plugins {
		if !program.Config.Enables(p.name) && !program.Config.Enables(dashed(p.name)) {
			ev.note("the plugin " + p.name + " did not run, since no profile in `scheduler` enables it")
		}
	}
	return ev, errs
}

// Evaluate applies every rule to a world whose step has settled.
func (ev *Evaluator) Evaluate(ctx context.Context, w *sim.World) ([]Violation, diag.List) {
	return ev.apply(ctx, w, false)
}

// EvaluateNamed is Evaluate for only some rules.
func (ev *Evaluator) EvaluateNamed(ctx context.Context, w *sim.World, names []string) ([]Violation, diag.List) {
	all := ev.rules
	defer func() { ev.rules = all }()
	ev.rules = slices.DeleteFunc(slices.Clone(all), func(r *rule) bool { return !slices.Contains(names, r.name) })
	return ev.Evaluate(ctx, w)
}

// Decide is Evaluate for only the rules that can change the verdict: those that can deny, and
// those that this step expects.
func (ev *Evaluator) Decide(ctx context.Context, w *sim.World) ([]Violation, diag.List) {
	if ev.options.WarningsDecide {
		return ev.Evaluate(ctx, w)
	}
	if !ev.denies && !slices.ContainsFunc(ev.expectations(w.Step), func(e scenario.Expectation) bool { return e.Violation != "" }) {
		return nil, nil
	}
	return ev.apply(ctx, w, true)
}

// NamesMatter reports whether the verdict could tell alike nodes or pods apart by their names.
func (ev *Evaluator) NamesMatter() bool {
	if ev.program.Config.UsesPlugins() && slices.ContainsFunc(ev.set.plugins, func(p *pluginCode) bool { return !p.blindToNames }) {
		return true
	}
	// The symmetry reduction sees what expanders make of manifests, but not of patched objects.
	for _, footprint := range ev.program.Scenario.Footprints() {
		if len(footprint.Patches) > 0 && slices.ContainsFunc(ev.set.expanders, func(e *expanderCode) bool { return !e.blindToNames }) {
			return true
		}
	}
	for _, rule := range ev.set.rules {
		for step := range len(ev.program.Scenario.Steps) + 1 {
			if rule.readsNames() && (ev.canDeny(rule) || ev.options.WarningsDecide && ev.levels[rule.name] != levelOff || ev.expects(step, rule.name)) {
				return true
			}
		}
	}
	return false
}

// Work counts what the rules have cost so far, for the budget of the search.
func (ev *Evaluator) Work() int64 { return ev.work }

// Notes says what the built-in rules have left out so far.
func (ev *Evaluator) Notes() []string { return slices.Clone(ev.notes) }

func (ev *Evaluator) note(text string) {
	if !slices.Contains(ev.notes, text) {
		ev.notes = append(ev.notes, text)
	}
}

func (ev *Evaluator) apply(ctx context.Context, w *sim.World, onlyDecisive bool) ([]Violation, diag.List) {
	ev.work += workPerObject * int64(w.State.PodCount()+w.State.NodeCount())
	p := &pass{Evaluator: ev, ctx: ctx, world: w, input: ev.inputs.At(w)}
	p.run(onlyDecisive)
	return p.violations(), p.errs
}

func (ev *Evaluator) canDeny(r *rule) bool {
	level := ev.levels[r.name]
	return level == levelDeny || level == "" && r.defines(true)
}

func (ev *Evaluator) expectations(step int) []scenario.Expectation {
	if step == 0 {
		return ev.program.Scenario.Expect
	}
	return ev.program.Scenario.Steps[step-1].Expect
}

func (ev *Evaluator) expects(step int, rule string) bool {
	return slices.ContainsFunc(ev.expectations(step), func(e scenario.Expectation) bool { return e.Violation == rule })
}
