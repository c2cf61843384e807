package expect

import (
	"fmt"

	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/sim/whatif"
)

// headroom is how many more replicas would be placed.
type headroom struct {
	selectsNothing
	want selector.Count
}

func readHeadroom(r scenario.Reader, n *document.Node) podCheck {
	return headroom{want: readCount(r, n)}
}

func (h headroom) evaluate(v *evaluator, g *group) mismatch {
	want := h.want
	// One past the number decides any comparison.
	limit := max(want.N, 1) + 1
	if want.All {
		limit = max(g.wanted, 1)
	}
	more, stop := whatif.Headroom(v.world, g.workloads, limit)
	if want.Holds(more, g.wanted) {
		return nil
	}
	return func() Failure {
		f := Failure{Message: fmt.Sprintf("expected room for %s more, found room for %d", spell(want, g.wanted), more)}
		if more == limit {
			f.Message += " or more"
			f.Fix = fmt.Sprintf(`a number means exactly so many; for a lower bound write ">=%d"`, want.N)
		} else if stop != "" {
			f.Why, f.Fix = []string{"the next one: " + stop}, whatif.HeadroomAdvice(v.world, g.workloads, limit)
		}
		return f
	}
}
