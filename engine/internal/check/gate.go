package check

import (
	"slices"
	"time"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/steps"
)

// stress is what the manifests must bear once they have rolled out, in this order.
type stress struct {
	atMax bool
	// lose is a topology of which any one domain goes, or empty.
	lose string
}

// phase is what a step of a gate is for.
type phase uint8

const (
	settingUp phase = iota
	rollingOut
	atMax
	afterLoss
)

// script is a scenario with the phase of each of its steps, the start included.
type script struct {
	scenario *scenario.Scenario
	phases   []phase
}

func (s *script) phase(w *sim.World) phase { return s.phases[w.Step] }

// rulesApply reports whether the rules have a say after a step. They see the change as it lands,
// not the cluster before it or under stress.
func (s *script) rulesApply(step int) bool { return s.phases[step] == rollingOut }

// gate is one scenario of a check, and what it must meet.
type gate struct {
	script
	// baseline is the same gate before the change, or nil. It has to be run first.
	baseline *baseline
	// failOnWarn raises warnings to denials.
	failOnWarn bool

	underTest map[api.Key]bool
	notes     []string
}

// gate plans the change under some stress.
func (c *change) gate(under stress) *gate {
	g := &gate{script: newScript(c.after.start(c.pos)), underTest: keysOf(c.after.manifests)}
	rollout := &steps.Apply{Items: c.after.manifests.Start}
	if c.hasBase {
		g.add(settingUp, "apply the base", &steps.Apply{Items: c.before.manifests.Start})
		rollout.Prune = c.dropped()
	}
	g.addRollout(rollout, under)
	if c.before != nil {
		g.baseline = newBaseline(c.before.start(c.pos))
		g.baseline.addRollout(&steps.Apply{Items: c.before.manifests.Start}, under)
	}
	return g
}

func newScript(start *scenario.Scenario) script { return script{start, []phase{settingUp}} }

func (s *script) addRollout(manifests *steps.Apply, under stress) {
	s.add(rollingOut, "apply the manifests", manifests)
	pos := s.scenario.Pos
	if under.atMax {
		everything := selector.Term{Text: "*", Name: "*", Pos: pos}
		s.add(atMax, "scale every HPA to its maximum", &steps.Scale{Targets: []scenario.Scale{{Target: everything, Max: true}}})
	}
	if under.lose != "" {
		s.add(afterLoss, "lose any "+under.lose, steps.Remove{Nodes: steps.Nodes{Any: &selector.Topology{Text: under.lose}}})
	}
}

func (s *script) add(p phase, name string, action scenario.Action) {
	step := scenario.Step{Pos: s.scenario.Pos, Name: name, Action: action, WaitUntilStable: stableFor(s.scenario)}
	s.scenario.Steps, s.phases = append(slices.Clip(s.scenario.Steps), step), append(s.phases, p)
}

// stableFor is how long nothing may happen before a pod is said to stay Pending: one period of
// the HPA, or what it takes a pool to notice the pod and boot a node.
func stableFor(sc *scenario.Scenario) time.Duration {
	longest := 15 * time.Second
	for _, item := range sc.Start {
		if item.Nodes != nil && item.Nodes.Autoscale != nil {
			longest = max(longest, item.Nodes.Autoscale.BootTime+time.Minute)
		}
	}
	return longest
}
