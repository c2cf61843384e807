package autoscaler

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// load is one metric of a workload, in thousandths.
type load struct{ total, each int64 }

func (l load) perPod(running int64) int64 { return plus(l.total/running, l.each) }

func (l load) sum(running int64) int64 { return plus(l.total, mulDiv(l.each, running, 1)) }

// usage is what a workload uses now, and has used.
type usage struct {
	workload cluster.WorkloadID
	// metrics is never changed in place.
	metrics map[string]load
	// seen weighs each amount that a pod used by the milliseconds for which it did.
	seen    [resourceCount]histogram
	seenFor [resourceCount]time.Duration
	samples samples
}

// SetUsage replaces all of a workload's metrics from now on.
func (a *Autoscalers) SetUsage(workload cluster.WorkloadID, total, each map[string]resource.Quantity) {
	a.own()
	metrics := map[string]load{}
	for name, q := range total {
		metrics[name] = load{total: milli(q)}
	}
	for name, q := range each {
		metrics[name] = load{total: metrics[name].total, each: milli(q)}
	}
	if u := a.usageOf(workload); u != nil {
		u.metrics = metrics
	} else {
		a.usages = append(a.usages, usage{workload: workload, metrics: metrics})
	}
}

func (a *Autoscalers) usageOf(workload cluster.WorkloadID) *usage {
	for i := range a.usages {
		if a.usages[i].workload == workload {
			return &a.usages[i]
		}
	}
	return nil
}

// Elapse adds to the history of usage the time from now until a later instant, in which the
// cluster stays as it is. It comes before the clock moves.
func (a *Autoscalers) Elapse(st *cluster.State, until time.Duration) {
	if len(a.usages) == 0 || until <= st.Now {
		return
	}
	a.own()
	for i := range a.usages {
		u := &a.usages[i]
		now := u.current(st)
		for r := range resourceCount {
			if now.has[r] {
				u.seen[r].add(now.amount[r], until.Milliseconds()-st.Now.Milliseconds())
				u.seenFor[r] += until - st.Now
			}
		}
		u.samples.take(now, st.Now, until)
	}
}

// podUsage is what each of some pods uses.
type podUsage struct {
	pods   int64
	amount [resourceCount]int64
	has    [resourceCount]bool
}

func (u *usage) current(st *cluster.State) podUsage {
	now := podUsage{pods: runningUnder(st, u.workload)}
	for r, name := range resourceNames {
		if l, ok := u.metrics[string(name)]; ok && now.pods > 0 {
			now.amount[r], now.has[r] = l.perPod(now.pods), true
		}
	}
	now.amount[memory] /= 1000
	return now
}

func runningUnder(st *cluster.State, workload cluster.WorkloadID) int64 {
	w := &st.Workloads[workload]
	running := int64(w.Running)
	for _, child := range w.Children {
		running += int64(st.Workloads[child].Running)
	}
	return running
}

// Observed is what one pod of a workload has used, in millicores or bytes.
type Observed struct {
	// P95 and P99 were not exceeded for that share of the time.
	P95, P99 int64
	Over     time.Duration
}

// Observed gives the usage of cpu or memory so far. There is none until time has passed.
func (a *Autoscalers) Observed(workload cluster.WorkloadID, name corev1.ResourceName) (Observed, bool) {
	u, r := a.usageOf(workload), slices.Index(resourceNames[:], name)
	if u == nil || r < 0 || len(u.seen[r]) == 0 {
		return Observed{}, false
	}
	return Observed{P95: u.seen[r].percentile(95), P99: u.seen[r].percentile(99), Over: u.seenFor[r]}, true
}

func (u *usage) detach() {
	for r := range u.seen {
		u.seen[r] = slices.Clone(u.seen[r])
	}
	u.samples.detach()
}

func (u *usage) appendKey(key []byte) []byte {
	for _, h := range u.seen {
		key = h.appendKey(key)
	}
	return u.samples.appendKey(key)
}
