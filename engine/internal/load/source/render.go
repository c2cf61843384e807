package source

import (
	"path/filepath"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/load/chartstore"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/gitops"
	"github.com/schedtest/sched-test/engine/internal/load/helm"
	"github.com/schedtest/sched-test/engine/internal/load/kustomize"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
)

// Renderers gives those of what is being read now.
func (r *Reader) Renderers() *gitops.Expander {
	if r.renderers == nil {
		repositories, _ := gitops.NewRepositories(nil, nil) // no flag, so no error
		r.renderers = gitops.NewExpander(repositories, &chartstore.Store{})
	}
	return r.renderers
}

// Use sets the renderers, and with them the history of the releases.
func (r *Reader) Use(renderers *gitops.Expander) { r.renderers = renderers }

// Helm renders a chart.
func (r *Reader) Helm(release helm.Release, o manifest.Options) []manifest.Entry {
	release.Namespace, release.OnlyIfChanged = o.Namespace, r.Defaults.OnlyIfChanged
	result := r.Renderers().Helm.Render(&r.Reader, release)
	for _, ref := range result.Missing {
		r.Errs.Addf(release.Chart.Pos, "the chart %s lacks its dependency %s; run `sched-test pull`, or `helm dependency build %[1]s`", release.Chart.Path, ref)
	}
	entries, origin := r.inlineAll(result.Docs, o), release.Origin(result)
	for _, e := range entries {
		if e.Object != nil {
			e.Object.Origin = origin
		}
	}
	return entries
}

func (r *Reader) chart(p disk.Path, o manifest.Options) []manifest.Entry {
	r.Charts++
	release := r.Defaults
	release.Chart = p
	return r.Helm(release, o)
}

// Kustomize renders a kustomization.
func (r *Reader) Kustomize(p disk.Path, o manifest.Options) []manifest.Entry {
	inputCount := len(r.Inputs)
	docs, skipped := r.Renderers().Kustomize.Build(&r.Reader, kustomize.Target{Folder: p})
	for _, s := range skipped {
		key := api.Key{Group: "kustomize.config.k8s.io", Kind: "Kustomization", Name: filepath.Base(disk.RealPath(p.Path))}
		r.Unchecked = append(r.Unchecked, api.Unchecked{Key: key, Pos: s.Pos, Reason: s.Reason, Remedy: s.Remedy, Digest: gitops.Digest(0, r.Inputs[inputCount:])})
	}
	return r.inlineAll(docs, o)
}

// Follow gives what the objects of Flux and Argo CD among some objects deploy.
func (r *Reader) Follow(given, already []*api.Object) gitops.Result {
	result := r.Renderers().Expand(&r.Reader, given, already)
	r.Unchecked = append(r.Unchecked, result.Unchecked...)
	return result
}
