package sim

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/autoscaler/karpenter"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/instancetype"
)

// Price is what a node costs, if that is known. An estimate comes from the built-in instance types.
func (w *World) Price(node *cluster.NodeSpec) (price cluster.Price, estimated, known bool) {
	if price, known = cluster.ParsePrice(node.Object.Annotations[cluster.PriceAnnotation]); known {
		return price, false, true
	}
	ofType, known := karpenter.Price(node, w.Program.Scenario.InstanceTypes)
	return cluster.NewPrice(ofType.PerHour), ofType.Basis == instancetype.Estimated, known
}

// Cost is the price of all nodes.
type Cost struct {
	// Total leaves out the Unpriced nodes.
	Total     cluster.Price
	Unpriced  []string
	Estimated bool
}

// Cost sums the prices of the nodes that exist.
func (w *World) Cost() (cost Cost) {
	for _, n := range w.State.AllNodes() {
		if price, estimated, known := w.Price(n.NodeSpec); known {
			cost.Total, cost.Estimated = cost.Total+price, cost.Estimated || estimated
		} else {
			cost.Unpriced = append(cost.Unpriced, n.Name)
		}
	}
	slices.Sort(cost.Unpriced)
	return cost
}
