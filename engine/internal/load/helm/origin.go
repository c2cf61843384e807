package helm

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/provenance"
)

// start is where a template starts. One inside an archive has no file, so it is at what names a
// remote chart, or else at the chart.
func (c *chart) start(template string, named diag.Pos) diag.Pos {
	switch {
	case c.remote:
		return named
	case c.loose[template] != nil:
		return diag.Pos{File: filepath.Join(c.path, template), Line: 1, Column: 1}
	case c.loose != nil:
		return diag.Pos{File: filepath.Join(c.path, ChartFile), Line: 1, Column: 1}
	}
	return diag.Pos{File: c.path, Line: 1, Column: 1}
}

// place copies the objects of a revision, and points each field at the values or the template that set it.
func (c *chart) place(r *revision, named diag.Pos, values []*document.Node) (docs []*document.Node) {
	p := placer{settled: map[*document.Node]bool{}}
	p.values.Add(c.defaults)
	for _, tree := range values {
		p.values.Add(tree)
	}
	for _, template := range r.templates {
		for _, doc := range template.docs {
			p.templateLines = once(&c.lines, template.name, func() templateLines { return indexTemplate(c.loose[template.name]) })
			doc = doc.Clone()
			p.place(doc, c.start(template.name, named))
			docs = append(docs, doc)
		}
	}
	return docs
}

type placer struct {
	templateLines
	values provenance.Index
	// settled has the scalars whose place is certain.
	settled map[*document.Node]bool
}

// templateLines finds rendered fields in a chart's template, by the lines that start with their keys.
type templateLines struct {
	keys map[string][]templateKey
}

type templateKey struct {
	line, column int
	value        string
}

func indexTemplate(text []byte) templateLines {
	t := templateLines{map[string][]templateKey{}}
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
func (p *placer) place(doc *document.Node, start diag.Pos) {
	if i := slices.IndexFunc(p.keys["kind"], func(k templateKey) bool { return k.column == 1 && k.value == doc.Get("kind").Str() }); i >= 0 {
		start.Line = p.keys["kind"][i].line
	}
	doc.MoveTo(start)
	p.placeItems(doc, start.Line-1, 0)
	p.values.Place(doc, p.settled)
}

var valuesPath = regexp.MustCompile(`\.Values\.([\w.]+)`)

func (p *placer) placeItems(n *document.Node, afterLine, afterColumn int) {
	for _, item := range n.Items {
		i := slices.IndexFunc(p.keys[item.Key], func(k templateKey) bool { return k.line >= afterLine && k.column > afterColumn })
		if i < 0 {
			if n.Kind == document.List {
				p.placeItems(item, afterLine, afterColumn)
			}
			continue
		}
		key := p.keys[item.Key][i]
		item.MoveTo(diag.Pos{File: item.Pos().File, Line: key.line, Column: key.column})
		p.placeItems(item, key.line, key.column)
		afterLine = key.line
		if item.Text == "" {
			continue
		}
		m := valuesPath.FindStringSubmatch(key.value)
		p.settled[item] = strings.Trim(key.value, `"'`) == item.Text || m != nil && p.values.PlaceByKeys(item, strings.Split(m[1], "."))
	}
}
