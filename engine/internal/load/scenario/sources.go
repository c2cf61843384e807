package scenario

import (
	"slices"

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
	reported := len(l.Errs) + len(l.Unchecked)
	entries := read()
	if name == "-" {
		name = "standard input"
	}
	if len(entries) == 0 && len(l.Errs)+len(l.Unchecked) == reported {
		l.Errs.Addf(pos, "%s yields no object", name)
	}
	l.add(s, entries, o)
}

func (l *loader) add(s *Scenario, entries []manifest.Entry, o manifest.Options) {
	// The objects that follow a Cluster in its file come only once, as it does.
	var repeated *document.Node
	s.Start = slices.Grow(s.Start, len(entries))
	for _, e := range entries {
		switch {
		case e.Object != nil && repeated != nil && e.Object.Pos.File == repeated.Pos().File:
		case e.Object != nil:
			s.Start = append(s.Start, Item{Object: e.Object})
		case e.Own.Get("kind").Str() == "Scenario":
			l.Errs.Addf(e.Own.Pos(), "a Scenario is not a source, and a file holds only one; put what scenarios share in a file of kind Cluster")
		case e.Own.Get("kind").Str() == "Manifests":
			l.includeManifests(s, e.Own, o)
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
		reported, count := len(l.Errs)+len(l.Unchecked), len(entries)
		if entries = append(entries, l.read(written, o)...); len(entries) == count && len(l.Errs)+len(l.Unchecked) == reported {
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
	release := helm.Release{
		Chart:       l.path(n.Get("chart")),
		Name:        n.Get("release").Str(),
		KubeVersion: n.Get("kubeVersion").Str(),
		APIVersions: n.Get("apiVersions").Texts(),
	}
	for _, file := range n.Get("values").Each() {
		release.Values = append(release.Values, helm.File(l.path(file)))
	}
	for _, field := range n.Get("set").Fields() {
		release.Values = append(release.Values, helm.SetValue(field))
	}
	return l.Helm(release, o)
}

func (l *loader) path(written *document.Node) Path {
	if written.Text == "" {
		l.Errs.Addf(written.Pos(), "the path is empty")
	}
	return disk.Resolve(written.Text, written.Pos())
}
