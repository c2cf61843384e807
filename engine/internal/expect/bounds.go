package expect

import (
	"fmt"
	"math"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

// minRunning holds if at no moment of the step fewer pods were running.
type minRunning struct {
	selectsNothing
	bound int
}

func readMinRunning(r scenario.Reader, n *document.Node) podCheck {
	return minRunning{bound: *r.Whole(n, math.MaxInt32)}
}

func (minRunning) countsRunning() bool { return true }

func (c minRunning) appendKey(key []byte, h *history) []byte {
	return appendBool(key, h.fewest < c.bound)
}

func (c minRunning) evaluate(v *evaluator, g *group) mismatch {
	if v.history(g).fewest >= c.bound {
		return nil
	}
	return func() Failure {
		t := v.history(g)
		f := Failure{Message: fmt.Sprintf("expected at least %d running throughout this step, but it fell to %d", c.bound, t.fewest)}
		switch {
		case t.low.pod == "":
			f.Message = fmt.Sprintf("expected at least %d running throughout this step, but it began with %d", c.bound, t.fewest)
			f.Fix = "minRunning counts from before the step's action; to judge only how it ends, write running"
			return f
		case t.low.cause == cluster.Evicted:
			f.Fix = "a PodDisruptionBudget paces a drain; against a NoExecute taint only more replicas elsewhere help"
		case t.low.cause == cluster.Preempted:
			f.Fix = "give these pods a higher priority, or make room for those that preempt them"
		case t.low.kind == cluster.PodReadinessChanged || v.Nodes[t.low.node].Gone:
			f.Fix = "spread them wider, or run more replicas"
		default:
			f.Fix = "if this is a rollout, lower its maxUnavailable"
		}
		f.Why = append([]string{"the low point came when " + v.tell(t.low)}, v.autoscaling(g)...)
		return f
	}
}

// maxRunning holds if at no moment of the step more pods were running.
type maxRunning struct {
	selectsNothing
	bound int
}

func readMaxRunning(r scenario.Reader, n *document.Node) podCheck {
	return maxRunning{bound: *r.Whole(n, math.MaxInt32)}
}

func (maxRunning) countsRunning() bool { return true }

func (c maxRunning) appendKey(key []byte, h *history) []byte {
	return appendBool(key, h.most > c.bound)
}

func (c maxRunning) evaluate(v *evaluator, g *group) mismatch {
	if v.history(g).most <= c.bound {
		return nil
	}
	return func() Failure {
		t := v.history(g)
		if t.high.pod == "" {
			return Failure{Message: fmt.Sprintf("expected at most %d running throughout this step, but it began with %d", c.bound, t.most)}
		}
		return Failure{
			Message: fmt.Sprintf("expected at most %d running throughout this step, but it rose to %d", c.bound, t.most),
			Why:     append([]string{"the peak came when " + v.tell(t.high)}, v.autoscaling(g)...),
			Fix:     "lower the rollout's maxSurge, or the autoscaler's maximum or its pace",
		}
	}
}

func appendBool(key []byte, set bool) []byte {
	if set {
		return append(key, 1)
	}
	return append(key, 0)
}
