package policy

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Description tells users what a built-in rule is for.
type Description struct{ Name, Title, Reason, Fix string }

// Builtins describes the built-in rules, by name.
func Builtins() []Description {
	var all []Description
	for _, file := range ruleFiles() {
		about, _ := readMetadata(mustParse(file))
		all = append(all, Description{file.name, about.title, about.description, about.fix})
	}
	slices.SortFunc(all, func(a, b Description) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// builtinRules are in the order of the report.
var builtinRules = sync.OnceValue(func() (rules []*rule) {
	for _, file := range ruleFiles() {
		s, _ := parseScope(scanList(file.source, "for_each"), scanList(file.source, "needs"))
		rules = append(rules, &rule{
			name: file.name, builtin: true, topic: file.topic, scope: s,
			code: sync.OnceValue(func() *ruleCode { return compileBuiltinRule(file) }),
		})
	}
	return rules
})

// commonRules apply to any Deployment.
var commonRules = []string{"missing-budget", "missing-requests", "not-reschedulable", "rollout-deadlock"}

// CompileAhead starts to compile the rules that nearly every run needs, while the caller loads and simulates.
var CompileAhead = sync.OnceFunc(func() {
	go func() {
		for _, r := range builtinRules() {
			if slices.Contains(commonRules, r.name) {
				r.code()
			}
		}
	}()
})

// scanList reads a one-line list under `custom` in the METADATA. To parse every rule would add a
// fifth to the time of a small run.
func scanList(source, key string) []string {
	_, rest, _ := strings.Cut(source, "\n#   "+key+": ")
	line, _, _ := strings.Cut(rest, "\n")
	return strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune("[], ", r) })
}

func compileBuiltinRule(file builtinFile) *ruleCode {
	compiler, module := compileBuiltin(file)
	about, _ := readMetadata(module)
	code := &ruleCode{metadata: about, warn: findQuery(compiler, module.Package.Path, "warn"), reads: &readTree{}}
	for _, compiled := range compiler.Modules {
		ast.WalkRefs(compiled, func(ref ast.Ref) bool {
			if ref.HasPrefix(ast.InputRootRef) {
				code.reads.add(ref)
			}
			return false
		})
	}
	return code
}

// checkingStages only find mistakes, or serve features that built-in code does without. The tests
// of package rego compile that code in full.
var checkingStages = []ast.StageID{
	ast.StageCheckUnusedImports, ast.StageCheckKeywordOverrides, ast.StageCheckDuplicateImports, ast.StageCheckVoidCalls,
	ast.StageCheckRuleConflicts, ast.StageCheckUndefinedFuncs, ast.StageCheckSafetyRuleHeads, ast.StageCheckRecursion,
	ast.StageCheckTypes, ast.StageCheckUnsafeBuiltins, ast.StageCheckDeprecatedBuiltins,
	ast.StageRewriteTemplateStrings, ast.StageRewritePrintCalls, ast.StageParseMetadataBlocks, ast.StageSetAnnotationSet,
	ast.StageRewriteRegoMetadataCalls, ast.StageRewriteWithValues, ast.StageRewriteTestRulesForTracing,
	ast.StageBuildRequiredCapabilities,
}

// compileBuiltin compiles a file with the helpers that it imports.
func compileBuiltin(file builtinFile) (*ast.Compiler, *ast.Module) {
	modules := map[string]*ast.Module{file.path: mustParse(file)}
	sources := file.source
	for _, helper := range helperFiles() {
		if strings.Contains(file.source, helperPrefix+helper.name) {
			modules[helper.path], sources = mustParse(helper), sources+helper.source
		}
	}
	// The compiler's set-up costs by the number of functions that it is told of.
	named := *capabilities()
	named.Builtins = slices.DeleteFunc(slices.Clone(named.Builtins), func(f *ast.Builtin) bool {
		return f.Infix == "" && !strings.Contains(sources, f.Name+"(")
	})
	compiler := ast.NewCompiler().WithCapabilities(&named).WithSkipStages(checkingStages...)
	if compiler.Compile(modules); compiler.Failed() {
		panic(fmt.Sprintf("%s does not compile: %v", file.path, compiler.Errors))
	}
	return compiler, modules[file.path]
}

func mustParse(file builtinFile) *ast.Module {
	module, errs := parse(file.path, file.source)
	if len(errs) > 0 {
		panic(errs.String())
	}
	return module
}

const helperPrefix = "schedtest.std."

var helpersRoot = dataRef("schedtest", "std")

// helpersFor gives the helper library, if the policies mention it and have no package of their own there.
func helpersFor(sources []sourceFile, modules []*ast.Module) (helpers []*ast.Module) {
	mentions := func(source sourceFile) bool {
		return strings.Contains(source.text, strings.TrimSuffix(helperPrefix, "."))
	}
	if slices.ContainsFunc(sources, mentions) && !slices.ContainsFunc(modules, func(m *ast.Module) bool { return m.Package.Path.HasPrefix(helpersRoot) }) {
		for _, file := range helperFiles() {
			helpers = append(helpers, mustParse(file))
		}
	}
	return helpers
}
