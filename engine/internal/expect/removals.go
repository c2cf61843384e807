package expect

import (
	"encoding/binary"
	"fmt"

	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// removals is `evicted` or `preempted`.
type removals struct {
	selectsNothing
	want selector.Count
	of   func(*history) *losses
	how  string
}

func readEvicted(r scenario.Reader, n *document.Node) podCheck {
	return &removals{want: readCount(r, n), of: func(h *history) *losses { return &h.evicted }, how: "evicted"}
}

func readPreempted(r scenario.Reader, n *document.Node) podCheck {
	return &removals{want: readCount(r, n), of: func(h *history) *losses { return &h.preempted }, how: "preempted"}
}

func (*removals) countsRunning() bool { return false }

func (c *removals) appendKey(key []byte, h *history) []byte {
	return binary.AppendUvarint(key, uint64(c.of(h).count))
}

func (c *removals) evaluate(v *evaluator, g *group) mismatch {
	lost := c.of(v.history(g))
	if c.want.Holds(lost.count, g.wanted) {
		return nil
	}
	return func() Failure {
		f := Failure{Message: fmt.Sprintf("expected %s %s in this step, found %d", spell(c.want, g.wanted), c.how, lost.count)}
		for _, m := range lost.first {
			f.Why = append(f.Why, v.tell(m))
		}
		switch {
		case lost.count > len(lost.first):
			f.Why = append(f.Why, fmt.Sprintf("and %d more", lost.count-len(lost.first)))
		case lost.count == 0:
			f.Why, f.Fix = v.podStatus(g)
			return f
		}
		f.Why = append(f.Why, v.autoscaling(g)...)
		return f
	}
}
