package advice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/autoscaler/karpenter"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/natural"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// obstacle is one thing that keeps a pod off a node.
type obstacle struct {
	cost float64
	// fix removes it. It is worded only for the closest node.
	fix func() string
}

// The costs rank changes by how readily one would make them. A shortage adds the share of the
// request that is missing.
const (
	costShortage     = 10
	costCordon       = 15
	costTypo         = 18
	costTaint        = 20
	costNeighbour    = 22
	costNodeTooSmall = 25
	costLabel        = 30
	costUnknown      = 40
	costDrained      = 50
	costControlPlane = 60
	costFailed       = 70
	// No change to the pod or the node helps, so the fix is about some other node.
	costHopeless = 1000
)

// obstacles has, by plugin, what turns one of its reasons into obstacles.
var obstacles = map[string]func(attempt, string) []obstacle{
	"NodeUnschedulable":  attempt.cordon,
	"TaintToleration":    attempt.taints,
	"NodeAffinity":       attempt.nodeLabels,
	"NodePorts":          attempt.ports,
	"NodeResourcesFit":   attempt.shortage,
	"VolumeRestrictions": attempt.sharedVolume,
	"NodeVolumeLimits":   attempt.attachLimit,
	"VolumeBinding":      attempt.volumes,
	"VolumeZone":         attempt.volumes,
	"PodTopologySpread":  attempt.spread,
	"InterPodAffinity":   attempt.podAffinity,
	"DynamicResources":   attempt.devices,
}

// attempt is a pending pod, tried on one node.
type attempt struct {
	w      *sim.World
	id     cluster.PodID
	pod    *cluster.Pod
	spec   *corev1.PodSpec
	nodeID cluster.NodeID
	node   *cluster.Node
}

// ForPod says what to try so that a pending pod gets a node. It is empty if some node would take it.
func ForPod(w *sim.World, id cluster.PodID) string {
	st := w.State
	p := &st.Pods[id]
	spec := &p.Template.Pod.Spec
	switch {
	case len(spec.SchedulingGates) > 0:
		return fmt.Sprintf("remove the scheduling gate %s, with a patch step if a controller would do so", spec.SchedulingGates[0].Name)
	case !w.Program.Config.Handles(spec.SchedulerName):
		return fmt.Sprintf("remove schedulerName: %s, or give the key scheduler a profile of that name", spec.SchedulerName)
	}
	if fix := forDeviceReferences(st, p); fix != "" {
		return fix
	}
	closest, fewest := closestNode(w, id)
	if fewest == nil && st.NodeCount() > 0 {
		return ""
	}
	if why := w.WhyUnchecked(id); why != "" {
		return "complete the input, since " + why
	}
	switch fix, least := forPools(w, id); {
	case fix != "" && (fewest == nil || least < cost(fewest)):
		return fix
	case fewest == nil && slices.ContainsFunc(st.Objects(cluster.NodePools), karpenter.IsNodePool):
		return "allow a NodePool an instance type and a zone that it can launch"
	case fewest == nil:
		return "add a node"
	default:
		return closest.advise(fewest)
	}
}

// closestNode finds where the least is in a pod's way. There are no obstacles if it fits somewhere.
func closestNode(w *sim.World, id cluster.PodID) (closest attempt, fewest []obstacle) {
	st, p := w.State, &w.State.Pods[id]
	for nodeID, node := range st.AllNodes() {
		if p.Pinned != cluster.NoNode && p.Pinned != nodeID {
			continue
		}
		a := attempt{w, id, p, &p.Template.Pod.Spec, nodeID, node}
		found := a.obstacles()
		if len(found) == 0 {
			return a, nil
		}
		if fewest == nil || cmp.Or(cmp.Compare(cost(found), cost(fewest)), natural.Compare(node.Name, closest.node.Name)) < 0 {
			closest, fewest = a, found
		}
	}
	return closest, fewest
}

func cost(all []obstacle) (sum float64) {
	for _, o := range all {
		sum += o.cost
	}
	return sum
}

func (a attempt) obstacles() (all []obstacle) {
	for _, r := range a.w.Scheduler.Rejections(a.w.State, a.id, a.nodeID) {
		var found []obstacle
		if find := obstacles[r.Plugin]; find != nil {
			found = find(a, r.Reason)
		}
		switch {
		case len(found) > 0:
			all = append(all, found...)
		case r.Everywhere:
			all = append(all, one(costHopeless, "mend what %s finds: %s", r.Plugin, r.Reason)...)
		default:
			all = append(all, one(costUnknown, "satisfy %s (%s)", r.Plugin, r.Reason)...)
		}
	}
	return all
}

func one(cost float64, format string, args ...any) []obstacle {
	return []obstacle{{cost, func() string { return fmt.Sprintf(format, args...) }}}
}

// hopeless is the fix of an obstacle that no change to this node would remove, if there is one.
func hopeless(all []obstacle) string {
	if i := slices.IndexFunc(all, func(o obstacle) bool { return o.cost >= costHopeless }); i >= 0 {
		return all[i].fix()
	}
	return ""
}

func (a attempt) advise(all []obstacle) string {
	if fix := hopeless(all); fix != "" {
		return fix
	}
	here := a.toPlaceOn(a.node.Name, all)
	// Nobody adds a node of Karpenter's by hand.
	if a.pod.Pinned == cluster.NoNode && !karpenter.Owns(a.node.NodeSpec) && len(onNewNode(a.w, a.id, a.node.NodeSpec).obstacles()) == 0 {
		return either(here, "add a node like "+a.node.Name)
	}
	return here
}

func (a attempt) toPlaceOn(node string, all []obstacle) string {
	var fixes []string
	for _, o := range all {
		if fix := o.fix(); fix != "" && !slices.Contains(fixes, fix) {
			fixes = append(fixes, fix)
		}
	}
	return fmt.Sprintf("to place %s on %s, %s", podName(a.pod), node, strings.Join(fixes, ", and "))
}

// rejectedWith reports whether the node would be refused for a reason if the pod's spec were edited.
func (a attempt) rejectedWith(reason string, edit func(*corev1.PodSpec)) bool {
	st, pod := a.w.State.Clone(), a.pod.Template.LabelledPod().DeepCopy()
	edit(&pod.Spec)
	st.SetTemplate(a.id, st.Intern(pod))
	return slices.ContainsFunc(a.w.Scheduler.Rejections(st, a.id, a.nodeID), func(r scheduler.Rejection) bool { return r.Reason == reason })
}

// firstPod finds, by name, a placed pod that has some quality.
func (a attempt) firstPod(has func(*cluster.Pod) bool) *cluster.Pod {
	st, first := a.w.State, cluster.NoPod
	for id, p := range st.AllPods() {
		if !p.Pending() && has(p) && (first == cluster.NoPod || st.ComparePods(id, first) < 0) {
			first = id
		}
	}
	if first == cluster.NoPod {
		return nil
	}
	return &st.Pods[first]
}

// nameOf is for a pod that firstPod may not have found, since only its nomination holds the place.
func nameOf(p *cluster.Pod) string {
	if p == nil {
		return "another pod"
	}
	return podName(p)
}
