package scheduler

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// specColumn caches a plugin's result for each node, where that follows from the node's spec.
// Most templates of a cluster share a few columns.
type specColumn struct {
	id         int32
	plugin     specPlugin
	generation int64
	results    []specResult
}

// A specPlugin reads nothing of the cluster but one node's object. The factory hands it to framework.column.
type specPlugin interface {
	// Filter gives the reason why the node cannot take the pod, if any. Preemption cannot help there.
	Filter(node *corev1.Node) (reason string)
	Score(node *corev1.Node) int64
}

// filterOnly is embedded by a specPlugin that does not score.
type filterOnly struct{}

func (filterOnly) Score(*corev1.Node) int64 { return 0 }

type specResult struct {
	reason string
	score  int64
}

// columnKey holds all that a column's results depend on, besides the node.
type columnKey struct {
	plugin  string
	profile *profile
	inputs  string
}

// column finds the column of a key, or makes it. The framework keeps it current.
func (f *framework) column(key columnKey, newPlugin func() specPlugin) *specColumn {
	t := f.s.nodes
	c := t.columns[key]
	if c == nil {
		if len(t.columns) >= 4*cacheLimit(len(t.specs)) {
			clear(t.columns)
			f.s.frameworks.clear()
		}
		t.columnsMade++
		c = &specColumn{id: t.columnsMade, plugin: newPlugin()}
		t.columns[key] = c
	}
	if !slices.Contains(f.columns, c) {
		f.columns = append(f.columns, c)
	}
	return c
}

func (c *specColumn) refresh(nodes *nodeTable) {
	if c.generation == nodes.generation {
		return
	}
	known := len(c.results)
	c.results = extended(c.results, len(nodes.specs))
	for node := range nodes.changedSince(c.generation, known) {
		if c.results[node] = (specResult{}); nodes.specs[node] != nil {
			object := nodes.specs[node].Object
			c.results[node] = specResult{c.plugin.Filter(object), c.plugin.Score(object)}
		}
	}
	c.generation = nodes.generation
}

func (c *specColumn) rejects(node cluster.NodeID) bool { return c.results[node].reason != "" }

func (c *specColumn) Filter(n *nodeInfo) code {
	if reason := c.results[n.id].reason; reason != "" {
		return n.reject(unresolvable, reason)
	}
	return success
}

func (c *specColumn) Score(n *nodeInfo) int64 { return c.results[n.id].score }

// marshalled is some fields of a pod, as part of a columnKey.
func marshalled(spec *corev1.PodSpec) string {
	// Generated marshallers write maps in key order, and fail on nothing that a PodSpec can hold.
	content, _ := spec.Marshal()
	return string(content)
}
