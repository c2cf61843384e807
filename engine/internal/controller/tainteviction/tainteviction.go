// Package tainteviction deletes the pods that do not tolerate a NoExecute taint, or no longer do.
// It follows pkg/controller/tainteviction/taint_eviction.go.
package tainteviction

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/kubelet"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// Loop keeps each pod's timer in Pod.EvictAt.
type Loop struct {
	host loop.Host      `state:"derived"`
	st   *cluster.State `state:"derived"`
	// changed has the nodes whose pods it has yet to look at. The key has only whether there are any.
	changed []cluster.NodeID `state:"derived"`
	// anyDue is set when some pod may be due.
	anyDue bool `state:"keyed"`
	// anyTimer is set when some pod may have a timer.
	anyTimer bool `state:"derived"`
}

// New makes the loop for an empty cluster.
func New(host loop.Host) *Loop { return &Loop{host: host, st: host.State()} }

// Clone implements loop.Loop.
func (l *Loop) Clone(host loop.Host) loop.Loop {
	return &Loop{host: host, st: host.State(), changed: slices.Clone(l.changed), anyDue: l.anyDue, anyTimer: l.anyTimer}
}

// AppendKey implements loop.Loop.
func (l *Loop) AppendKey(key []byte) []byte {
	return loop.AppendFlags(key, l.anyDue, len(l.changed) > 0)
}

// Observe implements loop.Loop.
func (l *Loop) Observe(c *cluster.Change) {
	switch c.Kind {
	case cluster.NodeChanged:
		l.changed = append(l.changed, c.Node)
	case cluster.PodBound, cluster.PodTemplateChanged, cluster.PodTerminating:
		l.setTimer(c.Pod)
	default:
	}
}

// NextTimer implements loop.Loop.
func (l *Loop) NextTimer() time.Duration {
	next := cluster.Never
	if !l.anyTimer {
		return next
	}
	for _, p := range l.st.AllPods() {
		next = min(next, p.EvictAt)
	}
	return next
}

// AdvanceTo implements loop.Loop.
func (l *Loop) AdvanceTo(now time.Duration) { l.anyDue = l.anyDue || l.NextTimer() <= now }

// Sync implements loop.Loop.
func (l *Loop) Sync(choice.Chooser) bool {
	if len(l.changed) == 0 && !l.anyDue {
		return false
	}
	for _, node := range l.changed {
		for pod := range l.st.PodsOn(node) {
			l.setTimer(pod)
		}
	}
	var due []cluster.PodID
	if l.anyDue {
		for pod, p := range l.st.AllPods() {
			// Overdue pods go along, so that the events of one instant are in the order of names.
			if l.due(p) || kubelet.Overdue(l.st, p) {
				due = append(due, pod)
			}
		}
	}
	l.changed, l.anyDue = nil, false
	l.st.SortPods(due)
	for _, pod := range due {
		l.end(pod)
	}
	return true
}

func (l *Loop) due(p *cluster.Pod) bool {
	return p.EvictAt <= l.st.Now || p.Terminating && outOfService(&l.st.Nodes[p.Node])
}

func (l *Loop) end(pod cluster.PodID) {
	p := &l.st.Pods[pod]
	switch n := &l.st.Nodes[p.Node]; {
	case p.Terminating && outOfService(n):
		l.host.Eventf("removed %s from %s, which is out of service", p.FullName(), n.Name)
		l.st.RemovePod(pod, cluster.Deleted)
	case p.EvictAt <= l.st.Now:
		_, taint := l.toleratedUntil(p, n)
		l.host.Eventf("evicted %s from %s: taint %s", p.FullName(), n.Name, taint.ToString())
		l.st.DeletePod(pod, cluster.Evicted)
	default:
		kubelet.FailOverdue(l.host, pod)
	}
}

// outOfService reports whether somebody has vouched that a failed node is off. Its terminating pods
// then go with no word from the kubelet, as in gcTerminating in pkg/controller/podgc/gc_controller.go.
func outOfService(n *cluster.Node) bool {
	return n.Failed && slices.ContainsFunc(n.Object.Spec.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeOutOfService })
}

// setTimer sets or cancels a pod's timer. One that is running keeps its time.
func (l *Loop) setTimer(pod cluster.PodID) {
	p := &l.st.Pods[pod]
	if p.Template == nil || p.Pending() {
		return
	}
	until, _ := l.toleratedUntil(p, &l.st.Nodes[p.Node])
	if !p.Terminating && (until == cluster.Never || until <= l.st.Now || p.EvictAt == cluster.Never) {
		p.EvictAt, l.anyTimer = until, l.anyTimer || until != cluster.Never
	}
	l.anyDue = l.anyDue || l.due(p)
}

// toleratedUntil is when a pod must leave a node, counted from now, and for which taint.
func (l *Loop) toleratedUntil(p *cluster.Pod, n *cluster.Node) (until time.Duration, cause corev1.Taint) {
	until = cluster.Never
	for _, taint := range n.Object.Spec.Taints {
		if taint.Effect != corev1.TaintEffectNoExecute || p.Template.Mirror() {
			continue
		}
		tolerations := p.Template.Pod.Spec.Tolerations
		i := slices.IndexFunc(tolerations, func(t corev1.Toleration) bool { return t.ToleratesTaint(klog.Logger{}, &taint, false) })
		if i < 0 {
			return l.st.Now, taint
		}
		if seconds := tolerations[i].TolerationSeconds; seconds != nil && loop.After(l.st.Now, *seconds) < until {
			until, cause = loop.After(l.st.Now, *seconds), taint
		}
	}
	return until, cause
}
