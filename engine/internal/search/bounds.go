package search

import (
	"reflect"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Counts promises that a verdict depends only on how many pods of each workload run, and not on
// where. It reports whether a workload counts at all in the step that has just settled.
type Counts func(w *sim.World, top cluster.WorkloadID) bool

// provedByBounds tries a proof with no search. If each new pod would find a node however the others
// fell, then every tie-break and every race makes the same pods, and all of them run. So one run
// stands for all. It makes one for each domain that the last step may lose.
func (e *explorer) provedByBounds(counts Counts, limit int64) bool {
	if counts == nil || !e.boundsApply() {
		return false
	}
	spent := e.work
	defer func() { e.work = spent }()
	b := newBounds(e.start, &e.work)
	for rank, count := 0, 1; rank < count; rank++ {
		ch := path{deviations: []deviation{{place{series: domains}, rank}}}.follower(func(d *decision, _ int) { count = d.count() })
		before := e.work
		if d := e.measureDemand(ch, counts, limit); d == nil || !b.holds(d, limit) || e.work+(e.work-before)*int64(count-rank-1) > limit {
			return false
		}
	}
	e.states++
	e.runs++
	return true
}

// boundsApply rules out what can read a placement, or react to one, in ways that the bounds do not know.
func (e *explorer) boundsApply() bool {
	p, all := e.start.Program, e.start.Program.Scenario.Steps
	return p.Scenario.Scheduler == nil && !p.AddsNodes && !e.keyer.counters &&
		!slices.ContainsFunc(all[:max(len(all)-1, 0)], scenario.Step.PicksDomain) &&
		!slices.ContainsFunc(p.Items, func(item scenario.Item) bool { return item.Object != nil && item.Object.GroupKind() == cluster.VPAs })
}

// demand is the most that a run can ask of the nodes, beyond the pods that were placed before the
// first decision. No pod is taken to give its room back.
type demand struct {
	base *cluster.State
	// pods counts by template. mustFit has every new template, and is true if its pods have to find
	// a node in every run.
	pods    map[*cluster.Template]int64
	mustFit map[*cluster.Template]bool
	// moved has the top workloads of which chance decides some pod's node.
	moved map[cluster.WorkloadID]bool
	lost  []cluster.NodeID
}

// measureDemand makes one run. It gives nil if that breaks, or has anything that might go another way in another run.
func (e *explorer) measureDemand(ch *picker, counts Counts, limit int64) *demand {
	w := e.clone(e.start)
	d := &demand{
		base: e.start.State,
		pods: map[*cluster.Template]int64{}, mustFit: map[*cluster.Template]bool{}, moved: map[cluster.WorkloadID]bool{},
	}
	for _, p := range d.base.AllPods() {
		if p.Pending() && (p.Nominated != cluster.NoNode || !d.add(w, p.Template, p.Owner)) {
			return nil
		}
	}
	for read := 0; !w.Over(); {
		ch.world = w
		settled, broke := e.advance(w, ch)
		if broke || e.stopped(limit) {
			return nil
		}
		if !settled {
			continue
		}
		if !d.readStep(w, w.State.Journal[read:], counts) {
			return nil
		}
		read = len(w.State.Journal)
	}
	return d
}

// add notes a new pod, and reports whether the bounds can judge it.
func (d *demand) add(w *sim.World, t *cluster.Template, owner cluster.WorkloadID) bool {
	st := w.State
	top := st.Top(owner)
	workload := &st.Workloads[top]
	d.pods[t]++
	d.mustFit[t], d.moved[top] = true, true
	// A ReplicaSet that users wrote adopts bare pods, or not, by the order of their arrival.
	return !workload.OwnerTraits().PerNode && workload.ControllerKind != cluster.ReplicaSet &&
		len(st.ObjectsIn(cluster.Quotas, t.Namespace)) == 0 && needsOnlyRoom(w, t)
}

func (d *demand) readStep(w *sim.World, changes []cluster.Change, counts Counts) bool {
	st := w.State
	for _, c := range changes {
		switch {
		case c.Cause == cluster.Evicted || c.Cause == cluster.Preempted || c.Kind == cluster.PodTemplateChanged:
			return false
		case c.Kind == cluster.NodeChanged && (!st.Nodes[c.Node].Gone || !w.Over() || int(c.Node) >= len(d.base.Nodes)):
			return false
		case c.Kind == cluster.NodeChanged:
			d.lost = append(d.lost, c.Node)
		}
	}
	if len(d.lost) > 0 {
		return d.readLoss(w, changes, counts)
	}
	for _, c := range changes {
		if c.Kind == cluster.PodCreated && !d.add(w, c.Template, c.Owner) {
			return false
		}
		if c.Kind == cluster.PodRemoved || c.Kind == cluster.PodTerminating {
			if d.moved[st.Top(c.Owner)] = true; leavesUnlikePods(st, &c) {
				return false
			}
		}
	}
	return d.complete(w, func(*sim.World, cluster.WorkloadID) bool { return true })
}

// leavesUnlikePods reports whether a selector could tell which of its pods a workload has deleted.
func leavesUnlikePods(st *cluster.State, deleted *cluster.Change) bool {
	for _, p := range st.PodsOf(deleted.Owner) {
		if p.Template.Unbound != deleted.Template.Unbound && !st.Workloads[p.Owner].Traits().Ordinals {
			return true
		}
	}
	return false
}

// complete reports whether the moved workloads that count have got to their end. Halfway, how far
// they are could depend on which pods went first.
func (d *demand) complete(w *sim.World, counts Counts) bool {
	st := w.State
	for top := range d.moved {
		workload := &st.Workloads[top]
		if workload.Gone || !counts(w, top) {
			continue
		}
		waits := w.Step > 0 && w.Program.Scenario.Steps[w.Step-1].WaitUntilStable > 0
		if workload.Status.Rolling || w.Step > 0 && !waits && (workload.MinReady > 0 || len(w.Program.Scenario.Timing) > 0) {
			return false
		}
	}
	return true
}

// readLoss takes in a step that removes nodes. A new pod that was on one asks for no more room
// when it is made again, so only the earlier pods add to the demand.
func (d *demand) readLoss(w *sim.World, changes []cluster.Change, counts Counts) bool {
	st := w.State
	for top := range d.moved {
		if workload := &st.Workloads[top]; !workload.Gone && st.Wanted(top) > 0 && !workload.Traits().Scalable {
			return false
		}
	}
	replacements := map[cluster.WorkloadID][]*cluster.Template{}
	for _, c := range changes {
		if c.Kind != cluster.PodCreated {
			continue
		}
		if top := st.Top(c.Owner); !slices.Contains(replacements[top], c.Template) {
			replacements[top] = append(replacements[top], c.Template)
		}
		if len(st.ObjectsIn(cluster.Quotas, c.Template.Namespace)) > 0 {
			return false
		}
	}
	for _, node := range d.lost {
		for _, p := range d.base.PodsOn(node) {
			top := st.Top(p.Owner)
			if workload := &st.Workloads[top]; workload.OwnerTraits().PerNode || workload.Gone {
				continue
			}
			// The templates of one workload differ only in what is not counted, such as an ordinal.
			templates := replacements[top]
			if len(templates) == 0 {
				if d.moved[top] && p.Revision == st.Workloads[top].Revision && st.Wanted(top) > 0 {
					// In another run it is this pod that a scale-down spares.
					return false
				}
				templates = []*cluster.Template{p.Template.Unbound}
			}
			d.pods[templates[0]]++
		}
	}
	for top, templates := range replacements {
		for _, t := range templates {
			if !reflect.DeepEqual(t.Requests, templates[0].Requests) || t.Priority != templates[0].Priority {
				return false
			}
			d.mustFit[t] = d.mustFit[t] || counts(w, top)
		}
	}
	return d.complete(w, counts)
}
