package scheduler

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// mostApart is how many nodes a plugin may single out. Past that, a cycle visits every node.
const mostApart = 64

// distinguishNodes finds the nodes that no other can stand for in this cycle. It reports false if that may be any.
func (f *framework) distinguishNodes() bool {
	f.regroupApart()
	f.apart = append(f.apart[:0], f.nominatedNodes...)
	few := !slices.ContainsFunc(f.distinguishers, func(d distinguisher) bool { return !d.distinguish() })
	f.regroupApart()
	return few
}

func (f *framework) regroupApart() {
	if f.grouped() {
		for _, node := range f.apart {
			f.groups.changes.add(node)
		}
	}
}

// singleOut has the cycle visit a node by itself. It reports false if there are too many such nodes.
func (f *framework) singleOut(node cluster.NodeID) bool {
	if node != cluster.NoNode && !slices.Contains(f.apart, node) {
		f.apart = append(f.apart, node)
	}
	return len(f.apart) <= len(f.nominatedNodes)+mostApart
}

// distinguishByLabel tells nodes apart by whether they have a label, and by which of some values it has, if any.
func (f *framework) distinguishByLabel(key string, values []string) bool {
	t := f.topology(key)
	return !t.unique || !slices.ContainsFunc(values, func(value string) bool { return !f.singleOut(t.nodeWith(value)) })
}

func (f *framework) appendViews(key []byte, n *nodeInfo) []byte {
	for _, viewer := range f.viewers {
		key = viewer.plugin.appendView(key, n)
	}
	return key
}
