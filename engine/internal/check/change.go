// Package check turns a change to manifests into a scenario, and checks that with no expectations:
// every pod must get a node, and every rollout must finish.
package check

import (
	"cmp"
	"io"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

// Request is engine.Change, which documents its fields.
type Request struct {
	Cluster, Manifests []string
	Base, BaseCluster  []string
	Namespace          string
	Release            string
	Values             []string
	BaseValues         []string
	Stdin              io.Reader
	Survive            []string
	AtMax              bool
	FailOnWarn         bool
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
}

func read(s Request) (*change, diag.List) {
	var errs diag.List
	load := func(sources []string, options scenario.SourceOptions) *scenario.Scenario {
		options.Stdin = s.Stdin
		sc, more := scenario.ReadSources(sources, options)
		errs = append(errs, more...)
		return sc
	}
	c := &change{hasBase: len(s.Base) > 0, after: side{
		cluster:   load(s.Cluster, scenario.SourceOptions{Live: true}),
		manifests: load(s.Manifests, scenario.SourceOptions{Namespace: s.Namespace, Release: s.Release, Values: s.Values}),
	}}
	if named := slices.Concat(s.Manifests, s.Cluster); len(named) > 0 {
		c.pos.File = named[0]
	}
	if c.hasBase || len(s.BaseCluster) > 0 {
		c.before = new(c.after)
	}
	if c.hasBase {
		if s.BaseValues == nil {
			s.BaseValues = s.Values
		}
		// The change may be the one that adds the chart.
		c.before.manifests = load(s.Base, scenario.SourceOptions{Namespace: s.Namespace, Release: s.Release, Values: s.BaseValues, MayLackCharts: true})
	}
	if len(s.BaseCluster) > 0 {
		c.before.cluster = load(s.BaseCluster, scenario.SourceOptions{Live: true})
	}
	if len(errs) == 0 && !hasNodes(c.after.cluster) && !hasNodes(c.after.manifests) {
		errs.Addf(diag.Pos{}, "the cluster has no nodes; --cluster takes a snapshot, a kubectl dump with nodes, or a file of kind Cluster")
	}
	return c, errs
}

func hasNodes(sc *scenario.Scenario) bool {
	return slices.ContainsFunc(sc.Start, func(item scenario.Item) bool {
		return item.Nodes != nil || item.Object.Kind == "Node" && item.Object.Group == ""
	})
}

// start is a scenario that only sets up the side's cluster.
func (s side) start(pos diag.Pos) *scenario.Scenario {
	sc := *s.cluster
	sc.Pos, sc.Name = pos, resultName
	sc.Scheduler = cmp.Or(s.manifests.Scheduler, sc.Scheduler)
	return &sc
}

func objectsOf(sc *scenario.Scenario) (objects []*api.Object) {
	for _, item := range sc.Start {
		if item.Object != nil {
			objects = append(objects, item.Object)
		}
	}
	return objects
}

func keysOf(sc *scenario.Scenario) map[api.Key]bool {
	keys := map[api.Key]bool{}
	for _, o := range objectsOf(sc) {
		keys[o.Key] = true
	}
	return keys
}

// dropped lists what the base has and the manifests do not.
func (c *change) dropped() (keys []api.Key) {
	kept := keysOf(c.after.manifests)
	for _, o := range objectsOf(c.before.manifests) {
		if !kept[o.Key] {
			keys = append(keys, o.Key)
		}
	}
	return keys
}
