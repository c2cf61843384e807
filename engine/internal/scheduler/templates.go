package scheduler

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// templateTable holds what follows from the templates alone.
type templateTable struct {
	all, unbound []*cluster.Template
	// priorities has each that occurs, lowest first.
	priorities []int32
	indexes    []templateIndex
	// representatives is by template ID, with nil until one is asked for. byDigest is by what siblings have in common.
	representatives []*cluster.Template
	byDigest        map[xxh3.Uint128]*cluster.Template
}

// A templateIndex is what a plugin keeps about all templates, so that a new framework need not examine each.
type templateIndex interface {
	// add is called in the order of IDs.
	add(t *cluster.Template)
}

func newTemplateTable() *templateTable {
	return &templateTable{byDigest: map[xxh3.Uint128]*cluster.Template{}}
}

func (x *templateTable) follow(st *cluster.State) {
	known := len(x.all)
	if x.all = st.Templates(); len(x.all) == known {
		return
	}
	x.representatives = extended(x.representatives, len(x.all))
	for _, t := range x.all[known:] {
		if t.Unbound == t {
			x.unbound = append(x.unbound, t)
		}
		if i, known := slices.BinarySearch(x.priorities, t.Priority); !known {
			x.priorities = slices.Insert(x.priorities, i, t.Priority)
		}
		for _, index := range x.indexes {
			index.add(t)
		}
	}
}

// templateIndexOf gives the index of some type, which is built on first use.
func templateIndexOf[T any, P interface {
	*T
	templateIndex
}](x *templateTable) P {
	if index, found := firstOfType[P](x.indexes); found {
		return index
	}
	index := P(new(T))
	for _, t := range x.all {
		index.add(t)
	}
	x.indexes = append(x.indexes, index)
	return index
}
