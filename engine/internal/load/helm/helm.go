// Package helm renders Helm charts, with no network and the same bytes each time.
package helm

import (
	"cmp"
	"encoding/json"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/load/chartstore"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// Release is a chart and how to install it.
type Release struct {
	// Chart is a folder or an archive. With Remote it is only the place that names the chart.
	Chart  disk.Path
	Remote chartstore.Ref
	// Name and Namespace default to "release" and "default".
	Name, Namespace string
	// Owner sets apart releases of one name that have histories of their own.
	Owner string
	// Defaults take the place of the chart's values.yaml.
	Defaults    []Values
	Values      []Values
	KubeVersion string
	// APIVersions are served beside the cluster's.
	APIVersions []string
	// OnlyIfChanged leaves the release as it was, if its chart and values are.
	OnlyIfChanged bool
	// AssumeAPI takes an API to be served if the chart fails without it. Flux and Argo CD try again until it is.
	AssumeAPI bool
	// Template renders as `helm template` does: never as an upgrade.
	Template            bool
	NoHooks, SkipSchema bool
}

// Result is a rendered release, less its test and delete hooks.
type Result struct {
	Docs               []*document.Node
	Upgrade, Unchanged bool
	// Missing has the remote charts that it needs and that have not been pulled. There are no Docs then.
	Missing []chartstore.Ref
}

// Renderer renders the releases that are applied together. It is safe for concurrent use.
type Renderer struct {
	Cluster Cluster
	Store   *chartstore.Store

	// before has the releases that were applied earlier.
	before   *Renderer
	charts   *sync.Map // path → func() *chartFiles
	mutex    sync.Mutex
	releases map[string][]*revision
}

// NewRenderer makes a Renderer for a cluster with no history.
func NewRenderer(store *chartstore.Store) *Renderer {
	return &Renderer{Store: store, charts: &sync.Map{}, releases: map[string][]*revision{}}
}

// Next makes a Renderer whose releases upgrade those of this one.
func (h *Renderer) Next() *Renderer {
	return &Renderer{Cluster: h.Cluster, Store: h.Store, before: h, charts: h.charts, releases: map[string][]*revision{}}
}

// HasReadCharts reports whether this Renderer, or one before it, has read a chart.
func (h *Renderer) HasReadCharts() bool {
	for range h.charts.Range {
		return true
	}
	return false
}

// revision is one rendering of a release. It does not change once it is recorded.
type revision struct {
	number int
	chart  string
	// digest is that of the chart and the values.
	digest    uint64
	templates []renderedTemplate
}

type renderedTemplate struct {
	// name is relative to the chart.
	name string
	docs []*document.Node
}

func (r Release) id() string {
	return cmp.Or(r.Namespace, "default") + "/" + cmp.Or(r.Name, "release")
}

// Origin describes the release for the objects that Helm applies.
func (r Release) Origin(result Result) *api.Origin {
	return &api.Origin{Tool: api.Helm, Name: r.id(), Upgrade: result.Upgrade, Unchanged: result.Unchanged, Prune: true}
}

// previous finds the revision to upgrade. Charts that were given no name all have the default
// one, and so are told apart by the chart.
func (h *Renderer) previous(release Release, chart string) *revision {
	for h = h.before; h != nil; h = h.before {
		revisions := h.releases[release.Owner+" "+release.id()]
		if i := slices.IndexFunc(revisions, func(r *revision) bool { return r.chart == chart }); i >= 0 {
			return revisions[i]
		}
		if len(revisions) == 1 && release.Name != "" {
			return revisions[0]
		}
	}
	return nil
}

func (h *Renderer) record(release Release, r *revision) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	key := release.Owner + " " + release.id()
	h.releases[key] = append(h.releases[key], r)
}

// Render installs or upgrades a release.
func (h *Renderer) Render(r *disk.Reader, release Release) Result {
	errCount := len(r.Errs)
	chart := h.chartOf(r, release.Chart, release.Remote, 0)
	defaults, values := mergeValues(r, chart, release.Defaults), mergeValues(r, chart, release.Values)
	if len(r.Errs) > errCount {
		return Result{}
	}
	if chart == nil {
		return Result{Missing: []chartstore.Ref{release.Remote}}
	}
	merged, _ := json.Marshal([]any{defaults.merged, values.merged, release.KubeVersion, release.APIVersions, release.SkipSchema}) // they were JSON
	job := rendering{
		Release: release, chart: chart, cluster: h.Cluster, defaults: defaults.merged, values: values.merged,
		previous: h.previous(release, chart.name), digest: xxh3.HashSeed(merged, chart.digest),
	}
	result := Result{Upgrade: job.isUpgrade(), Unchanged: release.OnlyIfChanged && job.previous != nil && job.previous.digest == job.digest}
	rendered := job.previous
	if !result.Unchanged {
		if rendered, result.Missing = job.run(r); rendered == nil {
			return result
		}
	}
	h.record(release, rendered)
	result.Docs = chart.place(rendered, release.Chart.Pos, slices.Concat(defaults.written, values.written))
	result.Docs = slices.DeleteFunc(result.Docs, func(doc *document.Node) bool { return isDroppedHook(doc) || release.NoHooks && IsHook(doc) })
	slices.SortStableFunc(result.Docs, func(a, b *document.Node) int { return cmp.Compare(installRank(a), installRank(b)) })
	return result
}
