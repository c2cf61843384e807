package check

import (
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/check/delivery"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// place is where a workload's pods are.
type place struct {
	exists   bool
	revision cluster.Revision
	// nodes has the node of each pod, sorted.
	nodes []string
}

// placeOf reuses the memory of an earlier place.
func placeOf(st *cluster.State, key api.Key, earlier place) place {
	at, id := place{nodes: earlier.nodes[:0]}, st.WorkloadAt(key)
	if id == cluster.NoWorkload {
		return at
	}
	w := &st.Workloads[id]
	if w.Parent != cluster.NoWorkload || w.Status.Done && delivery.IsHook(w.Object) {
		return at
	}
	at.exists, at.revision = true, w.Revision
	for _, p := range st.PodsUnder(id) {
		if !p.Pending() && !p.Terminating {
			at.nodes = append(at.nodes, st.Nodes[p.Node].Name)
		}
	}
	slices.Sort(at.nodes)
	return at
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

// moves has a line for each workload whose place differs, in the order of their names.
func moves(before, after *cluster.State) (lines []string) {
	changes := map[string]string{}
	var was, now place
	compare := func(st *cluster.State, id cluster.WorkloadID) {
		key := st.Workloads[id].Key
		was, now = placeOf(before, key, was), placeOf(after, key, now)
		if was.exists != now.exists || was.revision != now.revision || !slices.Equal(was.nodes, now.nodes) {
			changes[expect.Object(st, id)] = describeMove(was, now)
		}
	}
	for id := range topLevel(after) {
		compare(after, id)
	}
	for id, w := range topLevel(before) {
		if later := after.WorkloadAt(w.Key); later == cluster.NoWorkload || after.Workloads[later].Parent != cluster.NoWorkload {
			compare(before, id)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		lines = append(lines, name+" "+changes[name])
	}
	return lines
}

func describeMove(was, now place) string {
	var what []string
	switch {
	case !was.exists:
		what = append(what, "is new")
	case !now.exists:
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
	return strings.Join(what, " and ")
}
