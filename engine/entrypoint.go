package engine

import "github.com/schedtest/sched-test/engine/internal/entrypoint"

// EntryPoint is a path that is deployed as a whole, and so can be the manifests of a Change.
type EntryPoint struct {
	// Kind is "Flux", "Argo CD", "chart", "kustomization" or "manifests".
	Kind string
	Path string
	// Release is a name for the release, if Path is a chart.
	Release string
}

// FindEntryPoints finds what the repository in a folder deploys. What another entry point reads is left out.
func FindEntryPoints(folder string) ([]EntryPoint, error) {
	found, err := entrypoint.Find(folder)
	return convertEach(found, func(e entrypoint.EntryPoint) EntryPoint { return EntryPoint(e) }), err
}
