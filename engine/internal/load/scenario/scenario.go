// Package scenario turns a scenario file into typed values that remember their positions.
package scenario

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/dra"
	"github.com/schedtest/sched-test/engine/internal/instancetype"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// Scenario is a scenario on one cluster, with its sources read and its Cluster files merged in.
type Scenario struct {
	Pos               diag.Pos
	Name, Description string
	// Cluster is the entry of `clusters` that this is, if the file has that key.
	Cluster string
	// Kubernetes is the version to simulate.
	Kubernetes kubeversion.Version
	// VersionNote says so if the cluster runs another, which cannot be simulated.
	VersionNote    string
	writtenVersion *kubeversion.Version
	// Start is in the order of arrival: cluster, nodes, pods, manifests, objects after ---.
	Start     []Item
	Scheduler *api.Object
	// Workloads maps custom kinds to the built-in kind that they act as.
	Workloads map[schema.GroupKind]string
	Mutations []admission.Mutation
	// InstanceTypes are what Karpenter may launch. With none, it has the built-in table.
	InstanceTypes []*instancetype.Type
	Policies      []Path
	// Rules is in the order written, Cluster files first. A later entry wins.
	Rules  []RuleLevel
	Expect []Expectation
	Steps  []Step
	Golden *bool
	// Clock is the date and time at the start, or the zero time.
	Clock time.Time
	// Races is deny, warn, off or empty.
	Races          string
	ArriveTogether bool
	// Timing is in the order written, Cluster files first. A later entry wins.
	Timing []Timing
	// TimingFromSpecs takes the durations that Timing leaves out from probes and preStop hooks.
	TimingFromSpecs bool
	// ConsolidatesOnlyAtLimits keeps Karpenter from consolidating, unless a NodePool is over a limit or one leaves a pod with no node.
	ConsolidatesOnlyAtLimits bool
	// SetupSteps counts the first steps, the start among them, that only set the scene. They have
	// no races, and their pods take no time.
	SetupSteps int
	// Unchecked has what the sources under test refer to, and could not be read.
	Unchecked []api.Unchecked
	// Inputs lists the files and folders that were read or looked for, sorted.
	Inputs []string
}

// Item is an object or a node short form. A pod short form arrives as its object.
type Item struct {
	Object *api.Object
	Nodes  *NodeGroup
	// Expanded marks an object that an operator would make of another item.
	Expanded bool
}

// NodeGroup is the short form of a node or a pool. Only what was written is set, since
// `like` may supply the rest.
type NodeGroup struct {
	Pos  diag.Pos
	Live bool
	Name string
	// Count is nil for a single node. A pool with `autoscale` and no count has its minimum,
	// unless it is `like` itself, and so adds to a pool of a snapshot.
	Count         *int
	Zones         []string
	Allocatable   corev1.ResourceList
	Labels        map[string]string
	Taints        []corev1.Taint
	Images        []corev1.ContainerImage
	Devices       []dra.DeviceSet
	Unschedulable *bool
	Like          selector.Selector
	Autoscale     *Autoscale
	Price         *cluster.Price
}

// Autoscale bounds a whole pool.
type Autoscale struct {
	Min, Max int
	BootTime time.Duration
}

// Path is a file or folder, resolved against the file that names it at Pos.
type Path = disk.Path

// RuleLevel sets a rule to deny, warn or off.
type RuleLevel struct {
	Pos         diag.Pos
	Rule, Level string
}
