package clusterautoscaler

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

const (
	utilizationThreshold = 0.5
	// systemPodTimeout is how long a pod of kube-system with no budget keeps its node.
	systemPodTimeout = time.Hour
)

// assessment is what scale-down knows of a node without a look at any other.
type assessment struct {
	name     string
	eligible bool
	// why says why it is not, if that was asked for.
	why string
	// lasts is when a pod stops keeping the node. The assessment holds until then, or until the node changes.
	lasts time.Duration
	// share is what its pods request, but for the expendable ones.
	share      float64
	expendable []cluster.PodID
	// These are set if it is eligible. movable is largest first, and budgets has each budget over each of those pods.
	movable []sizedPod
	budgets []budgetUse
}

type budgetUse struct {
	pod    cluster.PodID
	budget *cluster.Budget
}

// assessments keeps those of one state from one scan to the next, as of this far into its journal.
type assessments struct {
	st            *cluster.State
	read          int
	objectVersion int64
	byNode        []assessment
	memory        removalMemory
}

// assessNodes gives a list by node, which lasts until the next call.
func (l *Loop) assessNodes(explain bool) []assessment {
	st, known := l.host.State(), &l.assessments
	if explain || known.st != st || known.objectVersion != st.ObjectVersion {
		*known = assessments{st: st, read: len(st.Journal), objectVersion: st.ObjectVersion}
	}
	known.byNode = append(known.byNode, make([]assessment, len(st.Nodes)-len(known.byNode))...)
	for ; known.read < len(st.Journal); known.read++ {
		if node := st.Journal[known.read].Node; node != cluster.NoNode {
			known.byNode[node].lasts = 0
		}
	}
	for id := range st.AllNodes() {
		if a := &known.byNode[id]; a.lasts <= st.Now {
			*a = assess(st, id, explain)
		}
	}
	return known.byNode
}

// assess follows core/scaledown/eligibility/eligibility.go.
func assess(st *cluster.State, node cluster.NodeID, explain bool) assessment {
	n := &st.Nodes[node]
	a := assessment{name: n.Name, lasts: cluster.Never}
	keep := func(format string, args ...any) assessment {
		if explain {
			a.why = fmt.Sprintf(format, args...)
		}
		return a
	}
	requested := n.Requested
	for id, p := range st.PodsOn(node) {
		if p.Template.Priority < expendablePriority {
			a.expendable = append(a.expendable, id)
			requested.Add(&p.Template.Requests, -1)
		}
	}
	a.share = share(&requested, n.NodeSpec)
	if n.Object.Annotations[annotationPrefix+"scale-down-disabled"] == "true" {
		return keep("annotated scale-down-disabled")
	}
	if name, used := utilization(st, node); used >= utilizationThreshold {
		return keep("%.0f%% of %s requested, not under %.0f%%", used*100, name, utilizationThreshold*100)
	}
	pods := movablePods(st, node)
	for _, pod := range pods {
		p := &st.Pods[pod.id]
		if blocker := a.blocker(st, p); blocker != "" {
			return keep("%s %s", autoscaler.ShortName(p.Template.Namespace, p.Name), blocker)
		}
	}
	a.eligible, a.movable = true, pods
	for _, pod := range pods {
		for _, budget := range st.BudgetsOver(st.Pods[pod.id].Template) {
			a.budgets = append(a.budgets, budgetUse{pod.id, budget})
		}
	}
	return a
}

func safeToEvict(p *cluster.Pod) bool {
	return p.Template.Pod.Annotations[annotationPrefix+"safe-to-evict"] == "true"
}

// utilization is the larger of the requested shares of cpu and memory, or that of GPUs if there are any:
// Calculate in simulator/utilization/info.go.
func utilization(st *cluster.State, node cluster.NodeID) (corev1.ResourceName, float64) {
	n := &st.Nodes[node]
	requested := n.Requested
	for _, p := range st.PodsOn(node) {
		if p.Terminating || p.Template.Priority < expendablePriority {
			requested.Add(&p.Template.Requests, -1)
		}
	}
	of := func(name corev1.ResourceName) float64 {
		return float64(requested.Of(name)) / float64(max(n.Allocatable.Of(name), 1))
	}
	name := corev1.ResourceCPU
	if n.Allocatable.Of(gpu) > 0 {
		name = gpu
	} else if of(corev1.ResourceMemory) > of(name) {
		name = corev1.ResourceMemory
	}
	return name, of(name)
}

// belongsToNode tells whether a pod simply goes with its node.
func belongsToNode(st *cluster.State, p *cluster.Pod) bool {
	owner, annotations := st.Workloads[p.Owner].OwnerTraits(), p.Template.Pod.Annotations
	_, mirror := annotations[corev1.MirrorPodAnnotationKey]
	return mirror || p.Terminating || owner.PerNode || owner.Static || annotations[annotationPrefix+"daemonset-pod"] == "true"
}

func needsRescheduling(st *cluster.State, p *cluster.Pod) bool {
	return !belongsToNode(st, p) && p.Template.Priority >= expendablePriority
}

// movablePods are those that need another node if this one goes, largest first.
func movablePods(st *cluster.State, node cluster.NodeID) (pods []sizedPod) {
	for id, p := range st.PodsOn(node) {
		if needsRescheduling(st, p) {
			pods = append(pods, sizeOf(st, id))
		}
	}
	sortLargestFirst(st, pods)
	return pods
}

// blocker says why a pod may not be moved, in the order of simulator/drainability/rules/rules.go.
func (a *assessment) blocker(st *cluster.State, p *cluster.Pod) string {
	pod := p.Template.Pod
	safe := pod.Annotations[annotationPrefix+"safe-to-evict"]
	switch {
	case safeToEvict(p):
		return ""
	case safe == "on-completion":
		return "is annotated safe-to-evict: on-completion"
	case !replicated(&st.Workloads[p.Owner]):
		return "has no built-in controller to recreate it"
	case pod.Namespace == metav1.NamespaceSystem && len(st.BudgetsOver(p.Template)) == 0:
		end := p.Created + systemPodTimeout
		if st.Now >= end {
			return ""
		}
		a.lasts = end
		return fmt.Sprintf("is a system pod with no budget, which stays until %s", autoscaler.Span(end))
	case safe == "false":
		return "is annotated safe-to-evict: false"
	}
	disposable := func() []string {
		return strings.Split(pod.Annotations[annotationPrefix+"safe-to-evict-local-volumes"], ",")
	}
	for i := range pod.Spec.Volumes {
		v := &pod.Spec.Volumes[i]
		if (v.HostPath != nil || v.EmptyDir != nil && v.EmptyDir.Medium != corev1.StorageMediumMemory) && !slices.Contains(disposable(), v.Name) {
			return "has local storage in the volume " + v.Name
		}
	}
	return ""
}

// replicated tells whether the pods' direct owner is of a kind that the cluster autoscaler knows.
func replicated(w *cluster.Workload) bool {
	kind := w.Kind
	if w.Traits().Bare {
		kind = w.Controller
	}
	return slices.Contains([]string{"ReplicaSet", "ReplicationController", "StatefulSet", "Job"}, kind)
}
