package hpa

import (
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// Loop runs every HPA in the cluster.
type Loop struct {
	autoscaler.Polling `state:"derived"`
	host               autoscaler.Host `state:"derived"`
	// hpas is in the catalog's order.
	hpas []hpa `state:"keyed"`
}

// New has no HPAs yet.
func New(host autoscaler.Host) *Loop { return &Loop{host: host} }

// Clone implements loop.Loop.
func (l *Loop) Clone(host loop.Host) loop.Loop {
	return &Loop{host: host.(autoscaler.Host), hpas: slices.Clone(l.hpas)}
}

// AppendKey implements loop.Loop.
func (l *Loop) AppendKey(key []byte) []byte {
	for i := range l.hpas {
		key = l.hpas[i].appendKey(key)
	}
	return key
}

// Passes implements autoscaler.Loop.
func (*Loop) Passes() int64 { return 1 }

// Wake implements loop.Periodic.
func (l *Loop) Wake(from time.Duration) {
	for i := range l.hpas {
		h := &l.hpas[i]
		h.due = min(h.due, h.syncFrom(from))
	}
}

// NextTimer implements loop.Loop.
func (l *Loop) NextTimer() time.Duration {
	next := cluster.Never
	for i := range l.hpas {
		next = min(next, l.hpas[i].due)
	}
	return next
}

// Follow implements autoscaler.Loop. An HPA with a new spec acts at once, or on older versions at its next sync.
func (l *Loop) Follow() {
	st := l.host.State()
	objects := st.Objects(cluster.HPAs)
	known := autoscaler.ByKey(l.hpas, func(h hpa) *api.Object { return h.object }, objects)
	if known == nil {
		return
	}
	l.hpas = make([]hpa, len(objects))
	var changed []int
	for i, o := range objects {
		h, existed := known[o.Key]
		if !existed {
			h = newHPA(o, st.Now)
			if waits(st, o) {
				h.created += syncPeriod
				h.due = h.created
			}
		}
		spec := &o.Typed.(*autoscalingv2.HorizontalPodAutoscaler).Spec
		if h.object != o && !equality.Semantic.DeepEqual(h.spec, spec) {
			changed = append(changed, i)
		}
		h.object, h.spec = o, spec
		l.hpas[i] = h
	}
	for _, i := range changed {
		h := &l.hpas[i]
		h.history.repeatUntil(h.syncFrom(st.Now+1) - syncPeriod)
		if waits(st, h.object) {
			h.due = min(h.due, h.syncFrom(st.Now+1))
		} else {
			l.reconcile(h)
		}
	}
}

// waits reports whether a new spec waits for the period to end: enqueueHPA in horizontal.go.
func waits(st *cluster.State, o *api.Object) bool {
	return !o.Live && !st.Kubernetes.Has(kubeversion.HPAGeneration)
}

// Sync implements loop.Loop.
func (l *Loop) Sync(_ choice.Chooser) (scaled bool) {
	now := l.host.State().Now
	for i := range l.hpas {
		if h := &l.hpas[i]; h.due <= now {
			h.history.repeatUntil(now - syncPeriod)
			scaled = l.reconcile(h) || scaled
		}
	}
	return scaled
}

// Conclude implements autoscaler.Loop. It passes over the HPAs of a snapshot that have no usage to act on.
func (l *Loop) Conclude() {
	st := l.host.State()
	for i := range l.hpas {
		h := &l.hpas[i]
		if target, _ := l.Target(st, h.object); !h.object.Live || l.host.Usage().Of(target) != nil {
			h.tell(l.host, l.explain(h))
		}
		h.told = ""
	}
}

// Target implements autoscaler.WorkloadAutoscaler.
func (*Loop) Target(st *cluster.State, o *api.Object) (cluster.WorkloadID, string) {
	return autoscaler.ScaleTarget(st, o.Namespace, &o.Typed.(*autoscalingv2.HorizontalPodAutoscaler).Spec.ScaleTargetRef)
}

// Kinds implements autoscaler.WorkloadAutoscaler.
func (*Loop) Kinds() []schema.GroupKind { return []schema.GroupKind{cluster.HPAs} }

// Explain implements autoscaler.WorkloadAutoscaler.
func (l *Loop) Explain(w *cluster.Workload) []string {
	var lines []string
	for i := range l.hpas {
		// By name alone, so that a wrong kind or group is explained too.
		if h := &l.hpas[i]; h.object.Namespace == w.Namespace && h.spec.ScaleTargetRef.Name == w.Name {
			if h.lastScale != "" {
				lines = append(lines, h.lastScale)
			}
			lines = append(lines, l.explain(h))
		}
	}
	return lines
}
