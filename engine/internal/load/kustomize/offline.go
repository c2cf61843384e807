package kustomize

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

var remote = regexp.MustCompile(`(?s)^(git::|https?:|ssh://|file://|github\.com[/:]|[a-z][a-z0-9-]*@.*[/:])`)

// isRemote takes in all that Kustomize would download or clone.
func isRemote(path string) bool { return remote.MatchString(strings.ToLower(path)) }

// withoutKeys gives the paths of a generator's files, which are written PATH or KEY=PATH.
func withoutKeys(files ...string) (paths []string) {
	for _, file := range files {
		paths = append(paths, file[strings.LastIndexByte(file, '=')+1:])
	}
	return paths
}

// checkOffline reports what a kustomization must not do. One that supplies the settings of plugins may only
// list them, since a patch could turn any setting into a URL.
func (d *offlineDisk) checkOffline(path string, ofPlugins bool, depth int) {
	text, err := disk.ReadText(path)
	if err != nil || len(d.errs) > 0 {
		return
	}
	refuse := func(entry, format string, args ...any) {
		before, _, _ := bytes.Cut(text, []byte(entry))
		pos := diag.Pos{File: d.shown(path), Line: 1, Column: 1}
		if len(before) < len(text) {
			pos.Line, pos.Column = bytes.Count(before, []byte("\n"))+1, len(before)-bytes.LastIndexByte(before, '\n')
		}
		d.errs.Addf(pos, format, args...)
	}
	const prerender = "run `kustomize build %s > rendered.yaml` and name that file as the source"
	var k types.Kustomization
	if err := k.Unmarshal(text); err != nil {
		refuse("", "%v", err)
		return
	}
	k.FixKustomization()
	if len(k.HelmCharts) > 0 {
		refuse("helmChart", "helmCharts needs the helm program, which is never run; "+prerender, "--enable-helm "+d.root)
	}
	plugins := slices.Concat(k.Generators, k.Transformers, k.Validators)
	if ofPlugins {
		plugins = k.Resources
		if depth > limits.Nesting || !reflect.DeepEqual(k, types.Kustomization{TypeMeta: k.TypeMeta, MetaData: k.MetaData, Resources: k.Resources}) {
			refuse("", "a folder of generators or transformers may only list resources; "+prerender, d.root)
			return
		}
	}
	entries := pathsIn(&k)
	for _, entry := range plugins {
		target := filepath.Join(filepath.Dir(path), entry)
		if filepath.IsAbs(entry) {
			target = entry
		}
		settings, _ := disk.ReadText(target)
		for _, text := range [][]byte{[]byte(entry), settings} {
			paths, err := pluginPaths(text)
			if entries = append(entries, paths...); err != nil {
				refuse(entry, "cannot read the settings of a plugin: %v", err)
			}
		}
		if info, err := os.Stat(target); err == nil && info.IsDir() {
			real, _ := filepath.EvalSymlinks(target)
			d.checkOffline(FileIn(real), true, depth+1)
		}
	}
	for _, entry := range entries {
		if isRemote(entry) {
			refuse(entry, "%s is remote, and nothing is fetched; run `kustomize localize %s` and name the copy as the source", document.Shorten(entry), d.root)
		}
	}
}

// pathsIn lists all that a kustomization has loaded by name.
func pathsIn(k *types.Kustomization) []string {
	paths := slices.Concat(k.Resources, k.Components, k.Crds, k.Configurations, k.Generators, k.Transformers, k.Validators, []string{k.OpenAPI["path"]})
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // still in use
		paths = append(paths, patch.Path)
	}
	for _, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // still in use
		paths = append(paths, string(patch))
	}
	for _, replacement := range k.Replacements {
		paths = append(paths, replacement.Path)
	}
	for _, g := range k.ConfigMapGenerator {
		paths = slices.Concat(paths, withoutKeys(g.FileSources...), g.EnvSources)
	}
	for _, g := range k.SecretGenerator {
		paths = slices.Concat(paths, withoutKeys(g.FileSources...), g.EnvSources)
	}
	return paths
}

// pluginPaths lists all that the settings of built-in plugins have loaded by name. It parses them
// as Kustomize does, so that the two cannot disagree.
func pluginPaths(settings []byte) (paths []string, err error) {
	var collect func(n *document.Node)
	collect = func(n *document.Node) {
		isKey := func(key string) bool { return strings.EqualFold(key, n.Key) }
		for _, value := range n.Each() {
			if isKey("files") {
				paths = append(paths, withoutKeys(value.Text)...)
			} else if slices.ContainsFunc([]string{"path", "paths", "env", "envs", "targetFilePath"}, isKey) {
				paths = append(paths, value.Text)
			}
		}
		for _, item := range n.Items {
			collect(item)
		}
	}
	resources, _ := provider.NewDefaultDepProvider().GetResourceFactory().SliceFromBytes(settings)
	for _, resource := range resources {
		text, err := resource.MarshalJSON()
		if err != nil {
			return nil, err
		}
		tree, invalid := document.ParseJSON(text, diag.Pos{})
		if invalid != nil {
			return nil, invalid
		}
		collect(tree)
	}
	return paths, nil
}
