package scheduler

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// catalogTable holds what follows from the objects that the plugins' factories read.
type catalogTable struct {
	version int64
	// lists is in the order of Config.readsKinds.
	lists   [][]*api.Object
	indexes []catalogIndex
}

// A catalogIndex is what a plugin keeps about its readsKinds, for all its frameworks.
type catalogIndex interface {
	build(st *cluster.State)
}

// follow reports whether an object of those kinds has changed, and if so drops the indexes.
func (c *catalogTable) follow(st *cluster.State, kinds []schema.GroupKind) (changed bool) {
	if c.version == st.ObjectVersion {
		return false
	}
	if c.version = st.ObjectVersion; c.lists == nil {
		c.lists = make([][]*api.Object, len(kinds))
	}
	for i, kind := range kinds {
		if list := st.Objects(kind); !slices.Equal(list, c.lists[i]) {
			c.lists[i], c.indexes, changed = slices.Clone(list), nil, true
		}
	}
	return changed
}

// catalogIndexOf gives the index of some type, which is built on first use.
func catalogIndexOf[T any, P interface {
	*T
	catalogIndex
}](s *Scheduler) P {
	if index, found := firstOfType[P](s.catalog.indexes); found {
		return index
	}
	index := P(new(T))
	index.build(s.st)
	s.catalog.indexes = append(s.catalog.indexes, index)
	return index
}
