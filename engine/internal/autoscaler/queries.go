package autoscaler

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/usage"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

// Target finds the workload of an autoscaler's object. If it cannot act on one, why says so, and
// the workload is cluster.NoWorkload.
func (s *Set) Target(st *cluster.State, o *api.Object) (workload cluster.WorkloadID, why string) {
	for l := range all[WorkloadAutoscaler](s) {
		if slices.Contains(l.Kinds(), o.GroupKind()) {
			return l.Target(st, o)
		}
	}
	return cluster.NoWorkload, "it is no autoscaler"
}

// Admit gives what the autoscalers' webhooks would refuse in an object that is about to be stored.
func (s *Set) Admit(o *api.Object) (errs diag.List) {
	for l := range all[Admitter](s) {
		errs = append(errs, l.Admit(o)...)
	}
	return errs
}

// Unsimulated says, a sentence each, which settings of an object the autoscalers do not follow.
func (s *Set) Unsimulated(st *cluster.State, o *api.Object) []string {
	var found []string
	for _, l := range s.loops {
		found = append(found, l.Unsimulated(st, o)...)
	}
	return found
}

// Simulates tells whether a Selective loop follows an object.
func (s *Set) Simulates(o *api.Object) bool {
	for l := range all[Selective](s) {
		if l.Simulates(o) {
			return true
		}
	}
	return false
}

// Booting tells whether some node has been asked for, and has yet to join.
func (s *Set) Booting() bool {
	for l := range all[NodeAutoscaler](s) {
		if l.NextBoot() != cluster.Never {
			return true
		}
	}
	return false
}

// Explain says what a workload's autoscalers make of it now, with their arithmetic.
func (s *Set) Explain(st *cluster.State, workload cluster.WorkloadID) []string {
	var lines []string
	for l := range all[WorkloadAutoscaler](s) {
		lines = append(lines, l.Explain(&st.Workloads[st.Top(workload)])...)
	}
	return lines
}

// ExplainNodes says why no node is added for the pending pods, and why the nodes stay.
func (s *Set) ExplainNodes() []string {
	var lines []string
	for l := range all[NodeAutoscaler](s) {
		lines = append(lines, l.ExplainNodes()...)
	}
	return lines
}

// Adjust gives the template that a new pod of a workload gets.
func (s *Set) Adjust(owner cluster.WorkloadID, t *cluster.Template) *cluster.Template {
	for l := range all[VerticalAutoscaler](s) {
		t = l.Adjust(owner, t)
	}
	return t
}

// Recommended is what a vertical autoscaler recommends for a workload, if one does.
func (s *Set) Recommended(workload cluster.WorkloadID) (corev1.ResourceList, bool) {
	for l := range all[VerticalAutoscaler](s) {
		if targets, ok := l.Recommended(workload); ok {
			return targets, true
		}
	}
	return nil, false
}

// SetUsage replaces all of a workload's metrics from now on.
func (s *Set) SetUsage(workload cluster.WorkloadID, total, each map[string]resource.Quantity) {
	s.host.Usage().Set(workload, total, each)
}

// Observed gives a workload's usage of cpu or memory so far. There is none until time has passed.
func (s *Set) Observed(workload cluster.WorkloadID, name corev1.ResourceName) (usage.Observed, bool) {
	return s.host.Usage().Observed(workload, name)
}
