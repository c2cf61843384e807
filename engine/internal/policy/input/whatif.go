package input

import (
	"cmp"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/schedtest/sched-test/engine/internal/autoscaler/keda"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim/whatif"
)

// A probe plays on a copy of the cluster, so its cost is counted in pods copied.
const (
	costPerNode    = 10
	costPerReplica = 20
)

// Probe is a what-if question. Its answer is undefined in the input until it has run.
type Probe struct {
	// Urgent marks one that is likely to fail.
	Urgent bool
	Cost   int

	// cannotFail marks one that cannot fail, as far as the pod's own constraints tell.
	cannotFail bool
	run        func() whatif.Answer
	outcome    *outcome
}

type outcome struct {
	Fails bool     `json:"fails"`
	Why   []string `json:"why"`
}

func outcomeOf(a whatif.Answer) *outcome {
	return &outcome{len(a.Why) > 0, append([]string{}, a.Why...)}
}

// Run answers it. It gives what autoscalers added to its Cost.
func (p *Probe) Run() (extraCost int) {
	answer := p.run()
	p.outcome = outcomeOf(answer)
	return int(answer.Work)
}

// probes is input.what_if.
type probes struct {
	*Item
	eviction, rollout, maxReplicas *Probe
	wanted                         *Probe
}

func (*probes) facts() table { return probeTable }

var probeTable = table{
	"eviction":     define(func(p *probes) *outcome { return ask(p, &p.eviction, (*workload).evictionProbe) }),
	"rollout":      define(func(p *probes) *outcome { return ask(p, &p.rollout, (*workload).rolloutProbe) }),
	"max_replicas": define(func(p *probes) *outcome { return ask(p, &p.maxReplicas, scaler.maxReplicasProbe) }),
}

func (it *Item) whatIf() *probes {
	if it.probes == nil {
		it.probes = &probes{Item: it}
	}
	return it.probes
}

// WantedProbe is the first probe that was read since Open and has not run. If there is one, the
// evaluation is void, and is to be repeated once the probe has run.
func (it *Item) WantedProbe() *Probe {
	if it.probes == nil {
		return nil
	}
	return it.probes.wanted
}

// ask gives nil for a probe that does not apply, or has not run.
func ask[M member](p *probes, probe **Probe, plan func(M) *Probe) *outcome {
	if m, applies := p.member.(M); applies && *probe == nil {
		*probe = plan(m)
	}
	switch asked := *probe; {
	case asked == nil:
		return nil
	case asked.cannotFail && !p.decisive:
		return outcomeOf(whatif.Answer{})
	case asked.outcome == nil && p.wanted == nil:
		p.wanted = asked
	}
	return (*probe).outcome
}

func (s *Step) probeCost(replicas int) int {
	return s.st.PodCount() + costPerNode*s.st.NodeCount() + costPerReplica*replicas
}

// evictionProbe tries one pod: one that its own node would no longer take, if there is any.
func (w *workload) evictionProbe() *Probe {
	s := w.step
	pod, misplaced := w.podToEvict()
	if pod == cluster.NoPod {
		return nil
	}
	return &Probe{
		Urgent: misplaced, Cost: s.probeCost(0),
		cannotFail: !misplaced && s.program.Scenario.Scheduler == nil && !dependsOnOthers(&w.admitted().Spec),
		run:        func() whatif.Answer { return whatif.Eviction(s.world, pod) },
	}
}

func (w *workload) rolloutProbe() *Probe {
	return &Probe{
		Urgent: keepsApart(&w.admitted().Spec), Cost: w.step.probeCost(2 * w.summed().running),
		run: func() whatif.Answer { return whatif.NextRollout(w.step.world, w.id) },
	}
}

// scaler is a member that may have a maximum.
type scaler interface {
	member
	maxReplicasProbe() *Probe
}

func (h *hpaFacts) maxReplicasProbe() *Probe {
	if h.target == nil || !h.target.Traits().Scalable {
		return nil
	}
	most := h.spec.MaxReplicas
	return &Probe{
		Cost: h.step.probeCost(max(0, int(most-h.target.Replicas))),
		run:  func() whatif.Answer { return whatif.AtReplicas(h.step.world, h.target.id, most) },
	}
}

func (w *workload) maxReplicasProbe() *Probe {
	if w.maxJobs() == 0 {
		return nil
	}
	return &Probe{Cost: w.step.probeCost(w.maxJobs()), run: func() whatif.Answer { return whatif.AtMaxJobs(w.step.world, w.id) }}
}

func (w *workload) maxJobs() int { return int(keda.MaxJobs(w.Object)) }

func (w *workload) podToEvict() (worst cluster.PodID, misplaced bool) {
	st := w.step.st
	worst = cluster.NoPod
	required := sync.OnceValue(func() nodeaffinity.RequiredNodeAffinity { return nodeaffinity.GetRequiredNodeAffinity(w.admitted()) })
	for id, p := range st.PodsUnder(w.id) {
		if !p.Running() {
			continue
		}
		// No node changes between the arrival of the first pod and the end of the start.
		refused := false
		if n := &st.Nodes[p.Node]; w.step.world.Step > 0 || p.Origin != nil {
			matches, _ := required().Match(n.Object)
			refused = !matches || repels(n.NodeSpec, p.Template.Pod) || overfull(n)
		}
		if worst == cluster.NoPod || refused && !misplaced || refused == misplaced && p.Name < st.Pods[worst].Name {
			worst, misplaced = id, refused
		}
	}
	return worst, misplaced
}

// dependsOnOthers is false for a pod that can always have its own place back while its node admits it.
func dependsOnOthers(spec *corev1.PodSpec) bool {
	affinity := cmp.Or(spec.Affinity, &corev1.Affinity{}).PodAffinity
	return keepsApart(spec) || affinity != nil && len(affinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0 ||
		slices.ContainsFunc(spec.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool { return c.WhenUnsatisfiable == corev1.DoNotSchedule }) ||
		slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil || v.Ephemeral != nil })
}

func overfull(n *cluster.Node) bool {
	free := n.Allocatable
	free.Add(&n.Requested, -1)
	return min(free.CPU, free.Memory, free.Storage, n.MaxPods-n.PodCount) < 0 || slices.ContainsFunc(free.Other, func(a cluster.Amount) bool { return a.Value < 0 })
}

func keepsApart(spec *corev1.PodSpec) bool {
	a := cmp.Or(spec.Affinity, &corev1.Affinity{}).PodAntiAffinity
	return spec.HostNetwork || a != nil && len(a.RequiredDuringSchedulingIgnoredDuringExecution) > 0
}
