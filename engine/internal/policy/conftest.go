package policy

import (
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/policy/input"
	"github.com/schedtest/sched-test/engine/internal/policy/term"
)

// conftestPackage is the one that conftest evaluates by default, and so the name of the rule.
const conftestPackage = "main"

var conftestRoot = dataRef(conftestPackage)

// conftestHead follows warningRegex and failureRegex in conftest's policy/engine.go.
var conftestHead = regexp.MustCompile(`^(deny|violation|warn)(_[a-zA-Z0-9]+)*$`)

// conftestPolicy is a package main. Its exception may be nil.
type conftestPolicy struct {
	heads     map[string]*query
	exception *query
}

// findConftest gives nil if conftest would find nothing to evaluate.
func findConftest(compiler *ast.Compiler, pkg *regoPackage) *conftestPolicy {
	policy := &conftestPolicy{map[string]*query{}, findQuery(compiler, pkg.path, "exception")}
	for _, name := range conftestHeads(pkg) {
		policy.heads[name] = findQuery(compiler, pkg.path, name)
	}
	if len(policy.heads) == 0 {
		return nil
	}
	return policy
}

func (c *conftestPolicy) defines(failure bool) bool {
	for name := range c.heads {
		if strings.HasPrefix(name, "warn") != failure {
			return true
		}
	}
	return false
}

func conftestHeads(pkg *regoPackage) (names []string) {
	for _, module := range pkg.compiled {
		for _, rule := range module.Rules {
			if conftestHead.MatchString(headOf(rule)) && len(rule.Head.Args) == 0 {
				names = append(names, headOf(rule))
			}
		}
	}
	return names
}

var declaresMain = regexp.MustCompile(`(?m)^\s*package\s+main\s*(#.*)?$`)

// combinedInputNotes names the files that read input as --combine gives it: a list of path and contents.
func combinedInputNotes(pkg *regoPackage) (notes []string) {
	contents := ast.StringTerm("contents")
	for _, module := range pkg.compiled {
		var indexesInput, readsContents bool
		ast.WalkRefs(module, func(ref ast.Ref) bool {
			if len(ref) > 1 && ref.HasPrefix(ast.InputRootRef) {
				_, isField := ref[1].Value.(ast.String)
				indexesInput = indexesInput || !isField
			}
			readsContents = readsContents || slices.ContainsFunc(ref, contents.Equal)
			return false
		})
		if indexesInput && readsContents {
			notes = append(notes, filepath.Base(module.Package.Location.File)+" seems written for conftest's --combine, and then finds nothing: input is one manifest at a time. A rule that reads input.objects sees them all")
		}
	}
	return notes
}

// parseForConftest also takes the syntax and the functions from before Rego v1, as --rego-version v0 does.
func parseForConftest(source sourceFile) (*ast.Module, diag.List) {
	module, errs := parse(source.path, source.text)
	if module == nil || callsDeprecated(module) {
		older, err := ast.ParseModuleWithOpts(source.path, source.text, ast.ParserOptions{RegoVersion: ast.RegoV0, ProcessAnnotation: true})
		if err == nil {
			return older, nil
		}
		// A file with no `if` is in the older syntax, whose errors are then the real ones.
		if len(errs) > 0 && !strings.Contains(source.text, " if ") {
			return nil, regoErrors(source.path, err)
		}
	}
	return module, errs
}

func callsDeprecated(module *ast.Module) (found bool) {
	ast.WalkRefs(module, func(ref ast.Ref) bool {
		function := ast.BuiltinMap[ref.String()]
		found = found || function != nil && function.IsDeprecated()
		return found
	})
	return found
}

// conftestReport is a report, and whether it comes from a deny or a violation.
type conftestReport struct {
	report
	failure bool
}

