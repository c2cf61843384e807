package search

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// bounds tells whether a pod finds a node however the other new pods fall.
type bounds struct {
	base *sim.World
	work *int64
	// feasible has, for each template, the nodes that take its pod before any new pod is placed.
	feasible map[*cluster.Template][]cluster.NodeID
	// lowest is the lowest priority in the base.
	lowest int32
	// trial is a clone of the base, to try pods in.
	trial *cluster.State
}

func newBounds(base *sim.World, work *int64) *bounds {
	b := &bounds{base: base, work: work, feasible: map[*cluster.Template][]cluster.NodeID{}, lowest: math.MaxInt32, trial: base.State.Clone()}
	for _, p := range base.State.AllPods() {
		b.lowest = min(b.lowest, p.Template.Priority)
	}
	return b
}

// pairWork is what it costs to hold one template against another, in visits to a node.
const pairWork = 32

// holds gives up at once on a demand with so many templates that it would pass the limit.
func (b *bounds) holds(d *demand, limit int64) bool {
	lowest := b.lowest
	for t := range d.pods {
		lowest = min(lowest, t.Priority)
	}
	var checked []*cluster.Template
	for t, mustFit := range d.mustFit {
		// A pod that may find no node must not be able to preempt.
		if mustFit || t.Priority > lowest {
			checked = append(checked, t)
		}
	}
	*b.work += pairWork * int64(len(checked)) * int64(len(d.pods))
	return *b.work <= limit && !slices.ContainsFunc(checked, func(t *cluster.Template) bool { return !b.alwaysFits(t, d) })
}

// needsOnlyRoom reports whether nothing that a new pod does can close a node to a template's pods,
// but to take resources or to repel them, and whether they run wherever they land.
func needsOnlyRoom(w *sim.World, t *cluster.Template) bool {
	spec := &t.Pod.Spec
	if spec.NodeName != "" || spec.OS != nil || len(spec.ResourceClaims) > 0 || !w.Program.Config.Handles(spec.SchedulerName) ||
		spec.Affinity != nil && spec.Affinity.PodAffinity != nil && len(spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0 ||
		slices.ContainsFunc(spec.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool { return c.WhenUnsatisfiable != corev1.ScheduleAnyway }) {
		return false
	}
	for _, v := range spec.Volumes {
		if v.ConfigMap == nil && v.Secret == nil && v.EmptyDir == nil && v.Projected == nil && v.DownwardAPI == nil && v.HostPath == nil {
			return false
		}
	}
	return !slices.ContainsFunc(slices.Concat(spec.InitContainers, spec.Containers), func(c corev1.Container) bool {
		return slices.ContainsFunc(c.Ports, func(p corev1.ContainerPort) bool { return p.HostPort > 0 })
	})
}

// alwaysFits counts the most nodes that the other pods could close to a pod, for each resource and
// by anti-affinity. Some node stays open if these add up to fewer than there are.
func (b *bounds) alwaysFits(t *cluster.Template, d *demand) bool {
	if !needsOnlyRoom(b.base, t) {
		return false
	}
	nodes := slices.DeleteFunc(slices.Clone(b.feasibleNodes(t)), func(id cluster.NodeID) bool { return slices.Contains(d.lost, id) })
	*b.work += int64(len(nodes))
	var closed int64
	for other, count := range d.pods {
		switch reach := max(repels(t, other), repels(other, t)); {
		case reach == wider:
			return false
		case reach == sameNode && other == t:
			closed += max(count-1, 0)
		case reach == sameNode:
			closed += count
		}
	}
	names := []corev1.ResourceName{corev1.ResourcePods, corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage}
	for _, other := range t.Requests.Other {
		names = append(names, other.Name)
	}
	for _, name := range names {
		closed += b.closable(name, t, nodes, d)
	}
	return closed < int64(len(nodes))
}

// closable is the most nodes that the other pods could leave with too little of one resource.
func (b *bounds) closable(name corev1.ResourceName, t *cluster.Template, nodes []cluster.NodeID, d *demand) (closed int64) {
	request := func(t *cluster.Template) int64 {
		if name == corev1.ResourcePods {
			return 1
		}
		return t.Requests.Of(name)
	}
	if request(t) == 0 {
		return 0
	}
	others := -min(d.pods[t], 1) * request(t)
	for other, count := range d.pods {
		if count > 0 && request(other) > (math.MaxInt64/2-others)/count {
			return int64(len(nodes))
		}
		others += count * request(other)
	}
	spare := make([]int64, len(nodes))
	for i, id := range nodes {
		n := &b.base.State.Nodes[id]
		if spare[i] = n.Allocatable.Of(name) - n.Requested.Of(name) - request(t); name == corev1.ResourcePods {
			spare[i] = n.MaxPods - n.PodCount - 1
		}
	}
	slices.Sort(spare)
	for _, room := range spare {
		if others -= room + 1; others < 0 {
			break
		}
		closed++
	}
	return closed
}

// feasibleNodes is empty if a pod could land where it would not run, or not for long.
func (b *bounds) feasibleNodes(t *cluster.Template) []cluster.NodeID {
	nodes, known := b.feasible[t]
	if known || len(b.trial.Workloads) == 0 {
		return nodes
	}
	// Only scores depend on a pod's owner.
	pod := b.trial.AddPod(b.trial.NewPod("", t, 0))
	defer b.trial.RemovePod(pod, cluster.Deleted)
	hostnames := map[string]bool{}
	for id, n := range b.trial.AllNodes() {
		*b.work++
		tolerations := t.Pod.Spec.Tolerations
		if (n.Failed || !n.ToleratedBy(nil, corev1.TaintEffectNoExecute)) &&
			n.ToleratedBy(tolerations, corev1.TaintEffectNoExecute) && n.ToleratedBy(tolerations, corev1.TaintEffectNoSchedule) {
			nodes = nil
			break
		}
		// One pod can close two nodes that share a hostname, so they count as one.
		if hostname := n.Object.Labels[corev1.LabelHostname]; (hostname == "" || !hostnames[hostname]) && b.base.Scheduler.Fits(b.trial, pod, id) {
			nodes, hostnames[hostname] = append(nodes, id), true
		}
	}
	b.feasible[t] = nodes
	return nodes
}

// reach is how far a pod's required anti-affinity keeps another away.
type reach uint8

const (
	nowhere reach = iota
	sameNode
	wider
)

// repels ignores namespaces, and takes a pod to have any zone and region that binding could give it.
func repels(t, other *cluster.Template) (farthest reach) {
	affinity := t.Pod.Spec.Affinity
	if affinity == nil || affinity.PodAntiAffinity == nil {
		return nowhere
	}
	for _, term := range affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
		selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
		switch {
		case err == nil && !selector.Matches(other.Labels) && !cluster.ReadsBoundLabels(selector):
		case term.TopologyKey == corev1.LabelHostname:
			farthest = sameNode
		default:
			return wider
		}
	}
	return farthest
}
