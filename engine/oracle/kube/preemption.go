package kube

import (
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	extenderv1 "k8s.io/kube-scheduler/extender/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/defaultpreemption"
	"k8s.io/kubernetes/pkg/scheduler/framework/preemption"

	"github.com/schedtest/sched-test/engine/internal/testing/recorded"
)

const (
	// Above these numbers of orders, on one node or on all, a cycle tries only sampledOrders on each node.
	maxOrdersPerNode, maxOrdersPerCycle = 120, 600
	sampledOrders                       = 3
)

// notePreemptions works out what preemption can come to. kube-scheduler leaves open the order in which
// it spares pods of one priority and age, so this has it try each. One outcome is possible if it ranks
// no lower than the worst outcome of every other node.
func (c *Cluster) notePreemptions(profile framework.Framework, state fwk.CycleState, noFit *framework.FitError, cycle *recorded.Cycle) {
	preemptor, ok := plugin[*defaultpreemption.DefaultPreemption](profile)
	if !ok || !slices.ContainsFunc(profile.ListPlugins().PostFilter.Enabled, func(p config.Plugin) bool { return p.Name == preemptor.Name() }) {
		return
	}
	d := &dryRun{Cluster: c, preemptor: preemptor, state: state, pod: noFit.Pod, budgets: List(c, &policyv1.PodDisruptionBudget{})}
	var all, canonical, worst []preemption.Candidate
	allowance := maxOrdersPerCycle
	for _, node := range slices.SortedFunc(slices.Values(d.nodesToTry(noFit)), func(a, b fwk.NodeInfo) int { return compareNames(a.Node(), b.Node()) }) {
		outcomes, complete := d.outcomesOn(node, min(allowance, maxOrdersPerNode))
		if len(outcomes) > 0 {
			all, canonical, worst = append(all, outcomes...), append(canonical, outcomes[0]), append(worst, d.worst(outcomes))
			allowance, cycle.Partial = max(1, allowance-len(outcomes)+1), cycle.Partial || !complete
		}
	}
	if len(all) > 0 {
		cycle.Preemptions = d.noWorseThan(preemptor.Evaluator.SelectCandidate(c.ctx, worst), all)
		cycle.Canonical = d.noWorseThan(preemptor.Evaluator.SelectCandidate(c.ctx, canonical), canonical)[0]
	}
}

// dryRun is what the DefaultPreemption plugin does before it deletes anything.
type dryRun struct {
	*Cluster
	preemptor *defaultpreemption.DefaultPreemption
	state     fwk.CycleState
	pod       *corev1.Pod
	budgets   []*policyv1.PodDisruptionBudget
}

func (d *dryRun) nodesToTry(noFit *framework.FitError) []fwk.NodeInfo {
	statuses := noFit.Diagnosis.NodeToStatus
	if eligible, _ := d.preemptor.PodEligibleToPreemptOthers(d.ctx, d.pod, statuses.Get(d.pod.Status.NominatedNodeName)); !eligible {
		return nil
	}
	nodes, err := statuses.NodesForStatusCode(d.snapshot.NodeInfos(), fwk.Unschedulable)
	must(err)
	return nodes
}

func (d *dryRun) candidates(nodes []fwk.NodeInfo, offset, enough int32) []preemption.Candidate {
	// The plugin too goes on after an error on some node, as long as another is a candidate.
	candidates, _, _ := d.preemptor.Evaluator.DryRunPreemption(d.ctx, d.state, d.pod, nodes, d.budgets, offset, enough)
	return candidates
}

// outcomesOn gives a node's outcome under each order that it tries, the canonical one first.
func (d *dryRun) outcomesOn(node fwk.NodeInfo, limit int) (outcomes []preemption.Candidate, complete bool) {
	orders, complete := reprieveOrders(node, d.pod, limit)
	for _, order := range orders {
		if outcomes = append(outcomes, d.candidateInOrder(node, order)...); len(outcomes) == 0 {
			break
		}
	}
	return outcomes, complete
}

func (d *dryRun) worst(outcomes []preemption.Candidate) preemption.Candidate {
	worst := outcomes[0]
	for _, other := range outcomes[1:] {
		if d.matches(worst, other) {
			worst = other
		}
	}
	return worst
}

// matches reports whether a ranks at least as high as b. The last thing that ranks them is their victims'
// age, and pods start on whole seconds: so that is the case exactly if a wins once its victims are a moment younger.
func (d *dryRun) matches(a, b preemption.Candidate) bool {
	challenger := younger{a}
	return d.preemptor.Evaluator.SelectCandidate(d.ctx, []preemption.Candidate{challenger, b}).Name() == challenger.Name()
}

func (d *dryRun) noWorseThan(bar preemption.Candidate, candidates []preemption.Candidate) []recorded.Preemption {
	var kept []recorded.Preemption
	for _, candidate := range candidates {
		if d.matches(candidate, bar) {
			p := recorded.Preemption{Node: candidate.Name()}
			for _, victim := range candidate.Victims().Pods {
				p.Victims = append(p.Victims, FullName(victim))
			}
			slices.Sort(p.Victims)
			kept = append(kept, p)
		}
	}
	return recorded.SortPreemptions(kept)
}

type younger struct{ preemption.Candidate }

// Name differs from any node's, so that two outcomes on one node can be ranked.
func (younger) Name() string { return "Younger" }

func (y younger) Victims() *extenderv1.Victims {
	victims := *y.Candidate.Victims()
	victims.Pods = slices.Clone(victims.Pods)
	for i, pod := range victims.Pods {
		victims.Pods[i] = new(*pod)
		victims.Pods[i].Status.StartTime = new(metav1.NewTime(pod.Status.StartTime.Add(time.Nanosecond)))
	}
	return &victims
}

// Decide is a cycle with nothing recorded, for timing. It gives the node taken, or the victims whose removal makes room there.
func (c *Cluster) Decide(pod *corev1.Pod) (node string, victims []*corev1.Pod, err error) {
	profile := c.scheduler.Profiles[pod.Spec.SchedulerName]
	state, node, err := c.schedule(profile, pod)
	var noFit *framework.FitError
	preemptor, preempts := plugin[*defaultpreemption.DefaultPreemption](profile)
	if !preempts || !errors.As(err, &noFit) {
		return node, nil, err
	}
	d := &dryRun{Cluster: c, preemptor: preemptor, state: state, pod: pod, budgets: List(c, &policyv1.PodDisruptionBudget{})}
	nodes := d.nodesToTry(noFit)
	if len(nodes) == 0 {
		return "", nil, err
	}
	offset, enough := preemptor.GetOffsetAndNumCandidates(int32(len(nodes)))
	best := preemptor.Evaluator.SelectCandidate(c.ctx, d.candidates(nodes, offset, enough))
	if best == nil {
		return "", nil, err
	}
	return best.Name(), best.Victims().Pods, nil
}
