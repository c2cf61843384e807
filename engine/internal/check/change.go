// Package check turns a change to manifests into a scenario, and checks that with no expectations:
// every pod must get a node, and every rollout must finish.
package check

import (
	"cmp"
	"io"
	"maps"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/checkout"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

// Request is engine.Change, which documents its fields.
type Request struct {
	Cluster, Manifests  []string
	Base, BaseCluster   []string
	BaseRef, BaseFolder string
	Namespace           string
	Release             string
	Values              []string
	BaseValues          []string
	Set                 []string
	APIVersions         []string
	Stdin               io.Reader
	Survive             []string
	AtMax               bool
	FewestNodes         string
	FailOnWarn          bool
}

// side is a cluster and its manifests, before the change or after it.
type side struct{ cluster, manifests *scenario.Scenario }

// change is what the sources hold.
type change struct {
	// before is nil with no base of either kind. What has no base of its own is the same on both sides.
	before  *side
	after   side
	hasBase bool
	pos     diag.Pos
	// tree is the other version of the repository that the base was read from, or nil.
	tree *checkout.Tree
	// baseErrors made the check leave out a part of the base.
	baseErrors diag.List
	// lostBaseCluster means that the cluster before the change had errors. Whatever fails may then
	// be the new cluster's doing, so the base is rolled out from and excuses nothing.
	lostBaseCluster bool
	notes           []string
	// unresized is set only for --fewest-nodes with no base.
	unresized *firstWorld
}

// clone is a change whose base can shrink by itself.
func (c *change) clone() *change {
	other := *c
	if other.baseErrors = slices.Clip(c.baseErrors); c.before != nil {
		other.before = new(*c.before)
	}
	return &other
}

func (c *change) changesCluster() bool { return c.before != nil && c.before.cluster != c.after.cluster }

// editedInCluster has the objects that the change adds to the cluster's own files, or edits there.
func (c *change) editedInCluster() map[api.Key]*api.Object {
	if !c.changesCluster() {
		return nil
	}
	return edited(objectsOf(c.before.cluster), objectsOf(c.after.cluster))
}

func edited(before, after []*api.Object) map[api.Key]*api.Object {
	previous, all := byKey(before), byKey(after)
	maps.DeleteFunc(all, func(key api.Key, o *api.Object) bool { return previous[key] != nil && previous[key].SameAs(o) })
	return all
}

// base lists the manifests before the change.
func (c *change) base() []*api.Object {
	if !c.hasBase {
		return nil
	}
	return objectsOf(c.before.manifests)
}

// start is a scenario that only sets up the side's cluster.
func (s side) start(pos diag.Pos) *scenario.Scenario {
	sc := *s.cluster
	sc.Pos, sc.Name, sc.Unchecked = pos, resultName, nil
	sc.Scheduler = cmp.Or(s.manifests.Scheduler, sc.Scheduler)
	return &sc
}

func objectsOf(sc *scenario.Scenario) []*api.Object { return scenario.Objects(sc.Start) }

// inCluster has the objects of the side's cluster that its manifests have too.
func (s side) inCluster() map[api.Key]*api.Object {
	declared, found := byKey(objectsOf(s.manifests)), map[api.Key]*api.Object{}
	// Most of a snapshot is of other kinds, and a kind is much quicker to look up than a key.
	kinds := map[string]bool{}
	for key := range declared {
		kinds[key.Kind] = true
	}
	for _, item := range s.cluster.Start {
		if o := item.Object; o != nil && kinds[o.Kind] && declared[o.Key] != nil {
			found[o.Key] = o
		}
	}
	return found
}

func itemsOf(objects []*api.Object) []scenario.Item {
	items := make([]scenario.Item, len(objects))
	for i, o := range objects {
		items[i].Object = o
	}
	return items
}

// byKey has the last of the objects with each key, which is the one that stays.
func byKey(objects []*api.Object) map[api.Key]*api.Object {
	index := make(map[api.Key]*api.Object, len(objects))
	for _, o := range objects {
		index[o.Key] = o
	}
	return index
}
