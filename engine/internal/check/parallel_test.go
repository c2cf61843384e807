package check

import (
	"context"
	"slices"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/runner"
)

func emptyChange() *change {
	return &change{after: side{&scenario.Scenario{}, &scenario.Scenario{}}}
}

var fourStresses = []stress{{survive: "a"}, {survive: "b"}, {survive: "c"}, {survive: "d"}}

func TestAGateSeesTheBaseAsTheOneBeforeLeftIt(t *testing.T) {
	c := emptyChange()
	run := func(_ context.Context, c *change, under stress, _ runner.Options) runner.Result {
		result := runner.Result{Name: under.survive + " after"}
		for _, e := range c.baseErrors {
			result.Name += " " + e.Message
		}
		if under.survive != "c" {
			c.baseErrors.Addf(diag.Pos{}, "%s", under.survive)
		}
		return result
	}
	var got []string
	for _, result := range c.results(t.Context(), fourStresses, runner.Options{}, run) {
		got = append(got, result.Name)
	}
	if want := []string{"a after", "b after a", "c after a b", "d after a b"}; !slices.Equal(got, want) || len(c.baseErrors) != 3 {
		t.Errorf("got %q and %d errors, want %q and 3", got, len(c.baseErrors), want)
	}
}

func TestTheNextGateRunsAheadAndLeavesNoTraceIfNotNeeded(t *testing.T) {
	c, started := emptyChange(), make(chan struct{})
	run := func(ctx context.Context, c *change, under stress, _ runner.Options) runner.Result {
		if under.survive == "a" {
			<-started
			return runner.Result{Status: runner.Fail}
		}
		c.baseErrors.Addf(diag.Pos{}, "late")
		close(started)
		<-ctx.Done()
		return runner.Result{}
	}
	for range c.results(t.Context(), fourStresses, runner.Options{}, run) {
		break
	}
	if len(c.baseErrors) > 0 {
		t.Errorf("it kept %v", c.baseErrors)
	}
}

func TestACrashInAGateIsItsError(t *testing.T) {
	run := func(context.Context, *change, stress, runner.Options) runner.Result { panic("broken") }
	for _, result := range emptyChange().results(t.Context(), fourStresses, runner.Options{}, run) {
		if result.Status != runner.Error {
			t.Errorf("got %v", result.Status)
		}
	}
}
