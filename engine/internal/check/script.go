package check

import (
	"slices"
	"time"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/check/delivery"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/runner"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/steps"
)

// phase is what a step of a gate is for.
type phase uint8

const (
	// settingUp steps are not checked.
	settingUp phase = iota
	// midRollout is a wave that others follow. Only what they wait for is checked.
	midRollout
	rolledOut
	atMax
	afterLoss
)

// script is a scenario with the purpose of each of its steps, the start included.
type script struct {
	scenario *scenario.Scenario
	purposes []purpose
	// firstWave is the number of the step that begins to apply the manifests.
	firstWave int
}

type purpose struct {
	phase    phase
	waitsFor []api.Key
	// hooks are the step's objects that are finished after it.
	hooks []api.Key
	// onlyRemoves marks a step that takes one domain away, and does nothing else.
	onlyRemoves bool
	// condition ends the message of a failure: " if a zone is lost".
	condition string
}

func newScript(start *scenario.Scenario) script {
	start.Races, start.TimingFromSpecs = string(runner.RacesDeny), true
	// Consolidation moves pods that the change never touched, and may go on for hours.
	start.ConsolidatesOnlyAtLimits = true
	return script{scenario: start, purposes: []purpose{{phase: settingUp}}}
}

func (s *script) phase(w *sim.World) phase { return s.purposes[w.Step].phase }

// rulesApply reports whether the rules have a say after a step. They see the change as it lands,
// and each hook while it runs, but not the cluster before the change or under stress.
func (s *script) rulesApply(step int) bool {
	return s.purposes[step].phase == rolledOut || len(s.purposes[step].hooks) > 0
}

func (s *script) add(p purpose, name string, action scenario.Action) {
	step := scenario.Step{
		Pos: s.scenario.Pos, Name: name, Action: action,
		Continues: s.purposes[len(s.purposes)-1].phase == midRollout,
	}
	s.scenario.Steps, s.purposes = append(slices.Clip(s.scenario.Steps), step), append(s.purposes, p)
	s.scenario.Steps[len(s.scenario.Steps)-1].WaitUntilStable = stableFor(s.scenario)
}

func (s *script) addWaves(waves []delivery.Wave) {
	s.firstWave, s.scenario.SetupSteps = len(s.purposes), len(s.purposes)
	for i, wave := range waves {
		p := purpose{phase: rolledOut}
		if i < len(waves)-1 {
			p = purpose{phase: midRollout, waitsFor: wave.WaitsFor}
			p.hooks = slices.DeleteFunc(slices.Clone(wave.WaitsFor), func(key api.Key) bool { return !slices.Contains(waves[i+1].Finish, key) })
		}
		s.add(p, wave.Name, &steps.Apply{Finish: wave.Finish, Items: itemsOf(wave.Objects), Prune: wave.Prune, Together: true})
	}
}

const hpaPeriod = 15 * time.Second

// stableFor is how long nothing may happen before a pod is said to stay Pending: one period of
// the HPA, or what it takes a pool to notice the pod and boot a node.
func stableFor(sc *scenario.Scenario) time.Duration {
	longest := max(hpaPeriod, sim.GrowthTime(sc.Start))
	for _, f := range sc.Footprints() {
		longest = max(longest, sim.GrowthTime(f.Items))
	}
	return longest
}
