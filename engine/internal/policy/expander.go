package policy

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/policy/term"
	"github.com/schedtest/sched-test/engine/internal/sim/expansion"
)

// expanderCode is a package under schedtest.expand. Its unsimulated may be nil.
type expanderCode struct {
	metadata
	objects, unsimulated *query
}

var (
	expandersRoot   = dataRef("schedtest", "expand")
	expanderInputs  = []string{"object"}
	expanderOutputs = []string{"objects", "unsimulated"}
)

func findExpander(compiler *ast.Compiler, pkg ast.Ref, about metadata) *expanderCode {
	return &expanderCode{about, findQuery(compiler, pkg, "objects"), findQuery(compiler, pkg, "unsimulated")}
}

// Expanders gives the users' own, and then the built-in ones for what those leave.
func (s *Set) Expanders() []expansion.Expander {
	if len(s.expanders) == 0 {
		return []expansion.Expander{builtinExpander{}}
	}
	return []expansion.Expander{s.expanders, builtinExpander{}}
}

type expanders []*expanderCode

// Expand joins what all of them yield.
func (all expanders) Expand(custom *api.Object) (objects [][]byte, unsimulated []string, _ *diag.Error) {
	object := term.WithoutNulls(term.FromJSON(custom.Raw))
	if custom.Namespace != "" {
		object = term.With(object, ast.StringTerm(custom.Namespace), "metadata", "namespace")
	}
	in := ast.ObjectTerm(ast.Item(ast.StringTerm("object"), object))
	for _, code := range all {
		made, err := code.objects.membersFor(in)
		if err != nil {
			return nil, nil, err
		}
		for _, item := range made {
			value, err := ast.JSON(ownedBy(custom, item).Value)
			if _, isObject := item.Value.(ast.Object); err != nil || !isObject {
				return nil, nil, diag.Errorf(code.objects.pos, "%s must hold Kubernetes objects, not %s", code.objects.name, abridge(item.Value))
			}
			// What ast.JSON gives always encodes.
			raw, _ := json.Marshal(value)
			objects = append(objects, raw)
		}
		if len(made) > 0 && code.unsimulated != nil {
			sentences, err := code.unsimulated.membersFor(in)
			if err != nil {
				return nil, nil, err
			}
			for _, sentence := range sentences {
				unsimulated = append(unsimulated, cmp.Or(term.Text(sentence), sentence.String()))
			}
		}
	}
	return objects, unsimulated, nil
}

func (q *query) membersFor(in *ast.Term) ([]*ast.Term, *diag.Error) {
	value, _, err := q.evaluateGuarded(context.Background(), in, ruleSteps)
	if err != nil {
		return nil, err
	}
	return q.members(value)
}

// ownedBy gives an object its owner's namespace, unless it has one, and its owner's exemptions from rules.
func ownedBy(custom *api.Object, object *ast.Term) *ast.Term {
	if term.Text(object, "metadata", "namespace") == "" && custom.Namespace != "" {
		object = term.With(object, ast.StringTerm(custom.Namespace), "metadata", "namespace")
	}
	path := []string{"metadata", "annotations", api.IgnoreAnnotation}
	if exempt := custom.Typed.GetAnnotations()[api.IgnoreAnnotation]; exempt != "" {
		object = term.With(object, ast.StringTerm(exempt+","+term.Text(object, path...)), path...)
	}
	return object
}
