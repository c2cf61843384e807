package scheduler

import (
	"encoding/binary"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// grouping sorts the nodes that pass the filters of onlyItsColumn and onlyTheNode into groups.
// Within a group every other filter gives the same result and every normalized scorer the same
// score, so a cycle need only visit the member with the best plain score.
type grouping struct {
	changes changedNodes
	classes *classes
	ranks   []int32
	// own are the counts whose domains are single nodes.
	own []*domainCounts

	// The first groups are one for each class, for nodes that have no view and count nothing in their own counts.
	groups []*group
	byKey  map[string]*group
	key    []byte
	// homes and places are by node: its group, if it has one, and where it is in that group's heap.
	homes  []int32
	places []int32
}

const noGroup = -1

// addFeasibleGroups is addIfFeasible for every node, at the cost of those that changed and one for each group.
func (f *framework) addFeasibleGroups() {
	s := f.s
	if f.groups == nil {
		if f.groups = s.frameworks.spareGroups.take(); f.groups == nil {
			f.groups = &grouping{byKey: map[string]*group{}}
		}
		f.groups.changes.invalidate()
	}
	g := f.groups
	// Views come and go, and leave empty groups behind.
	if g.changes.valid && len(g.byKey) <= 2*len(g.homes) {
		g.changes.drain(f.regroup)
	} else {
		f.groupAll()
	}
	for _, group := range g.groups {
		if len(group.members) == 0 {
			continue
		}
		if best := group.members[0]; f.runFilterPlugins(s.at(best.node)) == success {
			total := best.score + sumScores(f.groupScorers, s.at(best.node))
			s.feasible = append(s.feasible, feasibleNode{node: best.node, size: int32(len(group.members)), total: total, group: group})
		}
	}
	for _, node := range f.apart {
		f.addIfFeasible(node)
	}
}

func (f *framework) grouped() bool { return f.groups != nil && f.groups.changes.valid }

func (f *framework) ungroup() {
	if f.groups != nil {
		f.groups.changes.invalidate()
	}
}

func (f *framework) groupAll() {
	g, nodes := f.groups, f.s.nodes
	count := len(nodes.specs)
	g.changes.reset(count)
	g.classes, g.ranks = f.nodeClasses(), nodes.order.ranks()
	g.homes, g.places = resized(g.homes, count), resized(g.places, count)
	g.own, g.groups = g.own[:0], g.groups[:0]
	for _, t := range f.counts {
		if t.topology.unique {
			g.own = append(g.own, t)
		}
	}
	clear(g.byKey)
	for range len(g.classes.ids) {
		g.newGroup()
	}
	for id := range cluster.NodeID(count) {
		if home, m := f.membership(id); home != nil {
			g.places[id] = int32(len(home.members))
			home.members = append(home.members, m)
		}
	}
	for _, group := range g.groups {
		group.order()
	}
	f.s.work += int64(count)
	f.searched = 0
}

func (f *framework) regroup(node cluster.NodeID) {
	g := f.groups
	if home := g.homes[node]; home != noGroup {
		g.groups[home].remove(node)
	}
	if home, m := f.membership(node); home != nil {
		home.add(m)
	}
	f.s.work++
}

// membership decides a node's group, if any.
func (f *framework) membership(node cluster.NodeID) (*group, member) {
	g := f.groups
	g.homes[node] = noGroup
	if g.classes.of[node] == noGroup || slices.Contains(f.apart, node) {
		return nil, member{}
	}
	n := f.s.at(node)
	for _, plugin := range f.nodeFilters {
		if plugin.Filter(n) != success {
			return nil, member{}
		}
	}
	home := f.groupOf(n)
	g.homes[node] = home.index
	return home, member{sumScores(f.nodeScorers, n), g.ranks[node], node}
}

func (f *framework) groupOf(n *nodeInfo) *group {
	g := f.groups
	class, plain := g.classes.of[n.id], len(f.viewers) == 0
	for _, t := range g.own {
		count, _ := t.inDomainOf(n.id)
		plain = plain && count == 0
	}
	if plain {
		return g.groups[class]
	}
	g.key = f.appendViews(appendInt(g.key[:0], class), n)
	for _, t := range g.own {
		count, _ := t.inDomainOf(n.id)
		g.key = appendInt(g.key, count)
	}
	found := g.byKey[string(g.key)]
	if found == nil {
		found = g.newGroup()
		g.byKey[string(g.key)] = found
	}
	return found
}

// newGroup reuses the memory of a group from before the last groupAll, if there is one.
func (g *grouping) newGroup() *group {
	i := len(g.groups)
	g.groups = slices.Grow(g.groups, 1)[:i+1]
	if g.groups[i] == nil {
		g.groups[i] = &group{}
	}
	*g.groups[i] = group{index: int32(i), members: g.groups[i].members[:0], places: g.places}
	return g.groups[i]
}

func appendInt(key []byte, n int32) []byte { return binary.LittleEndian.AppendUint32(key, uint32(n)) }
