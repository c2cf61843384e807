package scenario

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
	"github.com/schedtest/sched-test/engine/internal/load/schema"
	"github.com/schedtest/sched-test/engine/internal/load/source"
)

// loader reads one scenario file and all that it names. Errors gather in Errs.
type loader struct {
	source.Reader
	grammar Grammar
	// override is the version to simulate, whatever the files say. It may be nil.
	override *kubeversion.Version
	// including has the Cluster files that are being read, the outermost first.
	including []string
	// included has those that the present cluster has taken in.
	included map[string]bool
}

// Load reads a scenario file: one Scenario for each entry of `clusters`, and always at least one.
// If there are errors, only their Name, Cluster and Inputs can be relied on.
func Load(file string, grammar Grammar) ([]*Scenario, diag.List) {
	return LoadOn(file, grammar, nil)
}

func (l *loader) load(file string) ([]*Scenario, diag.List) {
	if l.override != nil {
		l.Kubernetes = *l.override
	}
	own := &Scenario{Pos: diag.Pos{File: file, Line: 1, Column: 1}, Name: baseName(file)}
	scenarios := []*Scenario{own}
	if doc, trailing := l.open(own.Pos); doc != nil {
		l.Errs = append(l.Errs, schema.Check(doc, "#Scenario")...)
		l.readOwn(own, doc, trailing)
		scenarios = l.onClusters(own, doc)
	}
	return scenarios, l.finish(scenarios...)
}

func baseName(file string) string {
	return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
}

// open returns the scenario document of a file, if it has one, and the documents after it.
func (l *loader) open(start diag.Pos) (doc *document.Node, trailing []*document.Node) {
	text, err := disk.ReadText(start.File)
	if err != nil {
		l.CannotRead(Path{Pos: start, Path: start.File}, err)
		return nil, nil
	}
	l.Inputs = append(l.Inputs, start.File)
	docs, errs := source.Parse(text, start.File)
	l.Errs = append(l.Errs, errs...)
	switch at := slices.IndexFunc(docs, resemblesScenario); {
	case at == 0 && docs[0].Get("kind").Str() == "Cluster" && hasAny(docs[0], "expect", "steps"):
		l.Errs.Addf(docs[0].Get("kind").Pos(), "a Cluster has no expect or steps; write kind: Scenario")
	case at == 0 && docs[0].Get("kind").Str() == "Cluster":
		l.Errs.Addf(docs[0].Get("kind").Pos(), "this is a Cluster, not a Scenario; name it under a scenario's key cluster")
	case at == 0:
		return docs[0], docs[1:]
	case at > 0:
		l.Errs.Addf(docs[at].Pos(), "the scenario must be the first document of its file")
	case len(errs) == 0:
		l.Errs.Addf(start, "this file holds no scenario, which has `apiVersion: sched-test/v1` and `kind: Scenario` at its top level")
	}
	return nil, nil
}

// readOwn reads all that does not depend on the cluster.
func (l *loader) readOwn(s *Scenario, doc *document.Node, trailing []*document.Node) {
	s.Pos = doc.Pos()
	s.Name, s.Description = cmp.Or(doc.Get("name").Str(), s.Name), doc.Get("description").Str()
	s.Golden = boolOf(doc.Get("golden"))
	s.Races, s.ArriveTogether = doc.Get("races").Str(), doc.Get("arrival").Str() == "together"
	l.readSetting(s, doc, manifest.Options{})
	for _, object := range trailing {
		l.add(s, l.Inline(object, manifest.Options{}), manifest.Options{})
	}
	s.Expect = l.expectations(doc.Get("expect"), "")
	s.Steps = l.steps(doc.Get("steps"))
}

func (l *loader) onClusters(own *Scenario, doc *document.Node) (scenarios []*Scenario) {
	clusters := doc.Get("clusters")
	if clusters != nil && len(doc.Get("cluster").Each()) > 0 {
		l.Errs.Addf(clusters.KeyPos(), "clusters takes the place of cluster; write one of them, and list what they share under each entry")
	}
	l.NeedItems(clusters)
	for _, entry := range clusters.Fields() {
		// The name becomes part of a golden file's name.
		if entry.Key == "" || strings.ContainsAny(entry.Key, `/\:*?"<>|`) || strings.ContainsFunc(entry.Key, unicode.IsControl) {
			l.Errs.Addf(entry.KeyPos(), "%q cannot name a cluster, since it cannot be part of a file's name", document.Shorten(entry.Key))
			continue
		}
		scenarios = append(scenarios, l.onCluster(own, entry.Key, entry))
	}
	if len(scenarios) == 0 {
		return []*Scenario{l.onCluster(own, "", doc.Get("cluster"))}
	}
	return scenarios
}

func (l *loader) onCluster(own *Scenario, name string, sources *document.Node) *Scenario {
	var cluster Scenario
	l.included = nil
	l.readSources(&cluster, sources, manifest.Options{Live: true})
	s := *own
	s.Cluster = name
	s.Start = slices.Concat(cluster.Start, own.Start)
	s.Scheduler = cmp.Or(own.Scheduler, cluster.Scheduler)
	s.writtenVersion = cmp.Or(own.writtenVersion, cluster.writtenVersion)
	s.Workloads = cluster.Workloads
	for kind, acts := range own.Workloads {
		s.setWorkload(kind, acts)
	}
	s.Mutations = slices.Concat(cluster.Mutations, own.Mutations)
	s.Timing = slices.Concat(cluster.Timing, own.Timing)
	s.Policies = slices.Concat(cluster.Policies, own.Policies)
	s.Rules = slices.Concat(cluster.Rules, own.Rules)
	return &s
}

func (l *loader) finish(scenarios ...*Scenario) diag.List {
	slices.Sort(l.Inputs)
	inputs := slices.Compact(l.Inputs)
	for _, s := range scenarios {
		s.Inputs = inputs
		s.settleVersion(l.override)
		l.checkWhole(s)
	}
	errs := l.Errs.Sorted()
	if len(errs) > limits.Errors {
		errs = append(errs[:limits.Errors], diag.Errorf(errs[limits.Errors].Pos, "there are more errors than the limit of %d; the rest are not shown", limits.Errors))
	}
	return errs
}

// JSONSchema describes scenario and Cluster files to editors.
func JSONSchema() ([]byte, error) { return schema.JSONSchema() }
