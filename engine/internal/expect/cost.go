package expect

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// cost is the price of all nodes per hour.
type cost struct {
	selectsNothing
	want selector.Amount
}

func readCost(r scenario.Reader, n *document.Node, _ *scenario.Expectation) check {
	written := n.Get("cost")
	want, err := selector.ParseAmount(strings.TrimSpace(written.Text))
	if err != nil || want.Quantity.Sign() < 0 || strings.ContainsFunc(written.Text, unicode.IsLetter) {
		r.Errorf(written.Pos(), `cost: want the price of all nodes for one hour, as a plain number or a comparison in quotes such as "<=12.5", and not %s`, written.Describe())
	}
	return cost{want: want}
}

func (c cost) evaluate(v *evaluator, e *scenario.Expectation) {
	seen := v.world.Cost()
	if len(seen.Unpriced) > 0 {
		v.add(e, "cost", func() Failure {
			return Failure{
				Invalid: true,
				Message: fmt.Sprintf("cost needs the price of every node, and there is none for %s; give the nodes a price", words.Some(seen.Unpriced, mostNames)),
			}
		})
		return
	}
	if c.want.Holds(*resource.NewScaledQuantity(int64(seen.Total), resource.Micro)) {
		return
	}
	v.add(e, "cost", func() Failure {
		counts := map[cluster.Price]int{}
		for _, n := range v.AllNodes() {
			price, _, _ := v.world.Price(n.NodeSpec)
			counts[price]++
		}
		var parts []string
		for _, price := range slices.Backward(slices.Sorted(maps.Keys(counts))) {
			parts = append(parts, fmt.Sprintf("%s at %s", words.Count(counts[price], "node"), price))
		}
		if seen.Estimated {
			parts = append(parts, "some prices are estimates, from the built-in instance types")
		}
		return Failure{
			Message: fmt.Sprintf("expected a cost of %s an hour, found %s", c.want.Text, seen.Total),
			Why:     clip(append(parts, v.world.ExplainPools()...)),
		}
	})
}
