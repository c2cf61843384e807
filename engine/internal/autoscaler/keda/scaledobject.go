package keda

import (
	"strconv"
	"time"

	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// scaledObject is what KEDA remembers of one ScaledObject.
type scaledObject struct {
	poller `state:"keyed"`
	// lastActive is cluster.Never if no trigger ever was. If active is set, every poll since then found one.
	lastActive time.Duration `state:"keyed"`
	active     bool          `state:"keyed"`
	// original is the target's count before KEDA, or -1. It is kept only if it is to be restored.
	original int32 `state:"keyed"`
}

// Follow implements autoscaler.Loop. An object that is new or changed polls at once.
func (l *Loop) Follow() {
	st := l.host.State()
	objects := st.Objects(ScaledObjects)
	known := autoscaler.ByKey(l.objects, func(s scaledObject) *api.Object { return s.spec.object }, objects)
	if known == nil {
		return
	}
	before := l.objects
	l.objects = nil
	for _, o := range objects {
		if spec := l.parse(o); spec != nil {
			s, existed := known[o.Key]
			if !existed {
				s = scaledObject{poller: poller{created: st.Now}, lastActive: cluster.Never, original: -1}
			}
			if s.spec != spec {
				s.noteSleep(st.Now + 1)
				s.spec, s.window = spec, spec.nextWindow(st)
				l.poll(&s)
			}
			l.objects = append(l.objects, s)
		}
	}
	for _, s := range before {
		if s.original < 0 || st.Object(s.spec.object.Key) != nil {
			continue
		}
		if target, _ := l.Target(st, s.spec.object); target != cluster.NoWorkload {
			l.scale(s.spec, target, s.original, "it is deleted, and has restoreToOriginalReplicaCount")
		}
	}
}

// noteSleep accounts for the polls before an instant that were skipped, since they would have found the same.
func (s *scaledObject) noteSleep(until time.Duration) {
	if s.active {
		s.lastActive, s.active = max(s.lastActive, s.pollFrom(until)-s.spec.period()), false
	}
}

// poll is RequestScale in pkg/scaling/executor/scale_scaledobjects.go.
func (l *Loop) poll(s *scaledObject) (scaled bool) {
	st, spec := l.host.State(), s.spec
	s.noteSleep(st.Now)
	s.due = cluster.Never
	target, _ := l.Target(st, spec.object)
	if target == cluster.NoWorkload {
		return false
	}
	current, least, idle := st.Workloads[target].Replicas, spec.minReplicas(), spec.IdleReplicaCount
	if spec.Advanced.RestoreToOriginalReplicaCount && s.original < 0 {
		s.original = current
	}
	if spec.paused() {
		text, _ := spec.pausedReplicas()
		fixed, err := strconv.ParseUint(text, 10, 31)
		return err == nil && l.scale(spec, target, int32(fixed), "it is paused at that count")
	}
	if spec.object.Live && s.lastActive == cluster.Never && current > ptr.Deref(idle, 0) {
		// The cluster's own object has not scaled it down, so some trigger was active lately.
		s.lastActive = st.Now
	}
	why := autoscaler.NewExplanation(l.host.Recording())
	switch state := l.activity(spec, target, why); {
	case state == active:
		asleep := current == 0 || idle != nil && current < least
		if asleep && spec.annotated("paused-scale-out") {
			return false
		}
		s.lastActive, s.active = st.Now, true
		return asleep && l.scale(spec, target, max(least, 1), why.Sprintf("%s", why))
	case state == inactive && (idle != nil && current > *idle || current > 0 && least == 0):
		if spec.annotated("paused-scale-in") {
			return false
		}
		if cool := s.coolAt(); cool > st.Now {
			s.due = s.pollFrom(cool)
			return false
		}
		return l.scale(spec, target, ptr.Deref(idle, 0), why.Sprintf("%s, and the cooldown is over", why))
	case idle == nil && current < least:
		return l.scale(spec, target, least, "that is minReplicaCount")
	}
	return false
}

// coolAt is the first instant at which it may scale to zero.
func (s *scaledObject) coolAt() time.Duration {
	if s.lastActive == cluster.Never {
		return s.created + seconds(s.spec.InitialCooldownPeriod)
	}
	return s.lastActive + seconds(ptr.Deref(s.spec.CooldownPeriod, defaultCooldown)) + 1
}

func (l *Loop) scale(s *Spec, target cluster.WorkloadID, replicas int32, why string) bool {
	w := &l.host.State().Workloads[target]
	if w.Replicas == replicas {
		return false
	}
	autoscaler.Announce(l.host, "%s scales %s from %d to %d: %s", title(s), w.Ref(), w.Replicas, replicas, why)
	l.host.Scale(target, replicas)
	return true
}
