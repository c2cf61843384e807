package scheduler

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Explanation is a cycle laid open. Its outcome is the canonical one.
type Explanation struct {
	Outcome
	// Message is empty if the pod has a node to go to.
	Message string
	// Nodes are in name order. There are none for a pod that is not scheduled at all.
	Nodes []Verdict
}

// Verdict is what the plugins made of one node.
type Verdict struct {
	Node     cluster.NodeID
	Name     string
	Feasible bool
	// Filter is the plugin that refused the node, and Unresolvable says that preemption is not tried there.
	Filter       string
	Reasons      []string
	Unresolvable bool
	// Scores are weighted, and leave out the plugins that skipped the pod. A node has them even
	// where kube-scheduler takes one without scoring.
	Scores map[string]int64
	Total  int64
	// Devices are those that the pod would get here, each as CLAIM/REQUEST: DRIVER/POOL/DEVICE.
	Devices []string
	// Victims would make room here, if no node is feasible. Violations of them break a budget.
	Victims    []cluster.PodID
	Violations int
}

// Explain runs a cycle for a pending pod, visiting every node. It changes nothing.
func (s *Scheduler) Explain(st *cluster.State, pod cluster.PodID) Explanation {
	f := s.begin(st, pod)
	if f == nil || f.gate != "" {
		return Explanation{Outcome: nowhere, Message: s.Message(st, pod)}
	}
	var e Explanation
	f.failure = ""
	for id := range st.AllNodes() {
		e.Nodes = append(e.Nodes, f.verdictOn(id))
	}
	slices.SortFunc(e.Nodes, func(a, b Verdict) int { return s.compareNames(a.Node, b.Node) })
	if e.Message = f.failure; e.Message == "" && !f.explainScores(e.Nodes) {
		f.explainVictims(e.Nodes)
		e.Message = f.fitError()
	}
	e.Outcome = f.schedulePod(choice.First{})
	return e
}

func (f *framework) verdictOn(node cluster.NodeID) Verdict {
	n := f.s.at(node)
	result := f.evaluateNode(n)
	v := Verdict{Node: node, Name: n.node.Name, Feasible: result == success, Unresolvable: result == unresolvable}
	if !v.Feasible {
		v.Filter, v.Reasons = f.s.config.registry[n.rejectedBy].name, slices.Clone(n.reasons)
		return v
	}
	for _, plugin := range f.explainers {
		plugin.explain(&v)
	}
	return v
}

// explainScores reports whether there was a feasible node to score.
func (f *framework) explainScores(verdicts []Verdict) bool {
	var feasible []feasibleNode
	var scored []*Verdict
	for i := range verdicts {
		if v := &verdicts[i]; v.Feasible {
			v.Scores = map[string]int64{}
			feasible, scored = append(feasible, feasibleNode{node: v.Node, size: 1}), append(scored, v)
		}
	}
	if len(feasible) == 0 {
		return false
	}
	record := func(id pluginID, i int, score int64) {
		scored[i].Scores[f.s.config.registry[id].name] = score
		scored[i].Total += score
	}
	for i, c := range feasible {
		for _, scorer := range slices.Concat(f.nodeScorers, f.groupScorers) {
			record(scorer.id, i, scorer.weight*scorer.plugin.Score(f.s.at(c.node)))
		}
	}
	f.addNormalizedScores(feasible, record)
	return true
}

func (f *framework) explainVictims(verdicts []Verdict) {
	if !f.profile.runs(defaultPreemptionName, atPostFilter) || f.whyIneligible() != "" {
		return
	}
	f.s.budgets.begin(f.s.st)
	for i := range verdicts {
		if v := &verdicts[i]; !v.Unresolvable {
			if cost, possible := f.selectVictimsOnNode(v.Node, nil); possible {
				v.Victims, v.Violations = f.s.dryRun.result().victims(f, choice.First{}), cost.violations
			}
		}
	}
}
