package search

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Guide directs the search towards a failure. It decides only what is tried first, so it may guess.
type Guide interface {
	// Names reports whether the verdict on some step is about a pod.
	Names(w *sim.World, pod *cluster.Pod) bool
	// Harm is higher for those of some nodes on which a named pod is likelier to fail it. It may be nil.
	Harm(w *sim.World, pod *cluster.Pod, nodes []cluster.NodeID) []int
}

// subjects lists the pods that a decision is about, if it is about pods.
func (d *decision) subjects() []cluster.PodID {
	if d.series == ties && (d.Kind == choice.Placement || d.Kind == choice.PreemptionNode) {
		return []cluster.PodID{d.Pod}
	}
	return d.pods
}

func (e *explorer) isNamed(w *sim.World, d *decision) bool {
	return d.st == w.State && slices.ContainsFunc(d.subjects(), func(id cluster.PodID) bool { return e.guide.Names(w, &d.st.Pods[id]) })
}

// searchDirected tries the ties that bear most on the verdict, and takes the first by name at the others.
func (e *explorer) searchDirected(limit int64) {
	if e.guide == nil || e.stopped(e.limitFor(limit)) {
		return
	}
	steered := e.steer()
	if e.try(steered, e.limitFor(limit)); e.found {
		return
	}
	for _, step := range e.start.Program.Scenario.Steps[max(e.start.Step-1, 0):] {
		if over := step.Action.Footprint().Any; over != nil && !e.stopped(e.limitFor(limit)) {
			e.try(e.gather(*over), e.limitFor(limit))
		}
	}
	if scarce := e.scarceNodes(steered.world); scarce != nil && !e.found {
		e.try(e.crowd(scarce), e.limitFor(limit))
	}
	if len(steered.deviations) > 0 {
		named := e.newDFS(false)
		named.skips = func(w *sim.World, d *decision) bool { return !e.isNamed(w, d) }
		named.resume(limit)
	}
}

// steer sends each named pod where it does most harm, or else to a node that a later step acts on.
// Among equals it takes the last, since the canonical run has tried the first.
func (e *explorer) steer() *picker {
	steps := e.start.Program.Scenario.Steps
	actedOn := make([]selector.Selector, len(steps)+1)
	for i, step := range slices.Backward(steps) {
		actedOn[i] = slices.Concat(step.Action.Footprint().Nodes, actedOn[i+1])
	}
	ch, visitsPods := &picker{}, expectsTopology(e.start.Program.Scenario)
	ch.decide = func(d *decision) (index, rank int) {
		w := ch.world
		if !e.isNamed(w, d) {
			return d.indexOf(0), 0
		}
		if d.sort(); d.Kind != choice.Placement {
			return d.count() - 1, d.count() - 1
		}
		if e.work += int64(len(d.nodes)); visitsPods {
			e.work += size(w) / 8
		}
		harm, most := e.guide.Harm(w, &d.st.Pods[d.Pod], d.nodes), 0
		for i, id := range d.nodes {
			own := int(bit(w.Scope().Node(actedOn[w.Step], d.st.Nodes[id].NodeSpec)))
			if harm != nil {
				own += 2 * harm[i]
			}
			if i == 0 || own >= most {
				rank, most = i, own
			}
		}
		return rank, rank
	}
	return ch
}

// expectsTopology reports whether the harm of a placement may depend on where the other pods are.
func expectsTopology(sc *scenario.Scenario) bool {
	reads := func(e scenario.Expectation) bool { return len(e.Check.Selection().Topologies) > 0 }
	return slices.ContainsFunc(sc.Expect, reads) ||
		slices.ContainsFunc(sc.Steps, func(step scenario.Step) bool { return slices.ContainsFunc(step.Expect, reads) })
}

// gather sends the named pods to one domain of a topology as far as it can, and has an `any` pick that.
func (e *explorer) gather(over selector.Topology) *picker {
	gathered, ch := map[string]int{}, &picker{}
	ch.decide = func(d *decision) (index, rank int) {
		places := d.Kind == choice.Placement && e.isNamed(ch.world, d)
		if !places && d.Kind != choice.Domain {
			return d.indexOf(0), 0
		}
		d.sort()
		options := slices.Clone(d.names)
		for _, id := range d.nodes {
			domain, _ := over.Domain(d.st.Nodes[id].Object)
			options = append(options, domain)
		}
		fullest := slices.MaxFunc(options, func(a, b string) int { return gathered[a] - gathered[b] })
		gathered[fullest] += int(bit(places))
		rank = slices.Index(options, fullest)
		return rank, rank
	}
	return ch
}

// scarceNodes weighs each node by the named pods of a finished run that have few others to go to.
// It is nil if they can all go to most nodes.
func (e *explorer) scarceNodes(w *sim.World) (weights map[string]int) {
	st, seen := w.State, map[*cluster.Template]bool{}
	for _, p := range st.AllPods() {
		spec := &p.Template.Pod.Spec
		restricted := len(spec.NodeSelector) > 0 || spec.Affinity != nil && spec.Affinity.NodeAffinity != nil
		if !restricted || p.Origin != nil || p.Pinned != cluster.NoNode || seen[p.Template.Unbound] || !e.guide.Names(w, p) {
			continue
		}
		seen[p.Template.Unbound] = true
		e.work += int64(len(st.Nodes))
		var names []string
		r := reachOf(p.Template)
		for _, n := range st.AllNodes() {
			if r.has(n.NodeSpec) {
				names = append(names, n.Name)
			}
		}
		if 2*len(names) > st.NodeCount() {
			continue
		}
		if weights == nil {
			weights = map[string]int{}
		}
		for _, name := range names {
			weights[name] += st.NodeCount() / len(names)
		}
	}
	return weights
}

// crowd sends every pod to the scarcest of its nodes.
func (e *explorer) crowd(scarce map[string]int) *picker {
	return &picker{decide: func(d *decision) (index, rank int) {
		weight := func(id cluster.NodeID) int { return scarce[d.st.Nodes[id].Name] }
		if d.Kind != choice.Placement || !slices.ContainsFunc(d.nodes, func(id cluster.NodeID) bool { return weight(id) > 0 }) {
			return d.indexOf(0), 0
		}
		d.sort()
		rank = slices.Index(d.nodes, slices.MaxFunc(d.nodes, func(a, b cluster.NodeID) int { return weight(a) - weight(b) }))
		return rank, rank
	}}
}
