package keda

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/quantity"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// Loop polls the triggers of every ScaledObject and ScaledJob.
type Loop struct {
	autoscaler.Polling `state:"derived"`
	host               autoscaler.Host `state:"derived"`
	// objects is in the catalog's order, and jobs in that of their arrival.
	objects []scaledObject `state:"keyed"`
	jobs    []scaledJob    `state:"keyed"`
	// specs is shared by all clones.
	specs map[*api.Object]*Spec `state:"cache"`
}

// poller is the timer of one object. It polls at created and every period after.
type poller struct {
	spec    *Spec         `state:"derived"`
	created time.Duration `state:"keyed"`
	due     time.Duration `state:"keyed"`
	// window is when a cron trigger next starts or ends.
	window time.Duration `state:"keyed"`
}

func (p *poller) pollFrom(t time.Duration) time.Duration {
	if t > cluster.Never-2*p.spec.period() {
		return cluster.Never
	}
	return p.created + autoscaler.RoundUp(t-p.created, p.spec.period())
}

// passWindow reports whether a cron trigger has just started or ended.
func (p *poller) passWindow(st *cluster.State) bool {
	if p.window > st.Now {
		return false
	}
	p.window, p.due = p.spec.nextWindow(st), min(p.due, p.pollFrom(st.Now))
	return true
}

// New has no objects yet.
func New(host autoscaler.Host) *Loop { return &Loop{host: host, specs: map[*api.Object]*Spec{}} }

// Clone implements loop.Loop.
func (l *Loop) Clone(host loop.Host) loop.Loop {
	return &Loop{host: host.(autoscaler.Host), objects: slices.Clone(l.objects), jobs: slices.Clone(l.jobs), specs: l.specs}
}

// AppendKey implements loop.Loop.
func (l *Loop) AppendKey(key []byte) []byte {
	for i := range l.objects {
		o := &l.objects[i]
		key = loop.AppendFlags(loop.AppendInts(key, o.created, o.due, o.window, o.lastActive), o.active)
		key = loop.AppendInts(key, o.original)
	}
	for i := range l.jobs {
		key = loop.AppendInts(key, l.jobs[i].created, l.jobs[i].due, l.jobs[i].window)
	}
	return key
}

func (l *Loop) parse(o *api.Object) *Spec {
	if o.Group != ScaledObjects.Group {
		return nil
	}
	spec, known := l.specs[o]
	if !known {
		spec = Parse(o)
		l.specs[o] = spec
	}
	return spec
}

func (l *Loop) pollers(yield func(*poller) bool) {
	for i := range l.objects {
		if !yield(&l.objects[i].poller) {
			return
		}
	}
	for i := range l.jobs {
		if !yield(&l.jobs[i].poller) {
			return
		}
	}
}

// Passes implements autoscaler.Loop.
func (*Loop) Passes() int64 { return 1 }

// Wake implements loop.Periodic.
func (l *Loop) Wake(from time.Duration) {
	l.followJobs()
	for p := range l.pollers {
		p.due = min(p.due, p.pollFrom(from))
	}
}

// NextTimer implements loop.Loop.
func (l *Loop) NextTimer() time.Duration {
	next := cluster.Never
	for p := range l.pollers {
		next = min(next, p.due, p.window)
	}
	return next
}

// Sync implements loop.Loop. The start or end of a cron trigger counts as a change, to wake the HPA.
func (l *Loop) Sync(choice.Chooser) (changed bool) {
	st := l.host.State()
	for p := range l.pollers {
		changed = p.passWindow(st) || changed
	}
	for i := range l.objects {
		if o := &l.objects[i]; o.due <= st.Now {
			changed = l.poll(o) || changed
		}
	}
	for i := range l.jobs {
		if j := &l.jobs[i]; j.due <= st.Now {
			changed = l.pollJob(j) || changed
		}
	}
	return changed
}

