package sim

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Price is what a node costs, if that is known. An estimate comes from the built-in instance types.
func (w *World) Price(node *cluster.NodeSpec) (price cluster.Price, estimated, known bool) {
	price, known = cluster.ParsePrice(node.Object.Annotations[cluster.PriceAnnotation])
	return price, false, known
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
