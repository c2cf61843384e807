package check

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/runner"
)

func TestImpact(t *testing.T) {
	pool := clusterFile("nodes: [{name: old, cpu: 100m}, {name: pool, price: 0.1, autoscale: {min: 1, max: 5}}]")
	replicas := func(n int) string { return deployment("web", n, "3", "") }
	fixed := func(n int) string { return clusterFile(fmt.Sprintf("nodes: {name: pool, count: %d, price: 0.1}", n)) }
	fewest := Request{FewestNodes: "pool"}
	for _, c := range []struct {
		checkCase
		want runner.Impact
	}{
		{checkCase{name: "no base", cluster: oneNode + deployment("web", 1, "1", ""), manifests: small + jobOf("once", "1", "")}, runner.Impact{Pods: 2, MilliCPU: 2000, Memory: 1 << 30}},
		{checkCase{name: "more", cluster: pool, base: replicas(1), manifests: replicas(3)}, runner.Impact{Pods: 2, MilliCPU: 6000, Nodes: 2, CostPerMonth: new(146.0)}},
		{checkCase{name: "fewer", cluster: pool, base: replicas(3), manifests: replicas(2)}, runner.Impact{Pods: -1, MilliCPU: -3000, Nodes: -1, CostPerMonth: new(-73.0)}},
		{checkCase{name: "a surge is not for good", cluster: pool, base: replicas(1), manifests: newImage(replicas(1))}, runner.Impact{CostPerMonth: new(0.0)}},
		{checkCase{name: "fewest nodes, more", cluster: fixed(1), manifests: replicas(3), Request: fewest}, runner.Impact{Pods: 3, MilliCPU: 9000, Nodes: 2, CostPerMonth: new(146.0)}},
		{checkCase{name: "fewest nodes, from none", cluster: fixed(0), manifests: replicas(1), Request: fewest}, runner.Impact{Pods: 1, MilliCPU: 3000, Nodes: 1, CostPerMonth: new(73.0)}},
		{checkCase{name: "fewest nodes, fewer", cluster: fixed(4), manifests: replicas(1), Request: fewest}, runner.Impact{Pods: 1, MilliCPU: 3000, Nodes: -3, CostPerMonth: new(-219.0)}},
		{checkCase{name: "fewest nodes, with a base", cluster: fixed(1), base: replicas(1), manifests: replicas(3), Request: fewest}, runner.Impact{Pods: 2, MilliCPU: 6000, Nodes: 2, CostPerMonth: new(146.0)}},
		{checkCase{name: "nodes with no price come", baseCluster: clusterFile("nodes: {name: n1, price: 1}"), cluster: clusterFile("nodes: [{name: n1, price: 1}, {name: n2}]")}, runner.Impact{Nodes: 1}},
	} {
		request, options := c.save(t)
		if result := Run(t.Context(), request, options); !reflect.DeepEqual(result.Impact, &c.want) {
			t.Errorf("%s: got %+v, want %+v\n%s", c.name, result.Impact, c.want, checkReport(result))
		}
	}
}

func TestFewestNodes(t *testing.T) {
	fewest := func(survive ...string) Request { return Request{FewestNodes: "node", Survive: survive} }
	four := deployment("web", 4, "3", "")
	runCases(t, []checkCase{
		{name: "fewer", cluster: threeZones, manifests: small, Request: fewest(), want: runner.Pass, says: []string{"needs 1 node, and has 3"}},
		{name: "more", cluster: threeZones, manifests: four, Request: fewest(), want: runner.Pass, says: []string{"needs 4 nodes, and has 3; with 3, deployment/web: 1 of 4"}},
		{name: "less a node", cluster: threeZones, manifests: four, Request: fewest("node"), want: runner.Pass, says: []string{"needs 5 nodes"}},
		{name: "less a zone", cluster: threeZones, manifests: four, Request: fewest("zone"), want: runner.Pass, says: []string{"needs 6 nodes"}},
		{name: "with room to surge", cluster: threeZones, base: deployment("web", 2, "3", ""), manifests: newImage(deployment("web", 2, "3", "")), Request: fewest(), want: runner.Pass, says: []string{"needs 3 nodes"}},
		{name: "the cluster's own count", cluster: threeZones + four, manifests: deployment("api", 1, "1", ""), Request: fewest(), want: runner.Pass, says: []string{"needs 4 nodes"}},
		{name: "none", cluster: clusterFile("nodes: [{name: other}, {name: node, count: 2}]"), manifests: small, Request: fewest(), want: runner.Pass, says: []string{"needs 0 nodes"}},
		{name: "no size helps", cluster: threeZones, manifests: tooBig, Request: fewest(), want: runner.Fail, says: []string{"no size of the pool node passes"}},
		{name: "no such pool", cluster: threeZones, manifests: small, Request: Request{FewestNodes: "nodes"}, want: runner.Error, says: []string{`did you mean "node"`}},
	})
}
