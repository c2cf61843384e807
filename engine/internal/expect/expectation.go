package expect

import (
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

// Each expectation is defined in one file, which reads it, evaluates it and says what it selects.
// To add one, write that file, add a line to subjects or podChecks, and add its key to
// schema/scenario.cue.

// subjects are the keys that say what an expectation is about.
var subjects = []struct {
	key  string
	read func(r scenario.Reader, n *document.Node, e *scenario.Expectation) check
}{
	{"pods", readPods},
	{"nodes", readNodeCount},
	{"blocked", readBlocked},
	{"violation", readViolation},
	{"cost", readCost},
}

// podChecks are the keys that go with `pods`, in the order in which their failures are reported.
var podChecks = []podKey{
	{"running", readRunning, counting},
	{"pending", readPending, counting},
	{"total", readTotal, counting},
	{"evicted", readEvicted, counting},
	{"preempted", readPreempted, counting},
	{"minRunning", readMinRunning, counting},
	{"maxRunning", readMaxRunning, counting},
	{"onlyOn", readOnlyOn, perPod},
	{"neverOn", readNeverOn, perPod},
	{"spread", readSpread, perPod},
	{"near", readNear, perPod},
	{"apartFrom", readApartFrom, perPod},
	{"requests", readRequests, perPod},
	{"recommended", readRecommended, perWorkload},
	{"because", readBecause, counting},
	{"headroom", readHeadroom, perWorkload},
}

// check is the Check of every scenario.Expectation.
type check interface {
	scenario.Check
	// evaluate adds what does not hold to the evaluator.
	evaluate(v *evaluator, e *scenario.Expectation)
}

// Read is the Check of a scenario.Grammar.
func Read(r scenario.Reader, n *document.Node, e *scenario.Expectation) scenario.Check {
	for _, subject := range subjects {
		if n.Get(subject.key) != nil {
			return subject.read(r, n, e)
		}
	}
	if !n.Incomplete {
		r.Errorf(n.Pos(), "this expectation does not say what it is about")
	}
	return nil
}

// selectsNothing is embedded by a check that names no node, pod or topology.
type selectsNothing struct{}

func (selectsNothing) Selection() scenario.Selection { return scenario.Selection{} }