// check follows Engine.check in conftest's policy/engine.go.
func (c *conftestPolicy) check(ctx context.Context, o *api.Object) (found []conftestReport, _ *diag.Error) {
	in, data := term.FromJSON(o.Raw), conftestData(o.Pos.File)
	evaluate := func(q *query) (ast.Value, *diag.Error) {
		lenient := &query{compiler: q.compiler, body: q.body, name: q.name, pos: q.pos, conftestData: data}
		value, _, err := lenient.evaluateGuarded(ctx, in, ruleSteps)
		return value, err
	}
	excepted := map[string]bool{}
	if c.exception != nil {
		value, err := evaluate(c.exception)
		if err != nil {
			return nil, err
		}
		for _, names := range elements(value) {
			for _, name := range elements(names) {
				if text, ok := name.(ast.String); ok {
					excepted[string(text)] = true
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.heads)) {
		level, suffix, _ := strings.Cut(name, "_")
		if excepted[suffix] {
			continue
		}
		value, err := evaluate(c.heads[name])
		var reports []report
		if err == nil {
			reports, err = c.heads[name].reports(value)
		}
		if err != nil {
			return nil, err
		}
		for _, r := range reports {
			found = append(found, conftestReport{report{message: r.message}, level != "warn"})
		}
	}
	return found, nil
}

// elements is what value[_] gives in Rego.
func elements(value ast.Value) (all []ast.Value) {
	add := func(item *ast.Term) { all = append(all, item.Value) }
	switch value := value.(type) {
	case ast.Object:
		value.Foreach(func(_, item *ast.Term) { add(item) })
	case interface{ Foreach(func(*ast.Term)) }:
		value.Foreach(add)
	}
	return all
}

var conftestDataRoot = dataRef("conftest")

// conftestData follows Engine.addFileInfo.
func conftestData(file string) storage.Store {
	if absolute, err := filepath.Abs(file); err == nil {
		file = absolute
	}
	info := map[string]any{"name": filepath.Base(file), "dir": filepath.Dir(file)}
	return inmem.NewFromObject(map[string]any{"conftest": map[string]any{"file": info}})
}

// conftestResult is what a policy says of one manifest.
type conftestResult struct {
	object *api.Object
	// step is the one that applied it.
	step    int
	reports []conftestReport
}

// conftestAt checks the latest manifest of each object that has been applied by a step. It leaves out
// short forms and what expanders make, which are in no file that conftest would read.
func (ev *Evaluator) conftestAt(ctx context.Context, policy *conftestPolicy, step int) ([]conftestResult, *diag.Error) {
	for next := len(ev.conftestResults); next <= step; next++ {
		items := ev.program.Scenario.Start
		var results []conftestResult
		if next > 0 {
			items, results = ev.program.Scenario.Steps[next-1].Action.Footprint().Items, slices.Clone(ev.conftestResults[next-1])
		}
		for _, item := range items {
			o := item.Object
			if o == nil || o.Live || o.Raw == nil || item.Expanded {
				continue
			}
			reports, err := policy.check(ctx, o)
			if err != nil {
				return nil, diag.Errorf(err.Pos, "%s (for %s)", err.Message, o.Title())
			}
			results = slices.DeleteFunc(results, func(r conftestResult) bool { return r.object.Key == o.Key && r.step < next })
			if len(reports) > 0 {
				results = append(results, conftestResult{o, next, reports})
			}
		}
		ev.conftestResults = append(ev.conftestResults, results)
	}
	return ev.conftestResults[step], nil
}

func (p *pass) onManifests(o *output) {
	results, err := p.conftestAt(p.ctx, o.rule.code().conftest, p.world.Step)
	if err != nil && !slices.ContainsFunc(p.errs, func(e *diag.Error) bool { return *e == *err }) {
		p.errs = append(p.errs, err)
	}
	for _, result := range results {
		if result.step < p.world.Step && !p.input.Exists(result.object.Key) {
			continue
		}
		for _, r := range result.reports {
			if r.failure == o.isDeny {
				p.add(o, r.report, input.ObjectSubject(result.object), [4]int{o.rule.topic})
			}
		}
	}
}
