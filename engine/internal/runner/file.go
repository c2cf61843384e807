package runner

import (
	"context"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/policy"
)

// Run gives one Result, or one for each version that is asked for and each entry of `clusters`.
func (f File) Run(ctx context.Context, options Options) []Result {
	policy.CompileAhead()
	results, errs := OnVersions(options, func(options Options) []Result { return f.run(ctx, options) })
	if len(errs) > 0 {
		return []Result{WithErrors(Result{File: f.Path, Name: f.Name()}, errs)}
	}
	return results
}

func (f File) run(ctx context.Context, options Options) []Result {
	variants, errs := f.read(options)
	if len(errs) == 0 && options.Replay != "" {
		variants, errs = replayed(f.Path, variants, options.Replay)
	}
	if len(errs) > 0 {
		return []Result{WithErrors(Result{File: f.Path, Name: f.Name()}, errs)}
	}
	results := make([]Result, len(variants))
	for i, sc := range variants {
		if crash := Guard(f.Path, func() { results[i] = runVariant(ctx, sc, options) }); crash != nil {
			results[i] = WithErrors(ResultOf(sc), crash)
		}
	}
	return results
}

func runVariant(ctx context.Context, sc *scenario.Scenario, options Options) Result {
	r, errs := newFileRunner(sc, options)
	if len(errs) > 0 {
		return WithErrors(ResultOf(sc), errs)
	}
	return r.Run(ctx)
}

// newFileRunner is New for a scenario that has a file, and so may have a golden one.
func newFileRunner(sc *scenario.Scenario, options Options) (*Runner, diag.List) {
	r, errs := New(sc, options, policy.Options{})
	if len(errs) > 0 {
		return nil, errs
	}
	if errs := r.openGolden(); len(errs) > 0 {
		return nil, errs
	}
	switch {
	case r.checksSomething():
	case r.golden != nil:
		errs.Addf(sc.Pos, "the scenario checks nothing, since its golden file %s is missing: write it with --update", r.golden.file.Path)
	default:
		errs.Addf(sc.Pos, "the scenario checks nothing: add an expect or a policy, or write its golden file with --update")
	}
	return r, errs
}

func (r *Runner) checksSomething() bool {
	sc := r.program.Scenario
	return len(sc.Expect) > 0 || r.policies.HasUserRules() || r.options.Update || r.golden != nil && r.golden.file.Exists ||
		slices.ContainsFunc(sc.Steps, func(step scenario.Step) bool { return len(step.Expect) > 0 }) ||
		slices.ContainsFunc(sc.Rules, func(rule scenario.RuleLevel) bool { return rule.Level == "deny" })
}

// replayPrefix sets the counterexamples on one entry of `clusters` apart from the others'.
func replayPrefix(sc *scenario.Scenario) string {
	if sc.Cluster == "" {
		return ""
	}
	return sc.Cluster + "@"
}

// replayed keeps the entry of `clusters` that a counterexample was found on.
func replayed(file string, variants []*scenario.Scenario, token string) ([]*scenario.Scenario, diag.List) {
	for _, sc := range variants {
		if strings.HasPrefix(token, replayPrefix(sc)) {
			return []*scenario.Scenario{sc}, nil
		}
	}
	return nil, diag.List{diag.Errorf(diag.Pos{File: file}, "--replay %q is for none of this scenario's clusters", token)}
}

// Validate reports what is wrong with a scenario's input, with no simulation.
func (f File) Validate(options Options) []Finding {
	each, errs := options.versions()
	for _, one := range each {
		errs = append(errs, f.validate(one)...)
	}
	return InputErrors(errs)
}

func (f File) validate(options Options) diag.List {
	variants, errs := f.read(options)
	if len(errs) > 0 {
		return errs
	}
	for _, sc := range variants {
		var more diag.List
		crash := Guard(f.Path, func() { _, more = newFileRunner(sc, options) })
		errs = slices.Concat(errs, more, crash)
	}
	return errs
}
