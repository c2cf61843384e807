package sim

import (
	"time"

	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/kubelet"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/match"
)

// timingOf is nil for a scenario whose pods take no time. Of the entries that select a pod, the
// last to give a duration wins.
func timingOf(sc *scenario.Scenario) kubelet.Timing {
	if len(sc.Timing) == 0 && !sc.TimingFromSpecs {
		return nil
	}
	return func(st *cluster.State, p *cluster.Pod) kubelet.Durations {
		d := kubelet.Durations{Run: cluster.Never}
		if sc.TimingFromSpecs {
			d.Start, d.Stop = kubelet.LeastStart(&p.Template.Pod.Spec), kubelet.LeastStop(&p.Template.Pod.Spec)
		}
		for _, t := range sc.Timing {
			if (match.Scope{State: st}).Pod(t.Selector, t.Namespace, p.Name, p.Template, p.Owner) {
				d = kubelet.Durations{Start: ptr.Deref(t.Start, d.Start), Stop: ptr.Deref(t.Stop, d.Stop), Run: ptr.Deref(t.Run, d.Run)}
			}
		}
		return d
	}
}

// warm reports whether pods start and stop in no time, whatever their timing.
func (w *World) warm() bool { return w.Step == 0 || w.Step < w.Program.Scenario.SetupSteps }

// nextStartOrStop leaves out a Job's pods, of which a CronJob has no end, unless a drain waits for them.
func (w *World) nextStartOrStop() time.Duration {
	st, next := w.State, cluster.Never
	for _, pod := range w.kubelets.InTransit() {
		if p := &st.Pods[pod]; p.Listed || !st.Workloads[p.Owner].Traits().Completes {
			next = min(next, p.Due)
		}
	}
	return next
}

// AwaitPods lets some time pass if a pod is starting or stopping, and reports whether one was.
func (w *World) AwaitPods(ch choice.Chooser) bool {
	next := w.nextStartOrStop()
	if next != cluster.Never {
		w.Wait(next-w.State.Now, ch)
	}
	return next != cluster.Never
}
