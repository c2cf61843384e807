package scheduler

import "github.com/schedtest/sched-test/engine/internal/cluster"

// group is a binary heap of alike nodes. The first has the best plain score, and of those the first name.
// It is written out because container/heap's indirect calls would dominate the grouping of a large cluster.
type group struct {
	index   int32
	members []member
	// places is the grouping's.
	places []int32
}

type member struct {
	score int64
	rank  int32
	node  cluster.NodeID
}

func (m member) before(other member) bool {
	return m.score > other.score || m.score == other.score && m.rank < other.rank
}

func (g *group) order() {
	for i := len(g.members)/2 - 1; i >= 0; i-- {
		g.sink(i, g.members[i])
	}
}

func (g *group) add(m member) {
	g.members = append(g.members, m)
	g.rise(len(g.members)-1, m)
}

func (g *group) remove(node cluster.NodeID) {
	i, end := int(g.places[node]), len(g.members)-1
	last := g.members[end]
	g.members = g.members[:end]
	switch {
	case i == end:
	case i > 0 && last.before(g.members[(i-1)/2]):
		g.rise(i, last)
	default:
		g.sink(i, last)
	}
}

func (g *group) put(i int, m member) { g.members[i], g.places[m.node] = m, int32(i) }

func (g *group) rise(i int, m member) {
	for ; i > 0 && m.before(g.members[(i-1)/2]); i = (i - 1) / 2 {
		g.put(i, g.members[(i-1)/2])
	}
	g.put(i, m)
}

func (g *group) sink(i int, m member) {
	for child := 2*i + 1; child < len(g.members); i, child = child, 2*child+1 {
		if child+1 < len(g.members) && g.members[child+1].before(g.members[child]) {
			child++
		}
		if !g.members[child].before(m) {
			break
		}
		g.put(i, g.members[child])
	}
	g.put(i, m)
}

// appendBest lists the members at i and below it that have the best score.
func (g *group) appendBest(nodes []cluster.NodeID, i int) []cluster.NodeID {
	if i >= len(g.members) || g.members[i].score != g.members[0].score {
		return nodes
	}
	return g.appendBest(g.appendBest(append(nodes, g.members[i].node), 2*i+1), 2*i+2)
}
