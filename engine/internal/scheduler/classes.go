package scheduler

import (
	"encoding/binary"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// classes number the nodes so that two of a class have the same scores in some columns and lie in the
// same domains, apart from domains of a single node. One that is gone, or that a column rejects, has noGroup.
// Frameworks with the same columns, topologies and viewers share them.
type classes struct {
	generation int64
	of         []int32
	ids        map[string]int32
	// unique has the keys of the topologies that were so when the nodes were numbered.
	unique []string
	// shared is set once they have served a second framework, or another state. Only then can an index pay.
	shared bool
	index  *loadIndex
}

func (f *framework) nodeClasses() *classes {
	if f.classes == nil {
		f.classes = f.findClasses()
	}
	if f.classes.generation != f.s.nodes.generation {
		f.classify(f.classes)
	}
	return f.classes
}

func (f *framework) findClasses() *classes {
	nodes, name := f.s.nodes, f.s.key[:0]
	for _, columns := range [][]*specColumn{f.filterColumns, f.scoreColumns} {
		name = appendInt(name, int32(len(columns)))
		for _, column := range columns {
			name = appendInt(name, column.id)
		}
	}
	name = appendInt(name, int32(len(f.viewers)))
	for _, viewer := range f.viewers {
		name = appendInt(name, int32(viewer.id))
	}
	for _, t := range f.topologies {
		name = append(append(name, t.key...), ',')
	}
	f.s.key = name
	c := nodes.classes[string(name)]
	if c == nil {
		if len(nodes.classes) >= 2*cacheLimit(len(nodes.specs)) {
			clear(nodes.classes)
		}
		c = &classes{generation: -1}
		nodes.classes[string(name)] = c
	}
	return c
}

func (f *framework) classify(c *classes) {
	nodes := f.s.nodes
	var unique []string
	for _, t := range f.topologies {
		if t.unique {
			unique = append(unique, t.key)
		}
	}
	if c.ids == nil || !slices.Equal(unique, c.unique) {
		c.of, c.ids, c.unique, c.index = c.of[:0], map[string]int32{}, unique, nil
	}
	known := len(c.of)
	c.of = extended(c.of, len(nodes.specs))
	for node := range nodes.changedSince(c.generation, known) {
		c.of[node] = f.classOf(node, c.ids)
	}
	c.generation = nodes.generation
}

func (f *framework) classOf(node cluster.NodeID, ids map[string]int32) int32 {
	if f.s.nodes.specs[node] == nil || slices.ContainsFunc(f.filterColumns, func(column *specColumn) bool { return column.rejects(node) }) {
		return noGroup
	}
	key := f.s.key[:0]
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
	f.s.key = key
	id, known := ids[string(key)]
	if !known {
		id = int32(len(ids))
		ids[string(key)] = id
	}
	return id
}
