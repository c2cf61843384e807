package policy

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
)

// query is one compiled Rego rule, such as a package's deny.
type query struct {
	compiler *ast.Compiler
	body     ast.Body
	name     string
	pos      diag.Pos
	// results serves only a rule with for_each.
	results resultCache
	// conftestData is set to evaluate as conftest does: with that under data, and with a built-in
	// function that fails merely undefined.
	conftestData storage.Store
}

const answer ast.Var = "answer"

// findQuery returns nil if the package does not define name.
func findQuery(compiler *ast.Compiler, pkg ast.Ref, name string) *query {
	ref := pkg.Append(ast.StringTerm(name))
	rules := compiler.GetRulesWithPrefix(ref)
	if len(rules) == 0 {
		return nil
	}
	first := slices.MinFunc(rules, func(a, b *ast.Rule) int { return a.Location.Compare(b.Location) })
	return &query{
		compiler: compiler,
		body:     ast.NewBody(ast.Equality.Expr(ast.NewTerm(ref), ast.NewTerm(answer))),
		name:     strings.TrimPrefix(ref.String(), "data."),
		pos:      position(first.Location),
	}
}

// noData is an empty store, which OPA reads for whatever is under data and is no rule.
var noData = sync.OnceValues(func() (storage.Store, storage.Transaction) {
	store := inmem.New()
	return store, storage.NewTransactionOrDie(context.Background(), store)
})

// evaluate gives a nil value if the rule is undefined for that input.
func (q *query) evaluate(ctx context.Context, in *ast.Term, steps int) (_ ast.Value, spent int, _ *diag.Error) {
	allowance := &budget{ctx: ctx, left: steps}
	// The rule index would read a lazy input ahead of the conditions that guard it.
	_, lazy := in.Value.(*lazyObject)
	var value ast.Value
	store, reading := noData()
	if q.conftestData != nil {
		store, reading = q.conftestData, storage.NewTransactionOrDie(ctx, q.conftestData)
		defer store.Abort(ctx, reading)
	}
	err := topdown.NewQuery(q.body).WithCompiler(q.compiler).WithStore(store).WithTransaction(reading).WithInput(in).
		WithStrictBuiltinErrors(q.conftestData == nil).WithCancel(allowance).WithIndexing(!lazy).
		Iter(ctx, func(result topdown.QueryResult) error {
			value = result[answer].Value
			return nil
		})
	switch failure, located := errors.AsType[*topdown.Error](err); {
	case ctx.Err() != nil:
		return nil, steps - allowance.left, diag.Errorf(q.pos, "%s: %v", q.name, ctx.Err())
	case allowance.left < 0:
		return nil, steps, q.overLimit(steps)
	case located && failure.Location != nil:
		return nil, steps - allowance.left, diag.Errorf(position(failure.Location), "%s failed: %s", q.name, failure.Message)
	case err != nil:
		return nil, steps - allowance.left, diag.Errorf(q.pos, "%s failed: %v", q.name, err)
	}
	return value, steps - allowance.left, nil
}

func (q *query) overLimit(steps int) *diag.Error {
	return diag.Errorf(q.pos, "%s is over the limit of %d evaluation steps; look for loops inside loops, or a value that keeps growing", q.name, steps)
}

// evaluateGuarded is evaluate for users' code. A value that shares its parts can grow without
// taking steps, so memory is watched too.
func (q *query) evaluateGuarded(ctx context.Context, in *ast.Term, steps int) (value ast.Value, spent int, failure *diag.Error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// Past the guard's limits the evaluation may go on, so it must not write the results.
	var run struct {
		value   ast.Value
		spent   int
		failure *diag.Error
	}
	if err := limits.Guard(func() { run.value, run.spent, run.failure = q.evaluate(ctx, in, steps) }); err != nil {
		return nil, steps, diag.Errorf(q.pos, "%s %v", q.name, err)
	}
	return run.value, run.spent, run.failure
}

// members lists the items of a set that a policy produced.
func (q *query) members(value ast.Value) ([]*ast.Term, *diag.Error) {
	var items []*ast.Term
	switch value := value.(type) {
	case nil:
	case ast.Set:
		items = value.Slice()
	case *ast.Array:
		value.Foreach(func(item *ast.Term) { items = append(items, item) })
	default:
		short := q.name[strings.LastIndexByte(q.name, '.')+1:]
		return nil, diag.Errorf(q.pos, "%s must be a set, not %s; write `%s contains \"…\" if { … }`", q.name, abridge(value), short)
	}
	return items, nil
}

func abridge(value ast.Value) string {
	const most = 80
	text := []rune(value.String())
	if len(text) > most {
		return string(text[:most]) + "…"
	}
	return string(text)
}
