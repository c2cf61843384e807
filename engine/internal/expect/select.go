package expect

import (
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/match"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// selecting applies many selectors to a cluster that does not change meanwhile.
type selecting struct {
	match.Scope
	// index spares a long list of expectations a visit to every pod and workload for each of them.
	index map[mark]*marked
}

// mark is a label, or with no key a name.
type mark struct{ key, value string }

// marked is what bears a mark.
type marked struct {
	pods      []cluster.PodID
	templates []*cluster.Template
	workloads []cluster.WorkloadID
}

// indexAbove is the number of selectors from which an index costs less than it saves.
const indexAbove = 16

func newSelecting(scope match.Scope, selectors int) selecting {
	s := selecting{Scope: scope}
	if selectors <= indexAbove {
		return s
	}
	s.index = make(map[mark]*marked, s.PodCount())
	entry := func(key, value string) *marked {
		m := mark{key, value}
		if s.index[m] == nil {
			s.index[m] = &marked{}
		}
		return s.index[m]
	}
	for id, p := range s.AllPods() {
		e := entry("", p.Name)
		e.pods = append(e.pods, id)
	}
	for _, t := range s.Templates() {
		for key, value := range t.Labels {
			e := entry(key, value)
			e.templates = append(e.templates, t)
		}
	}
	for id, w := range s.AllWorkloads() {
		e := entry("", w.Name)
		e.workloads = append(e.workloads, id)
		for key, value := range w.PodTemplate.Labels {
			e := entry(key, value)
			e.workloads = append(e.workloads, id)
		}
	}
	return s
}

// narrow finds, for each term, what bears a mark that the term requires. It fails if some term requires none.
func (s selecting) narrow(sel selector.Selector) (found []*marked, ok bool) {
	if s.index == nil {
		return nil, false
	}
	for _, t := range sel {
		m, ok := markOf(t)
		if !ok {
			return nil, false
		}
		if e := s.index[m]; e != nil {
			found = append(found, e)
		}
	}
	return found, true
}

func markOf(t selector.Term) (mark, bool) {
	if t.Labels == nil {
		return mark{value: string(t.Name)}, !strings.Contains(string(t.Name), "*")
	}
	requirements, _ := t.Labels.Requirements()
	for _, r := range requirements {
		if value, exact := t.Labels.RequiresExactMatch(r.Key()); exact {
			return mark{r.Key(), value}, true
		}
	}
	return mark{}, false
}

// livePods lists the pods that a selector takes in and that are not terminating, in no meaningful order.
func (s selecting) livePods(sel selector.Selector, namespace string) []cluster.PodID {
	terminating := func(id cluster.PodID) bool { return s.Pods[id].Terminating }
	found, narrowed := s.narrow(sel)
	if !narrowed {
		return slices.DeleteFunc(s.SelectPods(sel, namespace), terminating)
	}
	var pods []cluster.PodID
	for _, e := range found {
		pods = append(pods, e.pods...)
		for _, t := range e.templates {
			for id := range s.PodsWith(t) {
				pods = append(pods, id)
			}
		}
		for _, w := range e.workloads {
			for id := range s.PodsUnder(w) {
				pods = append(pods, id)
			}
		}
	}
	slices.Sort(pods)
	return slices.DeleteFunc(slices.Compact(pods), func(id cluster.PodID) bool { return terminating(id) || !s.takes(sel, namespace, id) })
}

// wholeWorkloads is SelectWorkloads.
func (s selecting) wholeWorkloads(sel selector.Selector, namespace string) []cluster.WorkloadID {
	found, narrowed := s.narrow(sel)
	if !narrowed {
		return s.SelectWorkloads(sel, namespace)
	}
	var ids []cluster.WorkloadID
	for _, e := range found {
		ids = append(ids, e.workloads...)
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id cluster.WorkloadID) bool {
		parent := s.Workloads[id].Parent
		return !s.Workload(sel, namespace, id) || parent != cluster.NoWorkload && s.Workload(sel, namespace, parent)
	})
}

func (s selecting) takes(sel selector.Selector, namespace string, id cluster.PodID) bool {
	p := &s.Pods[id]
	return s.Pod(sel, namespace, p.Name, p.Template, p.Owner)
}

// without lists the pods that lack some quality, by name.
func (v *evaluator) without(pods []cluster.PodID, quality func(cluster.PodID) bool) []cluster.PodID {
	var lacking []cluster.PodID
	for _, id := range pods {
		if !quality(id) {
			lacking = append(lacking, id)
		}
	}
	v.sortPods(lacking)
	return lacking
}

func (v *evaluator) nodeOf(id cluster.PodID) *cluster.Node { return &v.Nodes[v.Pods[id].Node] }
