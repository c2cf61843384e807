// Package hpa is the HorizontalPodAutoscaler controller, pkg/controller/podautoscaler in Kubernetes.
package hpa

import (
	"fmt"
	"slices"
	"sort"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

const syncPeriod = 15 * time.Second

// hpa is what the controller remembers of one HorizontalPodAutoscaler.
type hpa struct {
	object *api.Object                                `state:"derived"`
	spec   *autoscalingv2.HorizontalPodAutoscalerSpec `state:"derived"`
	// It syncs at created and every syncPeriod after.
	created time.Duration `state:"keyed"`
	due     time.Duration `state:"keyed"`
	history scaleHistory  `state:"keyed"`
	// selecting means that the controller has noted its selector, which may then clash with others'.
	selecting    bool `state:"keyed"`
	scaledToZero bool `state:"keyed"`
	// lastScale and told are events, kept only while they are recorded.
	lastScale, told string `state:"derived"`
}

func newHPA(o *api.Object, now time.Duration) hpa {
	status := &o.Typed.(*autoscalingv2.HorizontalPodAutoscaler).Status
	return hpa{created: now, scaledToZero: o.Live && slices.ContainsFunc(status.Conditions, func(c autoscalingv2.HorizontalPodAutoscalerCondition) bool {
		return c.Type == autoscalingv2.ScaledToZero && c.Status == corev1.ConditionTrue
	})}
}

// syncFrom is the HPA's first sync at or after an instant.
func (h *hpa) syncFrom(t time.Duration) time.Duration {
	if t > cluster.Never-2*syncPeriod {
		return cluster.Never
	}
	return h.created + autoscaler.RoundUp(max(t-h.created, 0), syncPeriod)
}

func (h *hpa) minReplicas() int32 { return ptr.Deref(h.spec.MinReplicas, 1) }

// readsOutside tells whether some metric exists even when the target has no pods.
func (h *hpa) readsOutside() bool {
	return slices.ContainsFunc(h.spec.Metrics, func(m autoscalingv2.MetricSpec) bool { return m.Object != nil || m.External != nil })
}

// reconcile is one sync: reconcileAutoscaler in horizontal.go.
func (l *Loop) reconcile(h *hpa) (scaled bool) {
	now := l.host.State().Now
	why := autoscaler.NewExplanation(l.host.Recording())
	d := l.decide(h, why)
	h.due = h.syncFrom(max(d.lasts, now+1))
	if d.desired == d.current {
		if why != nil && d.heldByWindow {
			h.tell(l.host, h.describe(d, why))
		}
		return false
	}
	h.history.noteScale(h.spec.Behavior, now, d.desired-d.current)
	h.scaledToZero = d.desired == 0 && h.minReplicas() == 0 && h.readsOutside()
	if why != nil {
		h.lastScale = fmt.Sprintf("at %s %s scales %s from %d to %d: %s",
			autoscaler.Span(now), autoscaler.Title("hpa", h.object), l.host.State().Workloads[d.target].Ref(), d.current, d.desired, why)
		h.tell(l.host, h.lastScale)
	}
	l.host.Scale(d.target, d.desired)
	return true
}

func (h *hpa) tell(host autoscaler.Host, text string) {
	if text != h.told {
		host.Eventf("%s", text)
		h.told = text
	}
}

// decision is the outcome of one sync.
type decision struct {
	target           cluster.WorkloadID
	current, desired int32
	heldByWindow     bool
	// lasts is until when further syncs would decide the same, if the cluster does not change.
	lasts time.Duration
}

// decide is one sync of the controller, less the scaling itself.
func (l *Loop) decide(h *hpa, why *autoscaler.Explanation) decision {
	st := l.host.State()
	h.history.repeating = false
	target, missing := autoscaler.ScaleTarget(st, h.object.Namespace, &h.spec.ScaleTargetRef)
	d := decision{target: target, lasts: cluster.Never}
	if target == cluster.NoWorkload {
		why.Addf("%s", missing)
		return d
	}
	d.current = st.Workloads[target].Replicas
	d.desired = d.current
	h.history.begin(d.current, st.Now)
	least, most := h.minReplicas(), h.spec.MaxReplicas
	switch {
	case d.current == 0 && (!h.scaledToZero || least == 0 && !h.readsOutside()):
		why.Addf("scaling is disabled while the target has been set to zero replicas")
	case d.current > most:
		d.desired = most
		why.Addf("maxReplicas is %d", most)
	case d.current > 0 && d.current < least:
		d.desired = least
		why.Addf("minReplicas is %d", least)
	default:
		l.followMetrics(st, h, &d, why)
	}
	return d
}

// followMetrics is computeReplicasForMetrics and normalizeDesiredReplicas in horizontal.go.
func (l *Loop) followMetrics(st *cluster.State, h *hpa, d *decision, why *autoscaler.Explanation) {
	h.selecting = true
	m := measure(l.host, h, d.target, why)
	d.lasts = m.warmAt
	if rival := l.rival(st, h, m.pods); rival != nil {
		why.Addf("%s selects some of the same pods, so neither acts", autoscaler.Title("hpa", rival.object))
		return
	}
	proposed, ok := m.propose()
	if !ok {
		return
	}
	stable := h.history.stabilize(h.spec.Behavior, st.Now, d.current, proposed, why)
	d.heldByWindow = stable != proposed
	d.desired = h.limit(st.Now, d.current, stable, why)
	if d.current == 0 {
		d.desired = max(d.desired, h.minReplicas())
	}
	if d.desired != proposed {
		d.lasts = min(d.lasts, h.history.nextExpiry(h.spec.Behavior, st.Now))
	}
}

// rival finds another HPA whose target selects one of the pods: validateAndParseSelector in horizontal.go.
func (l *Loop) rival(st *cluster.State, h *hpa, pods []podGroup) *hpa {
	first := sort.Search(len(l.hpas), func(i int) bool { return l.hpas[i].object.Namespace >= h.object.Namespace })
	for i := first; i < len(l.hpas) && l.hpas[i].object.Namespace == h.object.Namespace; i++ {
		other := &l.hpas[i]
		if other.object == h.object || !other.selecting {
			continue
		}
		target, _ := autoscaler.ScaleTarget(st, other.object.Namespace, &other.spec.ScaleTargetRef)
		if target != cluster.NoWorkload && slices.ContainsFunc(pods, func(g podGroup) bool {
			return st.Workloads[target].Selector.Matches(g.template.Labels)
		}) {
			return other
		}
	}
	return nil
}

// explain says what a sync would decide now.
func (l *Loop) explain(h *hpa) string {
	st := l.host.State()
	trial, why := *h, &autoscaler.Explanation{}
	trial.history.repeatUntil(h.syncFrom(st.Now+1) - syncPeriod)
	d := l.decide(&trial, why)
	if d.desired != d.current {
		return fmt.Sprintf("%s would scale from %d to %d, and next syncs at %s: %s",
			autoscaler.Title("hpa", h.object), d.current, d.desired, autoscaler.Span(h.syncFrom(st.Now+1)), why)
	}
	return h.describe(d, why)
}

func (h *hpa) describe(d decision, why *autoscaler.Explanation) string {
	if d.target == cluster.NoWorkload {
		return fmt.Sprintf("%s does nothing: %s", autoscaler.Title("hpa", h.object), why)
	}
	return fmt.Sprintf("%s stays at %d: %s", autoscaler.Title("hpa", h.object), d.current, why)
}

func (h *hpa) appendKey(key []byte) []byte {
	key = loop.AppendFlags(loop.AppendInts(key, h.created, h.due), h.selecting, h.scaledToZero)
	return h.history.appendKey(key)
}
