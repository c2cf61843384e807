package gitops

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
)

// artifactGenerator finds the ArtifactGenerator that makes an ExternalArtifact, and its entry for it.
func (x *expansion) artifactGenerator(key api.Key) (generator *api.Object, written *document.Node) {
	if key.Kind != "ExternalArtifact" {
		return nil, nil
	}
	for _, o := range slices.Backward(x.generators) {
		for _, entry := range manifest.Tree(o).Get("spec", "artifacts").Each() {
			if o.Namespace == key.Namespace && entry.Get("name").Str() == key.Name {
				return o, entry
			}
		}
	}
	return nil, nil
}

// generateArtifact follows the copy operations of source-watcher's internal/builder.
func (d *deployer) generateArtifact(generator *api.Object, written *document.Node) (artifact, bool) {
	d.consult(generator.Raw)
	generated, sources := artifact{root: "/", files: map[string]string{}}, manifest.Tree(generator).Get("spec", "sources").Each()
	for _, operation := range written.Get("copy").Each() {
		alias, from, _ := strings.Cut(strings.TrimPrefix(operation.Get("from").Str(), "@"), "/")
		i := slices.IndexFunc(sources, func(source *document.Node) bool { return source.Get("alias").Str() == alias })
		switch strategy := operation.Get("strategy").Str(); {
		case i < 0:
			d.errorf(operation.Pos(), "%s has no source with the alias %q", describe(generator.Key), document.Shorten(alias))
			return generated, false
		case strategy != "" && strategy != "Overwrite" || sources[i].Get("kind").Str() == "ExternalArtifact":
			d.skip(operation.Pos(), "its source is made by more than copying files from a repository", "add what it deploys to the manifests")
			return generated, false
		}
		source, found := d.artifactOf(sources[i], generator.Namespace)
		if !found {
			return generated, false
		}
		d.copyInto(generated.files, source.root, from, operation)
	}
	return generated, len(d.Errs) == 0
}

// copyInto copies as cp does: a folder goes under its own name, and a glob loses its fixed start.
func (d *deployer) copyInto(files map[string]string, root, from string, operation *document.Node) {
	to := strings.TrimPrefix(operation.Get("to").Str(), "@artifact")
	fixed, pattern := path.Clean("/"+from), "**"
	if strings.ContainsAny(from, "*?[{") {
		fixed, pattern = doublestar.SplitPattern(fixed)
	} else if disk.IsFolder(inside(root, fixed)) || strings.HasSuffix(to, "/") {
		to = path.Join(to, path.Base(fixed))
	}
	start, count := inside(root, fixed), 0
	if !disk.IsFolder(start) && disk.Exists(start) {
		files[path.Clean("/"+to)] = start
		return
	}
	err := disk.Walk(start, func(file string, isFolder bool) bool {
		relative, _ := filepath.Rel(start, file)
		relative = filepath.ToSlash(relative)
		excludes := func(glob string) bool {
			return doublestar.MatchUnvalidated(glob, relative) || doublestar.MatchUnvalidated(glob, path.Join(fixed, relative)[1:]) ||
				!strings.Contains(glob, "/") && doublestar.MatchUnvalidated(glob, path.Base(relative))
		}
		if !isFolder && doublestar.MatchUnvalidated(pattern, relative) && !slices.ContainsFunc(operation.Get("exclude").Texts(), excludes) {
			files[path.Join("/", to, relative)] = file
			count++
		}
		return filepath.Base(file) != ".git"
	})
	if err == nil && count == 0 {
		err = errors.New("no file matches")
	}
	if err != nil && !operation.Get("optional").IsTrue() {
		d.errorf(operation.Pos(), "cannot copy %s: %v", document.Shorten(operation.Get("from").Str()), err)
	}
}
