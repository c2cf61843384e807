package check

import (
	"context"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/runner"
)

// read reads every source. The change is never nil, and is to be closed.
func read(ctx context.Context, request Request, options runner.Options) (*change, diag.List) {
	c := &change{hasBase: len(request.Base) > 0}
	if named := slices.Concat(request.Manifests, request.Cluster); len(named) > 0 {
		c.pos.File = named[0]
	}
	if errs := c.openTree(ctx, &request); len(errs) > 0 {
		return c, errs
	}
	errs, baseErrs := c.loadSides(request)
	for _, s := range []*side{&c.after, c.before} {
		if s != nil {
			options.Read(s.cluster.Inputs...)
			options.Read(s.manifests.Inputs...)
		}
	}
	errs = append(errs, c.tolerate(baseErrs)...)
	if len(errs) == 0 && !hasNodes(c.after.cluster) && !hasNodes(c.after.manifests) {
		errs.Addf(diag.Pos{}, "the cluster has no nodes; --cluster takes a snapshot, a kubectl dump with nodes, or a file of kind Cluster")
	}
	return c, errs
}

// loadSides fills in before and after, with all that could be read of each.
func (c *change) loadSides(request Request) (errs, baseErrs diag.List) {
	load := func(errs *diag.List, sources []string, options scenario.SourceOptions) *scenario.Scenario {
		options.Stdin = request.Stdin
		sc, more := scenario.ReadSources(sources, options)
		*errs = append(*errs, more...)
		return sc
	}
	manifests := scenario.SourceOptions{Namespace: request.Namespace, Release: request.Release, Values: request.Values}
	c.after.cluster = load(&errs, request.Cluster, scenario.SourceOptions{Live: true})
	c.after.manifests = load(&errs, request.Manifests, manifests)
	before := c.after
	if c.hasBase {
		// The change may be the one that adds the chart.
		if manifests.MayLackCharts = true; request.BaseValues != nil {
			manifests.Values = request.BaseValues
		}
		before.manifests = load(&baseErrs, request.Base, manifests)
	}
	if len(request.BaseCluster) > 0 && !c.sameClusterInTree(request) {
		before.cluster = load(&baseErrs, request.BaseCluster, scenario.SourceOptions{Live: true})
	}
	if before != c.after {
		c.before = &before
	}
	return errs, baseErrs
}

func hasNodes(sc *scenario.Scenario) bool {
	return slices.ContainsFunc(sc.Start, func(item scenario.Item) bool {
		return item.Nodes != nil || item.Object.Kind == "Node" && item.Object.Group == ""
	})
}
