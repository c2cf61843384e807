package api

// Tool is a program that applies objects to a cluster, other than kubectl.
type Tool string

// Helm also applies a Flux HelmRelease. Argo CD applies its charts itself.
const (
	Helm   Tool = "Helm"
	Flux   Tool = "Flux"
	ArgoCD Tool = "Argo CD"
)

// Origin is the release, Kustomization or Application that applies some objects together. They
// share one Origin.
type Origin struct {
	Tool Tool
	// Name is NAMESPACE/NAME.
	Name string
	// Upgrade marks a Helm release that was installed before.
	Upgrade bool
	// Unchanged marks one that is the same as before, so that nothing is applied and no hook runs.
	Unchanged bool
	// Prune says that the tool deletes an object that it no longer finds in its source.
	Prune bool
	// Stage orders what Flux's dependsOn orders: each stage waits for the lower ones.
	Stage int
}
