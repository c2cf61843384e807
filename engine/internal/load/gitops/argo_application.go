package gitops

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/helm"
	"github.com/schedtest/sched-test/engine/internal/load/kustomize"
)

const (
	argoGroup         = "argoproj.io"
	applicationFields = "destination ignoreDifferences info project revisionHistoryLimit source sourceHydrator sources syncPolicy"
	prerenderRemedy   = "render it yourself, add the result to the manifests, and annotate the Application `sched-test/ignore: unsimulated`"
)

// argoSource is one source of an Application.
type argoSource struct {
	*deployer
	*document.Node
	// all has the Application's sources, among which this has the index.
	all   []*document.Node
	index int
	// root is the checkout, and folder the source's path in it.
	root   string
	folder disk.Path
}

func followApplication(d *deployer) {
	d.checkFields(d.spec.Get("destination"), "name namespace server")
	d.origin.Prune = d.spec.Get("syncPolicy", "automated", "prune").IsTrue()
	sources := d.spec.Get("sources").Each()
	if len(sources) == 0 {
		sources = cmp.Or(d.spec.Get("sourceHydrator", "drySource"), d.spec.Get("source")).Each()
	}
	if len(sources) == 0 {
		d.need(d.spec, "source")
	}
	for i, written := range sources {
		earlier := d.objects
		d.objects = nil
		d.add(argoSource{deployer: d, Node: written, all: sources, index: i}.render(), d.spec.Get("destination", "namespace").Str())
		// Of an object that two sources have, the last wins.
		d.objects = append(slices.DeleteFunc(earlier, func(o *api.Object) bool {
			return slices.ContainsFunc(d.objects, func(later *api.Object) bool { return later.Key == o.Key })
		}), d.objects...)
	}
}

// render follows GenerateManifests in Argo CD's reposerver/repository/repository.go.
func (s argoSource) render() []*document.Node {
	s.checkFields(s.Node, "chart directory helm kustomize name path plugin ref repoURL targetRevision")
	url := s.need(s.Node, "repoURL")
	switch {
	case url == nil || len(s.Errs) > 0:
		return nil
	case s.Get("chart").Str() != "" || strings.HasPrefix(url.Text, "oci://") && s.Get("helm") != nil:
		return s.renderChart(true)
	case s.Get("ref") != nil && s.Get("path").Str() == "":
		return nil
	}
	var found bool
	if s.root, found = s.argoCheckout(url, s.Get("targetRevision").Str()); !found {
		return nil
	}
	s.folder = disk.Path{Pos: cmp.Or(s.Get("path"), s.Node).Pos(), Path: inside(s.root, s.Get("path").Str())}
	if _, err := disk.Stat(s.folder.Path); err != nil {
		s.CannotRead(s.folder, err)
		return nil
	}
	s.Node = s.withOverrides()
	switch {
	case s.Get("plugin") != nil:
		s.consultFolder()
		s.skip(s.Get("plugin").KeyPos(), strings.TrimSpace("it is rendered by the plugin "+document.Shorten(s.Get("plugin", "name").Str()))+", which is never run", prerenderRemedy)
		return nil
	case s.choosesDirectory():
		return s.readDirectory()
	case s.Get("helm") != nil || s.Get("kustomize") == nil && helm.IsChart(s.folder.Path) && kustomize.FileIn(s.folder.Path) == "":
		return s.renderChart(false)
	case s.Get("kustomize") != nil || kustomize.FileIn(s.folder.Path) != "":
		return s.buildKustomization()
	}
	return s.readDirectory()
}

// choosesDirectory reports whether the source is read as plain files, whatever its folder holds.
// NormalizeApplicationSpec in Argo CD's util/argo drops options that set nothing, but not under sources.
func (s argoSource) choosesDirectory() bool {
	options := s.Get("directory")
	if options == nil || options.Kind == document.Null {
		return false
	}
	s.checkFields(options, "exclude include jsonnet recurse")
	return len(s.spec.Get("sources").Each()) > 0 || options.Get("recurse").IsTrue() ||
		options.Get("include").Str()+options.Get("exclude").Str() != "" ||
		slices.ContainsFunc(options.Get("jsonnet").Fields(), func(list *document.Node) bool { return len(list.Items) > 0 })
}

// pinnedRevision matches a commit, and what is surely a tag or a range of tags. Argo CD asks the server.
var pinnedRevision = regexp.MustCompile(`^([0-9a-f]{7,40}|refs/tags/.*|v?\d+\.\d+\.\d+.*|.*[*^~<>].*)$`)

