package kustomize

import (
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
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

func (d *offlineDisk) skip(k *kustomization, entry, reason, remedy string) {
	d.skipped = append(d.skipped, Skipped{d.errorPos(k, entry), reason, remedy})
}

const vendorRemedy = "copy it into the repository, as `kustomize localize` does"

// skipUnavailable takes remote resources and external plugins out of a kustomization.
func (d *offlineDisk) skipUnavailable(k *kustomization) {
	for _, entries := range []*[]string{&k.Resources, &k.Components} {
		*entries = slices.DeleteFunc(*entries, func(entry string) bool {
			if isRemote(entry) {
				d.skip(k, entry, document.Shorten(entry)+" is remote, and nothing is fetched", vendorRemedy)
			}
			return isRemote(entry)
		})
	}
	for _, entries := range []*[]string{&k.Generators, &k.Transformers, &k.Validators} {
		*entries = slices.DeleteFunc(*entries, func(entry string) bool {
			settings, err := d.onDisk(k.beside(entry))
			if err != nil {
				settings = []byte(entry)
			}
			docs, _ := document.Parse(settings, "")
			i := slices.IndexFunc(docs, func(doc *document.Node) bool {
				return doc.Get("kind") != nil && doc.Get("apiVersion").Str() != "builtin"
			})
			if i >= 0 {
				d.skip(k, entry, "the Kustomize plugin "+document.Shorten(docs[i].Get("kind").Str())+" is never run", "build the folder yourself, and add the result to the manifests")
			}
			return i >= 0
		})
	}
}

func (k *kustomization) beside(entry string) string {
	if filepath.IsAbs(entry) {
		return entry
	}
	return filepath.Join(filepath.Dir(k.path), entry)
}

// staysOffline reports whether Kustomize may have a kustomization. One that supplies the settings of
// plugins may only list them, since a patch could turn any setting into a URL.
func (d *offlineDisk) staysOffline(k *kustomization, ofPlugins bool, depth int) (safe bool) {
	safe = true
	refuse := func(entry, reason, remedy string) {
		if safe = false; d.Partial {
			d.skip(k, entry, reason+", so all of this kustomization is left out", remedy)
		} else {
			d.Errs.Addf(d.errorPos(k, entry), "%s; %s", reason, remedy)
		}
	}
	prerender := "run `kustomize build " + d.Folder.Path + " > rendered.yaml` and name that file as the source"
	plugins := slices.Concat(k.Generators, k.Transformers, k.Validators)
	if ofPlugins {
		plugins = k.Resources
		if depth > limits.Nesting || !reflect.DeepEqual(k.Kustomization, types.Kustomization{TypeMeta: k.TypeMeta, MetaData: k.MetaData, Resources: k.Resources}) {
			refuse("", "a folder of generators or transformers may only list resources", prerender)
			return false
		}
	}
	entries := pathsIn(&k.Kustomization)
	for _, entry := range plugins {
		settings, _ := d.onDisk(k.beside(entry))
		for _, text := range [][]byte{[]byte(entry), settings} {
			paths, err := pluginPaths(text)
			if entries = append(entries, paths...); err != nil {
				refuse(entry, "cannot read the settings of a plugin: "+err.Error(), prerender)
			}
		}
		if safe && d.IsDir(k.beside(entry)) {
			if inner := d.parse(d.kustomizationIn(d.resolve(k.beside(entry)))); inner != nil {
				safe = d.staysOffline(inner, true, depth+1)
			}
		}
	}
	for _, entry := range entries {
		if isRemote(entry) {
			refuse(entry, document.Shorten(entry)+" is remote, and nothing is fetched", "run `kustomize localize "+d.Folder.Path+"` and name the copy as the source")
		}
	}
	return safe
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
