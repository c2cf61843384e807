package runner

import (
	"context"
	"fmt"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/search"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// search tries the runs that the canonical one is not, and adds what it finds to the result.
func (r *Runner) search(ctx context.Context, result *Result) {
	proof := r.prove(ctx)
	if proof.Ties {
		result.Ties.Exhaustive = true
	} else {
		r.searchTies(ctx, result, proof)
	}
	if proof.Races {
		result.Races = Races{Level: r.raceLevel(), Exhaustive: true, States: 1, Runs: 1}
	} else {
		r.searchRaces(ctx, result, proof.InRaces)
	}
}

// prove tries a proof by bounds, which needs no search.
func (r *Runner) prove(ctx context.Context) search.Proof {
	if r.options.Ties == TiesFirst {
		return search.Proof{}
	}
	both := insight{r.Criteria, r.rules.Reads()}
	switch {
	case both.ofRules > choice.ReadsCounts || r.warningsMayFail():
		return search.Proof{Obstacle: "a rule that can fail the run could read where pods are"}
	case !r.Criteria.AllowsBounds():
		return search.Proof{Obstacle: "an expectation reads more than the pods that it selects"}
	}
	options := r.searchOptions(false)
	options.Races = r.raceLevel() != RacesOff
	return search.Prove(ctx, r.start(ctx, false), func(w *sim.World) bool { return r.breaks(ctx, w) }, both, options)
}

// insight is what the criteria and the rules read together.
type insight struct {
	criteria search.Insight
	ofRules  choice.Reading
}

func (in insight) Reads(w *sim.World, v *choice.Varying) choice.Reading {
	return max(in.criteria.Reads(w, v), in.ofRules)
}

func (r *Runner) searchTies(ctx context.Context, result *Result, proof search.Proof) {
	sc := r.program.Scenario
	first := r.options.Ties == TiesFirst
	if first && !slices.ContainsFunc(sc.Steps, scenario.Step.PicksDomain) {
		return
	}
	verdict := r.explore(ctx, r.searchOptions(first), proof.InTies)
	result.Ties = Ties{Exhaustive: verdict.Exhaustive && verdict.Counter == nil && !first, States: verdict.States, Runs: max(verdict.Runs, 1)}
	switch {
	case verdict.Counter != nil:
		result.Failures = append(result.Failures, r.counterexample(ctx, verdict.Counter)...)
	case r.options.Ties == TiesProve && !verdict.Exhaustive:
		result.Failures = append(result.Failures, at(sc.Pos, Finding{
			Message: fmt.Sprintf("expected a proof, but the search's budget ended after %s, none of which broke the scenario", words.Count(max(verdict.Runs, 1), "whole run")),
			Why:     []string{"bounds give no proof, since " + string(proof.Obstacle)},
			Fix:     "raise --budget, use fewer nodes or replicas, or accept a sample with --ties search",
		}))
	}
}

// explore looks for a run that breaks the scenario.
func (r *Runner) explore(ctx context.Context, options search.Options, independence *search.Independence) search.Verdict {
	options.Guide, options.Independence = r.Criteria, independence
	return search.Explore(ctx, r.start(ctx, false), func(w *sim.World) bool { return r.breaks(ctx, w) }, options)
}

func (r *Runner) searchOptions(onlyDomains bool) search.Options {
	return search.Options{
		Budget: r.options.Budget, OnlyDomains: onlyDomains, Harmless: r.Harmless, JudgeWork: r.rules.Work, Progress: r.options.OnProgress,
		NamesMatter: r.rules.NamesMatter(), LabelsMatter: len(r.policies.Inputs()) > 0,
	}
}

// breaks is what runOnce finds of one step, as a yes or a no.
func (r *Runner) breaks(ctx context.Context, w *sim.World) bool {
	if len(w.Errors) > 0 || w.Loop != nil {
		return true
	}
	if r.warningsMayFail() && slices.ContainsFunc(r.ownWarnings(w), r.fails) {
		return true
	}
	reported, errs := r.evaluateRules(ctx, w, r.rules.Decide)
	reports, unexpected := r.splitExpected(w, reported)
	return len(errs) > 0 || slices.ContainsFunc(unexpected, denies) || !r.Criteria.Holds(w, reports)
}

// counterexample repeats a run that broke the scenario, to tell what broke.
func (r *Runner) counterexample(ctx context.Context, counter *search.Counterexample) []Finding {
	token := replayPrefix(r.program.Scenario) + counter.Replay
	picks, errs := r.picks(token)
	if len(errs) > 0 {
		return InputErrors(errs)
	}
	run := r.runOnce(ctx, picks, nil)
	failures := slices.Concat(InputErrors(run.errors), run.failures)
	if len(failures) == 0 {
		failures = []Finding{r.findingOf(expect.Failure{Message: "the search found a run that breaks the scenario, but it held when repeated" + pleaseReport}, 0)}
	}
	failures[0].Counterexample = &Counterexample{Picks: counter.Picks, Replay: token}
	if failures[0].Fix == "" {
		failures[0].Fix = counter.Fix
	}
	return failures
}