// Conclude implements autoscaler.Loop. It passes over a snapshot's objects.
func (l *Loop) Conclude() {
	for p := range l.pollers {
		if !p.spec.object.Live {
			l.host.Eventf("%s", l.describe(p.spec))
		}
	}
}

// Kinds implements autoscaler.WorkloadAutoscaler.
func (*Loop) Kinds() []schema.GroupKind { return []schema.GroupKind{ScaledObjects} }

// Target implements autoscaler.WorkloadAutoscaler.
func (l *Loop) Target(st *cluster.State, o *api.Object) (cluster.WorkloadID, string) {
	switch s := l.parse(o); {
	case s == nil:
		return cluster.NoWorkload, "it is not simulated"
	case o.GroupKind() == ScaledObjects:
		return autoscaler.ScaleTarget(st, o.Namespace, &s.ScaleTargetRef)
	}
	return st.WorkloadAt(o.Key), ""
}

// Explain implements autoscaler.WorkloadAutoscaler.
func (l *Loop) Explain(w *cluster.Workload) (lines []string) {
	for p := range l.pollers {
		if o := p.spec.object; o.Key == w.Key || o.Namespace == w.Namespace && p.spec.ScaleTargetRef.Name == w.Name {
			lines = append(lines, l.describe(p.spec))
		}
	}
	return lines
}

func title(s *Spec) string { return autoscaler.Title(strings.ToLower(s.object.Kind), s.object) }

func (l *Loop) describe(s *Spec) string {
	target, missing := l.Target(l.host.State(), s.object)
	switch {
	case s.paused():
		return title(s) + " is paused"
	case target == cluster.NoWorkload:
		return title(s) + " does nothing: " + missing
	}
	why := &autoscaler.Explanation{}
	return fmt.Sprintf("%s is %s: %s", title(s), l.activity(s, target, why), why)
}

// Unsimulated implements autoscaler.Loop.
func (l *Loop) Unsimulated(_ *cluster.State, o *api.Object) (found []string) {
	if s := l.parse(o); s != nil {
		for _, field := range unknownFields(o) {
			found = append(found, field.String())
		}
		found = slices.Concat(found, unknownAnnotations(o), s.unknownValues())
		for i := range s.Triggers {
			if why := s.Triggers[i].unsimulated; why != "" {
				found = append(found, fmt.Sprintf("spec.triggers[%d] is not simulated: %s", i, why))
			}
		}
	}
	return found
}

type activity string

const (
	active   activity = "active"
	inactive activity = "inactive"
	// unknown is for a trigger whose metric the scenario does not tell. To take that for zero would
	// scale the workload away, and leave its pods unchecked.
	unknown activity = "without a metric"
)

// activity follows getScaledObjectState in pkg/scaling/scale_handler.go.
func (l *Loop) activity(s *Spec, target cluster.WorkloadID, why *autoscaler.Explanation) activity {
	if s.onlyResources() || s.annotated("force-activation") {
		why.Addf("it has only cpu and memory triggers, or force-activation")
		return active
	}
	found := inactive
	for i := range s.Triggers {
		t := &s.Triggers[i]
		if t.isResource() {
			continue
		}
		value, known := t.read(l.host, target)
		reading, threshold := quantity.Reading{Metric: t.metric(), Milli: value}, quantity.Reading{Metric: t.metric(), Milli: t.activation}
		switch {
		case known && value > t.activation:
			why.Addf("%s is %s, above %s", t.metric(), reading, threshold)
			found = active
		case known:
			why.Addf("%s is %s, not above %s", t.metric(), reading, threshold)
		case t.unsimulated != "":
			why.Addf("its %s trigger is not simulated", t.Type)
		case t.Type == cronType:
			why.Addf("a cron trigger needs the scenario's `clock`")
		default:
			why.Addf("no `usage` of %s gives %s", l.host.State().Workloads[target].Ref(), t.metric())
		}
		if !known && found == inactive {
			found = unknown
		}
	}
	return found
}
