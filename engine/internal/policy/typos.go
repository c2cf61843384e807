package policy

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/policy/input"
)

var (
	ruleOutputs   = []string{"deny", "warn"}
	pluginOutputs = []string{"reject", "score"}
	// otherToolsOutputs are what Gatekeeper and Conftest evaluate, and plurals.
	otherToolsOutputs = []string{"violation", "violations", "denies", "warning", "warnings"}
)

// checkOutputs finds the rules that are named like an output, beside one that is, and that nothing reads.
func (c *referenceCheck) checkOutputs(pkg *regoPackage) {
	for _, module := range pkg.compiled {
		for _, rule := range module.Rules {
			name := headOf(rule)
			// Conftest evaluates deny_anything too.
			stem, _, _ := strings.Cut(name, "_")
			alike := diag.Misspelt(name, pkg.outputs) != "" || slices.Contains(slices.Concat(ruleOutputs, pluginOutputs, otherToolsOutputs), name) ||
				rule.Head.RuleKind() == ast.MultiValue && slices.Contains(slices.Concat(ruleOutputs, otherToolsOutputs), stem)
			if alike && !slices.Contains(pkg.outputs, name) && !c.isRead(pkg.path.Append(ast.StringTerm(name))) {
				c.errs.Addf(position(rule.Location), "%s would never be evaluated: this package's outputs are %s", name, strings.Join(pkg.outputs, " and "))
			}
		}
	}
}

func (c *referenceCheck) isRead(rule ast.Ref) bool {
	return slices.ContainsFunc(c.dataRefs, func(ref ast.Ref) bool { return ref.HasPrefix(rule) || rule.HasPrefix(ref) })
}

var objectTypes = map[ast.String]reflect.Type{
	"pod": reflect.TypeFor[corev1.Pod](), "pods": reflect.TypeFor[[]corev1.Pod](),
	"node": reflect.TypeFor[corev1.Node](), "nodes": reflect.TypeFor[map[string]corev1.Node](),
}

// inputType is nil for a key whose fields are not known.
func (c *referenceCheck) inputType(key ast.String) reflect.Type {
	if c.entry.lazy {
		if fields, _ := input.Fields(input.Type); fields[string(key)] != nil {
			return fields[string(key)]
		}
	}
	return objectTypes[key]
}

// checkFields finds misspelt fields of the input's pods, nodes and facts, also behind a rule's local variables.
func (c *referenceCheck) checkFields(rule *ast.Rule) {
	types := variableTypes{c.inputType, map[ast.Var]reflect.Type{}}
	ast.WalkExprs(rule, func(expr *ast.Expr) bool {
		if every, ok := expr.Terms.(*ast.Every); ok {
			types.bind(every.Value, elementOf(types.of(every.Domain, nil)))
		} else if expr.IsEquality() {
			types.bind(expr.Operand(0), types.of(expr.Operand(1), nil))
			types.bind(expr.Operand(1), types.of(expr.Operand(0), nil))
		}
		return false
	})
	ast.WalkTerms(rule, func(term *ast.Term) bool {
		types.of(term, func(key *ast.Term, problem string) {
			at := key.Location
			if at == nil {
				at = rule.Location
			}
			c.errs.Addf(position(at), "%s", problem)
		})
		return false
	})
}

type variableTypes struct {
	input func(key ast.String) reflect.Type
	// local holds only variables that the compiler has renamed, since no two scopes share those.
	local map[ast.Var]reflect.Type
}

func (types variableTypes) bind(term *ast.Term, t reflect.Type) {
	if v, ok := term.Value.(ast.Var); ok && t != nil && v.IsGenerated() {
		types.local[v] = t
	}
}

// of gives the type of a part of the input, or nil. misspelt may be nil.
func (types variableTypes) of(term *ast.Term, misspelt func(key *ast.Term, problem string)) reflect.Type {
	ref, ok := term.Value.(ast.Ref)
	if !ok {
		ref = ast.Ref{term}
	}
	root, _ := ref[0].Value.(ast.Var)
	t, path := types.local[root], ref[1:]
	if ref.HasPrefix(ast.InputRootRef) && len(path) > 0 {
		key, _ := path[0].Value.(ast.String)
		t, path = types.input(key), path[1:]
	}
	for _, key := range path {
		name, constant := key.Value.(ast.String)
		if !constant {
			t = elementOf(t)
			continue
		}
		t = fieldType(t, string(name), func(problem string) {
			if misspelt != nil {
				misspelt(key, problem)
			}
		})
	}
	return t
}

// fieldType is nil where it is not known. In a type of Kubernetes, only a near miss is a problem.
func fieldType(t reflect.Type, name string, problem func(string)) reflect.Type {
	if t == nil || t.Kind() != reflect.Struct {
		return elementOf(t)
	}
	fields, closed := input.Fields(t)
	names := slices.Sorted(maps.Keys(fields))
	if closed && !slices.Contains(names, name) {
		problem(fmt.Sprintf("there is no fact %q here%s", name, cmp.Or(diag.Suggest(name, names), ", only "+strings.Join(names, ", "))))
	} else if meant := diag.Misspelt(name, names); meant != "" {
		problem(fmt.Sprintf("a %s has no field %q; did you mean %q?", t.Name(), name, meant))
	}
	return fields[name]
}

func elementOf(t reflect.Type) reflect.Type {
	if t != nil && (t.Kind() == reflect.Slice || t.Kind() == reflect.Map) {
		return t.Elem()
	}
	return nil
}
