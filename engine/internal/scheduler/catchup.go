package scheduler

import "github.com/schedtest/sched-test/engine/internal/cluster"

type relatedTemplate struct {
	template      *cluster.Template
	contributions []contribution
}

func (f *framework) countedAs(t *cluster.Template) *cluster.Template {
	if f.readsBoundLabels {
		return t
	}
	return t.Unbound
}

func (f *framework) contributionsOf(t *cluster.Template) []contribution {
	t = f.countedAs(t)
	if f.relatedIndex != nil {
		if i, known := f.relatedIndex[t]; known {
			return f.related[i].contributions
		}
		return nil
	}
	for i := range f.related {
		if f.related[i].template == t {
			return f.related[i].contributions
		}
	}
	return nil
}

func (f *framework) addRelated(r relatedTemplate) {
	const mostUnindexed = 8
	if f.related = append(f.related, r); len(f.related) <= mostUnindexed {
		return
	}
	if f.relatedIndex == nil {
		f.relatedIndex = map[*cluster.Template]int{}
	}
	for i := len(f.relatedIndex); i < len(f.related); i++ {
		f.relatedIndex[f.related[i].template] = i
	}
}

// templatesToExamine only grows.
func (f *framework) templatesToExamine() []*cluster.Template {
	if f.readsBoundLabels {
		return f.s.templates.all
	}
	return f.s.templates.unbound
}

// examine works out how the pods of another template bear on this one.
func (f *framework) examine(other *cluster.Template) {
	other = f.countedAs(other)
	if f.contributionsOf(other) != nil {
		return
	}
	f.s.work++
	var contributions []contribution
	for _, counter := range f.podCounters {
		contributions = counter.appendContributions(contributions, other)
	}
	if len(contributions) > 0 {
		f.addRelated(relatedTemplate{other, contributions})
	}
}

// examineRelated examines the templates that the plugins' indexes lead to.
func (f *framework) examineRelated() {
	for _, counter := range f.podCounters {
		counter.relatedTemplates(f.examine)
	}
	f.examined = len(f.templatesToExamine())
}

func (f *framework) examineNew() {
	// Past a few new templates, the indexes are quicker.
	const mostInTurn = 24
	templates := f.templatesToExamine()
	if len(templates)-f.examined > mostInTurn {
		f.examineRelated()
	}
	for ; f.examined < len(templates); f.examined++ {
		f.examine(templates[f.examined])
	}
}

// catchUp makes the framework true of the scheduler's state.
func (f *framework) catchUp() {
	s := f.s
	f.examineNew()
	if f.generation != s.nodes.generation {
		f.generation, f.stale = s.nodes.generation, true
		f.refreshColumns()
		for _, observer := range f.nodeObservers {
			observer.nodesChanged()
		}
	}
	if f.stale || f.switches != s.switches || s.read-f.read > f.costOfRecount() {
		f.recount(nil)
	} else {
		f.replay(s.st.Journal[f.read:])
	}
	f.switches, f.read, f.stale = s.switches, s.read, false

	for _, node := range f.nominatedNodes {
		f.touch(node)
	}
	f.nominatedNodes = f.nominatedNodes[:0]
	for i, id := range s.nominated {
		if node := s.st.Pods[id].Nominated; i == 0 || node != f.nominatedNodes[len(f.nominatedNodes)-1] {
			f.nominatedNodes = append(f.nominatedNodes, node)
			f.touch(node)
		}
	}
}

func (f *framework) refreshColumns() {
	for _, column := range f.columns {
		column.refresh(f.s.nodes)
	}
	for _, t := range f.topologies {
		t.refresh(f.s.nodes)
	}
}

// costOfRecount is about how many changes can be replayed in the time that it takes to start afresh.
func (f *framework) costOfRecount() int {
	if nodes := len(f.s.st.Nodes); nodes < f.s.groupFrom || f.grouped() || f.candidates.changes.valid {
		return 4 * nodes
	}
	return 16 + f.counted
}

// recount goes by the state, unless it is given a Rearrangement of it.
func (f *framework) recount(moved *Rearrangement) {
	f.ungroup()
	f.candidates.changes.invalidate()
	for _, t := range f.counts {
		t.reset(&f.s.frameworks.spareCounts)
	}
	f.counted = 0
	for _, r := range f.related {
		f.countPodsWith(r.template.ID, r.contributions, moved)
		if !f.readsBoundLabels {
			for _, bound := range f.s.st.BoundFrom(r.template.ID) {
				f.countPodsWith(bound, r.contributions, moved)
			}
		}
	}
	const podsPerNodeVisit = 8
	f.s.work += int64(f.counted / podsPerNodeVisit)
}

func (f *framework) countPodsWith(template int32, contributions []contribution, moved *Rearrangement) {
	f.counted++
	for id, pod := range f.s.st.PodsWithID(template) {
		f.counted++
		node := pod.Node
		if moved != nil {
			node = moved.nodeOf(id, node)
		}
		if node != cluster.NoNode {
			f.count(contributions, node, 1, pod.Terminating)
		}
	}
}

func (f *framework) replay(changes []cluster.Change) {
	for i := range changes {
		c := &changes[i]
		if c.Node == cluster.NoNode {
			continue
		}
		switch c.Kind {
		case cluster.PodBound:
			f.count(f.contributionsOf(c.Template), c.Node, 1, false)
		case cluster.PodRemoved:
			f.count(f.contributionsOf(c.Template), c.Node, -1, c.Terminating)
		case cluster.PodTerminating:
			f.count(f.contributionsOf(c.Template), c.Node, -1, false)
			f.count(f.contributionsOf(c.Template), c.Node, 1, true)
		case cluster.PodTemplateChanged:
			f.count(f.contributionsOf(c.Was), c.Node, -1, c.Terminating)
			f.count(f.contributionsOf(c.Template), c.Node, 1, c.Terminating)
		case cluster.PodReadinessChanged:
			if len(f.viewers) == 0 {
				continue
			}
		default:
			continue
		}
		f.touch(c.Node)
	}
}

func (f *framework) count(contributions []contribution, node cluster.NodeID, times int32, terminating bool) {
	for _, e := range contributions {
		t := e.counts
		if terminating && t.skipTerminating {
			continue
		}
		t.add(node, e.weight, times)
		if t.scope == everyNode || t.scope == ownDomain && !t.topology.unique {
			f.candidates.changes.invalidate()
		}
	}
}

// touch notes that what was worked out for a node no longer holds.
func (f *framework) touch(node cluster.NodeID) {
	if f.groups != nil {
		f.groups.changes.add(node)
	}
	f.candidates.changes.add(node)
}
