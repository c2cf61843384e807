package vpa

import (
	"slices"
	"time"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// Loop runs every VPA in the cluster.
type Loop struct {
	autoscaler.Polling `state:"derived"`
	host               autoscaler.Host `state:"derived"`
	// vpas is in the catalog's order.
	vpas []vpa `state:"keyed"`
	// samples is in the order of the usage store. It covers workloads with no VPA too, since one may come.
	samples []samples `state:"keyed"`
	// shared means that a clone has the same samples.
	shared bool `state:"cache"`
}

// New has no VPAs yet.
func New(host autoscaler.Host) *Loop { return &Loop{host: host} }

// Clone implements loop.Loop.
func (l *Loop) Clone(host loop.Host) loop.Loop {
	l.shared = true
	return &Loop{host: host.(autoscaler.Host), vpas: slices.Clone(l.vpas), samples: l.samples, shared: true}
}

// AppendKey implements loop.Loop.
func (l *Loop) AppendKey(key []byte) []byte {
	for i := range l.samples {
		key = l.samples[i].appendKey(key)
	}
	for _, v := range l.vpas {
		key = loop.AppendInts(key, int64(v.created), int64(v.due), int64(v.deferredSince))
	}
	return key
}

// Passes implements autoscaler.Loop.
func (*Loop) Passes() int64 { return 8 }

// Wake implements loop.Periodic.
func (l *Loop) Wake(from time.Duration) {
	for i := range l.vpas {
		if v := &l.vpas[i]; v.spec.updates() {
			v.due = min(v.due, autoscaler.RoundUp(from, updaterPeriod))
		}
	}
}

// NextTimer implements loop.Loop.
func (l *Loop) NextTimer() time.Duration {
	next := cluster.Never
	for i := range l.vpas {
		next = min(next, l.vpas[i].due)
	}
	return next
}

// Follow implements autoscaler.Loop.
func (l *Loop) Follow() {
	st := l.host.State()
	objects := st.Objects(cluster.VPAs)
	known := autoscaler.ByKey(l.vpas, func(v vpa) *api.Object { return v.object }, objects)
	if known == nil {
		return
	}
	l.vpas = make([]vpa, 0, len(objects))
	for _, o := range objects {
		v, existed := known[o.Key]
		if v.object != o {
			spec, errs := Parse(o)
			if errs != nil {
				continue // refused on its way into the cluster
			}
			if !existed {
				v.created, v.published = st.Now, spec.published
			}
			v.object, v.spec, v.due, v.deferredSince = o, spec, cluster.Never, cluster.Never
		}
		l.vpas = append(l.vpas, v)
	}
}

// Validate implements autoscaler.Validator.
func (*Loop) Validate(o *api.Object) (errs diag.List) {
	if o.GroupKind() == cluster.VPAs {
		_, errs = Parse(o)
	}
	return errs
}

// AdvanceTo implements loop.Loop. The recommender samples the usage of the time that passes.
func (l *Loop) AdvanceTo(until time.Duration) {
	st, used := l.host.State(), l.host.Usage()
	if l.shared {
		l.samples, l.shared = slices.Clone(l.samples), false
		for i := range l.samples {
			l.samples[i].detach()
		}
	}
	for i := range used.All() {
		u := &used.All()[i]
		if i == len(l.samples) {
			l.samples = append(l.samples, samples{workload: u.ID})
		}
		l.samples[i].take(u.PerPod(st), st.Now, until)
	}
}

// Conclude implements autoscaler.Loop. It passes over the VPAs of a snapshot that have no usage to act on.
func (l *Loop) Conclude() {
	st := l.host.State()
	for i := range l.vpas {
		v := &l.vpas[i]
		if target, _ := v.spec.target(st, v.object.Namespace); !v.object.Live || l.host.Usage().Of(target) != nil {
			l.host.Eventf("%s", l.explain(v))
		}
	}
}

// Explain implements autoscaler.WorkloadAutoscaler.
func (l *Loop) Explain(w *cluster.Workload) []string {
	var lines []string
	for i := range l.vpas {
		if v := &l.vpas[i]; v.object.Namespace == w.Namespace && v.spec.TargetRef.Name == w.Name {
			lines = append(lines, l.explain(v))
		}
	}
	return lines
}
