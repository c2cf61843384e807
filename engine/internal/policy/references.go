package policy

import (
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/policy/input"
)

var pluginInputs = []string{"node", "pod", "pods"}

// In Rego a reference to nothing is merely undefined, so a rule with a typo in one never fires.
// referenceCheck turns those that it can see into errors.
type referenceCheck struct {
	compiler *ast.Compiler
	packages []*regoPackage
	// entry is the rule or plugin being checked, and reached has the packages that it uses.
	entry   *regoPackage
	reached map[*regoPackage]bool
	errs    diag.List
	// dataRefs are the constant parts of all references to data.
	dataRefs []ast.Ref
	// mocked is set if a policy, outside its tests, replaces input or data by `with`. Then any reference may be right.
	mocked bool
}

// checkReferences also lists the packages that nothing uses.
func checkReferences(compiler *ast.Compiler, packages []*regoPackage) (unused []*regoPackage, _ diag.List) {
	c := referenceCheck{compiler: compiler, packages: packages}
	for _, module := range compiler.Modules {
		c.mocked = c.mocked || slices.ContainsFunc(module.Rules, func(rule *ast.Rule) bool { return mocks(rule) && !isTest(rule) })
	}
	used := map[*regoPackage]bool{}
	for _, pkg := range packages {
		if pkg.inputs != nil || pkg.conftest {
			c.entry, c.reached = pkg, map[*regoPackage]bool{}
			c.visit(pkg)
			maps.Copy(used, c.reached)
		}
	}
	for _, pkg := range packages {
		if !used[pkg] {
			unused = append(unused, pkg)
		} else if pkg.outputs != nil {
			c.checkOutputs(pkg)
		}
	}
	return unused, c.errs.Distinct()
}

func mocks(rule *ast.Rule) (found bool) {
	ast.WalkWiths(rule, func(*ast.With) bool {
		found = true
		return true
	})
	return found
}

func whyUnused(pkg *regoPackage) string {
	name := pkg.name()
	switch {
	case under(pkg.path, rulesRoot):
		return "package " + name + " defines neither deny nor warn, and no policy imports it"
	case under(pkg.path, pluginsRoot):
		return "package " + name + " defines neither reject nor score, and no policy imports it"
	case under(pkg.path, expandersRoot):
		return "package " + name + " does not define objects, and no policy imports it"
	case pkg.path.Equal(conftestRoot):
		return "package main defines no deny, violation or warn, and no policy imports it"
	}
	return "package " + name + " would never be evaluated: a rule is a package schedtest.rules.NAME, " +
		"a plugin is schedtest.plugins.NAME, an expander is schedtest.expand.NAME, a conftest policy is main, and no policy imports this one"
}

func (c *referenceCheck) visit(pkg *regoPackage) {
	if c.reached[pkg] {
		return
	}
	c.reached[pkg] = true
	for _, module := range pkg.written {
		for _, imported := range module.Imports {
			if ref, ok := imported.Path.Value.(ast.Ref); ok && ref.HasPrefix(ast.DefaultRootRef) {
				c.follow(ref)
			}
		}
	}
	for _, module := range pkg.compiled {
		for _, rule := range module.Rules {
			if isTest(rule) && mocks(rule) {
				continue
			}
			if !c.mocked && !c.entry.conftest {
				c.checkFields(rule)
			}
			if c.entry.lazy {
				c.refuseWithInput(rule)
			}
			ast.WalkRefs(rule, func(ref ast.Ref) bool {
				at := ref[0].Location
				if at == nil {
					at = rule.Location
				}
				switch {
				case c.entry.conftest && (ref.HasPrefix(ast.InputRootRef) || ref.HasPrefix(conftestDataRoot)):
				case ref.HasPrefix(ast.InputRootRef):
					c.checkInput(pkg, ref, position(at))
				case ref.HasPrefix(ast.DefaultRootRef):
					c.checkData(ref, position(at))
				}
				return false
			})
		}
	}
}

func (c *referenceCheck) follow(ref ast.Ref) {
	prefix := ref.ConstantPrefix()
	for _, pkg := range c.packages {
		if prefix.HasPrefix(pkg.path) && c.exists(ref) || pkg.path.HasPrefix(prefix) {
			c.visit(pkg)
		}
	}
}

func (c *referenceCheck) exists(ref ast.Ref) bool {
	return len(c.compiler.GetRulesDynamicWithOpts(ref, ast.RulesOptions{})) > 0
}

func (c *referenceCheck) checkData(ref ast.Ref, pos diag.Pos) {
	if !c.mocked && !c.exists(ref) {
		c.errs.Addf(pos, "no policy defines %s; only .rego files are loaded", ref.ConstantPrefix())
	}
	c.dataRefs = append(c.dataRefs, ref.ConstantPrefix())
	c.follow(ref)
}

func (c *referenceCheck) refuseWithInput(rule *ast.Rule) {
	ast.WalkWiths(rule, func(with *ast.With) bool {
		if target, ok := with.Target.Value.(ast.Ref); ok && target.HasPrefix(ast.InputRootRef) && len(target) > 1 {
			c.errs.Addf(position(with.Location), "a rule with for_each cannot replace a part of input; pass the value to a function")
		}
		return false
	})
}

func (c *referenceCheck) checkInput(pkg *regoPackage, ref ast.Ref, pos diag.Pos) {
	c.entry.reads.add(ref)
	var key ast.String
	if len(ref) > 1 {
		key, _ = ref[1].Value.(ast.String)
	}
	if key == "" {
		if c.entry.lazy {
			c.errs.Addf(pos, "a rule with for_each must name the key of input that it reads, as in input.cluster")
		}
		return
	}
	known := pkg.inputs
	if known == nil {
		// A library may serve rules of every scope, and plugins.
		known = slices.Concat(input.ClusterKeys, pluginInputs, c.entry.inputs)
		if c.entry.lazy {
			known = append(known, input.KindNames...)
		}
		slices.Sort(known)
		known = slices.Compact(known)
	}
	if c.mocked || slices.Contains(known, string(key)) {
		return
	}
	hint := diag.Suggest(string(key), known)
	if fields, _ := input.Fields(input.Type); hint == "" && fields[string(key)] != nil && under(c.entry.path, rulesRoot) {
		hint = "; it comes with for_each in the rule's METADATA"
	}
	c.errs.Addf(pos, "input has no %s, only %s%s", key, strings.Join(known, ", "), hint)
}
