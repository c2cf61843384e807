package usage

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedtest/sched-test/engine/internal/autoscaler/quantity"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// Store holds the usage of all workloads. It is a loop so as to follow the clock, and never acts.
type Store struct {
	st        *cluster.State `state:"derived"`
	workloads []Workload     `state:"keyed"`
	// shared means that a clone has the same workloads.
	shared bool `state:"cache"`
}

// New makes an empty store.
func New(st *cluster.State) *Store { return &Store{st: st} }

// Observe implements loop.Loop.
func (*Store) Observe(*cluster.Change) {}

// Sync implements loop.Loop.
func (*Store) Sync(choice.Chooser) bool { return false }

// NextTimer implements loop.Loop.
func (*Store) NextTimer() time.Duration { return cluster.Never }

// Wake implements loop.Periodic.
func (*Store) Wake(time.Duration) {}

// Clone implements loop.Loop. It copies nothing until one of the two changes.
func (s *Store) Clone(host loop.Host) loop.Loop {
	s.shared = true
	return &Store{st: host.State(), workloads: s.workloads, shared: true}
}

// own comes before any change in place.
func (s *Store) own() {
	if !s.shared {
		return
	}
	s.workloads, s.shared = slices.Clone(s.workloads), false
	for i := range s.workloads {
		for r, h := range s.workloads[i].seen {
			s.workloads[i].seen[r] = slices.Clone(h)
		}
	}
}

// Set replaces all of a workload's metrics from now on.
func (s *Store) Set(workload cluster.WorkloadID, total, each map[string]resource.Quantity) {
	s.own()
	metrics := map[string]load{}
	for name, q := range total {
		metrics[name] = load{total: quantity.Milli(q)}
	}
	for name, q := range each {
		metrics[name] = load{total: metrics[name].total, each: quantity.Milli(q)}
	}
	if u := s.Of(workload); u != nil {
		u.metrics = metrics
	} else {
		s.workloads = append(s.workloads, Workload{ID: workload, metrics: metrics})
	}
}

// All lists the workloads that have usage, in the order in which they got it.
func (s *Store) All() []Workload { return s.workloads }

// Of finds a workload's usage, or gives nil.
func (s *Store) Of(workload cluster.WorkloadID) *Workload {
	for i := range s.workloads {
		if s.workloads[i].ID == workload {
			return &s.workloads[i]
		}
	}
	return nil
}

// AdvanceTo implements loop.Loop. It adds the time that passes to the history.
func (s *Store) AdvanceTo(until time.Duration) {
	st := s.st
	if until <= st.Now {
		return
	}
	s.own()
	for i := range s.workloads {
		u := &s.workloads[i]
		now := u.PerPod(st)
		for r := range quantity.Resources {
			if now.Has[r] {
				u.seen[r].Add(now.Amount[r], until.Milliseconds()-st.Now.Milliseconds())
				u.seenFor[r] += until - st.Now
			}
		}
	}
}

// Observed is what one pod of a workload has used, in millicores or bytes.
type Observed struct {
	// P95 and P99 were not exceeded for that share of the time.
	P95, P99 int64
	Over     time.Duration
}

// Observed gives the usage of cpu or memory so far. There is none until time has passed.
func (s *Store) Observed(workload cluster.WorkloadID, name corev1.ResourceName) (Observed, bool) {
	u, r := s.Of(workload), slices.Index(quantity.Names[:], name)
	if u == nil || r < 0 || len(u.seen[r]) == 0 {
		return Observed{}, false
	}
	return Observed{P95: u.seen[r].Percentile(95), P99: u.seen[r].Percentile(99), Over: u.seenFor[r]}, true
}

// AppendKey implements loop.Loop. The metrics themselves are fixed by the step.
func (s *Store) AppendKey(key []byte) []byte {
	for i := range s.workloads {
		for _, h := range s.workloads[i].seen {
			key = h.AppendKey(key)
		}
	}
	return key
}
