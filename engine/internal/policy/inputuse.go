package policy

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// projectionOf is what a query can read of its input, through all the rules that it reaches.
func projectionOf(q *query) *projection {
	u := inputUse{compiler: q.compiler, input: &projection{}}
	u.walk(q.body)
	for i := 0; i < len(u.rules); i++ {
		rule := u.rules[i]
		u.aliases = aliasesIn(rule)
		u.walk(rule)
		for ; rule != nil; rule = rule.Else {
			u.walkAll(rule.Head.Ref()[1:])
		}
	}
	return u.input
}

// inputUse follows references to input through the variables of compiled rules. A value is read
// whole, unless all that is done with it is to look up a key or to count it.
type inputUse struct {
	compiler *ast.Compiler
	input    *projection
	rules    []*ast.Rule
	// aliases are those of the rule in hand.
	aliases map[ast.Var]ast.Ref
}

// aliasesIn finds the variables that a rule equates with a reference just once.
func aliasesIn(rule *ast.Rule) map[ast.Var]ast.Ref {
	aliases := map[ast.Var]ast.Ref{}
	ast.WalkExprs(rule, func(expr *ast.Expr) bool {
		if name, ref := equated(expr); ref != nil {
			if _, again := aliases[name]; again {
				ref = nil
			}
			aliases[name] = ref
		}
		return false
	})
	return aliases
}

// equated gives the two sides of `variable = reference`, or a nil reference.
func equated(expr *ast.Expr) (ast.Var, ast.Ref) {
	if expr.IsEquality() && !expr.Negated {
		for side := range 2 {
			name, isVar := expr.Operand(side).Value.(ast.Var)
			if ref, isRef := expr.Operand(1 - side).Value.(ast.Ref); isVar && isRef {
				return name, ref
			}
		}
	}
	return "", nil
}

func (u *inputUse) walk(node ast.Node) { ast.NewGenericVisitor(u.visit).Walk(node) }

func (u *inputUse) walkAll(terms []*ast.Term) {
	for _, t := range terms {
		u.walk(t)
	}
}

// visit reports whether it has dealt with all that is below a node of the syntax tree.
func (u *inputUse) visit(node any) (done bool) {
	switch node := node.(type) {
	case *ast.Expr:
		// `with` can put any value in any place, and any function in that of count.
		u.input.whole = u.input.whole || len(node.With) > 0
		if name, ref := equated(node); ref != nil && u.aliases[name] != nil {
			u.use(ref)
			return true
		}
		if node.IsCall() && node.Operator().Equal(ast.Count.Ref()) {
			if name, isVar := node.Operand(0).Value.(ast.Var); isVar {
				u.resolve(name).stepToEach()
				u.walkAll(node.Operands()[1:])
				return true
			}
		}
	case *ast.Term:
		switch value := node.Value.(type) {
		case ast.Var:
			u.resolve(value).whole = true
		case ast.Ref:
			u.use(value).whole = true
			return true
		}
	}
	return false
}

// use notes a reference, and gives what is read where it leads.
func (u *inputUse) use(ref ast.Ref) *projection {
	if ref.HasPrefix(ast.DefaultRootRef) {
		for _, rule := range u.compiler.GetRulesDynamicWithOpts(ref, ast.RulesOptions{IncludeHiddenModules: true}) {
			if !slices.Contains(u.rules, rule) {
				u.rules = append(u.rules, rule)
			}
		}
	}
	if _, isVar := ref[0].Value.(ast.Var); !isVar {
		u.walk(ref[0])
	}
	u.walkAll(ref[1:])
	return u.follow(ref)
}

func (u *inputUse) follow(ref ast.Ref) *projection {
	name, _ := ref[0].Value.(ast.Var)
	p := u.resolve(name)
	for _, part := range ref[1:] {
		p = p.step(part)
	}
	return p
}

// resolve gives a projection that belongs to nothing, unless the variable stands for a part of input.
func (u *inputUse) resolve(name ast.Var) *projection {
	if name.Equal(ast.InputRootDocument.Value) {
		return u.input
	}
	ref := u.aliases[name]
	if ref == nil {
		return &projection{}
	}
	// Aliases may form a cycle.
	delete(u.aliases, name)
	p := u.follow(ref)
	u.aliases[name] = ref
	return p
}
