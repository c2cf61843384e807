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
	failure int
	// pod is the candidate that was placed last, if one was, and bound is where the run's journal has that.
	pod   string
	bound int
}

// newBlame finds the placement in a journal, from some entry on.
func newBlame(m *expect.Misplacement, failure int, journal []cluster.Change, from int) blame {
	for i := len(journal) - 1; i >= from; i-- {
		if c := &journal[i]; c.Kind == cluster.PodBound && slices.Contains(m.Candidates, c.Template.Namespace+"/"+c.Name) {
			return blame{m, failure, c.Template.Namespace + "/" + c.Name, i}
		}
	}
	return blame{m, failure, "", -1}
}

// assignBlame adds the filter or the score that caused them to some failures. An explanation visits every
// node, so the run is repeated as far as the attempts that matter, and only those are explained.
func (r *Runner) assignBlame(ctx context.Context, picks picks, blames []blame, failures []Finding, tellTies bool) {
	if len(blames) == 0 {
		return
	}
	suspecting, last := map[string][]int{}, -1
	for i, b := range blames {
		suspecting[b.pod], last = append(suspecting[b.pod], i), max(last, b.bound)
	}
	attempts := make([]*expect.Attempt, len(blames))
	w, chooser := r.start(ctx, false), picks()
	w.ShowAttempts(func(st *cluster.State, id cluster.PodID, outcome scheduler.Outcome, s *scheduler.Scheduler) {
		pod := &st.Pods[id]
		for _, i := range suspecting[pod.FullName()] {
			if outcome.Node != cluster.NoNode && len(st.Journal) <= blames[i].bound {
				attempts[i] = &expect.Attempt{Pod: pod.FullName(), Node: st.Nodes[outcome.Node].Name, Pinned: pod.Pinned != cluster.NoNode, Explanation: s.Explain(st, id)}
			}
		}
	})
	for len(w.State.Journal) <= last && !w.Over() {
		w.Advance(chooser)
	}
	for i, b := range blames {
		failures[b.failure].Why = slices.Concat(failures[b.failure].Why, b.Why(attempts[i], tellTies))
	}
}

// attempt is one scheduling cycle, before its outcome is applied.
type attempt struct {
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
	w = r.program.Start(sim.Options{Stop: ctx.Done(), OnAttempt: func(st *cluster.State, pod cluster.PodID, outcome scheduler.Outcome, s *scheduler.Scheduler) {
		each(attempt{w, st, s, pod, outcome})
	}})
	chooser := picks()
	for w.Step < lastStep && !w.Over() {
		w.RunStep(chooser)
	}
	return w
}
