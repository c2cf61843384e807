package scheduler

import "github.com/schedtest/sched-test/engine/internal/cluster"

// changedNodes says which entries of a per-node cache are out of date: all of them, unless it is valid.
type changedNodes struct {
	valid  bool
	nodes  []cluster.NodeID
	listed []bool
}

func (c *changedNodes) invalidate() { c.valid = false }

func (c *changedNodes) reset(nodes int) {
	c.valid, c.nodes, c.listed = true, c.nodes[:0], zeroed(c.listed, nodes)
}

func (c *changedNodes) add(node cluster.NodeID) {
	if c.valid && !c.listed[node] {
		c.listed[node] = true
		c.nodes = append(c.nodes, node)
	}
}

func (c *changedNodes) drain(update func(cluster.NodeID)) {
	for _, node := range c.nodes {
		c.listed[node] = false
		update(node)
	}
	c.nodes = c.nodes[:0]
}
