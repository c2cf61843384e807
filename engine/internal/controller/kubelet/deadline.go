package kubelet

import (
	"time"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// deadline is when a kubelet stops a pod for its activeDeadlineSeconds, as in active_deadline.go.
// A snapshot does not tell when it was taken, so its pods count from the start.
func deadline(st *cluster.State, p *cluster.Pod) time.Duration {
	seconds := p.Template.Pod.Spec.ActiveDeadlineSeconds
	if seconds == nil || p.Pending() || p.Terminating || st.Nodes[p.Node].Failed {
		return cluster.Never
	}
	return loop.After(max(p.Started, 0), *seconds)
}

// Overdue reports whether a pod has run for its activeDeadlineSeconds.
func Overdue(st *cluster.State, p *cluster.Pod) bool { return deadline(st, p) <= st.Now }

// FailOverdue stops a pod that is Overdue.
func FailOverdue(host loop.Host, pod cluster.PodID) {
	st := host.State()
	p := &st.Pods[pod]
	host.Eventf("%s failed: it was active on %s for longer than its activeDeadlineSeconds", p.FullName(), st.Nodes[p.Node].Name)
	st.RemovePod(pod, cluster.Deleted)
}
