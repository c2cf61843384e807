package policy

import (
	"context"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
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

// Options steer a Judge.
type Options struct {
	// OnlyUnderTest leaves out the built-in rules' findings, and all warnings, about Live objects.
	OnlyUnderTest bool
}

// Judge applies a Set to the runs of one scenario. It belongs to one goroutine.
type Judge struct {
	set     *Set
	program *sim.Program
	options Options
	levels  map[string]string
	// builtins leaves out those that are off, and those whose name a user's rule has taken.
	builtins []*builtinRule
	// denies is set if some rule can deny.
	denies bool
	inputs inputBuilder
	cache  surveyCache
	notes  []string
	work   int64
}

// NewJudge reports the names in `rules` and `violation` that no rule answers to. The Judge is never nil.
func (s *Set) NewJudge(program *sim.Program, options Options) (*Judge, diag.List) {
	j := &Judge{set: s, program: program, options: options, levels: map[string]string{}}
	var errs diag.List
	exists := func(pos diag.Pos, name string) bool {
		names := s.RuleNames()
		if !slices.Contains(names, name) {
			errs.Addf(pos, "no built-in rule or policy is named %q%s", name, diag.Suggest(name, names))
			return false
		}
		return true
	}
	for _, entry := range program.Scenario.Rules {
		if exists(entry.Pos, entry.Rule) {
			j.levels[entry.Rule] = entry.Level
		}
	}
	for step := range len(program.Scenario.Steps) + 1 {
		for _, e := range j.expectations(step) {
			pos, located := e.KeyPos["violation"]
			if !located {
				pos = e.Pos
			}
			if e.Violation != "" && exists(pos, e.Violation) && j.levels[e.Violation] == levelOff {
				errs.Addf(pos, "the rule %q is off in `rules`, so it cannot report", e.Violation)
			}
		}
	}
	for _, rule := range builtinRules() {
		if j.levels[rule.name] != levelOff && s.userRule(rule.name) == nil {
			j.builtins = append(j.builtins, rule)
			j.denies = j.denies || j.levels[rule.name] == levelDeny
		}
	}
	j.denies = j.denies || slices.ContainsFunc(s.rules, j.canDeny)
	for _, p := range s.plugins {
		if !program.Config.Enables(p.name) && !program.Config.Enables(dashed(p.name)) {
			j.note("the plugin " + p.name + " did not run, since no profile in `scheduler` enables it")
		}
	}
	return j, errs
}

// Evaluate applies every rule to a world whose step has settled.
func (j *Judge) Evaluate(ctx context.Context, w *sim.World) ([]Violation, diag.List) {
	return j.apply(ctx, w, false)
}

// Decide is Evaluate for only the rules that can change the verdict: those that can deny, and
// those that this step expects.
func (j *Judge) Decide(ctx context.Context, w *sim.World) ([]Violation, diag.List) {
	if !j.denies && !slices.ContainsFunc(j.expectations(w.Step), func(e scenario.Expectation) bool { return e.Violation != "" }) {
		return nil, nil
	}
	return j.apply(ctx, w, true)
}

// NamesMatter reports whether the verdict could tell alike nodes or pods apart by their names.
func (j *Judge) NamesMatter() bool {
	if j.program.Config.UsesPlugins() && slices.ContainsFunc(j.set.plugins, func(p *pluginCode) bool { return !p.blindToNames }) {
		return true
	}
	for _, rule := range j.set.rules {
		for step := range len(j.program.Scenario.Steps) + 1 {
			if !rule.blindToNames && (j.canDeny(rule) || j.expects(step, rule.name)) {
				return true
			}
		}
	}
	return false
}

// Work counts what the rules have cost so far, for the budget of the search.
func (j *Judge) Work() int64 { return j.work }

// Notes says what the built-in rules have left out so far.
func (j *Judge) Notes() []string { return slices.Clone(j.notes) }

func (j *Judge) note(text string) {
	if !slices.Contains(j.notes, text) {
		j.notes = append(j.notes, text)
	}
}

func (j *Judge) apply(ctx context.Context, w *sim.World, onlyDecisive bool) ([]Violation, diag.List) {
	j.work += workPerObject * int64(w.State.PodCount()+w.State.NodeCount())
	found, errs := j.applyUserRules(ctx, w, onlyDecisive)
	s := &survey{Judge: j, ctx: ctx, world: w, st: w.State, found: found, errs: errs}
	s.run(onlyDecisive)
	step := j.program.Scenario.StepName(w.Step)
	for i := range s.found {
		s.found[i].Step = step
	}
	return s.found, s.errs
}

func (j *Judge) canDeny(rule *userRule) bool {
	level := j.levels[rule.name]
	return level == levelDeny || level == "" && rule.deny != nil
}

func (j *Judge) expectations(step int) []scenario.Expectation {
	if step == 0 {
		return j.program.Scenario.Expect
	}
	return j.program.Scenario.Steps[step-1].Expect
}

func (j *Judge) expects(step int, rule string) bool {
	return slices.ContainsFunc(j.expectations(step), func(e scenario.Expectation) bool { return e.Violation == rule })
}
