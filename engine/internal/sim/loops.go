package sim

import (
	"time"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/clusterautoscaler"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/hpa"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/karpenter"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/keda"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/usage"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/vpa"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/controller/argorollout"
	"github.com/schedtest/sched-test/engine/internal/controller/attachdetach"
	"github.com/schedtest/sched-test/engine/internal/controller/barepod"
	"github.com/schedtest/sched-test/engine/internal/controller/claims"
	"github.com/schedtest/sched-test/engine/internal/controller/cronjob"
	"github.com/schedtest/sched-test/engine/internal/controller/daemonset"
	"github.com/schedtest/sched-test/engine/internal/controller/deployment"
	"github.com/schedtest/sched-test/engine/internal/controller/devicetainteviction"
	"github.com/schedtest/sched-test/engine/internal/controller/job"
	"github.com/schedtest/sched-test/engine/internal/controller/kubelet"
	"github.com/schedtest/sched-test/engine/internal/controller/nodelifecycle"
	"github.com/schedtest/sched-test/engine/internal/controller/replicaset"
	"github.com/schedtest/sched-test/engine/internal/controller/resourceclaim"
	"github.com/schedtest/sched-test/engine/internal/controller/statefulset"
	"github.com/schedtest/sched-test/engine/internal/controller/tainteviction"
	"github.com/schedtest/sched-test/engine/internal/controller/volumebinder"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// newControllers lists the loops that run while the cluster settles. The first with work goes next.
func newControllers(h host, declared []*api.Object) []loop.Loop {
	return []loop.Loop{
		nodelifecycle.New(h),
		tainteviction.New(h),
		kubelet.New(h, timingOf(h.w.Program.Scenario)),
		attachdetach.New(h),
		claims.New(h),
		resourceclaim.New(h),
		devicetainteviction.New(h),
		controller.New(h, h.w.Program.Scenario.Mutations, declared,
			argorollout.Controller{},
			barepod.Controller{},
			cronjob.New(),
			daemonset.New(),
			deployment.Controller{},
			job.Controller{},
			replicaset.Controller{},
			statefulset.Controller{},
		),
		volumebinder.New(h),
	}
}

// newPeriodic lists the loops that run while time passes, in their order within one instant.
func newPeriodic(h host) []loop.Periodic {
	return []loop.Periodic{
		usage.New(h.State()),
		keda.New(h),
		hpa.New(h),
		vpa.New(h),
		clusterautoscaler.New(h),
		karpenter.New(h),
	}
}

func (w *World) startLoops(declared []*api.Object) {
	w.Loops = newControllers(host{w}, declared)
	w.firstPeriodic = len(w.Loops)
	for _, l := range newPeriodic(host{w}) {
		w.Loops = append(w.Loops, l)
	}
	w.findLoops()
}

func (w *World) cloneLoops(from []loop.Loop) {
	w.Loops = make([]loop.Loop, len(from))
	for i, l := range from {
		w.Loops[i] = l.Clone(host{w})
	}
	w.findLoops()
}

// findLoops sets the fields that point at some of the Loops.
func (w *World) findLoops() {
	w.Controllers, w.kubelets = loop.Find[*controller.Manager](w.Loops), loop.Find[*kubelet.Loop](w.Loops)
	w.Autoscalers = w.Autoscalers.In(host{w})
}

// syncController runs the first controller that has work, and reports whether there was one.
func (w *World) syncController(ch choice.Chooser) bool {
	for _, l := range w.Loops[:w.firstPeriodic] {
		if l.Sync(ch) {
			return true
		}
	}
	return false
}

// NextTimer is the next instant at which a controller acts by itself, or cluster.Never. Periodic
// loops do not count.
func (w *World) NextTimer() time.Duration {
	next := cluster.Never
	for _, l := range w.Loops[:w.firstPeriodic] {
		next = min(next, l.NextTimer())
	}
	return next
}

// AdvanceTo moves the clock, no further than NextTimer.
func (w *World) AdvanceTo(now time.Duration) {
	for _, l := range w.Loops {
		l.AdvanceTo(now)
	}
	w.State.Now = now
}
