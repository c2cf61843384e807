package runner

import (
	"context"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// blame is a failure that a scheduling attempt, in its step or before, has to answer for.
type blame struct {
	*expect.Misplacement
	failure, step int
	// attempt counts the attempts of the run from 1. It is 0 if the scheduler placed none of the pods in question.
	attempt int
}

// assignBlame adds the filter or the score that caused them to some failures. An explanation visits every
// node, so one repeat of the run finds the attempts that matter and another explains only those.
func (r *Runner) assignBlame(ctx context.Context, picks picks, blames []blame, failures []Finding, tellTies bool) {
	if len(blames) == 0 {
		return
	}
	lastStep := blames[len(blames)-1].step
	suspecting := map[string][]*blame{}
	for i := range blames {
		for _, pod := range blames[i].Candidates {
			suspecting[pod] = append(suspecting[pod], &blames[i])
		}
	}
	r.repeat(ctx, picks, lastStep, func(a attempt) {
		if a.outcome.Node == cluster.NoNode {
			return
		}
		for _, b := range suspecting[a.subject().FullName()] {
			if b.Since <= a.world.Step && a.world.Step <= b.step {
				b.attempt = a.number
			}
		}
	})
	attempts := map[int]*expect.Attempt{}
	for _, b := range blames {
		attempts[b.attempt] = nil
	}
	r.repeat(ctx, picks, lastStep, func(a attempt) {
		if _, blamed := attempts[a.number]; blamed {
			attempts[a.number] = &expect.Attempt{
				Pod: a.subject().FullName(), Node: a.state.Nodes[a.outcome.Node].Name, Pinned: a.subject().Pinned != cluster.NoNode,
				Explanation: a.scheduler.Explain(a.state, a.pod),
			}
		}
	})
	for _, b := range blames {
		failures[b.failure].Why = slices.Concat(failures[b.failure].Why, b.Why(attempts[b.attempt], tellTies))
	}
}

// attempt is one scheduling cycle, before its outcome is applied.
type attempt struct {
	number    int
	world     *sim.World
	state     *cluster.State
	scheduler *scheduler.Scheduler
	pod       cluster.PodID
	outcome   scheduler.Outcome
}

func (a attempt) subject() *cluster.Pod { return &a.state.Pods[a.pod] }

// repeat makes a run up to a step, with no checks, and shows each scheduling attempt.
func (r *Runner) repeat(ctx context.Context, picks picks, lastStep int, each func(attempt)) *sim.World {
	var w *sim.World
	attempts := 0
	w = r.program.Start(sim.Options{Stop: ctx.Done(), OnAttempt: func(st *cluster.State, pod cluster.PodID, outcome scheduler.Outcome, s *scheduler.Scheduler) {
		attempts++
		each(attempt{attempts, w, st, s, pod, outcome})
	}})
	chooser := picks()
	for w.Step < lastStep && !w.Over() {
		w.RunStep(chooser)
	}
	return w
}
