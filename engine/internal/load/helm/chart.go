package helm

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/chartstore"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
)

// chart is a chart's files, and the dependencies that `helm dependency build` would add to them.
type chart struct {
	*chartFiles
	// shown is what messages call it.
	name, shown string
	remote      bool
	digest      uint64
	added       []*chart
	absent      map[string]absentDependency
}

// absentDependency matters only if the values enable it. It has not been pulled, or else cannot be had.
type absentDependency struct {
	remote chartstore.Ref
	err    error
}

// chartOf gives nil if it reports errors, and for a remote chart that has not been pulled.
func (h *Renderer) chartOf(r *disk.Reader, p disk.Path, remote chartstore.Ref, depth int) *chart {
	c := &chart{shown: p.Path, remote: remote != chartstore.Ref{}, absent: map[string]absentDependency{}}
	if c.remote {
		if p.Path, c.shown = h.Store.Find(r, remote, p.Pos), remote.String(); p.Path == "" {
			return nil
		}
	}
	if c.chartFiles = h.filesAt(r, p, c.remote); c.chartFiles == nil {
		return nil
	}
	// Helm reports what is wrong with these files, once it loads them.
	var metadata helmchart.Metadata
	var lock helmchart.Lock
	for _, name := range []string{ChartFile, "requirements.yaml"} {
		_ = yaml.Unmarshal(c.file(name), &metadata)
	}
	for _, name := range []string{"requirements.lock", "Chart.lock"} {
		_ = yaml.Unmarshal(c.file(name), &lock)
	}
	c.name, c.digest = metadata.Name, c.chartFiles.digest
	for _, needed := range metadata.Dependencies {
		if needed != nil && !c.vendors(needed.Name) {
			h.addDependency(r, c, p.Pos, needed, lockedVersion(needed, lock), depth)
		}
	}
	return c
}

func (c *chartFiles) vendors(name string) bool {
	loaded, err := c.parsed()
	return err != nil || slices.ContainsFunc(loaded.Dependencies(), func(vendored *helmchart.Chart) bool { return vendored.Name() == name })
}

// lockedVersion ignores an entry of Chart.lock that no longer fits Chart.yaml.
func lockedVersion(needed *helmchart.Dependency, lock helmchart.Lock) string {
	for _, locked := range lock.Dependencies {
		if locked != nil && locked.Name == needed.Name && locked.Repository == needed.Repository && chartutil.IsCompatibleRange(needed.Version, locked.Version) {
			return locked.Version
		}
	}
	return needed.Version
}

func (h *Renderer) addDependency(r *disk.Reader, c *chart, pos diag.Pos, needed *helmchart.Dependency, version string, depth int) {
	var dependency *chart
	folder, isLocal := strings.CutPrefix(needed.Repository, "file://")
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(c.path, folder)
	}
	switch {
	case depth >= limits.SourceDepth:
		r.Errs.Addf(pos, "the dependencies of the chart %s form a cycle, or are nested deeper than the limit of %d", c.shown, limits.SourceDepth)
	case needed.Repository == "" || c.loose == nil || isLocal && !IsChart(folder):
		c.absent[needed.Name] = absentDependency{err: fmt.Errorf("its folder charts lacks %s; run `helm dependency build`", needed.Name)}
	case len(r.Errs) >= limits.Errors:
	case isLocal:
		dependency = h.chartOf(r, disk.Path{Pos: pos, Path: folder}, chartstore.Ref{}, depth+1)
	default:
		remote := chartstore.NewRef(needed.Repository, needed.Name, version)
		if dependency = h.chartOf(r, disk.Path{Pos: diag.Pos{File: filepath.Join(c.path, ChartFile)}}, remote, depth+1); dependency == nil {
			c.absent[needed.Name] = absentDependency{remote: remote}
		}
	}
	if dependency != nil {
		c.added, c.digest = append(c.added, dependency), xxh3.HashStringSeed(strconv.FormatUint(dependency.digest, 16), c.digest)
	}
}

// load gives a chart that is the caller's to change. It notes in absent each dependency that is, at any depth.
func (c *chart) load(absent map[*helmchart.Dependency]absentDependency) (*helmchart.Chart, error) {
	parsed, err := c.parsed()
	if err != nil {
		return nil, err
	}
	loaded := cloneChart(parsed)
	for _, needed := range loaded.Metadata.Dependencies {
		if dependency, is := c.absent[needed.Name]; is {
			absent[needed] = dependency
		}
	}
	for _, added := range c.added {
		dependency, err := added.load(absent)
		if err != nil {
			return nil, err
		}
		loaded.AddDependency(dependency)
	}
	return loaded, nil
}

// cloneChart copies what ProcessDependencies, meter and a template can change.
func cloneChart(original *helmchart.Chart) *helmchart.Chart {
	c := *original
	c.Metadata, c.Templates, c.Values = new(*c.Metadata), cloneEach(c.Templates), runtime.DeepCopyJSON(c.Values)
	c.Metadata.Dependencies = cloneEach(c.Metadata.Dependencies)
	c.SetDependencies()
	for _, dependency := range original.Dependencies() {
		c.AddDependency(cloneChart(dependency))
	}
	return &c
}

func cloneEach[T any](originals []*T) []*T {
	clones := slices.Clone(originals)
	for i, original := range originals {
		if original != nil {
			clones[i] = new(*original)
		}
	}
	return clones
}
