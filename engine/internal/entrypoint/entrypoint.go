// Package entrypoint finds what a repository deploys.
package entrypoint

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/gitops"
	"github.com/schedtest/sched-test/engine/internal/load/helm"
	"github.com/schedtest/sched-test/engine/internal/load/kustomize"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

// EntryPoint is engine.EntryPoint, which documents its fields.
type EntryPoint struct {
	Kind, Path, Release string
}

// The kinds of entry point.
const (
	flux      = "Flux"
	argoCD    = "Argo CD"
	chart     = "chart"
	overlay   = "kustomization"
	manifests = "manifests"
)

// candidate is an entry point, unless another one reads its file.
type candidate struct {
	EntryPoint
	file string
	// onlyReleases marks a file of Flux that has no Kustomization.
	onlyReleases bool
}

// Find gives the entry points of Flux and Argo CD under a folder or, if there are none, its charts,
// overlays and folders of manifests.
func Find(root string) ([]EntryPoint, error) {
	var gitOps, others []candidate
	err := disk.Walk(root, func(path string, isFolder bool) bool {
		if path != root && (disk.IsHidden(path) || slices.Contains([]string{"node_modules", "vendor", "testdata"}, filepath.Base(path))) {
			return false
		}
		for _, c := range candidatesAt(path, isFolder, root) {
			if c.Kind == flux || c.Kind == argoCD {
				gitOps = append(gitOps, c)
			} else {
				others = append(others, c)
			}
		}
		return isFolder && !helm.IsChart(path)
	})
	// Where there are Kustomizations, a release that none of them reads is not deployed.
	if slices.ContainsFunc(gitOps, func(c candidate) bool { return c.Kind == flux && !c.onlyReleases }) {
		gitOps = slices.DeleteFunc(gitOps, func(c candidate) bool { return c.onlyReleases })
	}
	if len(gitOps) > 0 {
		return outermost(gitOps), err
	}
	return outermost(others), err
}

func candidatesAt(path string, isFolder bool, root string) []candidate {
	switch {
	case isFolder && kustomize.FileIn(path) != "" && !kustomize.IsComponent(path):
		return []candidate{{EntryPoint: EntryPoint{Kind: overlay, Path: path}, file: kustomize.FileIn(path)}}
	case isFolder && helm.IsChart(path):
		return chartAt(path)
	case isFolder || !document.IsYAML(path):
		return nil
	}
	kind, hasKustomization := kindOfFile(path)
	c := candidate{EntryPoint{Kind: kind, Path: filepath.Dir(path)}, path, kind == flux && !hasKustomization}
	switch {
	case c.Kind == "" || c.Kind == manifests && kustomize.FileIn(c.Path) != "":
		return nil
	case c.Kind == flux && filepath.Base(c.Path) == "flux-system" && disk.Exists(filepath.Join(c.Path, "gotk-sync.yaml")) && c.Path != root:
		c.Path = filepath.Dir(c.Path) // `flux bootstrap` syncs the folder around its own
	case c.Path == root && kustomize.FileIn(root) == "":
		c.Path = path // the root holds much else
	}
	return []candidate{c}
}

// kindOfFile is empty for a file that makes no pods.
func kindOfFile(path string) (kind string, hasKustomization bool) {
	const largest = 4 << 20
	if info, err := disk.Stat(path); err != nil || info.Size() > largest {
		return "", false
	}
	text, _ := disk.ReadText(path)
	docs, _ := document.Parse(text, path)
	for _, doc := range docs {
		group, _, _ := strings.Cut(doc.Get("apiVersion").Str(), "/")
		deploys := gitops.IsDeployer(api.Key{Group: group, Kind: doc.Get("kind").Str()})
		switch {
		case manifest.IsOwn(doc) || doc.Get("kind").Str() == "Node":
			return "", false
		case deploys && group == "argoproj.io":
			kind = argoCD
		case deploys:
			kind, hasKustomization = flux, hasKustomization || doc.Get("kind").Str() == "Kustomization"
		case kind == "" && manifest.IsSimulated(doc) && manifest.HasPodSpec(doc):
			kind = manifests
		}
	}
	return kind, hasKustomization
}

func chartAt(folder string) []candidate {
	file := filepath.Join(folder, helm.ChartFile)
	text, _ := disk.ReadText(file)
	docs, _ := document.Parse(text, file)
	if len(docs) == 0 || docs[0].Get("type").Str() == "library" {
		return nil
	}
	c := candidate{EntryPoint: EntryPoint{chart, folder, strings.ToLower(docs[0].Get("name").Str())}, file: file}
	if slices.ContainsFunc(read(folder).Start, func(item scenario.Item) bool { return item.Object.Followed && item.Object.Group == "argoproj.io" }) {
		c.Kind = argoCD // an app of apps
	}
	return []candidate{c}
}

// read leaves errors to the first check.
func read(path string) *scenario.Scenario {
	head, _ := scenario.Change{Head: scenario.Manifests{Sources: []string{path}}}.Read()
	return head.Scenario
}

// outermost drops each candidate that another one reads.
func outermost(candidates []candidate) (found []EntryPoint) {
	depth := func(c candidate) int { return strings.Count(c.file, string(filepath.Separator)) }
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(depth(a), depth(b)) })
	var kept []candidate
	covered := map[string]bool{}
	for _, c := range candidates {
		if covered[disk.RealPath(c.file)] {
			continue
		}
		reads := map[string]bool{}
		for _, input := range read(c.Path).Inputs {
			reads[disk.RealPath(input)] = true
		}
		maps.Copy(covered, reads)
		kept = append(slices.DeleteFunc(kept, func(k candidate) bool { return k.Path == c.Path || reads[disk.RealPath(k.file)] }), c)
	}
	for _, c := range kept {
		found = append(found, c.EntryPoint)
	}
	slices.SortFunc(found, func(a, b EntryPoint) int { return strings.Compare(a.Path, b.Path) })
	return found
}
