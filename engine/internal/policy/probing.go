package policy

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/policy/input"
)

// The what-if probes of rules that can only warn share this much of input.Probe's Cost in each step.
const (
	probeAllowance = 400_000
	// checkAllowance is larger, since check is asked for just this advice, and only about a few workloads.
	checkAllowance = 2_000_000
)

// probingTask is an evaluation that read a probe which has not run.
type probingTask struct {
	task
	probe *input.Probe
}

func (p *pass) awaitProbe(t task, probe *input.Probe) {
	if about := t.subject(); !about.Ignores(t.rule.name) && (!about.Live || p.coversLive(t.output)) {
		p.probing = append(p.probing, probingTask{t, probe})
	}
}

// runProbes takes the urgent ones first, in case the allowance ends.
func (p *pass) runProbes() {
	left := probeAllowance
	if p.options.OnlyUnderTest {
		left = checkAllowance
	}
	// A probe cannot be stopped, and one that needs a new node has the pool grow for all pods that wait.
	if len(p.probing) > 0 && !p.options.WarningsDecide && p.world.ClusterAutoscaler().ScaleUpWork() > left {
		left = 0
	}
	// They were listed item by item, and get the allowance rule by rule.
	slices.SortStableFunc(p.probing, func(a, b probingTask) int {
		return cmp.Or(cmp.Compare(a.order, b.order), cmp.Compare(slices.Index(a.rule.forEach, a.kind), slices.Index(b.rule.forEach, b.kind)))
	})
	skipped := 0
	for _, urgent := range []bool{true, false} {
		for _, t := range p.probing {
			if t.probe.Urgent != urgent || p.ctx.Err() != nil {
				continue
			}
			p.probed++
			switch {
			case p.performProbing(t.task, &left):
			case t.rule.builtin:
				skipped++
			default:
				p.note(fmt.Sprintf("on a cluster this large, %s made only some of its what-if checks; set to deny, it makes them all", t.rule.name))
			}
		}
	}
	if skipped > 0 && !p.probesCutShort {
		p.probesCutShort = true
		p.note(fmt.Sprintf("on a cluster this large, not-reschedulable, rollout-deadlock and hpa-max-does-not-fit made only %d of their %d checks; "+
			"a rule that is set to deny makes them all", len(p.probing)-skipped, len(p.probing)))
	}
}

// performProbing reports false if the allowance does not cover the task's probes.
func (p *pass) performProbing(t task, left *int) bool {
	for probe := p.perform(t); probe != nil; probe = p.perform(t) {
		if !t.decisive {
			if probe.Cost > *left {
				return false
			}
			*left -= probe.Cost
		}
		extraCost := probe.Run()
		if !t.decisive {
			*left -= extraCost
		}
		if t.decisive || p.options.WarningsDecide {
			p.work += int64(workPerObject*probe.Cost + extraCost)
		}
	}
	return true
}
