package check

import (
	"slices"
	"time"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Stress is what the manifests must bear once they have rolled out, in this order.
type Stress struct {
	AtMax bool
	// Lose is a topology of which any one domain goes, or empty.
	Lose string
}

// phase is what a step of a trial is for.
type phase uint8

const (
	settingUp phase = iota
	rollingOut
	atMax
	afterLoss
)

// script is a scenario with the phase of each of its steps, the start included.
type script struct {
	Scenario *scenario.Scenario
	phases   []phase
}

func (s *script) phase(w *sim.World) phase { return s.phases[w.Step] }

// RulesApply reports whether the rules have a say after a step. They judge the change as it lands,
// not the cluster before it or under stress.
func (s *script) RulesApply(step int) bool { return s.phases[step] == rollingOut }

// Trial is one scenario of a check, and what it is judged by.
type Trial struct {
	script
	// Baseline is the same trial before the change, or nil. It has to be played first.
	Baseline *Baseline
	// FailOnWarn raises warnings to denials.
	FailOnWarn bool

	underTest map[api.Key]bool
	notes     []string
}

// Trial plans the change under some stress.
func (c *Change) Trial(stress Stress) *Trial {
	t := &Trial{script: newScript(c.after.start(c.pos)), underTest: keysOf(c.after.manifests)}
	change := &scenario.Apply{Items: c.after.manifests.Start}
	if c.hasBase {
		t.add(settingUp, "apply the base", &scenario.Apply{Items: c.before.manifests.Start})
		change.Prune = c.dropped()
	}
	t.addRollout(change, stress)
	if c.before != nil {
		t.Baseline = newBaseline(c.before.start(c.pos))
		t.Baseline.addRollout(&scenario.Apply{Items: c.before.manifests.Start}, stress)
	}
	return t
}

func newScript(start *scenario.Scenario) script { return script{start, []phase{settingUp}} }

func (s *script) addRollout(manifests *scenario.Apply, stress Stress) {
	s.add(rollingOut, "apply the manifests", manifests)
	pos := s.Scenario.Pos
	if stress.AtMax {
		everything := selector.Term{Text: "*", Name: "*", Pos: pos}
		s.add(atMax, "scale every HPA to its maximum", &scenario.Scale{Targets: []scenario.ScaleTarget{{Target: everything, Max: true}}})
	}
	if stress.Lose != "" {
		s.add(afterLoss, "lose any "+stress.Lose, &scenario.OnNodes{Verb: scenario.Remove, Any: &selector.Topology{Text: stress.Lose}})
	}
}

func (s *script) add(p phase, name string, action scenario.Action) {
	step := scenario.Step{Pos: s.Scenario.Pos, Name: name, Action: action, Linger: patience(s.Scenario)}
	s.Scenario.Steps, s.phases = append(slices.Clip(s.Scenario.Steps), step), append(s.phases, p)
}

// patience is how long nothing may happen before a pod is said to stay Pending: one period of
// the HPA, or what it takes a pool to notice the pod and boot a node.
func patience(sc *scenario.Scenario) time.Duration {
	longest := 15 * time.Second
	for _, item := range sc.Start {
		if item.Nodes != nil && item.Nodes.Autoscale != nil {
			longest = max(longest, item.Nodes.Autoscale.BootTime+time.Minute)
		}
	}
	return longest
}
