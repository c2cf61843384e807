package search

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// event names a move or a tie, so that another run of the scenario can recognise it.
type event struct {
	step    int
	isTie   bool
	move    sim.MoveKind
	tie     choice.Kind
	subject string
	// nth counts the earlier events that have the same name otherwise.
	nth int
}

// directive makes a tie take an option, or delays a move until another has been made. A move that
// waits for one that never comes is made when nothing else is left.
type directive struct {
	event
	option string
	until  event
}

// schedule is a run told by its delays, as in delay-bounded scheduling (Emmi, Qadeer and
// Rakamarić, 2011), and by the ties that it breaks another way.
type schedule []directive

func (s schedule) follower() *picker {
	directives := make(map[event]directive, len(s))
	for _, d := range s {
		directives[d.event] = d
	}
	ch := &picker{history: history{path: path{racing: true}}, recorder: newRecorder()}
	ch.decide = func(d *decision) (index, rank int) {
		if d.series != races {
			d.sort()
			if wanted, ok := directives[ch.recorder.meet(ch.world, d)]; ok {
				rank = max(slices.Index(optionNames(ch.world.State, d), wanted.option), 0)
			}
			return rank, rank
		}
		rank = slices.IndexFunc(d.moves, func(m sim.Move) bool {
			wanted, delayed := directives[ch.recorder.name(ch.world, m)]
			return !delayed || ch.recorder.happened(wanted.until)
		})
		if rank < 0 {
			// A sync or an attempt that does nothing may be all that keeps the awaited move away.
			rank = max(slices.IndexFunc(d.moves, func(m sim.Move) bool { return m.Kind == sim.Sync || m.Kind == sim.Schedule }), 0)
		}
		return rank, rank
	}
	return ch
}

// recorder names the events of one run, and notes which moves were overtaken by which. It skips
// the moves that change nothing, which come and go between runs that are otherwise the same.
type recorder struct {
	counts map[event]int
	// moves are those that were made, in order.
	moves []event
	// overtakers lists, for each move that was put off, the moves that were made meanwhile.
	overtakers map[event][]event
	// notable has, in order, the ties that deviate and the moves that overtook another.
	notable []notable
	current *startedMove
}

type notable struct {
	event
	// option is the one that a tie took. text tells the tie or the move.
	option, text, fix string
	overtook          []delayed
}

type delayed struct {
	event
	text, fix string
}

// startedMove is a move whose effect is not known yet.
type startedMove struct {
	notable
	move     sim.Move
	changes  int
	replicas []int32
}

func newRecorder() *recorder {
	return &recorder{counts: map[event]int{}, overtakers: map[event][]event{}}
}

func (r *recorder) name(w *sim.World, m sim.Move) event {
	e := event{step: w.Step, move: m.Kind}
	if m.Pod != cluster.NoPod {
		e.subject = w.State.Pods[m.Pod].FullName()
	} else if m.Workload != cluster.NoWorkload {
		workload := &w.State.Workloads[m.Workload]
		e.subject = workload.Namespace + "/" + workload.Ref()
	}
	e.nth = r.counts[e]
	return e
}

func (r *recorder) count(e event) {
	e.nth = 0
	r.counts[e]++
}

func (r *recorder) happened(e event) bool {
	nth := e.nth
	e.nth = 0
	return r.counts[e] > nth
}

// meet names a tie, and counts it.
func (r *recorder) meet(w *sim.World, d *decision) event {
	e := event{step: w.Step, isTie: true, tie: d.Kind, subject: d.What}
	if d.Kind == choice.Placement || d.Kind == choice.PreemptionNode {
		e.subject = w.State.Pods[d.Pod].FullName()
	}
	e.nth = r.counts[e]
	r.count(e)
	return e
}

func (r *recorder) begin(w *sim.World, moves []sim.Move, index int) {
	m := moves[index]
	r.current = &startedMove{move: m, changes: len(w.State.Journal), replicas: progressOf(w.State, m.Workload)}
	r.current.event = r.name(w, m)
	for _, other := range moves[:index] {
		r.current.overtook = append(r.current.overtook, delayed{r.name(w, other), describeDelay(w.State, other), fixForDelay(w.State, other, m)})
	}
}

// end is called after each transition.
func (r *recorder) end(w *sim.World) {
	m := r.current
	if r.current = nil; m == nil {
		return
	}
	changes := w.State.Journal[m.changes:]
	if len(changes) == 0 && m.move.Kind != sim.Proceed && slices.Equal(m.replicas, progressOf(w.State, m.move.Workload)) {
		return
	}
	r.count(m.event)
	r.moves = append(r.moves, m.event)
	for _, d := range m.overtook {
		r.overtakers[d.event] = append(r.overtakers[d.event], m.event)
	}
	if len(m.overtook) > 0 {
		m.text = describeMove(w.State, m.move, changes)
		for i := range m.overtook {
			m.overtook[i].text = when(w) + ", " + m.overtook[i].text
		}
		r.notable = append(r.notable, m.notable)
	}
}

// progressOf is what a sync can change with no entry in the journal.
func progressOf(st *cluster.State, id cluster.WorkloadID) (numbers []int32) {
	if id == cluster.NoWorkload {
		return nil
	}
	w := &st.Workloads[id]
	for _, child := range w.Children {
		numbers = append(numbers, st.Workloads[child].Replicas)
	}
	return append(numbers, w.Replicas, int32(bit(w.Status.Rolling)))
}

// waitedFor reports whether a move is the last that overtook another.
func (r *recorder) waitedFor(delayed, by event) bool {
	all := r.overtakers[delayed]
	return all[len(all)-1] == by
}

// schedule repeats the recorded run.
func (r *recorder) schedule() (s schedule) {
	for _, n := range r.notable {
		if n.isTie {
			s = append(s, directive{event: n.event, option: n.option})
		}
		for _, d := range n.overtook {
			if r.waitedFor(d.event, n.event) {
				s = append(s, directive{event: d.event, until: n.event})
			}
		}
	}
	return s
}

// record runs a path once more.
func (e *explorer) record(p path) *recorder {
	r := newRecorder()
	var ch *picker
	ch = p.follower(func(d *decision, index int) {
		w := ch.world
		if name := r.meet(w, d); index > 0 || d.series == domains {
			r.notable = append(r.notable, notable{
				event: name, option: optionNames(w.State, d)[index],
				text: when(w) + ", " + sentence(w.State, d, index), fix: fixFor(w.State, d),
			})
		}
	})
	ch.recorder = r
	// Only a race, a deviation or a domain is notable.
	more := p.racing || slices.ContainsFunc(e.start.Program.Scenario.Steps, scenario.Step.PicksDomain)
	for ch.world = e.clone(e.start); !ch.world.Over() && e.ctx.Err() == nil && (more || len(ch.deviations) < len(p.deviations)); {
		if _, broke := e.advance(ch.world, ch); broke {
			break
		}
	}
	return r
}
