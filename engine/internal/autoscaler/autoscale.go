// Package autoscaler runs the HPA, the VPA and the cluster autoscaler on the virtual clock.
//
// Each is a loop with a fixed period. A loop that has nothing to do works out the first of its
// instants at which that could change by time alone, and sleeps until then or until the cluster
// changes. The outcome is the same as if it had run at every one.
package autoscaler

import (
	"fmt"
	"slices"
	"time"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Env is the cluster that the autoscalers act on. It settles between calls of Tick, not within one.
type Env interface {
	State() *cluster.State
	Scale(workload cluster.WorkloadID, replicas int32)
	// Evict asks the eviction API, and gives its refusal if there is one.
	Evict(pod cluster.PodID) (refusal string)
	// Resize gives a running pod other resources, unless a quota refuses them.
	Resize(pod cluster.PodID, to *cluster.Template) (refusal string)
	// AddNode adds a node, with the volume drivers of the one that it is like.
	AddNode(node *cluster.NodeSpec, like string)
	UpdateNode(node *cluster.NodeSpec)
	RemoveNode(node cluster.NodeID)
	// Recording tells whether anybody reads events.
	Recording() bool
	Event(text string)

	// The rest take a state, which may be a clone on which something is being tried.

	// Queued tells whether a scheduler is trying to place a pending pod.
	Queued(st *cluster.State, pod cluster.PodID) bool
	Fits(st *cluster.State, pod cluster.PodID, node cluster.NodeID) bool
	// Misfit gives the scheduler's reasons why a pod does not fit a node.
	Misfit(st *cluster.State, pod cluster.PodID, node cluster.NodeID) string
	// TryNode is AddNode on a clone. The node has the pods that DaemonSets would run there.
	TryNode(clone *cluster.State, node *cluster.NodeSpec, like string) cluster.NodeID
}

// phase orders what happens within one instant.
type phase int

const (
	otherTimers phase = iota
	bootPhase
	hpaPhase
	vpaPhase
	poolPhase
	betweenWaits
)

// Autoscalers is what the autoscalers remember.
type Autoscalers struct {
	usages []usage
	// hpas and vpas are in the catalog's order, as of objectVersion.
	hpas          []hpa
	vpas          []vpa
	objectVersion int64
	pools         pools
	// shared means that a clone has the same lists.
	shared bool
	work   int64
}

// New has no autoscalers yet.
func New() *Autoscalers {
	return &Autoscalers{pools: pools{due: cluster.Never}}
}

// Clone copies nothing until one of the two changes.
func (a *Autoscalers) Clone() *Autoscalers {
	a.shared = true
	c := *a
	return &c
}

// own comes before any change in place.
func (a *Autoscalers) own() {
	if !a.shared {
		return
	}
	a.shared = false
	a.usages, a.hpas, a.vpas = slices.Clone(a.usages), slices.Clone(a.hpas), slices.Clone(a.vpas)
	for i := range a.usages {
		a.usages[i].detach()
	}
}

// AppendKey appends all that bears on the future and is not fixed by the step. It names no pod or node.
func (a *Autoscalers) AppendKey(key []byte) []byte {
	for i := range a.usages {
		key = a.usages[i].appendKey(key)
	}
	for i := range a.hpas {
		key = a.hpas[i].appendKey(key)
	}
	for _, v := range a.vpas {
		key = appendInts(key, int64(v.due), int64(v.crampedSince))
	}
	return a.pools.appendKey(key)
}

// Sync takes note of HPAs and VPAs that came, changed or went. An HPA with a new spec acts at once.
func (a *Autoscalers) Sync(env Env) {
	if st := env.State(); a.objectVersion != st.ObjectVersion {
		a.objectVersion = st.ObjectVersion
		a.followVPAs(st)
		a.followHPAs(env)
	}
}

// Wake says that a wait begins: steps may have changed anything since the last.
func (a *Autoscalers) Wake(now time.Duration) { a.wake(now, betweenWaits) }

// Disturb says that another timer has changed the cluster, ahead of this instant's Tick.
func (a *Autoscalers) Disturb(now time.Duration) { a.wake(now, otherTimers) }

// wake makes every loop run at its first instant after a change.
func (a *Autoscalers) wake(now time.Duration, changedIn phase) {
	a.own()
	from := func(p phase) time.Duration {
		if p > changedIn {
			return now
		}
		return now + 1
	}
	for i := range a.hpas {
		h := &a.hpas[i]
		h.due = min(h.due, h.syncFrom(from(hpaPhase)))
	}
	for i := range a.vpas {
		if v := &a.vpas[i]; v.spec.updates() {
			v.due = min(v.due, roundUp(from(vpaPhase), updaterPeriod))
		}
	}
	if len(a.pools.list) > 0 {
		a.pools.due = min(a.pools.due, roundUp(from(poolPhase), scanPeriod))
	}
}

// Next is the first instant at which Tick has something to do, or cluster.Never.
func (a *Autoscalers) Next() time.Duration {
	at, _ := a.next()
	return at
}

func (a *Autoscalers) next() (time.Duration, phase) {
	at, first := a.pools.nextBoot(), bootPhase
	consider := func(due time.Duration, p phase) {
		if due < at {
			at, first = due, p
		}
	}
	for i := range a.hpas {
		consider(a.hpas[i].due, hpaPhase)
	}
	for i := range a.vpas {
		consider(a.vpas[i].due, vpaPhase)
	}
	consider(a.pools.due, poolPhase)
	return at, first
}

// passes is about how often a loop visits each node and pod.
var passes = [...]int64{bootPhase: 1, hpaPhase: 1, vpaPhase: 8, poolPhase: 10}

// Work counts those visits so far, for the search's budget.
func (a *Autoscalers) Work() int64 { return a.work }

// Tick runs the loops that are due until one changes the cluster, and reports whether one did.
// The cluster must then settle, and Tick be called again if Next is still this instant.
func (a *Autoscalers) Tick(env Env, ch choice.Chooser) bool {
	a.own()
	st := env.State()
	now := st.Now
	for at, p := a.next(); at <= now; at, p = a.next() {
		a.work += passes[p] * int64(20+len(st.Nodes)+len(st.Pods))
		var changed bool
		switch p {
		case bootPhase:
			changed = a.pools.boot(env)
		case hpaPhase:
			changed = a.syncDueHPAs(env)
		case vpaPhase:
			changed = a.updateDueVPAs(env, ch)
		default:
			changed = a.pools.scan(env, ch)
		}
		if changed {
			a.wake(now, p)
			return true
		}
	}
	return false
}

// Conclude ends a wait with events that say why each autoscaler does no more. It passes over
// those of a snapshot that have no usage to act on.
func (a *Autoscalers) Conclude(env Env) {
	if !env.Recording() {
		return
	}
	a.own()
	st := env.State()
	for i := range a.hpas {
		h := &a.hpas[i]
		if target, _ := Target(st, h.object); !h.object.Live || a.usageOf(target) != nil {
			h.tell(env, a.explainHPA(st, h))
		}
		h.told = ""
	}
	for i := range a.vpas {
		v := &a.vpas[i]
		if target, _ := Target(st, v.object); !v.object.Live || a.usageOf(target) != nil {
			env.Event(a.explainVPA(st, v))
		}
	}
	for _, line := range a.ExplainPools(env) {
		env.Event(line)
	}
}

// Explain says what a workload's HPAs and VPAs make of it now, with their arithmetic.
func (a *Autoscalers) Explain(st *cluster.State, workload cluster.WorkloadID) []string {
	var lines []string
	w := &st.Workloads[st.Top(workload)]
	for i := range a.hpas {
		// By name alone, so that a wrong kind or group is explained too.
		if h := &a.hpas[i]; h.object.Namespace == w.Namespace && h.spec.ScaleTargetRef.Name == w.Name {
			if h.lastScale != "" {
				lines = append(lines, h.lastScale)
			}
			lines = append(lines, a.explainHPA(st, h))
		}
	}
	for i := range a.vpas {
		if v := &a.vpas[i]; v.object.Namespace == w.Namespace && v.spec.TargetRef.Name == w.Name {
			lines = append(lines, a.explainVPA(st, v))
		}
	}
	return lines
}

// eventf tells of a decision, with its time.
func eventf(env Env, format string, args ...any) {
	if env.Recording() {
		env.Event(fmt.Sprintf("at %s %s", span(env.State().Now), fmt.Sprintf(format, args...)))
	}
}
