// Package limits holds the bounds on input. docs/reference/limits.md lists them for users.
package limits

import (
	"time"

	"github.com/schedtest/sched-test/engine/internal/diag"
)

// What a scenario may hold. Kubernetes itself stops at 5,000 nodes and 150,000 pods.
const (
	Nodes = 50_000
	Pods  = 1_000_000
	Steps = 10_000
	// StatefulSetReplicas is lower, since each of those pods has a spec of its own.
	StatefulSetReplicas = 10_000
	VirtualTime         = 366 * 24 * time.Hour
	// CronJobRuns bounds the Jobs that schedules start in one run.
	CronJobRuns = 20_000
	// ClusterFiles counts every inclusion of a Cluster file in one scenario.
	ClusterFiles = 1_000
	// AllocationAttempts bounds the devices that are tried for one pod on one node.
	AllocationAttempts = 200_000
	// SourceFiles bounds the files and folders that one source may cover.
	SourceFiles = 100_000
	// SourceDepth bounds how deeply Kustomizations, Applications, generators and charts' dependencies nest.
	SourceDepth = 20
	// Deployers bounds the Kustomizations, HelmReleases and Applications that are followed at once.
	Deployers = 10_000
)

// What a file may hold. Sizes are in bytes.
const (
	// FileSize does not apply to a dump that is streamed.
	FileSize = 1 << 30
	// DocumentSize bounds what is parsed in one piece: a scenario, an object, an item of a List.
	DocumentSize = 32 << 20
	// DocumentMarks bounds the punctuation between its values, since a parsed value takes some hundred bytes however short it is.
	DocumentMarks = 2_000_000
	Nesting       = 200
	// AliasExpansion counts the values that YAML aliases copy in one file.
	AliasExpansion = 1_000_000
	// Errors is the number of errors after which no more are looked for.
	Errors = 200
)

// What it may take to evaluate a CUE file, a chart or a kustomization.
const (
	RenderTime   = 30 * time.Second
	RenderMemory = 1 << 30
	ChartSize    = 100 << 20
	// TemplateValue bounds the length of a text or list that one call in a template may make.
	TemplateValue = 10_000_000
	// TemplateSteps counts the turns of loops and the calls of named templates in one chart.
	TemplateSteps = 1_000_000
)

// DownloadTime bounds each request of `sched-test pull`.
const DownloadTime = 2 * time.Minute

// TooManyNodes is the error for what would pass Nodes.
func TooManyNodes(pos diag.Pos) *diag.Error {
	return diag.Errorf(pos, "this makes more than the limit of %d nodes", Nodes)
}
