package engine

import "time"

// Status is a scenario's verdict.
type Status string

// A scenario passes, fails because something did not hold, or has an error in its input.
const (
	Pass  Status = "pass"
	Fail  Status = "fail"
	Error Status = "error"
)

// Result is the outcome of one scenario on one cluster, or of a Check.
type Result struct {
	File string `json:"file"`
	Name string `json:"name"`
	// Cluster is the entry of `clusters` that the scenario ran on.
	Cluster string `json:"cluster,omitempty"`
	// Kubernetes is the version that was simulated. It is empty for the default one, unless several were asked for.
	Kubernetes string `json:"kubernetes,omitempty"`
	Status     Status `json:"status"`
	// Failures says what did not hold or, with the status Error, what is wrong with the input.
	Failures []Finding `json:"failures"`
	Warnings []Finding `json:"warnings"`
	// Unchecked lists what is under test, makes or steers pods, and was not simulated. The verdict
	// does not cover it. Each is also among the warnings or the failures, where alike ones are folded.
	Unchecked []Finding `json:"unchecked"`
	// Vacuous means that a Check simulated no workload, so its pass proves nothing.
	Vacuous bool `json:"vacuous,omitempty"`
	// Notes are facts that neither fail nor warn, such as whom a change preempts.
	Notes []string `json:"notes,omitempty"`
	Ties  Ties     `json:"ties"`
	Races Races    `json:"races"`
	// Impact is set for a Check that ran.
	Impact *Impact `json:"impact,omitempty"`
	// FewestNodes answers Change.FewestNodes. The rest of the result is that of a pool of this size.
	FewestNodes *int `json:"fewestNodes,omitempty"`
	// Steps is the canonical run, beginning with "start".
	Steps []Step `json:"steps"`
	// Timeline is the canonical run through virtual time. It is left out with Steps.
	Timeline []Series `json:"-"`
	// Golden is set when Options.Update created or changed the golden file.
	Golden *GoldenUpdate `json:"golden,omitempty"`
}

// Finding is a failure, a warning or an error in the input.
type Finding struct {
	// Rule is the rule that reported, if one did.
	Rule string `json:"rule,omitempty"`
	// Message is one line: what was expected and what happened.
	Message string `json:"message"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column,omitempty"`
	// Source is the text of that line, for an error in the input.
	Source string `json:"source,omitempty"`
	// Step is the name of the step after which it was found.
	Step string `json:"step,omitempty"`
	// Object is what it is about, as "deployment/web in shop". It does not change when lines move.
	Object string `json:"object,omitempty"`
	// Why holds the causes, a line each.
	Why []string `json:"why,omitempty"`
	// Fix is what to try.
	Fix string `json:"fix,omitempty"`
	// Diff is the unified diff against the golden file.
	Diff string `json:"diff,omitempty"`
	// Counterexample is set when it fails only under some picks.
	Counterexample *Counterexample `json:"counterexample,omitempty"`
}

// Counterexample is a run, other than the canonical one, that breaks a scenario.
type Counterexample struct {
	// Picks tells the decisions that matter, a sentence each.
	Picks []string `json:"picks"`
	// Replay is the value of Options.Replay, and of --replay, that repeats the run.
	Replay string `json:"replay"`
}

// Ties says how far the search of tie-breaks got.
type Ties struct {
	// Exhaustive is true if the verdict holds for every tie-break (proved), and false if only
	// some were tried (sampled).
	Exhaustive bool `json:"exhaustive"`
	States     int  `json:"states"`
	// Runs counts those that were followed to their end.
	Runs int `json:"runs"`
}

// Races says how far the search of races got. It follows the search of ties, if that finds nothing.
type Races struct {
	// Level is the one that applied.
	Level RaceLevel `json:"level"`
	// Exhaustive is true if the verdict holds for every race, with every tie-break.
	Exhaustive bool `json:"exhaustive"`
	// Found means that a race breaks the scenario. It is among the failures or the warnings.
	Found bool `json:"found"`
	// States is zero if races were not searched.
	States int `json:"states"`
	Runs   int `json:"runs"`
}

