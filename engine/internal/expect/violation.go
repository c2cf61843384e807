package expect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/load/scenario"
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

func (j *judge) violation(e *scenario.Expectation) fault {
	messages := messagesOf(j.reports, e.Violation)
	if countOf(e).Holds(len(messages), 0) {
		return nil
	}
	return func() Failure {
		return Failure{
			Message: fmt.Sprintf("expected %s from the rule %s, found %d", spellOf(countOf(e), "report"), e.Violation, len(messages)),
			Why:     clip(messages),
		}
	}
}

// charge is a sort of report.
type charge struct {
	rule, owner string
	deny        bool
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
	charges, denying := map[charge]int{}, map[string]bool{}
	for _, r := range reports {
		charges[charge{r.Rule, r.Owner, r.Deny}]++
		denying[r.Rule] = denying[r.Rule] || r.Deny
	}
	grown := map[string]bool{}
	for c, count := range charges {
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
	maps.DeleteFunc(charges, func(c charge, _ int) bool { return !slices.Contains(rules, c.rule) })
	watcher.excused = charges
	return rules
}

func appendExcused(key []byte, excused map[charge]int) []byte {
	var denials []string
	for c, count := range excused {
		if c.deny {
			denials = append(denials, fmt.Sprintln(c.rule, c.owner, count))
		}
	}
	slices.Sort(denials)
	return append(key, strings.Join(denials, "")...)
}
