// Package cuefile evaluates a CUE file into the tree that YAML and JSON are parsed to.
package cuefile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	cueerrors "cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// imports are the packages that only compute. There is no module loader, so nothing else resolves.
var imports = []string{"encoding/base64", "encoding/json", "encoding/yaml", "list", "math", "regexp", "strconv", "strings", "struct"}

// Parse returns the one document of a file, or else its errors.
func Parse(text []byte, file string) ([]*document.Node, diag.List) {
	start := diag.Pos{File: file, Line: 1, Column: 1}
	if len(text) > limits.DocumentSize {
		return nil, diag.List{document.TooLarge(start)}
	}
	var doc *document.Node
	var errs diag.List
	if err := limits.Guard(func() { doc, errs = evaluate(text, start) }); err != nil {
		return nil, diag.List{diag.Errorf(start, "evaluating this CUE %v", err)}
	}
	if len(errs) > 0 {
		return nil, errs
	}
	return []*document.Node{doc}, nil
}

func evaluate(text []byte, start diag.Pos) (*document.Node, diag.List) {
	c := converter{file: start.File}
	syntax, err := parser.ParseFile(start.File, text)
	if err != nil {
		return nil, c.describe(err)
	}
	for spec := range syntax.ImportSpecs() {
		if path, _ := strconv.Unquote(spec.Path.Value); !slices.Contains(imports, path) {
			c.errs.Addf(c.pos(spec.Pos()), "cannot import %q; a scenario may import %s", path, strings.Join(imports, ", "))
		}
	}
	if len(c.errs) > 0 {
		return nil, c.errs
	}
	value := cuecontext.New().BuildFile(syntax)
	if err := value.Validate(cue.Concrete(true)); err != nil {
		return nil, c.describe(err)
	}
	doc := c.convert(value, start, 0)
	return doc, c.errs
}

type converter struct {
	file   string
	values int
	errs   diag.List
}

func (c *converter) pos(p token.Pos) diag.Pos {
	return diag.Pos{File: c.file, Line: p.Line(), Column: p.Column()}
}

// describe words CUE's errors, with one for each field however many alternatives it failed.
func (c *converter) describe(err error) (errs diag.List) {
	reported := map[string]bool{}
	for _, e := range cueerrors.Errors(err) {
		format, args := e.Msg()
		message, path := fmt.Sprintf(format, args...), strings.Join(e.Path(), ".")
		if strings.Contains(format, "empty disjunction") {
			message = "the value is none of those that its definition allows"
		}
		if path != "" {
			if reported[path] {
				continue
			}
			reported[path] = true
			message = path + ": " + message
		}
		at := e.Position()
		for _, other := range e.InputPositions() {
			if !e.Position().IsValid() && other.Filename() == c.file && other.Line() >= at.Line() {
				at = other
			}
		}
		errs.Addf(c.pos(at), "%s", message)
	}
	return errs
}

func (c *converter) convert(v cue.Value, at diag.Pos, depth int) *document.Node {
	if p := v.Pos(); p.Filename() == c.file {
		at = c.pos(p)
	}
	n := document.At(at)
	v, _ = v.Default()
	c.values++
	switch {
	case len(c.errs) > 0:
	case depth > limits.Nesting:
		c.errs = append(c.errs, document.TooDeep(n.Pos()))
	case c.values > limits.AliasExpansion:
		c.errs.Addf(n.Pos(), "this CUE expands to more than the limit of %d values", limits.AliasExpansion)
	default:
		if err := c.fill(n, v, depth); err != nil {
			c.errs = c.describe(err)
		}
	}
	return n
}

func (c *converter) fill(n *document.Node, v cue.Value, depth int) error {
	switch v.Kind() {
	case cue.StructKind:
		n.Kind = document.Map
		fields, err := v.Fields()
		for err == nil && fields.Next() {
			field := c.convert(fields.Value(), n.Pos(), depth+1)
			field.Key = fields.Selector().Unquoted()
			n.Items = append(n.Items, field)
		}
		return err
	case cue.ListKind:
		n.Kind = document.List
		items, err := v.List()
		for err == nil && items.Next() {
			n.Items = append(n.Items, c.convert(items.Value(), n.Pos(), depth+1))
		}
		return err
	case cue.NullKind:
		return nil
	case cue.BoolKind:
		n.Kind = document.Bool
	case cue.IntKind, cue.FloatKind:
		n.Kind = document.Number
	default:
		text, err := v.Bytes()
		n.Kind, n.Text = document.String, string(text)
		return err
	}
	text, err := v.MarshalJSON()
	n.Text = string(text)
	return err
}
