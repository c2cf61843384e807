// Package usage stands for the metrics APIs: it holds what each workload uses now, and has used.
package usage

import (
	"time"

	"github.com/schedtest/sched-test/engine/internal/autoscaler/quantity"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// load is one metric of a workload, in thousandths.
type load struct{ total, each int64 }

// Workload is what one workload uses now, and has used.
type Workload struct {
	ID cluster.WorkloadID `state:"derived"`
	// metrics is never changed in place.
	metrics map[string]load `state:"derived"`
	// seen weighs each amount that a pod used by the milliseconds for which it did.
	seen    [quantity.Resources]Histogram     `state:"keyed"`
	seenFor [quantity.Resources]time.Duration `state:"derived"`
}

// Has tells whether the workload has a metric.
func (u *Workload) Has(metric string) bool {
	_, ok := u.metrics[metric]
	return ok
}

// Each is a metric of one of so many running pods, in thousandths.
func (u *Workload) Each(metric string, running int64) (int64, bool) {
	l, ok := u.metrics[metric]
	return quantity.Add(l.total/running, l.each), ok
}

// Total is a metric of the whole workload, in thousandths.
func (u *Workload) Total(st *cluster.State, metric string) int64 {
	l := u.metrics[metric]
	return quantity.Add(l.total, quantity.MulDiv(l.each, RunningUnder(st, u.ID), 1))
}

// PerPod is what each of some pods uses, in millicores and bytes.
type PerPod struct {
	Pods   int64
	Amount [quantity.Resources]int64
	Has    [quantity.Resources]bool
}

// PerPod is what each of the workload's running pods uses now.
func (u *Workload) PerPod(st *cluster.State) PerPod {
	now := PerPod{Pods: RunningUnder(st, u.ID)}
	if now.Pods == 0 {
		return now
	}
	for r, name := range quantity.Names {
		now.Amount[r], now.Has[r] = u.Each(string(name), now.Pods)
	}
	now.Amount[quantity.Memory] /= 1000
	return now
}

// RunningUnder counts the running pods of a workload and of its children.
func RunningUnder(st *cluster.State, workload cluster.WorkloadID) int64 {
	w := &st.Workloads[workload]
	running := int64(w.Running)
	for _, child := range w.Children {
		running += int64(st.Workloads[child].Running)
	}
	return running
}
