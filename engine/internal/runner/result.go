package runner

// These types are documented where package engine declares their public forms.

type Status string

const (
	Pass  Status = "pass"
	Fail  Status = "fail"
	Error Status = "error"
)

type Result struct {
	File        string
	Name        string
	Cluster     string
	Kubernetes  string
	Status      Status
	Failures    []Finding
	Warnings    []Finding
	Unchecked   []Finding
	Vacuous     bool
	Notes       []string
	Ties        Ties
	Races       Races
	Impact      *Impact
	FewestNodes *int
	Steps       []Step
	Timeline    []Series
	Golden      *GoldenUpdate
}
type Finding struct {
	Rule           string
	Message        string
	File           string
	Line           int
	Column         int
	Source         string
	Step           string
	Object         string
	Why            []string
	Fix            string
	Diff           string
	Counterexample *Counterexample
}
type Counterexample struct {
	Picks  []string
	Replay string
}
type Ties struct {
	Exhaustive bool
	States     int
	Runs       int
}
type Races struct {
	Level      RaceLevel
	Exhaustive bool
	Found      bool
	States     int
	Runs       int
}
type Impact struct {
	Pods         int
	MilliCPU     int64
	Memory       int64
	Nodes        int
	CostPerMonth *float64
	Estimated    bool
}

type Step struct {
	Name      string
	Seconds   int64
	Pods      []Pod
	Nodes     []Node
	Events    []string
	Requested map[string]int
}
type Pod struct {
	Namespace string
	Name      string
	Node      string
	Message   string
	Workload  string
	Running   bool
}
type Node struct {
	Name          string
	Zone          string
	Pool          string
	Cordoned      bool
	Failed        bool
	CPUPercent    int
	MemoryPercent int
}

type Series struct {
	Measure  string
	Workload string
	Points   []Point
}

type Point struct {
	Seconds int64
	Value   float64
}
type GoldenUpdate struct {
	File    string
	Created bool
	Diff    string
}
type Explanation struct {
	Pod     string
	Node    string
	Message string
	Victims []string
	Nodes   []NodeVerdict
	Why     []string
}
type NodeVerdict struct {
	Name     string
	Feasible bool
	Filter   string
	Reasons  []string
	Devices  []string
	Scores   map[string]int64
	Total    int64
}
