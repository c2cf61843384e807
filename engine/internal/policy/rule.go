package policy

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/policy/input"
	"github.com/schedtest/sched-test/engine/internal/policy/term"
)

// rule is a package under schedtest.rules, built in or a user's.
type rule struct {
	name    string
	builtin bool
	// topic orders findings. Within one, those about the same thing stay together.
	topic int
	scope
	// code compiles a built-in rule when it is first needed, which most runs spare most of them.
	code func() *ruleCode
}

// usersTopic comes before those of the built-in rules.
const usersTopic = -1

// scope says what a rule is evaluated for. With no forEach, that is the whole cluster, once.
type scope struct {
	forEach []input.Kind
	// needs are paths of the input. If there are any and all are empty, the rule has nothing to say.
	needs []input.Path
}

// ruleCode is a compiled rule. One of deny and warn may be nil, and both are for a conftest policy.
type ruleCode struct {
	metadata
	deny, warn *query
	reads      *readTree
	conftest   *conftestPolicy
}

// defines reports whether the rule has a deny, or else a warn.
func (r *rule) defines(deny bool) bool {
	switch {
	case r.builtin:
		return !deny
	case r.code().conftest != nil:
		return r.code().conftest.defines(deny)
	case deny:
		return r.code().deny != nil
	}
	return r.code().warn != nil
}

func (s *scope) needsMet(in input.Value) bool {
	for _, path := range s.needs {
		if !in.At(path).Empty() {
			return true
		}
	}
	return len(s.needs) == 0
}

// report is one member of a deny or a warn. Only its message is always there.
type report struct {
	message, field string
	why            []string
	object         *ast.Term
}

func (q *query) reports(value ast.Value) ([]report, *diag.Error) {
	items, err := q.members(value)
	reports := make([]report, len(items))
	for i, item := range items {
		r := report{message: term.Text(item) + term.Text(item, "msg"), field: term.Text(item, "field"), object: term.Lookup(item, "object")}
		if r.message == "" {
			return nil, diag.Errorf(q.pos, `%s must hold messages or {"msg": …, "object": …}, not %s`, q.name, abridge(item.Value))
		}
		r.why = term.Texts(item, "why")
		reports[i] = r
	}
	return reports, err
}
