// Package kubelet admits, starts and stops the pods on nodes. It follows pkg/kubelet.
package kubelet

import (
	"time"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// Loop stands for the kubelets of all nodes.
type Loop struct {
	host loop.Host      `state:"derived"`
	st   *cluster.State `state:"derived"`
	// overdue is set when some pod may have passed its deadline.
	overdue bool `state:"keyed"`
}

// New makes the loop for an empty cluster.
func New(host loop.Host) *Loop { return &Loop{host: host, st: host.State()} }

// Clone implements loop.Loop.
func (l *Loop) Clone(host loop.Host) loop.Loop {
	c := *l
	c.host, c.st = host, host.State()
	return &c
}

// AppendKey implements loop.Loop.
func (l *Loop) AppendKey(key []byte) []byte { return loop.AppendFlags(key, l.overdue) }

// Observe implements loop.Loop.
func (l *Loop) Observe(c *cluster.Change) {
	switch c.Kind {
	case cluster.PodBound, cluster.PodTemplateChanged:
		if p := &l.st.Pods[c.Pod]; p.Template != nil && Overdue(l.st, p) {
			l.overdue = true
		}
	case cluster.NodeChanged:
		for _, p := range l.st.PodsOn(c.Node) {
			l.overdue = l.overdue || Overdue(l.st, p)
		}
	default:
	}
}

// Sync implements loop.Loop.
func (l *Loop) Sync(choice.Chooser) bool {
	if !l.overdue {
		return false
	}
	l.overdue = false
	var pods []cluster.PodID
	for pod, p := range l.st.AllPods() {
		if Overdue(l.st, p) {
			pods = append(pods, pod)
		}
	}
	l.st.SortPods(pods)
	for _, pod := range pods {
		FailOverdue(l.host, pod)
	}
	return true
}

// NextTimer implements loop.Loop.
func (l *Loop) NextTimer() time.Duration {
	next := cluster.Never
	for _, p := range l.st.AllPods() {
		next = min(next, deadline(l.st, p))
	}
	return next
}

// AdvanceTo implements loop.Loop.
func (l *Loop) AdvanceTo(now time.Duration) { l.overdue = l.overdue || l.NextTimer() <= now }

// Reconnect is what a kubelet does when its node is back: it stops the pods that were deleted
// meanwhile, and reports the others ready.
func Reconnect(st *cluster.State, node cluster.NodeID) {
	for pod, p := range st.PodsOn(node) {
		if p.Terminating {
			st.RemovePod(pod, cluster.Deleted)
		} else {
			st.SetReady(pod, true)
		}
	}
}
