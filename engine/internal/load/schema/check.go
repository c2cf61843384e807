package schema

import (
	"cmp"
	"slices"
	"strings"

	"cuelang.org/go/cue"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// Check holds a document against a definition, such as #Scenario. It removes what it reports and
// marks what held that as Incomplete, so that the rest can still be read for further errors. Where the
// schema wants text, a number or a boolean becomes the text as typed.
func Check(doc *document.Node, name string) diag.List {
	var c checker
	doc.DropRepeats(func(first, again *document.Node) {
		c.errs.Addf(again.KeyPos(), "the key %q is repeated; it is first on line %d", document.Shorten(again.Key), first.KeyPos().Line)
	})
	c.check(doc, definitions()[name], "a "+strings.TrimPrefix(name, "#"))
	return c.errs
}

type checker struct{ errs diag.List }

// check reports whether the value may stay. Messages call it name.
func (c *checker) check(n *document.Node, s shape, name string) bool {
	a := choose(n, s)
	switch {
	case a == nil:
		c.mismatch(n, s, name)
		return false
	case a.kind == cue.ListKind:
		n.Remove(func(item *document.Node) bool { return len(c.errs) > limits.Errors || !c.check(item, a.rest, name) })
	case a.kind == cue.StructKind:
		return c.checkFields(n, a, s, name)
	}
	return true
}

// choose finds the alternative that a value was meant as, or nil.
func choose(n *document.Node, alternatives shape) (best *alternative) {
	for _, a := range alternatives {
		if a.admits(n) && (best == nil || similarity(n, a) > similarity(n, best)) {
			best = a
		}
	}
	if best == nil && (n.Kind == document.Bool || n.Kind == document.Number) {
		asTyped := n.New(n.Key, document.String, n.Text)
		if best = choose(asTyped, alternatives); best != nil {
			n.Kind = document.String
		}
	}
	return best
}

// similarity is high if a map has the keys that tell an alternative from the others.
func similarity(n *document.Node, a *alternative) (score int) {
	for _, field := range n.Fields() {
		switch {
		case len(a.required) > 0 && field.Key == a.required[0]:
			score += 100
		case a.has(field.Key):
			score += 2
		case diag.Misspelt(field.Key, a.required) != "":
			score += 10
		}
	}
	return score
}

func (c *checker) mismatch(n *document.Node, alternatives shape, name string) {
	var wants, literals []string
	for _, a := range alternatives {
		if a.kind != cue.NullKind && !slices.Contains(wants, a.describe()) {
			wants = append(wants, a.describe())
		}
		if a.literal != "" {
			literals = append(literals, a.literal)
		}
	}
	pos, advice := n.Pos(), ""
	if n.Kind == document.Null {
		pos = n.KeyPos()
	}
	if n.Kind == document.String && len(wants) > 1 {
		advice = diag.Suggest(n.Text, literals)
	}
	c.errs.Addf(pos, "%s: expected %s, found %s%s", name, diag.Either(wants), n.Describe(), advice)
}

func (c *checker) checkFields(n *document.Node, a *alternative, alternatives shape, name string) bool {
	var missing, rivals []string
	for _, key := range a.required {
		if n.Get(key) == nil {
			missing = append(missing, key)
		}
	}
	for _, other := range alternatives {
		if len(other.required) > 0 {
			rivals = append(rivals, other.required[0])
		}
	}
	if len(rivals) > 1 && similarity(n, a) == 0 {
		c.errs.Addf(n.Pos(), "%s: this needs the key %s", name, diag.Either(rivals))
		return false
	}
	n.Remove(func(field *document.Node) bool {
		if len(c.errs) > limits.Errors {
			return true
		}
		s, known := a.fields[field.Key]
		if !known {
			s = a.rest
		}
		if s != nil {
			return !c.check(field, s, document.Shorten(field.Key))
		}
		meant := diag.Nearest(field.Key, a.keys)
		missing = slices.DeleteFunc(missing, func(key string) bool { return slices.Contains(meant, key) })
		c.unknownKey(field, a, alternatives, name)
		return true
	})
	for _, key := range missing {
		c.errs.Addf(n.Pos(), "the key %q is missing in %s", key, name)
		n.Incomplete = true
	}
	return !slices.ContainsFunc(a.required, func(key string) bool { return n.Get(key) == nil })
}

func (c *checker) unknownKey(field *document.Node, a *alternative, alternatives shape, name string) {
	const fewKeys = 8
	key := document.Shorten(field.Key)
	if slices.ContainsFunc(alternatives, func(other *alternative) bool { return other.has(key) }) && len(a.required) > 0 {
		c.errs.Addf(field.KeyPos(), "%s: %q does not go with %q", name, key, a.required[0])
		return
	}
	var advice string
	switch before, _, hasColon := strings.Cut(key, ":"); {
	case hasColon && a.has(before):
		advice = "; put a space after the colon"
	case (key == "metadata" || key == "spec") && a.has("name"):
		advice = "; write what it holds directly here, as in name: web"
	case misplaced[key] != "" && a.has(misplaced[key]):
		advice = "; it belongs under " + misplaced[key]
	case len(a.keys) <= fewKeys:
		advice = cmp.Or(diag.Suggest(key, a.keys), "; expected "+diag.Either(a.keys))
	default:
		advice = diag.Suggest(key, a.keys)
	}
	c.errs.Addf(field.KeyPos(), "unknown key %q in %s%s", key, name, advice)
}

// misplaced has keys that are often written a level too high, and the key that they belong under.
var misplaced = map[string]string{
	"nodeAffinity": "affinity", "podAffinity": "affinity", "podAntiAffinity": "affinity",
	"cpu": "requests", "memory": "requests", "gpu": "resources", "nvidia.com/gpu": "resources", "ephemeral-storage": "resources",
	"over": "spread", "maxSkew": "spread", "minDomains": "spread", "maxPerDomain": "spread",
	"min": "autoscale", "max": "autoscale", "running": "expect", "pending": "expect", "blocked": "expect",
}
