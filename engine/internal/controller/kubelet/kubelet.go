// Package kubelet admits, starts and stops the pods on nodes. It follows pkg/kubelet.
package kubelet

import (
	"slices"
	"time"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// Loop stands for the kubelets of all nodes.
type Loop struct {
	host loop.Host      `state:"derived"`
	st   *cluster.State `state:"derived"`
	// timing is nil if no pod takes any time.
	timing       Timing `state:"derived"`
	racing, warm bool   `state:"derived"`
	// transit has the pods that are InTransit, and some that no longer are.
	transit []cluster.PodID `state:"derived"`
	// ending has the pods that will fail or succeed by themselves, and some that no longer will.
	ending []cluster.PodID `state:"derived"`
	// anyDue is set when some pod's timer may have come.
	anyDue bool `state:"keyed"`
}

// New makes the loop for an empty cluster.
func New(host loop.Host, timing Timing) *Loop {
	return &Loop{host: host, st: host.State(), timing: timing}
}

// Clone implements loop.Loop.
func (l *Loop) Clone(host loop.Host) loop.Loop {
	c := *l
	c.host, c.st, c.transit, c.ending = host, host.State(), slices.Clone(l.transit), slices.Clone(l.ending)
	return &c
}

// AppendKey implements loop.Loop.
func (l *Loop) AppendKey(key []byte) []byte { return loop.AppendFlags(key, l.anyDue) }

// Observe implements loop.Loop.
func (l *Loop) Observe(c *cluster.Change) {
	switch c.Kind {
	case cluster.PodBound, cluster.PodTemplateChanged, cluster.PodTerminating, cluster.PodReadinessChanged:
		l.notice(c.Pod)
	case cluster.NodeChanged:
		for pod := range l.st.PodsOn(c.Node) {
			l.notice(pod)
		}
	default:
	}
}

func (l *Loop) notice(pod cluster.PodID) {
	p := &l.st.Pods[pod]
	if p.Template == nil {
		return
	}
	if l.st.InTransit(p) {
		l.transit = append(l.transit, pod)
	}
	endsAt := l.endsAt(p)
	if endsAt != cluster.Never {
		l.ending = append(l.ending, pod)
	}
	l.anyDue = l.anyDue || endsAt <= l.st.Now || !l.racing && l.st.InTransit(p) && p.Due <= l.st.Now
}

// endsAt is when a pod fails or succeeds by itself.
func (l *Loop) endsAt(p *cluster.Pod) time.Duration { return min(deadline(l.st, p), l.succeedsAt(p)) }

// willEnd lists the pods that will fail or succeed by themselves.
func (l *Loop) willEnd() []cluster.PodID {
	l.ending = l.keep(l.ending, func(p *cluster.Pod) bool { return l.endsAt(p) != cluster.Never })
	return l.ending
}

// keep leaves in a list, once each, the pods that exist and pass a test.
func (l *Loop) keep(pods []cluster.PodID, test func(*cluster.Pod) bool) []cluster.PodID {
	slices.Sort(pods)
	return slices.DeleteFunc(slices.Compact(pods), func(pod cluster.PodID) bool {
		p := &l.st.Pods[pod]
		return p.Template == nil || !test(p)
	})
}

// Sync implements loop.Loop.
func (l *Loop) Sync(choice.Chooser) bool {
	if !l.anyDue {
		return false
	}
	l.anyDue = false
	var pods []cluster.PodID
	for _, pod := range l.willEnd() {
		if l.endsAt(&l.st.Pods[pod]) <= l.st.Now {
			pods = append(pods, pod)
		}
	}
	l.st.SortPods(pods)
	for _, pod := range pods {
		if Overdue(l.st, &l.st.Pods[pod]) {
			FailOverdue(l.host, pod)
		} else {
			l.st.RemovePod(pod, cluster.Succeeded)
		}
	}
	if !l.racing {
		pods = l.Due()
		l.st.SortPods(pods)
		for _, pod := range pods {
			l.Finish(pod)
		}
	}
	return true
}

// NextTimer implements loop.Loop.
func (l *Loop) NextTimer() time.Duration {
	next := cluster.Never
	for _, pod := range l.willEnd() {
		next = min(next, l.endsAt(&l.st.Pods[pod]))
	}
	for _, pod := range l.InTransit() {
		next = min(next, l.st.Pods[pod].Due)
	}
	return next
}

// AdvanceTo implements loop.Loop.
func (l *Loop) AdvanceTo(now time.Duration) { l.anyDue = l.anyDue || l.NextTimer() <= now }

// Reconnect is what a kubelet does when its node is back: it stops the pods that were deleted
// meanwhile, and reports the others ready.
func Reconnect(st *cluster.State, node cluster.NodeID) {
	for pod, p := range st.PodsOn(node) {
		switch {
		case p.Due != cluster.Never:
			// It goes on where it left off.
		case p.Terminating:
			st.RemovePod(pod, cluster.Deleted)
		case p.Blocked == cluster.NotBlocked:
			st.SetReady(pod, true)
		}
	}
}
