package scenario

import (
	"path/filepath"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
	"github.com/schedtest/sched-test/engine/internal/load/schema"
)

// include adds a Cluster document to s, and reports whether it did. It adds none twice.
func (l *loader) include(s *Scenario, doc *document.Node) bool {
	place := doc.Pos()
	if real, err := filepath.EvalSymlinks(place.File); err == nil {
		place.File, _ = filepath.Abs(real)
	}
	id := place.String()
	switch {
	case slices.Contains(l.including, id):
		l.Errs.Addf(doc.Pos(), "this Cluster includes itself, directly or through other Cluster files")
		return false
	case l.included[id]:
		return false
	case len(l.included) >= limits.ClusterFiles:
		l.Errs.Addf(doc.Pos(), "the scenario includes more than the limit of %d Cluster files", limits.ClusterFiles)
		return false
	case l.included == nil:
		l.included = map[string]bool{}
	}
	l.included[id], l.including = true, append(l.including, id)
	l.Errs = append(l.Errs, schema.Check(doc, "#Cluster")...)
	live := manifest.Options{Live: true}
	l.readSources(s, doc.Get("cluster"), live)
	l.readSetting(s, doc, live)
	l.including = l.including[:len(l.including)-1]
	return true
}

// includeManifests adds the sources that a document of kind Manifests lists.
func (l *loader) includeManifests(s *Scenario, doc *document.Node, o manifest.Options) {
	id := disk.RealPath(doc.Pos().File)
	if slices.Contains(l.including, id) {
		l.Errs.Addf(doc.Pos(), "these Manifests include themselves, directly or through other files")
		return
	}
	if l.manifestFiles++; l.manifestFiles > limits.ClusterFiles {
		l.Errs.Addf(doc.Pos(), "there are more than the limit of %d files of kind Manifests", limits.ClusterFiles)
		return
	}
	l.including = append(l.including, id)
	l.Errs = append(l.Errs, schema.Check(doc, "#Manifests")...)
	l.NeedItems(doc.Get("manifests"))
	l.readSources(s, doc.Get("manifests"), o)
	l.including = l.including[:len(l.including)-1]
}
