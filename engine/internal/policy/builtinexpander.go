package policy

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/policy/term"
)

// operator is a built-in expander, with the dotted paths in its sets counts and fields.
type operator struct {
	expanders
	counts, fields []string
}

// operators are by the kinds in their METADATA, and are compiled when one of those comes.
var operators = sync.OnceValue(func() map[string]func() *operator {
	byKind := map[string]func() *operator{}
	for _, file := range readBuiltins("expand", 0) {
		compiled := sync.OnceValue(func() *operator { return compileOperator(file) })
		for _, kind := range scanList(file.source, "kinds") {
			byKind[kind] = compiled
		}
	}
	return byKind
})

func compileOperator(file builtinFile) *operator {
	compiler, module := compileBuiltin(file)
	paths := func(name string) (all []string) {
		members, err := findQuery(compiler, module.Package.Path, name).membersFor(ast.ObjectTerm())
		if err != nil {
			panic(err)
		}
		for _, member := range members {
			all = append(all, "spec."+term.Text(member))
		}
		return all
	}
	counts := paths("counts")
	return &operator{expanders{findExpander(compiler, module.Package.Path, metadata{})}, counts, slices.Concat(counts, paths("fields"))}
}

type builtinExpander struct{}

// Expand lays a failure at the object, since the Rego is no file of the user's.
func (builtinExpander) Expand(custom *api.Object) ([][]byte, []string, *diag.Error) {
	compiled := operators()[custom.GroupKind().String()]
	if compiled == nil {
		return nil, nil, nil
	}
	tree, err := document.ParseJSON(custom.Raw, custom.Pos)
	if err != nil {
		return nil, nil, err
	}
	check := fieldCheck{operator: compiled(), custom: custom}
	if check.walk(tree.Get("spec"), "spec", "spec"); check.err != nil {
		return nil, nil, check.err
	}
	objects, unsimulated, err := compiled().Expand(custom)
	if err != nil {
		err = diag.Errorf(custom.Pos, "%s has a field that its operator would not accept: %s", custom.Title(), err.Message)
	}
	return objects, append(unsimulated, check.typos...), err
}

// fieldCheck finds what an expander would pass over in silence. A typo is no error, since the
// operator may be newer than this program.
type fieldCheck struct {
	*operator
	custom *api.Object
	typos  []string
	err    *diag.Error
}

// walk visits the value at a path. Written is that path with the indices of lists.
func (c *fieldCheck) walk(n *document.Node, path, written string) {
	if n == nil || n.Kind == document.Null {
		return
	}
	if slices.Contains(c.counts, path) && n.Kind != document.Number {
		c.err = diag.Errorf(c.custom.Locate(written), "%s: %s takes a number, not %s", c.custom.Title(), written, n.Describe())
	}
	var known []string
	for _, field := range c.fields {
		if rest, under := strings.CutPrefix(field, path+"."); under {
			name, _, _ := strings.Cut(rest, ".")
			known = append(known, name)
		}
	}
	for i, item := range n.Items {
		if n.Kind == document.List && len(known) > 0 {
			c.walk(item, path, fmt.Sprintf("%s[%d]", written, i))
		} else if slices.Contains(known, item.Key) {
			c.walk(item, path+"."+item.Key, written+"."+item.Key)
		} else if meant := diag.Misspelt(item.Key, known); meant != "" {
			c.typos = append(c.typos, fmt.Sprintf("%s.%s is not a known field, and is not simulated; did you mean %q?", written, item.Key, meant))
		}
	}
}
