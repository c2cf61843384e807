package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/runner"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// fewestNodes bisects for the smallest size of a pool with which the check passes, and gives the
// result at that size. Every workload of the cluster has to run, whatever the base did.
func (c *change) fewestNodes(ctx context.Context, request Request, options runner.Options) runner.Result {
	pool, errs := c.pool(request.FewestNodes)
	if len(errs) > 0 {
		return runner.WithErrors(runner.Result{Name: resultName}, errs)
	}
	if c.before == nil {
		c.unresized = &firstWorld{}
	}
	try := func(size int) runner.Result { return c.resized(pool.Name, size).runGates(ctx, request, options, true) }
	tooFew, size := -1, *pool.Count
	var below runner.Result
	best := try(size)
	for best.Status == runner.Fail && size < limits.Nodes/2 {
		tooFew, below, size = size, best, min(max(2*size, 1), limits.Nodes/2)
		best = try(size)
	}
	if best.Status != runner.Pass {
		if best.Status == runner.Fail {
			// Nobody is going to pay for that size.
			best.Impact = nil
			best.Notes = append(best.Notes, fmt.Sprintf("no size of the pool %s passes; this is the check with %d nodes in it", pool.Name, size))
		}
		return best
	}
	for size-tooFew > 1 {
		middle := tooFew + (size-tooFew)/2
		if result := try(middle); result.Status == runner.Pass {
			size, best = middle, result
		} else {
			tooFew, below = middle, result
		}
	}
	note := fmt.Sprintf("the pool %s needs %s, and has %d", pool.Name, words.Count(size, "node"), *pool.Count)
	if len(below.Failures) > 0 {
		note += fmt.Sprintf("; with %d, %s", tooFew, below.Failures[0].Message)
	}
	best.FewestNodes, best.Notes = &size, slices.Insert(best.Notes, 0, note)
	return best
}

// firstWorld keeps the cluster of the first size that is tried, which is the written one. With no
// base, the impact of every other size is measured from it.
type firstWorld struct{ *sim.World }

// or gives the first world that it was ever given. A nil one keeps none.
func (f *firstWorld) or(w *sim.World) *sim.World {
	if f == nil {
		return w
	}
	f.World = cmp.Or(f.World, w)
	return f.World
}

func (c *change) pool(name string) (found *scenario.NodeGroup, errs diag.List) {
	var names []string
	for _, item := range c.after.cluster.Start {
		if g := item.Nodes; g != nil && g.Count != nil {
			if names = append(names, g.Name); g.Name == name {
				found = g
			}
		}
	}
	if found == nil {
		errs.Addf(diag.Pos{}, "--fewest-nodes %s: no Cluster file has a pool of that name with a count%s", name, diag.Suggest(name, names))
	}
	return found, errs
}

// resized is the change on a cluster whose pool has a fixed size.
func (c *change) resized(pool string, size int) *change {
	other, cluster := c.clone(), *c.after.cluster
	cluster.Start = slices.Clone(cluster.Start)
	for i, item := range cluster.Start {
		if item.Nodes != nil && item.Nodes.Name == pool {
			g := *item.Nodes
			g.Count, g.Autoscale = &size, nil
			cluster.Start[i].Nodes = &g
		}
	}
	other.after.cluster = &cluster
	return other
}
