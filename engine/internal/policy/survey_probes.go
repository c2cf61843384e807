package policy

import (
	"cmp"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim/whatif"
)

// A probe plays "what if" on a copy of the cluster, so it costs as much as the cluster is large.
// Those that can only warn share this much work in each step, counted in pods copied.
const (
	probeAllowance = 400_000
	// checkAllowance is larger, since check is asked for just this advice, and only about a few workloads.
	checkAllowance = 2_000_000
	workPerNode    = 10
	workPerReplica = 20
)

// probeFact is a probe that failed.
type probeFact struct {
	Failed   string `json:"failed"`
	Replicas int32  `json:"replicas"`
}

type probe struct {
	rule string
	// urgent probes run first, in case the allowance ends.
	urgent   bool
	replicas int
	run      func()
}

func (s *survey) probes() {
	advisory := s.worthAdvising()
	wanted := func(rule string) bool { return s.applies(rule) && (advisory || s.decides(rule)) }
	var all []probe
	if rule := "not-reschedulable"; wanted(rule) {
		all = append(all, s.reschedulingProbes(rule)...)
	}
	if rule := "rollout-deadlock"; wanted(rule) {
		all = append(all, s.rolloutProbes(rule)...)
	}
	if rule := "hpa-max-does-not-fit"; wanted(rule) {
		all = append(all, s.maximumProbes(rule)...)
	}
	left, skipped := probeAllowance, 0
	if s.options.OnlyUnderTest {
		left = checkAllowance
	}
	for _, urgent := range []bool{true, false} {
		for _, p := range all {
			switch cost := s.st.PodCount() + workPerNode*s.st.NodeCount() + workPerReplica*p.replicas; {
			case p.urgent != urgent || s.ctx.Err() != nil:
			case s.decides(p.rule):
				s.work += int64(workPerObject * cost)
				p.run()
			case cost <= left:
				left -= cost
				p.run()
			default:
				skipped++
			}
		}
	}
	if skipped > 0 && !s.cache.cutShort {
		s.cache.cutShort = true
		s.note(fmt.Sprintf("on a cluster this large, not-reschedulable, rollout-deadlock and hpa-max-does-not-fit made only %d of their %d checks; "+
			"a rule that is set to deny makes them all", len(all)-skipped, len(all)))
	}
}

var karpenterPools = schema.GroupKind{Group: "karpenter.sh", Kind: "NodePool"}

// worthAdvising is false where a lack of room is no news: during an outage or maintenance, under
// load that a step brought about, and where more nodes would come.
func (s *survey) worthAdvising() bool {
	if s.world.Step > 0 && !s.world.Footprint().Reconfigures {
		return false
	}
	for _, n := range s.st.AllNodes() {
		if n.Failed && s.world.Step > 0 {
			return false
		}
	}
	return len(s.st.Objects(karpenterPools)) == 0 &&
		!slices.ContainsFunc(s.program.Items, func(item scenario.Item) bool { return item.Nodes != nil && item.Nodes.Autoscale != nil })
}

// reschedulingProbes tries one pod of each workload: one that its own node would no longer take, if there is any.
func (s *survey) reschedulingProbes(rule string) []probe {
	var probes []probe
	for _, v := range s.workloads() {
		if v.running == 0 || v.kind == string(cluster.DaemonSet) || v.about.ignores(rule) {
			continue
		}
		pod, misplaced := s.leastWelcome(v)
		if !misplaced && !s.decides(rule) && s.program.Scenario.Scheduler == nil && !dependsOnOthers(&v.admitted.Spec) {
			continue
		}
		probes = append(probes, probe{rule: rule, urgent: misplaced, run: func() {
			if ok, why := whatif.Reschedulable(s.world, pod); !ok {
				s.show(v.about, probeFact{Failed: "reschedule"}, s.st.Pods[pod].Name+": "+why)
			}
		}})
	}
	return probes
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

func (s *survey) leastWelcome(v *workloadView) (worst cluster.PodID, misplaced bool) {
	worst = cluster.NoPod
	required := nodeaffinity.GetRequiredNodeAffinity(v.admitted)
	for id, p := range s.st.PodsUnder(v.id) {
		if !p.Running() {
			continue
		}
		// No node changes between the arrival of the first pod and the end of the start.
		unwelcome := false
		if node := &s.st.Nodes[p.Node]; s.world.Step > 0 || p.Origin != nil {
			matches, _ := required.Match(node.Object)
			unwelcome = !matches || repels(node.NodeSpec, p.Template.Pod) || overfull(node)
		}
		if worst == cluster.NoPod || unwelcome && !misplaced || unwelcome == misplaced && p.Name < s.st.Pods[worst].Name {
			worst, misplaced = id, unwelcome
		}
	}
	return worst, misplaced
}

func (s *survey) rolloutProbes(rule string) []probe {
	var probes []probe
	for _, v := range s.workloads() {
		if !v.whole() || !surgesFirst(v.Workload) || v.about.ignores(rule) {
			continue
		}
		probes = append(probes, probe{rule: rule, urgent: keepsApart(&v.admitted.Spec), replicas: 2 * v.running, run: func() {
			if stuck := whatif.NextRollout(s.world, v.id); stuck != nil {
				why := stuck.Why
				if len(why) == 0 {
					why = []string{stuck.Message}
				}
				s.show(v.about.at("spec.strategy"), probeFact{Failed: "rollout"}, why...)
			}
		}})
	}
	return probes
}

// whole means that it has just the pods that it wants, and that they run. What it lacks is reported elsewhere.
func (v *workloadView) whole() bool {
	return v.running > 0 && v.running == v.pods && v.running == int(v.Replicas)
}

// surgesFirst reports whether a rollout needs a new pod to run before it may stop an old one.
func surgesFirst(w *cluster.Workload) bool {
	switch typed := w.Typed.(type) {
	case *appsv1.Deployment:
		rolling := typed.Spec.Strategy.RollingUpdate
		return rolling != nil && cluster.Share(rolling.MaxUnavailable, int(w.Replicas), false) == 0
	case *appsv1.DaemonSet:
		rolling := typed.Spec.UpdateStrategy.RollingUpdate
		return rolling != nil && cluster.Share(rolling.MaxSurge, int(w.Replicas), true) > 0
	}
	return false
}

func keepsApart(spec *corev1.PodSpec) bool {
	a := cmp.Or(spec.Affinity, &corev1.Affinity{}).PodAntiAffinity
	return spec.HostNetwork || a != nil && len(a.RequiredDuringSchedulingIgnoredDuringExecution) > 0
}

func (s *survey) maximumProbes(rule string) []probe {
	var probes []probe
	for hpa := range s.allHPAs() {
		if hpa.target == cluster.NoWorkload {
			continue
		}
		target, most := &s.st.Workloads[hpa.target], hpa.spec.MaxReplicas
		about := hpa.subject(target, "spec.maxReplicas")
		if !target.Traits().Scalable || target.Replicas == 0 || target.Replicas > most || s.outOfScope(&about) || about.ignores(rule) {
			continue
		}
		probes = append(probes, probe{rule: rule, replicas: int(most - target.Replicas), run: func() {
			if running, why := whatif.FitsAt(s.world, hpa.target, most); running < int(most) {
				s.show(about, probeFact{"maximum", most}, fmt.Sprintf("%d would run: %s", running, why))
			}
		}})
	}
	return probes
}
