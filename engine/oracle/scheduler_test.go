package oracle

import (
	"errors"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/testing/recorded"
	"github.com/schedtest/sched-test/engine/oracle/script"
)

var (
	cycles    = flag.Int("cycles", 8000, "compare at least this many scheduling cycles")
	firstSeed = flag.Uint64("seed", 1, "the first seed")
	reportDir = flag.String("out", "disagreements", "the folder for shrunk disagreements")
	tolerance = flag.Int("disagreements", 1, "stop after this many disagreements")
)

func TestSchedulerAgrees(t *testing.T) { compare(t, script.Generate, newCoverage()) }

func TestSchedulerAgreesOnDevices(t *testing.T) {
	compare(t, script.GenerateWithDevices, newDeviceCoverage())
}

// In this script a pod meets a claim that is in its way only in preemption's dry run, and so keeps it.
func TestDryRunsDeallocateNothing(t *testing.T) {
	if err := recorded.Replay(mustRecord(t, script.GenerateWithDevices(100219))); err != nil {
		t.Error(err)
	}
}

func compare(t *testing.T, generate func(seed uint64) script.Script, covered coverage) {
	compared, disagreements := 0, 0
	seed := *firstSeed
	for ; compared < *cycles; seed++ {
		s := generate(seed)
		trace := mustRecord(t, s)
		compared += trace.Cycles()
		covered.add(trace)
		if err := recorded.Replay(trace); err != nil {
			report(t, s, err)
			if disagreements++; disagreements == *tolerance {
				t.FailNow()
			}
		}
	}
	t.Logf("%d cycles on %d clusters, %d with a disagreement", compared, seed-*firstSeed, disagreements)
	for _, thing := range slices.Sorted(maps.Keys(covered)) {
		t.Logf("%7d  %s", covered[thing], thing)
	}
	if missing := covered.missing(); len(missing) > 0 {
		t.Errorf("never exercised: %q", missing)
	}
}

func mustRecord(t *testing.T, s script.Script) *recorded.Trace {
	t.Helper()
	trace, err := record(s, nil)
	if err != nil {
		t.Fatalf("kube-scheduler refuses the configuration of %s: %v", s.Name, err)
	}
	return trace
}

// report shrinks a disagreement, and writes its last cycle as a scenario and its whole script as a trace.
func report(t *testing.T, s script.Script, err error) {
	t.Helper()
	var first *recorded.Disagreement
	if !errors.As(err, &first) {
		t.Errorf("%s: %v", s.Name, err)
		return
	}
	small, last := shrink(s, first, recorded.Replay)
	scenario, err := scenarioOf(small, last.Cycle, last.Error())
	base := filepath.Join(*reportDir, s.Name)
	err = errors.Join(err,
		os.MkdirAll(*reportDir, 0o755),
		os.WriteFile(base+".yaml", scenario, 0o644),
		recorded.Save(base+".json.gz", []*recorded.Trace{mustRecord(t, small)}))
	if err != nil {
		t.Error(err)
	}
	t.Errorf("%v\nshrunk from %d steps to %d: %s.yaml and .json.gz", last, len(s.Steps), len(small.Steps), base)
}

// shrink keeps to one sort of disagreement, so that it does not drift to another.
func shrink(s script.Script, found *recorded.Disagreement, replay func(*recorded.Trace) error) (script.Script, *recorded.Disagreement) {
	small := script.Shrink(s, func(candidate script.Script) bool {
		trace, err := record(candidate, nil)
		var again *recorded.Disagreement
		if err != nil || !errors.As(replay(trace), &again) || again.What != found.What {
			return false
		}
		found = again
		return true
	})
	return small, found
}
