// Package engine runs scheduling scenarios with no cluster. It is the whole public API of sched-test.
package engine

import "io"

// TieMode says how to treat the choices that Kubernetes leaves to chance.
type TieMode string

// The zero TieMode is TiesSearch.
const (
	// TiesSearch tries other tie-breaks until all are covered or the budget ends.
	TiesSearch TieMode = "search"
	// TiesFirst takes the first by name each time.
	TiesFirst TieMode = "first"
	// TiesProve is TiesSearch, but a pass that is only sampled fails.
	TiesProve TieMode = "prove"
)

// RaceLevel says what a failure that needs a race does: one that comes only when a pod is slow to
// start or stop, or when controllers and scheduler act in another order.
type RaceLevel string

// The zero RaceLevel is the scenario's own, or else RacesWarn. For a Check it is RacesDeny.
const (
	RacesDeny RaceLevel = "deny"
	RacesWarn RaceLevel = "warn"
	// RacesOff does not search them, and neither does TiesFirst.
	RacesOff RaceLevel = "off"
)

// Options steer a run.
type Options struct {
	Ties  TieMode
	Races RaceLevel
	// Budget bounds the search, in units of work. Zero is the default budget.
	Budget int
	// Replay repeats the run of a Counterexample in place of the canonical run and the search.
	Replay string
	// Policies are Rego files or folders, beside those that the scenario names.
	Policies []string
	// Kubernetes overrides the version to simulate, as in "1.34". With several, Run and CheckVersions
	// give a Result for each, whose notes say what differs from the one before.
	Kubernetes []string
	// Repositories say where sources of Flux and Argo CD are checked out, each as URL=DIR.
	Repositories []string
	// Destination is the cluster to simulate, where Flux or Argo CD deploys to several.
	Destination string
	// Update writes golden files instead of comparing them.
	Update bool
	// OmitSteps leaves Result.Steps empty, which saves time and memory on large clusters.
	OmitSteps bool
	// OnInput, if set, is told of each file and folder that the result depends on.
	OnInput func(path string)
	// OnProgress, if set, is told how far the search has got, in words for a person. It is called often.
	OnProgress func(status string)
}

// Query says which scheduling attempt to explain.
type Query struct {
	// Pod is NAME or NAMESPACE/NAME.
	Pod string
	// Step ends the run after that step: 0 is the start. Nil runs every step.
	Step *int
	// Cluster is the entry of `clusters` to run on. It may be empty if there is only one.
	Cluster string
}

// Change is a set of manifests and the cluster that they are meant for. Each source is a file,
// a folder, a glob, a kustomization, a chart, or "-" for Stdin.
type Change struct {
	Cluster, Manifests []string
	// Base and BaseCluster are the same before the change. With either, only what is new or worse counts.
	Base, BaseCluster []string
	// BaseRef is a git revision to take the base of the manifests, the values and the cluster from.
	// BaseFolder is the same as a folder: the root of another checkout of the repository.
	BaseRef, BaseFolder string
	// Namespace fills in where a manifest has none.
	Namespace string
	// Release is the name under which charts are installed. Empty means "release".
	Release string
	// Values are values files for charts.
	Values []string
	// BaseValues are those for the charts of Base. Nil means Values.
	BaseValues []string
	// Set has KEY=VALUE for charts, as for helm --set.
	Set []string
	// APIVersions are those that charts see beside the cluster's.
	APIVersions []string
	Stdin       io.Reader
	// Survive lists what the workloads must outlive, one at a time: the loss of any "node" or "zone",
	// the "drain" of any node, the loss of any one domain of a node label KEY, or of all nodes with KEY=VALUE.
	Survive []string
	// AtMax scales every HPA's target to its maximum.
	AtMax bool
	// FewestNodes names a pool, to find the smallest size of it with which the check passes.
	FewestNodes string
	// FailOnWarn makes warnings fail.
	FailOnWarn bool
}
