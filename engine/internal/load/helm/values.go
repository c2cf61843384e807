package helm

import (
	"bytes"
	"path"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// Values is one layer of a release's values. A later layer wins.
type Values func(*merger)

type merger struct {
	*disk.Reader
	// chart is nil if it could not be read.
	chart  *chart
	merged map[string]any
	// written has the layers as trees, for their positions.
	written []*document.Node
}

func mergeValues(r *disk.Reader, c *chart, layers []Values) merger {
	m := merger{Reader: r, chart: c, merged: map[string]any{}}
	for _, layer := range layers {
		layer(&m)
	}
	return m
}

func (m *merger) merge(text []byte, name string, pos diag.Pos) {
	more, err := loader.LoadValues(bytes.NewReader(text))
	if err != nil {
		m.Errs.Addf(pos, "%s is not a map of values: %v", name, err)
	}
	m.merged = loader.MergeMaps(m.merged, more)
}

// File is --values.
func File(file disk.Path) Values {
	return func(m *merger) {
		m.Inputs = append(m.Inputs, file.Path)
		text, err := disk.ReadText(file.Path)
		if err != nil {
			m.CannotRead(file, err)
			return
		}
		docs, errs := document.Parse(text, file.Path)
		if m.Errs, m.written = append(m.Errs, errs...), append(m.written, docs...); len(errs) == 0 {
			m.merge(text, file.Path, file.Pos)
		}
	}
}

// FileOfChart is --values with a file that comes with a remote chart.
func FileOfChart(name *document.Node, optional bool) Values {
	return func(m *merger) {
		if m.chart == nil {
			return
		}
		if text := m.chart.file(path.Clean(name.Text)); text != nil {
			m.merge(text, name.Text, name.Pos())
		} else if !optional {
			m.Errs.Addf(name.Pos(), "the chart %s has no file %s", m.chart.shown, document.Shorten(name.Text))
		}
	}
}

// Tree is --values with a document that has been parsed, or nil.
func Tree(tree *document.Node) Values {
	return func(m *merger) {
		if tree != nil {
			m.written = append(m.written, tree)
			m.merge(tree.JSON(), "this", tree.Pos())
		}
	}
}

// SetValue is --set with a field whose key is dotted, and whose value keeps its type.
func SetValue(field *document.Node) Values {
	if field.Kind == document.Number {
		return set(strvals.ParseInto, field.Key, field.Text, field) // keeps 1.10 and 1000000 as typed
	}
	return set(strvals.ParseJSON, field.Key, string(field.JSON()), field)
}

// Set is --set KEY=TEXT. The text was written at a value, or else that is nil.
func Set(key, text string, at *document.Node) Values { return set(strvals.ParseInto, key, text, at) }

// SetString is --set-string KEY=TEXT.
func SetString(key, text string, at *document.Node) Values {
	return set(strvals.ParseIntoString, key, text, at)
}

// SetLiteral is --set-literal KEY=TEXT.
func SetLiteral(key, text string, at *document.Node) Values {
	return set(strvals.ParseLiteralInto, key, text, at)
}

// SetFile is --set-file.
func SetFile(key string, file disk.Path) Values {
	return func(m *merger) {
		text, err := disk.ReadText(file.Path)
		if m.Inputs = append(m.Inputs, file.Path); err != nil {
			m.CannotRead(file, err)
		}
		SetLiteral(key, string(text), document.At(file.Pos))(m)
	}
}

func set(parse func(string, map[string]any) error, key, text string, at *document.Node) Values {
	return func(m *merger) {
		var pos diag.Pos
		if at != nil {
			pos, m.written = at.KeyPos(), append(m.written, at.Under(strings.Split(key, ".")...))
		}
		if err := parse(key+"="+text, m.merged); err != nil {
			m.Errs.Addf(pos, "cannot set %q: %v", document.Shorten(key), err)
		}
	}
}
