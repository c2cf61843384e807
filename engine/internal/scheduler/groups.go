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

	// The first groups are one for each class, for nodes that count nothing in their own counts.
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
	if g.changes.valid {
		g.changes.drain(f.regroup)
	} else {
		f.groupAll()
	}
	for _, group := range g.groups {
		if len(group.members) == 0 {
			continue
		}
		if best := group.members[0]; f.runFilterPlugins(s.at(best.node)) == success {
			s.feasible = append(s.feasible, feasibleNode{best.node, int32(len(group.members)), best.score, group})
		}
	}
	for _, node := range f.nominatedNodes {
		f.addIfFeasible(node)
	}
}

func (f *framework) groupAll() {
	g, nodes := f.groups, f.s.nodes
	count := len(nodes.specs)
	g.changes.reset(count)
	g.classes, g.ranks = f.nodeClasses(), nodes.nameRanks()
	g.homes, g.places = resized(g.homes, count), resized(g.places, count)
	g.own, g.groups = g.own[:0], g.groups[:0]
	for _, t := range f.counts {
		if t.topology.unique {
			g.own = append(g.own, t)
		}
	}
	clear(g.byKey)
	for range g.classes.count {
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

// membership decides a node's group, if any. One with a nominated pod is like no other.
func (f *framework) membership(node cluster.NodeID) (*group, member) {
	g := f.groups
	g.homes[node] = noGroup
	if g.classes.of[node] == noGroup || slices.Contains(f.nominatedNodes, node) {
		return nil, member{}
	}
	n := f.s.at(node)
	for _, plugin := range f.nodeFilters {
		if plugin.Filter(n) != success {
			return nil, member{}
		}
	}
	home := g.groupOf(node)
	g.homes[node] = home.index
	return home, member{f.plainScore(n), g.ranks[node], node}
}

func (g *grouping) groupOf(node cluster.NodeID) *group {
	class := g.classes.of[node]
	for _, t := range g.own {
		if count, _ := t.inDomainOf(node); count != 0 {
			return g.groupByCounts(class, node)
		}
	}
	return g.groups[class]
}

func (g *grouping) groupByCounts(class int32, node cluster.NodeID) *group {
	g.key = appendInt(g.key[:0], class)
	for _, t := range g.own {
		count, _ := t.inDomainOf(node)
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

// classes number the nodes so that two of a class have the same scores in the columns and lie in the
// same domains, apart from domains of a single node. One that is gone, or that a column rejects, has noGroup.
type classes struct {
	generation int64
	of         []int32
	count      int
}

func (f *framework) nodeClasses() *classes {
	nodes := f.s.nodes
	var name []byte
	for _, columns := range [][]*specColumn{f.filterColumns, f.scoreColumns} {
		name = appendInt(name, int32(len(columns)))
		for _, column := range columns {
			name = appendInt(name, column.id)
		}
	}
	for _, t := range f.topologies {
		name = append(append(name, t.key...), ',')
	}
	c := nodes.classes[string(name)]
	if c == nil {
		if len(nodes.classes) >= 4*cacheLimit(len(nodes.specs)) {
			clear(nodes.classes)
		}
		c = &classes{}
		nodes.classes[string(name)] = c
	}
	if c.generation != nodes.generation {
		f.classify(c)
	}
	return c
}

func (f *framework) classify(c *classes) {
	nodes := f.s.nodes
	c.generation, c.of = nodes.generation, resized(c.of, len(nodes.specs))
	ids := map[string]int32{}
	var key []byte
	for node := range cluster.NodeID(len(nodes.specs)) {
		if nodes.specs[node] == nil || slices.ContainsFunc(f.filterColumns, func(column *specColumn) bool { return column.rejects(node) }) {
			c.of[node] = noGroup
			continue
		}
		key = key[:0]
		for _, column := range f.scoreColumns {
			key = binary.AppendVarint(key, column.results[node].score)
		}
		for _, t := range f.topologies {
			domain := t.domains[node]
			if t.unique && domain != noDomain {
				domain = blankDomain
			}
			key = appendInt(key, domain)
		}
		id, known := ids[string(key)]
		if !known {
			id = int32(len(ids))
			ids[string(key)] = id
		}
		c.of[node] = id
	}
	c.count = len(ids)
}

func appendInt(key []byte, n int32) []byte { return binary.LittleEndian.AppendUint32(key, uint32(n)) }
