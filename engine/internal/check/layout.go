package check

import (
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/check/delivery"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// layout has the place of each workload, by the name that findings have for it.
type layout map[string]place

type place struct {
	revision cluster.Revision
	// nodes has the node of each pod, sorted.
	nodes []string
}

func layoutOf(st *cluster.State) layout {
	all := layout{}
	for id, w := range topLevel(st) {
		if w.Status.Done && delivery.IsHook(w.Object) {
			continue
		}
		at := place{revision: w.Revision}
		for _, p := range st.PodsUnder(id) {
			if !p.Pending() && !p.Terminating {
				at.nodes = append(at.nodes, st.Nodes[p.Node].Name)
			}
		}
		slices.Sort(at.nodes)
		all[expect.Object(st, id)] = at
	}
	return all
}

// beyond lists the nodes where a place has more pods than another.
func (p place) beyond(other place) (nodes []string) {
	for _, node := range slices.Compact(slices.Clone(p.nodes)) {
		if more := p.podsOn(node) - other.podsOn(node); more == 1 {
			nodes = append(nodes, node)
		} else if more > 1 {
			nodes = append(nodes, fmt.Sprintf("%s (%d)", node, more))
		}
	}
	return nodes
}

func (p place) podsOn(node string) int {
	first, _ := slices.BinarySearch(p.nodes, node)
	return sort.Search(len(p.nodes)-first, func(i int) bool { return p.nodes[first+i] != node })
}

func moves(before, after layout) (lines []string) {
	changed := map[string]bool{}
	for _, sides := range [][2]layout{{before, after}, {after, before}} {
		for name, at := range sides[0] {
			if other, found := sides[1][name]; !found || at.revision != other.revision || !slices.Equal(at.nodes, other.nodes) {
				changed[name] = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		was, existed := before[name]
		now, exists := after[name]
		var what []string
		switch {
		case !existed:
			what = append(what, "is new")
		case !exists:
			what = append(what, "is pruned")
		case was.revision != now.revision:
			what = append(what, "has a new template")
		}
		switch from, to := was.beyond(now), now.beyond(was); {
		case from != nil && to != nil:
			what = append(what, fmt.Sprintf("moves from %s to %s", words.Some(from, mostNames), words.Some(to, mostNames)))
		case from != nil:
			what = append(what, "leaves "+words.Some(from, mostNames))
		case to != nil:
			what = append(what, "lands on "+words.Some(to, mostNames))
		}
		lines = append(lines, name+" "+strings.Join(what, " and "))
	}
	return lines
}
