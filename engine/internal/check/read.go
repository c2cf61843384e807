package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/runner"
	"github.com/schedtest/sched-test/engine/internal/sim"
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
	errs, baseErrs := c.loadSides(request, options.Settings())
	for _, s := range []*side{&c.after, c.before} {
		if s != nil {
			options.Read(s.cluster.Inputs...)
			options.Read(s.manifests.Inputs...)
		}
	}
	errs = append(errs, c.tolerate(baseErrs)...)
	if len(errs) == 0 && !hasNodes(c.after.cluster) && !hasNodes(c.after.manifests) {
		errs = whyNoNodes(slices.Concat(c.after.cluster.Start, c.after.manifests.Start))
	}
	return c, errs
}

// loadSides fills in before and after, with all that could be read of each.
func (c *change) loadSides(request Request, settings scenario.Settings) (errs, baseErrs diag.List) {
	c.after.cluster, errs = scenario.ReadCluster(request.Cluster, request.Stdin, settings)
	before := c.after
	if len(request.BaseCluster) > 0 && !c.sameClusterInTree(request) {
		if before.cluster, baseErrs = scenario.ReadCluster(request.BaseCluster, request.Stdin, settings); len(baseErrs) > 0 {
			before.cluster, c.lostBaseCluster = c.after.cluster, true
		}
	}
	manifests := scenario.Change{
		Settings: settings, Namespace: request.Namespace, Release: request.Release, Set: request.Set, APIVersions: request.APIVersions, Stdin: request.Stdin,
		Head: scenario.Manifests{Sources: request.Manifests, Values: request.Values, Cluster: c.after.cluster},
	}
	if c.hasBase {
		manifests.Base = &scenario.Manifests{Sources: request.Base, Values: request.Values, Cluster: before.cluster, Root: request.BaseFolder}
		if request.BaseValues != nil {
			manifests.Base.Values = request.BaseValues
		}
	}
	head, base := manifests.Read()
	c.after.manifests, before.manifests = head.Scenario, cmp.Or(base.Scenario, head.Scenario)
	errs, baseErrs = append(errs, head.Errs...), slices.Concat(base.Errs, baseErrs)
	if before != c.after {
		c.before = &before
	}
	return errs, baseErrs
}

func hasNodes(sc *scenario.Scenario) bool {
	return slices.ContainsFunc(sc.Start, func(item scenario.Item) bool {
		return item.Nodes != nil || item.Object.Kind == "Node" && item.Object.Group == "" || sim.AddsNodes(item)
	})
}

// whyNoNodes blames a NodePool that cannot be read, even one of the cluster, which is otherwise no error.
func whyNoNodes(items []scenario.Item) (errs diag.List) {
	for _, item := range items {
		if item.Object != nil && item.Object.GroupKind() == cluster.NodePools {
			underTest := *item.Object
			underTest.Live = false
			errs = append(errs, sim.ValidateAutoscaler(&underTest)...)
		}
	}
	if len(errs) == 0 {
		errs.Addf(diag.Pos{}, "the cluster has no nodes; --cluster takes a snapshot, a kubectl dump with nodes, or a file of kind Cluster")
	}
	return errs
}
