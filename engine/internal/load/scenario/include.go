package scenario

import (
	"path/filepath"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/limits"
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
