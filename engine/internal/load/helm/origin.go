package helm

import (
	"bytes"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// templateLines finds rendered fields in a chart's template, by the lines that start with their keys.
type templateLines struct {
	file string
	keys map[string][]templateKey
}

type templateKey struct {
	line, column int
	value        string
}

func indexTemplate(file string, text []byte) templateLines {
	t := templateLines{file, map[string][]templateKey{}}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		content := bytes.TrimLeft(line, " -")
		if key, value, found := strings.Cut(string(content), ":"); found {
			t.keys[key] = append(t.keys[key], templateKey{number, len(line) - len(content) + 1, strings.TrimSpace(value)})
		}
	}
	return t
}

// place points a rendered object at the template, from the line of its kind on.
func (t templateLines) place(doc *document.Node) {
	pos := diag.Pos{File: t.file, Line: 1, Column: 1}
	if i := slices.IndexFunc(t.keys["kind"], func(k templateKey) bool { return k.column == 1 && k.value == doc.Get("kind").Str() }); i >= 0 {
		pos.Line = t.keys["kind"][i].line
	}
	doc.MoveTo(pos)
	t.placeItems(doc, pos.Line-1, 0)
}

func (t templateLines) placeItems(n *document.Node, afterLine, afterColumn int) {
	for _, item := range n.Items {
		i := slices.IndexFunc(t.keys[item.Key], func(k templateKey) bool { return k.line >= afterLine && k.column > afterColumn })
		if i >= 0 {
			key := t.keys[item.Key][i]
			item.MoveTo(diag.Pos{File: t.file, Line: key.line, Column: key.column})
			t.placeItems(item, key.line, key.column)
			afterLine = key.line
		} else if n.Kind == document.List {
			t.placeItems(item, afterLine, afterColumn)
		}
	}
}
