package runner

import (
	"cmp"
	"context"

	"github.com/schedtest/sched-test/engine/internal/search"
)

// RaceLevel says what a failure that needs a race does.
type RaceLevel string

// The command line's level overrides the scenario's.
const (
	RacesDeny RaceLevel = "deny"
	RacesWarn RaceLevel = "warn"
	RacesOff  RaceLevel = "off"
)

func (r *Runner) raceLevel() RaceLevel {
	if r.options.Ties == TiesFirst {
		return RacesOff
	}
	return cmp.Or(r.options.Races, RaceLevel(r.program.Scenario.Races), RacesWarn)
}

func (r *Runner) raceOptions() search.Options {
	options := r.searchOptions(false)
	// Nobody has asked to wait for races that only warn.
	options.Races, options.Quick = true, r.raceLevel() == RacesWarn
	return options
}

// searchRaces tries other orders of moves, in a scenario that no tie-break alone has broken.
func (r *Runner) searchRaces(ctx context.Context, result *Result, independence *search.Independence) {
	if r.raceLevel() == RacesOff || len(result.Failures) > 0 {
		return
	}
	verdict := r.explore(ctx, r.raceOptions(), independence)
	result.Races = Races{Level: r.raceLevel(), Exhaustive: verdict.Exhaustive, States: verdict.States, Runs: verdict.Runs, Found: verdict.Counter != nil}
	if verdict.Counter == nil {
		return
	}
	findings := r.counterexample(ctx, verdict.Counter)
	findings[0].Fix = cmp.Or(verdict.Counter.Fix, findings[0].Fix)
	for i := range findings {
		findings[i].Message += " (in a race)"
	}
	if r.raceLevel() == RacesDeny || r.FailOnWarn {
		result.Failures = append(result.Failures, findings...)
	} else {
		result.Warnings = append(result.Warnings, findings...)
	}
}
