package policy

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// sections are the kinds of fact, named as the folders of rego/, in the order of the report.
var sections = []struct {
	name   string
	gather func(*survey)
}{
	{"foreign", (*survey).foreign},
	{"references", (*survey).references},
	{"probes", (*survey).probes},
	{"budgets", (*survey).budgets},
	{"node-labels", (*survey).nodeLabels},
	{"idle-selectors", (*survey).idleSelectors},
	{"sizes", (*survey).sizes},
	{"hpas", (*survey).hpas},
	{"usage", (*survey).usage},
	{"placements", (*survey).placements},
	{"hardware", (*survey).hardware},
	{"tolerations", (*survey).tolerations},
	{"pinned", (*survey).pinned},
	{"replicas", (*survey).replicas},
	{"pods", (*survey).containers},
}

// survey gathers facts about a settled cluster and shows them to the built-in rules. A fact is
// small, is about a workload or an object and never about each pod, and names its subject only
// where a message needs it, so that a rule answers equal facts once.
type survey struct {
	*Judge
	ctx   context.Context
	world *sim.World
	st    *cluster.State
	// rules are those of the section being gathered.
	rules []*builtinRule
	found []Violation
	errs  diag.List
	said  map[[3]string]bool

	// These are built on first use.
	views    []*workloadView
	coverage *budgetCoverage
}

// surveyCache holds what outlasts a step.
type surveyCache struct {
	nodes    *nodeIndex
	declared labelValues
	foreign  map[*api.Object][]foreignFact
	cutShort bool
}

func (s *survey) run(onlyDecisive bool) {
	for _, section := range sections {
		s.rules = s.rules[:0]
		for _, rule := range s.builtins {
			if rule.section == section.name && (!onlyDecisive || s.decides(rule.name)) {
				s.rules = append(s.rules, rule)
			}
		}
		if len(s.rules) > 0 {
			section.gather(s)
		}
	}
}

// decides reports whether the verdict of this step depends on a built-in rule.
func (s *survey) decides(rule string) bool {
	return s.levels[rule] == levelDeny || s.expects(s.world.Step, rule)
}

func (s *survey) applies(rule string) bool {
	return slices.ContainsFunc(s.rules, func(r *builtinRule) bool { return r.name == rule })
}

func (s *survey) outOfScope(about *subject) bool { return s.options.OnlyUnderTest && about.live }

// show puts a fact, which is a struct of plain values, before the section's rules.
func (s *survey) show(about subject, fact any, why ...string) {
	if s.outOfScope(&about) {
		return
	}
	data, _ := json.Marshal(fact)
	encoded := string(data)
	for _, rule := range s.rules {
		if about.ignores(rule.name) {
			continue
		}
		answer := rule.judge(encoded)
		if answer.err != nil {
			s.errs = append(s.errs, answer.err)
		}
		for _, message := range answer.messages {
			s.add(Violation{
				Rule: rule.name, Message: message, Object: about.String(), Why: why, Fix: rule.compiled().fix,
				Deny: s.levels[rule.name] == levelDeny, Builtin: true, Live: about.live, place: about.place,
			})
		}
	}
}

func (s *survey) add(v Violation) {
	if s.said == nil {
		s.said = map[[3]string]bool{}
	}
	if key := [3]string{v.Rule, v.Object, v.Message}; !s.said[key] {
		s.said[key] = true
		s.found = append(s.found, v)
	}
}
