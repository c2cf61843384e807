package policy

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/schedtest/sched-test/engine/internal/diag"
)

var (
	rulesRoot   = dataRef("schedtest", "rules")
	pluginsRoot = dataRef("schedtest", "plugins")
)

func dataRef(parts ...string) ast.Ref {
	ref := ast.DefaultRootRef
	for _, part := range parts {
		ref = ref.Append(ast.StringTerm(part))
	}
	return ref
}

func lastPart(pkg ast.Ref) string {
	name, _ := pkg[len(pkg)-1].Value.(ast.String)
	return string(name)
}

func dashed(name string) string { return strings.ReplaceAll(name, "_", "-") }

func under(pkg, root ast.Ref) bool { return len(pkg) > len(root) && pkg.HasPrefix(root) }

func compileSet(sources []sourceFile) (*Set, diag.List) {
	modules, errs := parseSources(sources)
	if len(errs) > 0 {
		return nil, errs
	}
	helpers := helpersFor(sources, modules)
	modules = append(modules, helpers...)
	byPath := map[string]*ast.Module{}
	for _, module := range modules {
		byPath[module.Package.Location.File] = module
	}
	compiler, errs := compile(byPath)
	if len(errs) > 0 {
		return nil, errs
	}

	set := &Set{}
	packages := groupByPackage(compiler, modules)
	for _, pkg := range packages {
		pkg.optional = slices.Contains(helpers, pkg.written[0])
		errs = append(errs, set.addPackage(compiler, pkg)...)
	}
	unused, referenceErrs := checkReferences(compiler, packages)
	errs = append(errs, referenceErrs...)
	forConftest := slices.ContainsFunc(packages, func(pkg *regoPackage) bool { return pkg.conftest })
	for _, pkg := range unused {
		switch {
		case pkg.optional:
		// A folder of conftest policies often holds libraries, and packages for other kinds of file.
		case !forConftest || pkg.path.HasPrefix(dataRef("schedtest")):
			errs.Addf(pkg.pos(), "%s", whyUnused(pkg))
		case len(conftestHeads(pkg)) > 0:
			set.notes = append(set.notes, "the package "+pkg.name()+" did not run: like conftest by default, sched-test evaluates only package main")
		}
	}
	return set, errs
}

// parseSources leaves out the unit tests that users keep beside their policies.
func parseSources(sources []sourceFile) ([]*ast.Module, diag.List) {
	var modules []*ast.Module
	var errs diag.List
	read := func(source sourceFile) (*ast.Module, diag.List) { return parse(source.path, source.text) }
	if slices.ContainsFunc(sources, func(source sourceFile) bool { return declaresMain.MatchString(source.text) }) {
		read = parseForConftest
	}
	for _, source := range sources {
		module, parseErrs := read(source)
		errs = append(errs, parseErrs...)
		if module != nil && !isUnitTest(module) {
			modules = append(modules, module)
		}
	}
	if len(modules) == 0 && len(errs) == 0 {
		errs.Addf(diag.Pos{File: sources[0].path}, "the policies hold only unit tests, and no rule or plugin")
	}
	return modules, errs
}

func isUnitTest(module *ast.Module) bool {
	isOutput := func(rule *ast.Rule) bool {
		return slices.Contains(slices.Concat(ruleOutputs, pluginOutputs), headOf(rule))
	}
	return strings.HasSuffix(module.Package.Location.File, "_test.rego") &&
		slices.ContainsFunc(module.Rules, isTest) && !slices.ContainsFunc(module.Rules, isOutput)
}

func headOf(rule *ast.Rule) string { return rule.Head.Ref()[0].String() }

func isTest(rule *ast.Rule) bool { return strings.HasPrefix(headOf(rule), "test_") }

// regoPackage is the files that share a package clause, as written and as compiled.
type regoPackage struct {
	path              ast.Ref
	written, compiled []*ast.Module
	// inputs are the keys of input that it gets, and outputs the rules that are asked of it. Both are
	// nil unless it is a rule, a plugin or an expander.
	inputs, outputs []string
	// reads are the parts of input that it uses, itself or through other packages. No other is built.
	reads *readTree
	// lazy is set for a rule with for_each, and optional for a package that need not be used.
	lazy, optional bool
	// conftest is set for a package main, whose input is any manifest.
	conftest bool
}

func (p *regoPackage) pos() diag.Pos { return position(p.written[0].Package.Location) }

func (p *regoPackage) name() string { return strings.TrimPrefix(p.path.String(), "data.") }

func groupByPackage(compiler *ast.Compiler, modules []*ast.Module) []*regoPackage {
	var packages []*regoPackage
	byName := map[string]*regoPackage{}
	for _, module := range modules {
		name := module.Package.Path.String()
		if byName[name] == nil {
			byName[name] = &regoPackage{path: module.Package.Path, reads: &readTree{}}
			packages = append(packages, byName[name])
		}
		pkg := byName[name]
		pkg.written = append(pkg.written, module)
		pkg.compiled = append(pkg.compiled, compiler.Modules[module.Package.Location.File])
	}
	return packages
}

func (s *Set) addPackage(compiler *ast.Compiler, pkg *regoPackage) diag.List {
	about, errs := readMetadata(pkg.written...)
	find := func(name string) *query { return findQuery(compiler, pkg.path, name) }
	name := lastPart(pkg.path)
	switch {
	case under(pkg.path, rulesRoot):
		code := &ruleCode{metadata: about, deny: find("deny"), warn: find("warn"), reads: pkg.reads}
		if code.deny == nil && code.warn == nil {
			break
		}
		if s.userRule(dashed(name)) != nil {
			errs.Addf(pkg.pos(), "another package also defines the rule %q; a rule is named by its package's last part", dashed(name))
		}
		errs = append(errs, about.checkNeeds(pkg.pos())...)
		s.rules = append(s.rules, &rule{name: dashed(name), topic: usersTopic, scope: about.scope, code: func() *ruleCode { return code }})
		pkg.inputs, pkg.outputs, pkg.lazy = about.inputKeys(), ruleOutputs, len(about.forEach) > 0
	case under(pkg.path, pluginsRoot):
		plugin := &pluginCode{metadata: about, name: name, reject: find("reject"), score: find("score")}
		if plugin.reject == nil && plugin.score == nil {
			break
		}
		if slices.ContainsFunc(s.plugins, func(other *pluginCode) bool { return dashed(other.name) == dashed(name) }) {
			errs.Addf(pkg.pos(), "another package also defines the plugin %q; a plugin is named by its package's last part", name)
		}
		s.plugins, pkg.inputs, pkg.outputs = append(s.plugins, plugin), pluginInputs, pluginOutputs
	case under(pkg.path, expandersRoot):
		if code := findExpander(compiler, pkg.path, about); code.objects != nil {
			s.expanders, pkg.inputs, pkg.outputs = append(s.expanders, code), expanderInputs, expanderOutputs
		}
	case pkg.path.Equal(conftestRoot):
		// It sees manifests, and nothing of where pods land.
		code := &ruleCode{metadata: metadata{blindToNames: true}, conftest: findConftest(compiler, pkg)}
		if pkg.conftest = code.conftest != nil; pkg.conftest {
			s.notes = append(s.notes, combinedInputNotes(pkg)...)
			s.rules = append(s.rules, &rule{name: conftestPackage, topic: usersTopic, code: func() *ruleCode { return code }})
		}
	}
	return errs
}

func (s *Set) userRule(name string) *rule {
	for _, rule := range s.rules {
		if rule.name == name {
			return rule
		}
	}
	return nil
}
