package sim

import (
	"slices"
	"sync"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/eviction"
)

// MoveKind says who makes a move.
type MoveKind uint8

// The comments say what the move does.
const (
	// Stop: a kubelet removes the terminating Pod.
	Stop MoveKind = iota
	// Start: a kubelet reports the Pod ready.
	Start
	// Sync: the Workload's controller syncs it.
	Sync
	// Schedule: the scheduler tries the Pod.
	Schedule
	// Evict: a drain evicts the Pod.
	Evict
	// Proceed: the step goes on, though pods are still starting or stopping.
	Proceed
)

// Move is a transition that a real cluster could make next, or put off.
type Move struct {
	Kind     MoveKind
	Pod      cluster.PodID
	Workload cluster.WorkloadID
}

// Racer is a Chooser that also decides the order of moves. Under any other Chooser pods start and
// stop at once, and controllers and scheduler take turns in a fixed order.
type Racer interface {
	choice.Chooser
	// Move gives the index of the next move. There is at least one, and the first is the closest
	// to the canonical run. The world is between two transitions, so it may be cloned.
	// The list lasts only for the call.
	Move(w *World, moves []Move) int
}

// moveLists spares each move a new list of all the others.
var moveLists = sync.Pool{New: func() any { return new([]Move) }}

// race is settleOnce for a Racer.
func (w *World) race(racer Racer) bool {
	if w.joined {
		return false
	}
	if w.churn.endless(w.State) {
		w.Loop = w.churnLoop()
		return false
	}
	// Only workloads' controllers can be put off.
	for _, l := range w.Loops[:w.firstPeriodic] {
		if l != w.Controllers && l.Sync(racer) {
			return true
		}
	}
	list := moveLists.Get().(*[]Move)
	defer moveLists.Put(list)
	*list = w.moves(*list)
	moves := *list
	if len(moves) == 0 {
		w.checkRejections()
		return false
	}
	m, changes := moves[racer.Move(w, moves)], len(w.State.Journal)
	if w.makeMove(m, racer); len(w.State.Journal) > changes {
		w.lastMove = m.Kind
	}
	return m.Kind != Proceed
}

// moves lists them in the memory of an earlier list.
func (w *World) moves(earlier []Move) []Move {
	st, due, moves := w.State, w.kubelets.Due(), earlier[:0]
	for _, pod := range slices.Backward(due) {
		if st.Pods[pod].Terminating {
			moves = append(moves, Move{Stop, pod, cluster.NoWorkload})
		}
	}
	for _, pod := range due {
		if p := &st.Pods[pod]; !p.Terminating && !scalingDown(st, st.Top(p.Owner)) {
			moves = append(moves, Move{Start, pod, cluster.NoWorkload})
		}
	}
	kubelets := len(moves)
	// As in the canonical run, the scheduler and a drain go on until they have no more to do.
	switch w.lastMove {
	case Schedule:
		moves = w.appendEvictions(w.appendSyncs(w.appendAttempts(moves)))
	case Evict:
		moves = w.appendAttempts(w.appendSyncs(w.appendEvictions(moves)))
	default:
		moves = w.appendEvictions(w.appendAttempts(w.appendSyncs(moves)))
	}
	if kubelets > 0 && len(moves) == kubelets && w.ignoresPods && len(w.Listed()) == 0 {
		moves = append(moves, Move{Proceed, cluster.NoPod, cluster.NoWorkload})
	}
	return moves
}

// scalingDown reports whether one of a workload's ReplicaSets has pods to delete. That takes
// milliseconds and a start takes seconds, so no pod of the workload becomes ready meanwhile.
func scalingDown(st *cluster.State, top cluster.WorkloadID) bool {
	return st.Workloads[top].Traits().Child == cluster.ReplicaSet &&
		slices.ContainsFunc(st.Workloads[top].Children, func(set cluster.WorkloadID) bool { return st.Workloads[set].Active > st.Workloads[set].Replicas })
}

func (w *World) appendSyncs(moves []Move) []Move {
	w.Controllers.RetryRefused()
	for _, id := range slices.Backward(w.Controllers.Queued()) {
		moves = append(moves, Move{Sync, cluster.NoPod, id})
	}
	return moves
}

func (w *World) appendAttempts(moves []Move) []Move {
	for pod := range w.queue.candidates(w.State) {
		moves = append(moves, Move{Schedule, pod, cluster.NoWorkload})
	}
	return moves
}

// appendEvictions has a move for each pod, since kubectl drain evicts them all side by side.
func (w *World) appendEvictions(moves []Move) []Move {
	if !w.Draining || w.DrainStuck {
		return moves
	}
	for _, pod := range w.Listed() {
		if p := &w.State.Pods[pod]; !p.Terminating && eviction.Refusal(w.State, p) == "" {
			moves = append(moves, Move{Evict, pod, cluster.NoWorkload})
		}
	}
	return moves
}

func (w *World) makeMove(m Move, ch choice.Chooser) {
	switch m.Kind {
	case Stop, Start:
		w.kubelets.Finish(m.Pod)
	case Sync:
		w.Controllers.SyncQueued(slices.Index(w.Controllers.Queued(), m.Workload), ch)
	case Schedule:
		lag := 0
		if w.Scheduler.BudgetsMayLag(w.State) {
			lag = w.chooseBudgetLag(m.Pod, ch)
		}
		w.Scheduler.WithBudgetLag(w.State, lag, func() { w.schedule(w.queue.take(m.Pod), ch) })
	case Evict:
		eviction.Evict(w.Host(), []cluster.PodID{m.Pod}, "drain", ch)
	case Proceed:
	}
}

// Preview is the state after a move, with the move's changes as its journal. Ties go to the first by name.
func (w *World) Preview(m Move) *cluster.State {
	c := w.Unwatched()
	c.State.Pace = c.kubelets.Pace(true, c.warm())
	c.makeMove(m, choice.First{})
	return c.State
}

// Join lets the next task follow this one at once, where races are searched.
func (w *World) Join() { w.joined = true }

// IgnorePods says that the current task does not wait for pods to start or stop, but for those
// that it has Listed.
func (w *World) IgnorePods() { w.ignoresPods = true }

// IgnoresPods reports whether a Proceed may come before the cluster has settled.
func (w *World) IgnoresPods() bool { return w.ignoresPods }

// Racing reports whether a Racer made the last transition.
func (w *World) Racing() bool { return w.racing }
