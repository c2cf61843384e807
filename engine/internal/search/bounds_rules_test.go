package search

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/testing/scenariotest"
)

type fixedReading choice.Reading

func (r fixedReading) Reads(*sim.World, *choice.Varying) choice.Reading { return choice.Reading(r) }

// withRuleThatTells has a rule which denies every workload, with some facts as the message.
func withRuleThatTells(t *testing.T, facts ...string) (folder string) {
	rule := "# METADATA\n# custom:\n#   for_each: workload\npackage schedtest.rules.tell\n"
	for _, fact := range facts {
		rule += fmt.Sprintf("deny contains json.marshal([%q, input.workload.%[1]s])\n", fact)
	}
	folder = scenariotest.Folder(t)
	if err := os.WriteFile(filepath.Join(folder, "tell.rego"), []byte(rule), 0o600); err != nil {
		t.Fatal(err)
	}
	return folder
}

// findingsDiffer breaks a run whose findings are not those of the first that lost the same nodes.
func (r subject) findingsDiffer() func(*sim.World) bool {
	first := map[string][]string{}
	return func(w *sim.World) bool {
		found, errs := r.judge.Decide(r.t.Context(), w)
		if len(errs) > 0 {
			r.t.Fatal(errs)
		}
		var seen []string
		for _, v := range found {
			seen = append(seen, v.Object+v.Message)
		}
		slices.Sort(seen)
		if _, known := first[stageOf(w)]; !known {
			first[stageOf(w)] = seen
		}
		return !slices.Equal(first[stageOf(w)], seen)
	}
}

func TestBoundsHoldForRulesThatReadNoPlacement(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		facts          []string
		reads, takenAs choice.Reading
	}{
		"written": {[]string{"name", "labels", "annotations", "live", "object", "spec", "controller", "bare", "scalable", "spec_path", "written_replicas", "has_hpa"},
			choice.ReadsNothing, choice.ReadsNothing},
		"counted": {[]string{"replicas", "pods", "running", "rolling_update", "has_budget", "containers", "pod_requested", "tiny_amounts"},
			choice.ReadsCounts, choice.ReadsCounts},
		"spoilt by a zone": {[]string{"only_zone"}, choice.ReadsPlacement, choice.ReadsCounts},
		"spoilt by a pod":  {[]string{"pod"}, choice.ReadsPlacement, choice.ReadsCounts},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder, proved := withRuleThatTells(t, c.facts...), 0
			for seed := *firstSeed; seed < *firstSeed+*boundsScenarios/5; seed++ {
				text := []func(uint64) string{scenariotest.Tight, scenariotest.Pools}[seed%2](seed) + "policies: tell.rego\n"
				r := newSubject(t, folder, text)
				if r.judge.Reads() != c.reads || r.judge.NamesMatter() != (c.reads == choice.ReadsPlacement) {
					t.Fatalf("the rule reads %d, and names: %v", r.judge.Reads(), r.judge.NamesMatter())
				}
				proof := r.prove(func(*sim.World) bool { return false }, fixedReading(c.takenAs), "")
				if proved += int(bit(proof.Ties)); proof.Ties && r.someRunBreaks(r.findingsDiffer(), proof.Races) {
					if c.takenAs == c.reads {
						t.Errorf("seed %d: the findings differ between runs\n%s", seed, text)
					}
					return
				}
			}
			if c.takenAs != c.reads || uint64(proved) < *boundsScenarios/50 {
				t.Errorf("the findings were the same in all runs of %d scenarios, which shows nothing", proved)
			}
		})
	}
}
