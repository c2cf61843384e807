package expect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

func messagesOf(reports []Report, rule string) []string {
	var messages []string
	for _, r := range reports {
		if r.Rule == rule {
			messages = append(messages, r.Message)
		}
	}
	return messages
}

// violation is an expectation about the reports of a rule.
type violation struct {
	selectsNothing
	want selector.Count
}

func readViolation(r scenario.Reader, n *document.Node, e *scenario.Expectation) check {
	e.Violation = readText(r, n.Get("violation"))
	return violation{want: readCountKey(r, n)}
}

func (c violation) evaluate(v *evaluator, e *scenario.Expectation) {
	messages := messagesOf(v.reports, e.Violation)
	if c.want.Holds(len(messages), 0) {
		return
	}
	v.add(e, "violation", func() Failure {
		return Failure{
			Message: fmt.Sprintf("expected %s from the rule %s, found %d", spellOf(c.want, "report"), e.Violation, len(messages)),
			Why:     clip(messages),
		}
	})
}

// reportKey is what the reports that count as the same have in common.
type reportKey struct {
	rule, owner string `state:"keyed"`
	deny        bool   `state:"keyed"`
}

// Excuse lists the rules whose reports neither fail nor warn in the step that has just settled: those that it expects,
// and those that were excused in the step before and have nothing new to say. Call it once for each step.
func (p *Plan) Excuse(w *sim.World, reports []Report) []string {
	watcher := w.Watcher.(*watcher)
	var rules []string
	for _, e := range p.steps[w.Step] {
		if e.Violation != "" {
			rules = append(rules, e.Violation)
		}
	}
	if len(rules)+len(watcher.excused) == 0 {
		return nil
	}
	counts, denying := map[reportKey]int{}, map[string]bool{}
	for _, r := range reports {
		counts[reportKey{r.Rule, r.Owner, r.Deny}]++
		denying[r.Rule] = denying[r.Rule] || r.Deny
	}
	grown := map[string]bool{}
	for c, count := range counts {
		// The search sees no warnings, so they must not sway what becomes of a denial.
		if count > watcher.excused[c] && c.deny == denying[c.rule] {
			grown[c.rule] = true
		}
	}
	for before := range watcher.excused {
		if !grown[before.rule] {
			rules = append(rules, before.rule)
		}
	}
	slices.Sort(rules)
	rules = slices.Compact(rules)
	maps.DeleteFunc(counts, func(c reportKey, _ int) bool { return !slices.Contains(rules, c.rule) })
	watcher.excused = counts
	return rules
}

func appendExcused(key []byte, excused map[reportKey]int) []byte {
	var denials []string
	for c, count := range excused {
		if c.deny {
			denials = append(denials, fmt.Sprintln(c.rule, c.owner, count))
		}
	}
	slices.Sort(denials)
	return append(key, strings.Join(denials, "")...)
}
