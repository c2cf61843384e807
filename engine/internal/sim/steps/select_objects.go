package steps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

const (
	podKind  = "Pod"
	nodeKind = "Node"
)

// selectObjects lists what a term names: workloads in the order of their arrival, then the rest. A term
// with no kind names only the workloads that users wrote. One that names nothing is an error, as
// it is for kubectl, unless it has a wildcard.
func selectObjects(w *sim.World, term selector.Term, namespace string) []api.Key {
	return workloadIndex(nil).selectObjects(w, term, namespace)
}

// workloadIndex has the workloads of each name, for a step with many terms. Without one, a term goes through all.
type workloadIndex map[string][]cluster.WorkloadID

func indexWorkloads(st *cluster.State) workloadIndex {
	index := make(workloadIndex, len(st.Workloads))
	for id, workload := range st.AllWorkloads() {
		index[workload.Name] = append(index[workload.Name], id)
	}
	return index
}

func (x workloadIndex) matching(st *cluster.State, name selector.Glob) (ids []cluster.WorkloadID) {
	if x != nil && !strings.Contains(string(name), "*") {
		return x[string(name)]
	}
	for id, workload := range st.AllWorkloads() {
		if name.Matches(workload.Name) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (x workloadIndex) selectObjects(w *sim.World, term selector.Term, namespace string) []api.Key {
	st := w.State
	var keys []api.Key
	if term.Kind == "" {
		for _, id := range w.Scope().SelectWorkloads(selector.Selector{term}, namespace) {
			keys = append(keys, st.Workloads[id].Key)
		}
	} else {
		keys = x.objectsNamed(w, term, namespace)
	}
	if len(keys) == 0 && term.IsKind("Namespace") && term.Kind != "" && !strings.Contains(string(term.Name), "*") {
		keys = append(keys, cluster.KeyOf(cluster.Namespaces, "", string(term.Name)))
	}
	if len(keys) == 0 && term.Labels == nil && !strings.Contains(string(term.Name), "*") {
		w.Errors.Addf(term.Pos, "%s does not exist at this step", term.Text)
	} else if len(keys) == 0 {
		w.Eventf("nothing matches %s", term.Text)
	}
	return keys
}

// objectsNamed is for a term with a kind.
func (x workloadIndex) objectsNamed(w *sim.World, term selector.Term, namespace string) (keys []api.Key) {
	st := w.State
	add := func(key api.Key) {
		if term.Names(key.Kind, key.Name) && (namespace == "" || key.Namespace == "" || key.Namespace == namespace) {
			keys = append(keys, key)
		}
	}
	for _, id := range x.matching(st, term.Name) {
		if workload := &st.Workloads[id]; !workload.Traits().Bare || workload.Active == 0 && !workload.Status.Done {
			add(workload.Key)
		}
	}
	ordered := len(keys)
	if term.IsKind(podKind) {
		for _, p := range st.AllPods() {
			add(api.Key{Kind: podKind, Namespace: p.Template.Namespace, Name: p.Name})
		}
	}
	if term.IsKind(nodeKind) {
		for _, n := range st.AllNodes() {
			add(api.Key{Kind: nodeKind, Name: n.Name})
		}
	}
	for _, kind := range st.ObjectKinds() {
		if term.IsKind(kind.Kind) {
			for _, o := range st.Objects(kind) {
				add(o.Key)
			}
		}
	}
	slices.SortStableFunc(keys[ordered:], func(a, b api.Key) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return keys
}

func isCore(key api.Key, kind string) bool { return key.Group == "" && key.Kind == kind }

// podsAt finds the pods among some keys.
func podsAt(w *sim.World, keys []api.Key) map[api.Key]cluster.PodID {
	found := map[api.Key]cluster.PodID{}
	if slices.ContainsFunc(keys, func(key api.Key) bool { return isCore(key, podKind) }) {
		for id, p := range w.State.AllPods() {
			found[api.Key{Kind: podKind, Namespace: p.Template.Namespace, Name: p.Name}] = id
		}
	}
	return found
}

// objects is what a step on objects acts on.
type objects struct {
	terms     selector.Selector
	namespace string
}

func (o objects) Footprint() scenario.Footprint {
	return scenario.Footprint{Selection: scenario.Selection{Objects: o.terms}}
}

// find lists what each term names.
func (o objects) find(w *sim.World) [][]api.Key {
	found := make([][]api.Key, len(o.terms))
	for i, term := range o.terms {
		found[i] = selectObjects(w, term, o.namespace)
	}
	return found
}

// onWorkloads acts once on each workload. act reports whether it applies to that one. If it applies
// to none of a term's, the error says what the step takes.
func (o objects) onWorkloads(takes string, act func(w *sim.World, id cluster.WorkloadID, pos diag.Pos) bool) []sim.Task {
	return []sim.Task{once(func(w *sim.World) {
		done := map[api.Key]bool{}
		for i, keys := range o.find(w) {
			term, acted := o.terms[i], len(keys) == 0
			for _, key := range keys {
				id := w.State.WorkloadAt(key)
				acted = done[key] || id != cluster.NoWorkload && act(w, id, term.Pos) || acted
				done[key] = true
			}
			if !acted {
				w.Errors.Addf(term.Pos, "%s, and %s is none", takes, term.Text)
			}
		}
	})}
}
