package oracle

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine"
	"github.com/schedtest/sched-test/engine/internal/testing/recorded"
	"github.com/schedtest/sched-test/engine/oracle/script"
)

// objectTo stands in for an engine that is wrong about every cycle of some sort.
func objectTo(wrong func(*recorded.Cycle) bool) func(*recorded.Trace) error {
	return func(trace *recorded.Trace) error {
		number := 0
		for _, event := range trace.Events {
			if event.Cycle == nil {
				continue
			}
			if wrong(event.Cycle) {
				return &recorded.Disagreement{Cycle: number}
			}
			number++
		}
		return nil
	}
}

// The scenario expects kube-scheduler's answer, so the true engine passes it.
func TestADisagreementShrinksToASmallScenario(t *testing.T) {
	const maxSteps = 12
	for name, wrong := range map[string]func(*recorded.Cycle) bool{
		"preemption": func(c *recorded.Cycle) bool { return len(c.Preemptions) > 0 },
		"spread":     func(c *recorded.Cycle) bool { return exercised(c)[preferenceOf("PodTopologySpread")] },
		"profile":    func(c *recorded.Cycle) bool { return strings.Contains(c.Message, "scheduler-enforced") },
		"volume":     func(c *recorded.Cycle) bool { return strings.Contains(c.Message, "PersistentVolume's node affinity") },
	} {
		t.Run(name, func(t *testing.T) {
			replay, seed := objectTo(wrong), uint64(1)
			for replay(mustRecord(t, script.Generate(seed))) == nil {
				seed++
			}
			small, found := shrink(script.Generate(seed), &recorded.Disagreement{}, replay)
			if len(small.Steps) > maxSteps {
				t.Errorf("%d steps are left", len(small.Steps))
			}
			text, err := scenarioOf(small, found.Cycle, name)
			if err != nil {
				t.Fatal(err)
			}
			file := filepath.Join(t.TempDir(), "shrunk.yaml")
			if err := os.WriteFile(file, text, 0o644); err != nil {
				t.Fatal(err)
			}
			if result := engine.Run(t.Context(), engine.Load(file).Scenarios[0], engine.Options{})[0]; result.Status != engine.Pass {
				t.Errorf("%+v\n%s", result.Failures, text)
			}
		})
	}
}