// Impact is what a change adds to its cluster, in the canonical run. What it takes away is negative.
type Impact struct {
	Pods int `json:"pods"`
	// MilliCPU and Memory, in bytes, are what the pods request.
	MilliCPU int64 `json:"milliCPU"`
	Memory   int64 `json:"memory"`
	Nodes    int   `json:"nodes"`
	// CostPerMonth is nil unless the prices of the nodes that come or go are known.
	CostPerMonth *float64 `json:"costPerMonth,omitempty"`
	// Estimated means that some price comes from the built-in table of instance types.
	Estimated bool `json:"estimated,omitempty"`
}

// Step is the cluster once a step has settled.
type Step struct {
	Name string `json:"name"`
	// Seconds is the virtual time since the start.
	Seconds int64 `json:"seconds"`
	// Pods are those that exist and are neither terminating nor finished.
	Pods  []Pod  `json:"pods"`
	Nodes []Node `json:"nodes"`
	// Events are the step's evictions, preemptions and autoscaler decisions, a line each.
	Events []string `json:"events,omitempty"`
	// Requested is the share of allocatable resources that placed pods request, in percent.
	Requested map[string]int `json:"requested,omitempty"`
}

// Elapsed is the virtual time since the start.
func (s Step) Elapsed() time.Duration { return time.Duration(s.Seconds) * time.Second }

// Pod is where a pod is, or why it is nowhere.
type Pod struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Node      string `json:"node"`
	Message   string `json:"message"`
	// Workload is its top owner, as "deployment/web".
	Workload string `json:"workload,omitempty"`
	// Running means ready on a healthy node.
	Running bool `json:"running"`
}

// Node is a node's place and condition.
type Node struct {
	Name     string `json:"name"`
	Zone     string `json:"zone,omitempty"`
	Pool     string `json:"pool,omitempty"`
	Cordoned bool   `json:"cordoned,omitempty"`
	Failed   bool   `json:"failed,omitempty"`
	// CPUPercent and MemoryPercent are the shares of its allocatable amounts that its pods request.
	CPUPercent    int `json:"cpuPercent,omitempty"`
	MemoryPercent int `json:"memoryPercent,omitempty"`
}

// Series is one measure of a run through virtual time.
type Series struct {
	// Measure is "replicas", "pending", "nodes", or "cost" per hour.
	Measure string
	// Workload is whose replicas they are, as "shop/deployment/web".
	Workload string
	// Points has one for each change.
	Points []Point
}

// Point is the value of a Series from some time on.
type Point struct {
	Seconds int64
	Value   float64
}

// GoldenUpdate says what Options.Update did to a golden file.
type GoldenUpdate struct {
	File    string `json:"file"`
	Created bool   `json:"created"`
	Diff    string `json:"diff,omitempty"`
}

// Explanation is one scheduling attempt in full.
type Explanation struct {
	Pod     string        `json:"pod"`
	Node    string        `json:"node"`
	Message string        `json:"message"`
	Victims []string      `json:"victims"`
	Nodes   []NodeVerdict `json:"nodes"`
	// Why says why Karpenter launches no node for a pod that has none.
	Why []string `json:"why,omitempty"`
}

// NodeVerdict is what the scheduler made of one node.
type NodeVerdict struct {
	Name     string `json:"name"`
	Feasible bool   `json:"feasible"`
	// Filter is the plugin that refused the node.
	Filter  string   `json:"filter,omitempty"`
	Reasons []string `json:"reasons"`
	// Devices are those that the pod gets on the node, each as "CLAIM/REQUEST: DRIVER/POOL/DEVICE".
	Devices []string `json:"devices,omitempty"`
	// Scores are weighted. A plugin that skipped the pod is left out.
	Scores map[string]int64 `json:"scores"`
	Total  int64            `json:"total"`
}

// Headroom is how many more replicas of a workload fit.
type Headroom struct {
	Namespace string `json:"namespace"`
	Workload  string `json:"workload"`
	Running   int    `json:"running"`
	More      int    `json:"more"`
	// Limit is what stops the next replica.
	Limit string `json:"limit"`
}

// Rule describes a built-in rule.
type Rule struct {
	Name   string `json:"name"`
	Title  string `json:"title"`
	Reason string `json:"reason"`
	Fix    string `json:"fix"`
}
