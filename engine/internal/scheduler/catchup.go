package scheduler

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// examine works out how the pods of another template bear on this one.
func (f *framework) examine(other *cluster.Template) {
	if _, known := f.contributions[other]; known {
		return
	}
	f.s.work++
	var contributions []contribution
	for _, counter := range f.podCounters {
		contributions = counter.appendContributions(contributions, other)
	}
	if len(contributions) > 0 {
		if f.contributions == nil {
			f.contributions = map[*cluster.Template][]contribution{}
		}
		f.contributions[other] = contributions
		f.related = append(f.related, other)
	}
}

// examineRelated examines the templates that the plugins' indexes lead to.
func (f *framework) examineRelated() {
	for _, counter := range f.podCounters {
		counter.relatedTemplates(f.examine)
	}
	f.examined = len(f.s.st.Templates())
}

func (f *framework) examineNew() {
	// Past a few new templates, the indexes are quicker.
	const mostInTurn = 24
	templates := f.s.st.Templates()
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
		for _, column := range f.columns {
			column.refresh(s.nodes)
		}
		for _, t := range f.topologies {
			t.refresh(s.nodes)
		}
		for _, observer := range f.nodeObservers {
			observer.nodesChanged()
		}
	}
	if f.stale || f.switches != s.switches || s.read-f.read > f.costOfRecount() {
		f.recount()
	} else {
		f.replay(s.st.Journal[f.read:])
	}
	f.switches, f.read, f.stale = s.switches, s.read, false

	for _, node := range f.nominatedNodes {
		f.touch(node)
	}
	f.nominatedNodes = f.nominatedNodes[:0]
	for _, id := range s.nominated {
		if node := s.st.Pods[id].Nominated; !slices.Contains(f.nominatedNodes, node) {
			f.nominatedNodes = append(f.nominatedNodes, node)
			f.touch(node)
		}
	}
}

// costOfRecount is about how many changes can be replayed in the time that it takes to start afresh.
func (f *framework) costOfRecount() int {
	if nodes := len(f.s.st.Nodes); nodes < f.s.groupFrom || f.grouped() || f.candidates.changes.valid {
		return 4 * nodes
	}
	return 16 + f.counted
}

func (f *framework) recount() {
	f.ungroup()
	f.candidates.changes.invalidate()
	for _, t := range f.counts {
		t.reset(&f.s.frameworks.spareCounts)
	}
	visited := len(f.related)
	for _, t := range f.related {
		contributions := f.contributions[t]
		for _, pod := range f.s.st.PodsWith(t) {
			visited++
			if pod.Node != cluster.NoNode {
				f.count(contributions, pod.Node, 1, pod.Terminating)
			}
		}
	}
	const podsPerNodeVisit = 8
	f.counted = visited
	f.s.work += int64(visited / podsPerNodeVisit)
}

func (f *framework) replay(changes []cluster.Change) {
	for i := range changes {
		c := &changes[i]
		if c.Node == cluster.NoNode {
			continue
		}
		switch c.Kind {
		case cluster.PodBound:
			f.count(f.contributions[c.Template], c.Node, 1, false)
		case cluster.PodRemoved:
			f.count(f.contributions[c.Template], c.Node, -1, c.Terminating)
		case cluster.PodTerminating:
			f.count(f.contributions[c.Template], c.Node, -1, false)
			f.count(f.contributions[c.Template], c.Node, 1, true)
		case cluster.PodTemplateChanged:
			f.count(f.contributions[c.Was], c.Node, -1, c.Terminating)
			f.count(f.contributions[c.Template], c.Node, 1, c.Terminating)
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
