package check

import (
	"fmt"
	"maps"
	"slices"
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
	// pods counts them by node.
	pods map[string]int
}

func layoutOf(st *cluster.State) layout {
	all := layout{}
	for id, w := range topLevel(st) {
		if w.Status.Done && delivery.IsHook(w.Object) {
			continue
		}
		at := place{w.Revision, map[string]int{}}
		for _, p := range st.PodsUnder(id) {
			if !p.Pending() && !p.Terminating {
				at.pods[st.Nodes[p.Node].Name]++
			}
		}
		all[expect.Object(st, id)] = at
	}
	return all
}

// beyond lists the nodes where a place has more pods than another.
func (p place) beyond(other place) (nodes []string) {
	for _, node := range slices.Sorted(maps.Keys(p.pods)) {
		if more := p.pods[node] - other.pods[node]; more == 1 {
			nodes = append(nodes, node)
		} else if more > 1 {
			nodes = append(nodes, fmt.Sprintf("%s (%d)", node, more))
		}
	}
	return nodes
}

func moves(before, after layout) (lines []string) {
	either := maps.Clone(after)
	maps.Copy(either, before)
	for _, name := range slices.Sorted(maps.Keys(either)) {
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
		if what != nil {
			lines = append(lines, name+" "+strings.Join(what, " and "))
		}
	}
	return lines
}
