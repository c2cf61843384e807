package scenario

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/schedtest/sched-test/engine/internal/api"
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
	Settings
	grammar Grammar
	// objects has those that the present cluster has been given so far.
	objects []*api.Object
	// including has the Cluster files that are being read, the outermost first.
	including []string
	// included has those that the present cluster has taken in.
	included map[string]bool
	// manifestFiles counts the inclusions of files of kind Manifests.
	manifestFiles int
}

// Load reads a scenario file: one Scenario for each entry of `clusters`, and always at least one.
// If there are errors, only their Name, Cluster and Inputs can be relied on.
func Load(file string, grammar Grammar, settings Settings) ([]*Scenario, diag.List) {
	l := &loader{Settings: settings, grammar: grammar}
	start := diag.Pos{File: file, Line: 1, Column: 1}
	scenarios := []*Scenario{{Pos: start, Name: baseName(file)}}
	if doc, trailing := l.open(start); doc != nil {
		l.Errs = append(l.Errs, schema.Check(doc, "#Scenario")...)
		scenarios = l.onClusters(scenarioFile{doc, trailing})
	}
	return scenarios, l.finish(scenarios...)
}

// scenarioFile is a scenario's document, and the documents after it.
type scenarioFile struct {
	doc      *document.Node
	trailing []*document.Node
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

// readOwn reads all but the cluster.
func (l *loader) readOwn(file scenarioFile) *Scenario {
	doc := file.doc
	s := &Scenario{Pos: doc.Pos()}
	s.Name, s.Description = cmp.Or(doc.Get("name").Str(), baseName(s.Pos.File)), doc.Get("description").Str()
	s.Golden = boolOf(doc.Get("golden"))
	s.Races, s.ArriveTogether = doc.Get("races").Str(), doc.Get("arrival").Str() == "together"
	s.Clock = l.clock(doc.Get("clock"))
	l.readSetting(s, doc, manifest.Options{})
	for _, object := range file.trailing {
		l.add(s, l.Inline(object, manifest.Options{}), manifest.Options{})
	}
	l.follow(s)
	s.Expect = l.expectations(doc.Get("expect"), "")
	s.Steps = l.steps(doc.Get("steps"))
	s.Unchecked = l.Unchecked
	return s
}

func (l *loader) onClusters(file scenarioFile) (scenarios []*Scenario) {
	doc := file.doc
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
		scenarios = append(scenarios, l.onCluster(file, entry.Key, entry))
	}
	if len(scenarios) == 0 {
		return []*Scenario{l.onCluster(file, "", doc.Get("cluster"))}
	}
	return scenarios
}

func (l *loader) onCluster(file scenarioFile, name string, sources *document.Node) *Scenario {
	s := l.withVersion(func(version *kubeversion.Version) *Scenario { return l.readOnCluster(file, sources, version) }, file.doc.Pos().File)
	s.Cluster = name
	return s
}

// readOnCluster reads the cluster first, since charts look at it.
func (l *loader) readOnCluster(file scenarioFile, sources *document.Node, version *kubeversion.Version) *Scenario {
	var cluster, written Scenario
	l.readSources(&cluster, sources, manifest.Options{Live: true})
	l.readVersion(&written, file.doc.Get("kubernetes"))
	cluster.chooseVersion(cmp.Or(version, written.writtenVersion))
	l.remember(cluster.Start)
	l.Renderers().Helm.Cluster.Kubernetes = cluster.Kubernetes
	own := l.readOwn(file)
	s := *own
	s.Start = slices.Concat(cluster.Start, own.Start)
	s.Scheduler = cmp.Or(own.Scheduler, cluster.Scheduler)
	s.writtenVersion = cmp.Or(own.writtenVersion, cluster.writtenVersion)
	s.Workloads = cluster.Workloads
	for kind, acts := range own.Workloads {
		s.setWorkload(kind, acts)
	}
	s.InstanceTypes = withTypes(cluster.InstanceTypes, own.InstanceTypes)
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
		addDriverClasses(s)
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
