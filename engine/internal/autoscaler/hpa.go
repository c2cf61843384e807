package autoscaler

import (
	"fmt"
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

const syncPeriod = 15 * time.Second

// hpa is what the controller remembers of one HorizontalPodAutoscaler.
type hpa struct {
	object *api.Object
	spec   *autoscalingv2.HorizontalPodAutoscalerSpec
	// It syncs at created and every syncPeriod after.
	created, due time.Duration
	history      scaleHistory
	// selecting means that the controller has noted its selector, which may then clash with others'.
	selecting    bool
	scaledToZero bool
	// lastScale and told are events, kept only while they are recorded.
	lastScale, told string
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
	return h.created + roundUp(t-h.created, syncPeriod)
}

func (h *hpa) minReplicas() int32 { return ptr.Deref(h.spec.MinReplicas, 1) }

// readsOutside tells whether some metric exists even when the target has no pods.
func (h *hpa) readsOutside() bool {
	return slices.ContainsFunc(h.spec.Metrics, func(m autoscalingv2.MetricSpec) bool { return m.Object != nil || m.External != nil })
}

func (a *Autoscalers) followHPAs(env Env) {
	st := env.State()
	objects := st.Objects(cluster.HPAs)
	if slices.EqualFunc(a.hpas, objects, func(h hpa, o *api.Object) bool { return h.object == o }) {
		return
	}
	known := make(map[api.Key]hpa, len(a.hpas))
	for _, h := range a.hpas {
		known[h.object.Key] = h
	}
	a.hpas = make([]hpa, len(objects))
	var changed []int
	for i, o := range objects {
		h, existed := known[o.Key]
		if !existed {
			h = newHPA(o, st.Now)
		}
		spec := &o.Typed.(*autoscalingv2.HorizontalPodAutoscaler).Spec
		if h.object != o && !equality.Semantic.DeepEqual(h.spec, spec) {
			changed = append(changed, i)
		}
		h.object, h.spec = o, spec
		a.hpas[i] = h
	}
	for _, i := range changed {
		h := &a.hpas[i]
		h.history.repeatUntil(h.syncFrom(st.Now+1) - syncPeriod)
		a.syncHPA(env, h)
	}
}

func (a *Autoscalers) syncDueHPAs(env Env) (scaled bool) {
	now := env.State().Now
	for i := range a.hpas {
		if h := &a.hpas[i]; h.due <= now {
			h.history.repeatUntil(now - syncPeriod)
			scaled = a.syncHPA(env, h) || scaled
		}
	}
	return scaled
}

func (a *Autoscalers) syncHPA(env Env, h *hpa) (scaled bool) {
	now := env.State().Now
	why := newAccount(env.Recording())
	d := a.decide(env.State(), h, why)
	h.due = h.syncFrom(max(d.lasts, now+1))
	if d.desired == d.current {
		if why != nil && d.heldByWindow {
			h.tell(env, h.describe(d, why))
		}
		return false
	}
	h.history.noteScale(h.spec.Behavior, now, d.desired-d.current)
	h.scaledToZero = d.desired == 0 && h.minReplicas() == 0 && h.readsOutside()
	if why != nil {
		h.lastScale = fmt.Sprintf("at %s %s scales %s from %d to %d: %s",
			span(now), title("hpa", h.object), env.State().Workloads[d.target].Ref(), d.current, d.desired, why)
		h.tell(env, h.lastScale)
	}
	env.Scale(d.target, d.desired)
	return true
}

func (h *hpa) tell(env Env, text string) {
	if text != h.told {
		env.Event(text)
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
func (a *Autoscalers) decide(st *cluster.State, h *hpa, why *account) decision {
	h.history.repeating = false
	target, missing := scaleTarget(st, h.object.Namespace, &h.spec.ScaleTargetRef)
	d := decision{target: target, lasts: cluster.Never}
	if target == cluster.NoWorkload {
		why.addf("%s", missing)
		return d
	}
	d.current = st.Workloads[target].Replicas
	d.desired = d.current
	h.history.begin(d.current, st.Now)
	least, most := h.minReplicas(), h.spec.MaxReplicas
	switch {
	case d.current == 0 && (!h.scaledToZero || least == 0 && !h.readsOutside()):
		why.addf("scaling is disabled while the target has been set to zero replicas")
	case d.current > most:
		d.desired = most
		why.addf("maxReplicas is %d", most)
	case d.current > 0 && d.current < least:
		d.desired = least
		why.addf("minReplicas is %d", least)
	default:
		a.followMetrics(st, h, &d, why)
	}
	return d
}

func (a *Autoscalers) followMetrics(st *cluster.State, h *hpa, d *decision, why *account) {
	h.selecting = true
	m := a.measure(st, h, d.target, why)
	d.lasts = m.warmAt
	if rival := a.rival(st, h, m.pods); rival != nil {
		why.addf("%s selects some of the same pods, so neither acts", title("hpa", rival.object))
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

// rival finds another HPA whose target selects one of the pods.
func (a *Autoscalers) rival(st *cluster.State, h *hpa, pods []podGroup) *hpa {
	for i := range a.hpas {
		other := &a.hpas[i]
		if other.object == h.object || other.object.Namespace != h.object.Namespace || !other.selecting {
			continue
		}
		target, _ := scaleTarget(st, other.object.Namespace, &other.spec.ScaleTargetRef)
		if target != cluster.NoWorkload && slices.ContainsFunc(pods, func(g podGroup) bool {
			return st.Workloads[target].Selector.Matches(g.template.Labels)
		}) {
			return other
		}
	}
	return nil
}

// explainHPA says what a sync would decide now.
func (a *Autoscalers) explainHPA(st *cluster.State, h *hpa) string {
	trial, why := *h, &account{}
	trial.history.repeatUntil(h.syncFrom(st.Now+1) - syncPeriod)
	d := a.decide(st, &trial, why)
	if d.desired != d.current {
		return fmt.Sprintf("%s would scale from %d to %d, and next syncs at %s: %s",
			title("hpa", h.object), d.current, d.desired, span(h.syncFrom(st.Now+1)), why)
	}
	return h.describe(d, why)
}

func (h *hpa) describe(d decision, why *account) string {
	if d.target == cluster.NoWorkload {
		return fmt.Sprintf("%s does nothing: %s", title("hpa", h.object), why)
	}
	return fmt.Sprintf("%s stays at %d: %s", title("hpa", h.object), d.current, why)
}

func (h *hpa) appendKey(key []byte) []byte {
	key = appendInts(key, int64(h.due), flag(h.selecting), flag(h.scaledToZero))
	return h.history.appendKey(key)
}

func flag(set bool) int64 {
	if set {
		return 1
	}
	return 0
}
