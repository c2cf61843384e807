package expect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

// because is a text in the message of each pending pod, or in the refusal of a missing one.
type because struct {
	// Those messages count nodes, and name none.
	selectsNothing
	text string
}

func readBecause(r scenario.Reader, n *document.Node) podCheck { return because{text: readText(r, n)} }

func (b because) evaluate(v *evaluator, g *group) mismatch {
	text := b.text
	for _, w := range v.waiting(g.pending) {
		if !strings.Contains(w.message, text) {
			return func() Failure {
				return Failure{
					Message: fmt.Sprintf("expected to be pending because of %q, but the reason is another", text),
					Why:     []string{fmt.Sprintf("%s pending: %s", v.podsAre(w.pods), w.message)},
				}
			}
		}
	}
	if len(g.pending) > 0 || slices.ContainsFunc(g.workloads, func(id cluster.WorkloadID) bool {
		refusal := v.Refusal(id)
		return refusal != "" && strings.Contains(refusal, text)
	}) {
		return nil
	}
	return func() Failure {
		found := "none is pending or refused"
		if len(v.refusals(g)) > 0 {
			found = "the reason is another"
		}
		why, _ := v.podStatus(g)
		return Failure{Message: fmt.Sprintf("expected to be pending or refused because of %q, but %s", text, found), Why: why}
	}
}