func (d *deployer) argoCheckout(url *document.Node, revision string) (folder string, found bool) {
	return d.checkout(url, revision, pinnedRevision.MatchString(revision))
}

// withOverrides follows mergeSourceParameters, in the same file.
func (s argoSource) withOverrides() *document.Node {
	merged := s.Node
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + s.object.Name + ".yaml"} {
		if file := inside(s.folder.Path, name); disk.Exists(file) {
			for _, doc := range s.parseFile(disk.Path{Pos: s.folder.Pos, Path: file}) {
				merged = document.Merge(merged, doc)
			}
		}
	}
	return merged
}

func (d *deployer) parseFile(file disk.Path) []*document.Node {
	text, err := disk.ReadText(file.Path)
	if err != nil {
		d.CannotRead(file, err)
		return nil
	}
	docs, errs := document.Parse(text, file.Path)
	d.Inputs, d.Errs = append(d.Inputs, file.Path), append(d.Errs, errs...)
	return docs
}

// consultFolder makes a change to any file in the source's folder touch what is not checked.
func (s argoSource) consultFolder() {
	_ = disk.Walk(s.folder.Path, func(file string, _ bool) bool {
		text, _ := disk.ReadBytes(file)
		s.consult(text)
		return filepath.Base(file) != ".git"
	})
}

// expand replaces the variables of Argo CD's build environment, as Envsubst in its types.go does.
func (s argoSource) expand(text string) string {
	return os.Expand(text, func(name string) string {
		switch name {
		case "$":
			return "$"
		case "ARGOCD_APP_NAME":
			return s.object.Name
		case "ARGOCD_APP_NAMESPACE":
			return s.spec.Get("destination", "namespace").Str()
		case "ARGOCD_APP_PROJECT_NAME":
			return s.spec.Get("project").Str()
		case "ARGOCD_APP_SOURCE_REPO_URL":
			return s.Get("repoURL").Str()
		case "ARGOCD_APP_SOURCE_PATH":
			return s.Get("path").Str()
		case "ARGOCD_APP_SOURCE_TARGET_REVISION":
			return s.Get("targetRevision").Str()
		case "ARGOCD_APP_REVISION", "ARGOCD_APP_REVISION_SHORT", "ARGOCD_APP_REVISION_SHORT_8":
			return s.x.revision()
		}
		return ""
	})
}

// revision stands for a commit that does not exist yet. It differs from the one before.
func (e *Expander) revision() string {
	count := 0
	for ; e != nil; e = e.Before {
		count++
	}
	return fmt.Sprintf("c%06x", count)
}

// readDirectory follows findManifests in repository.go.
func (s argoSource) readDirectory() (docs []*document.Node) {
	options := s.Get("directory")
	include, exclude := s.matcher(options.Get("include"), true), s.matcher(options.Get("exclude"), false)
	var jsonnet []string
	err := disk.Walk(s.folder.Path, func(file string, isFolder bool) bool {
		relative, _ := filepath.Rel(s.folder.Path, file)
		switch relative = filepath.ToSlash(relative); {
		case isFolder:
			s.Inputs = append(s.Inputs, file)
		case !include(relative) || exclude(relative):
		case path.Ext(relative) == ".jsonnet":
			jsonnet = append(jsonnet, relative)
		case document.IsYAML(file):
			docs = append(docs, s.readManifests(file)...)
		}
		return file == s.folder.Path || options.Get("recurse").IsTrue() && filepath.Base(file) != ".git"
	})
	if err != nil {
		s.errorf(s.folder.Pos, "%v", err)
	}
	if len(jsonnet) > 0 {
		s.consultFolder()
		s.skip(s.folder.Pos, document.Shorten(strings.Join(jsonnet, ", "))+" is Jsonnet, which is not evaluated", prerenderRemedy)
	}
	return docs
}

func (s argoSource) matcher(pattern *document.Node, otherwise bool) func(string) bool {
	if pattern.Str() != "" {
		compiled, err := glob.Compile(pattern.Text)
		if err == nil {
			return compiled.Match
		}
		s.errorf(pattern.Pos(), "%s is not a valid glob: %v", pattern.Describe(), err)
	}
	return func(string) bool { return otherwise }
}

// readManifests passes over a file that does not look like manifests, as Argo CD does.
func (s argoSource) readManifests(file string) []*document.Node {
	text, err := disk.ReadText(file)
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	if err == nil && (has("+argocd:skip-file-rendering") || !has("apiVersion") || !has("kind") || !has("metadata") && !has("items") || isOwnFile(file)) {
		return nil
	}
	return s.parseFile(disk.Path{Pos: s.folder.Pos, Path: file})
}
