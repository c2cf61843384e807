package scenario

import (
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/helm"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
)

// readSources adds what sources hold to s.
func (l *loader) readSources(s *Scenario, sources *document.Node, o manifest.Options) {
	for _, source := range sources.Each() {
		name := "this source"
		if source.Kind == document.String {
			name = document.Shorten(source.Text)
		}
		l.addSource(s, source.Pos(), name, o, func() []manifest.Entry { return l.source(source, o) })
	}
}

func (l *loader) addSource(s *Scenario, pos diag.Pos, name string, o manifest.Options, read func() []manifest.Entry) {
	errCount := len(l.Errs)
	entries := read()
	if name == "-" {
		name = "standard input"
	}
	if len(entries) == 0 && len(l.Errs) == errCount {
		l.Errs.Addf(pos, "%s yields no object", name)
	}
	l.add(s, entries, o)
}

func (l *loader) add(s *Scenario, entries []manifest.Entry, o manifest.Options) {
	// The objects that follow a Cluster in its file come only once, as it does.
	var repeated *document.Node
	for _, e := range entries {
		switch {
		case e.Object != nil && repeated != nil && e.Object.Pos.File == repeated.Pos().File:
		case e.Object != nil:
			s.Start = append(s.Start, Item{Object: e.Object})
		case e.Own.Get("kind").Str() == "Scenario":
			l.Errs.Addf(e.Own.Pos(), "a Scenario is not a source, and a file holds only one; put what scenarios share in a file of kind Cluster")
		case !o.Live && e.Own.Get("kind").Str() == "Cluster":
			l.Errs.Addf(e.Own.Pos(), "a Cluster is not a manifest; name its file under cluster")
		case !l.include(s, e.Own):
			repeated = e.Own
		}
	}
}

func (l *loader) source(n *document.Node, o manifest.Options) (entries []manifest.Entry) {
	switch {
	case n.Kind == document.String:
		return l.read(n, o)
	case n.Get("kind") != nil:
		return l.Inline(n, o)
	case n.Get("helm") != nil:
		return l.helm(n.Get("helm"), o)
	}
	o.Namespace = l.Namespace(n, o.Namespace)
	if folder := n.Get("kustomize"); folder != nil {
		return l.Kustomize(l.path(folder), o)
	}
	for _, written := range n.Get("path").Each() {
		errCount, count := len(l.Errs), len(entries)
		if entries = append(entries, l.read(written, o)...); len(entries) == count && len(l.Errs) == errCount {
			l.Errs.Addf(written.Pos(), "%s yields no object", document.Shorten(written.Text))
		}
	}
	return entries
}

func (l *loader) read(written *document.Node, o manifest.Options) []manifest.Entry {
	if p := l.path(written); written.Text != "" {
		return l.Read(p, o)
	}
	return nil
}

func (l *loader) helm(n *document.Node, o manifest.Options) []manifest.Entry {
	o.Namespace = l.Namespace(n, o.Namespace)
	chart := helm.Chart{
		Path:        l.path(n.Get("chart")),
		Release:     n.Get("release").Str(),
		Set:         n.Get("set").Fields(),
		KubeVersion: n.Get("kubeVersion").Str(),
		APIVersions: texts(n.Get("apiVersions")),
	}
	for _, file := range n.Get("values").Each() {
		chart.Values = append(chart.Values, l.path(file))
	}
	return l.Helm(chart, o)
}

func (l *loader) path(written *document.Node) Path {
	if written.Text == "" {
		l.Errs.Addf(written.Pos(), "the path is empty")
	}
	return disk.Resolve(written.Text, written.Pos())
}
