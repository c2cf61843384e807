package rego

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// TestUnits compiles each file strictly, and runs the test beside it as `opa test` would.
func TestUnits(t *testing.T) {
	for _, name := range sources(t, "rules/*/*.rego", "*/*.rego") {
		stem := strings.TrimSuffix(name, ".rego")
		t.Run(path.Base(stem), func(t *testing.T) {
			modules := map[string]*ast.Module{name: parse(t, name), "test": parse(t, stem+"_test.rego")}
			for _, helper := range sources(t, "std/*.rego") {
				modules[helper] = parse(t, helper)
			}
			compiler := ast.NewCompiler().WithStrict(true)
			if compiler.Compile(modules); compiler.Failed() {
				t.Fatal(compiler.Errors)
			}
			root, _, _ := strings.Cut(name, "/")
			if got, want := modules[name].Package.Path.String(), "data.schedtest."+root+"."+strings.ReplaceAll(path.Base(stem), "-", "_"); got != want {
				t.Errorf("the package is %s, want %s", got, want)
			}
			if runTests(t, compiler) < 2 {
				t.Error("it needs a test of a case that holds, and of one that does not")
			}
		})
	}
}

func sources(t *testing.T, patterns ...string) (names []string) {
	t.Helper()
	for _, pattern := range patterns {
		found, err := fs.Glob(Files, pattern)
		if err != nil || len(found) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		names = append(names, found...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.rego") })
}

func runTests(t *testing.T, compiler *ast.Compiler) (ran int) {
	t.Helper()
	for _, rule := range compiler.Modules["test"].Rules {
		if strings.HasPrefix(rule.Head.Ref().String(), "test_") {
			ran++
			holds := ast.NewBody(ast.Equality.Expr(ast.NewTerm(rule.Ref()), ast.BooleanTerm(true)))
			results, err := topdown.NewQuery(holds).WithCompiler(compiler).WithStrictBuiltinErrors(true).Run(t.Context())
			if err != nil || len(results) == 0 {
				t.Errorf("%s: %s does not hold (error: %v)", rule.Location, rule.Head.Ref(), err)
			}
		}
	}
	return ran
}

func parse(t *testing.T, name string) *ast.Module {
	t.Helper()
	source, err := Files.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	module, err := ast.ParseModuleWithOpts(name, string(source), ast.ParserOptions{ProcessAnnotation: true})
	if err != nil {
		t.Fatal(err)
	}
	return module
}
