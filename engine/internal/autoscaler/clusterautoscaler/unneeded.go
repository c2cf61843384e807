package clusterautoscaler

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

const (
	utilizationThreshold = 0.5
	// systemPodTimeout is how long a pod of kube-system with no budget keeps its node.
	systemPodTimeout = time.Hour
)

// planner finds the nodes that the cluster could do without, all at once: categorizeNodes in
// core/scaledown/planner/planner.go.
type planner struct {
	host autoscaler.Host
	st   *cluster.State
	// simulated has the unneeded nodes closed. It is made when first needed.
	simulated *removalSimulator
	spent     map[*cluster.Budget]int
	unneeded  []cluster.NodeID
	// kept says why each other node stays. It is nil unless that is asked for.
	kept map[cluster.NodeID]string
	// lasts is when a pod next stops keeping its node.
	lasts time.Duration
}

func (l *Loop) findUnneeded(ch choice.Chooser, explain bool) *planner {
	st := l.host.State()
	s := &planner{host: l.host, st: st, spent: map[*cluster.Budget]int{}, lasts: cluster.Never}
	if explain {
		s.kept = map[cluster.NodeID]string{}
	}
	var empty, earlier, fresh []cluster.NodeID
	for _, pool := range l.pools {
		if l.spare(st, pool) <= 0 {
			continue
		}
		for id, n := range st.AllNodes() {
			switch {
			case n.Pool != pool.Name || !s.eligible(id):
			case isEmpty(st, id):
				empty = append(empty, id)
			case n.UnneededSince != cluster.Never:
				earlier = append(earlier, id)
			default:
				fresh = append(fresh, id)
			}
		}
	}
	s.unneeded = empty
	if len(earlier)+len(fresh) == 0 {
		return s
	}
	s.simulated = newRemovalSimulator(l.host, empty, slices.Concat(earlier, fresh))
	st.SortNodes(earlier)
	slices.SortStableFunc(earlier, func(a, b cluster.NodeID) int {
		return cmp.Compare(st.Nodes[a].UnneededSince, st.Nodes[b].UnneededSince)
	})
	for len(earlier) > 0 {
		end := 1
		for end < len(earlier) && st.Nodes[earlier[end]].UnneededSince == st.Nodes[earlier[0]].UnneededSince {
			end++
		}
		s.simulateInAnyOrder(earlier[:end], ch)
		earlier = earlier[end:]
	}
	st.SortNodes(fresh)
	s.simulateInAnyOrder(slices.DeleteFunc(fresh, func(id cluster.NodeID) bool { return !s.simulateRemoval(id, false) }), ch)
	return s
}

// spare is how many nodes a pool has above its minimum.
func (l *Loop) spare(st *cluster.State, pool *Pool) int {
	c := l.nodeCounts(st, pool)
	return c.size - c.booting - pool.Min
}

// simulateAll is the plan after some nodes were taken in order, or nil if one of them must stay.
func (s *planner) simulateAll(nodes iter.Seq2[int, cluster.NodeID]) *planner {
	all := *s
	all.simulated, all.spent, all.unneeded = s.simulated.clone(), maps.Clone(s.spent), slices.Clone(s.unneeded)
	for _, id := range nodes {
		if !all.simulateRemoval(id, true) {
			return nil
		}
	}
	return &all
}

// simulateInAnyOrder takes nodes that rank equal. Their order is taken not to matter if all can go
// both in the order given and in its reverse.
func (s *planner) simulateInAnyOrder(nodes []cluster.NodeID, ch choice.Chooser) {
	if len(nodes) > 1 && !ch.Canonical() {
		if all := s.simulateAll(slices.All(nodes)); all != nil && s.simulateAll(slices.Backward(nodes)) != nil {
			*s = *all
			return
		}
	}
	for len(nodes) > 0 {
		next := nodes[0]
		if len(nodes) > 1 && !ch.Canonical() {
			next = ch.Node(s.st, choice.Tie{Kind: choice.NodeOrder, What: "considered for removal first"}, slices.Clone(nodes))
		}
		nodes = slices.DeleteFunc(nodes, func(id cluster.NodeID) bool { return id == next })
		s.simulateRemoval(next, true)
	}
}

func (s *planner) keep(node cluster.NodeID, format string, args ...any) bool {
	if s.kept != nil {
		s.kept[node] = fmt.Sprintf(format, args...)
	}
	return false
}

// eligible checks all that does not depend on other nodes: core/scaledown/eligibility/eligibility.go.
func (s *planner) eligible(node cluster.NodeID) bool {
	if s.st.Nodes[node].Object.Annotations[annotationPrefix+"scale-down-disabled"] == "true" {
		return s.keep(node, "annotated scale-down-disabled")
	}
	if name, used := utilization(s.st, node); used >= utilizationThreshold {
		return s.keep(node, "%.0f%% of %s requested, not under %.0f%%", used*100, name, utilizationThreshold*100)
	}
	for _, id := range movablePods(s.st, node) {
		p := &s.st.Pods[id]
		if blocker := s.blocker(p); blocker != "" {
			return s.keep(node, "%s %s", autoscaler.ShortName(p.Template.Namespace, p.Name), blocker)
		}
	}
	return true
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

func isEmpty(st *cluster.State, node cluster.NodeID) bool {
	for _, p := range st.PodsOn(node) {
		if needsRescheduling(st, p) {
			return false
		}
	}
	return true
}

// movablePods are those that need another node if this one goes, largest first.
func movablePods(st *cluster.State, node cluster.NodeID) []cluster.PodID {
	var pods []cluster.PodID
	for id, p := range st.PodsOn(node) {
		if needsRescheduling(st, p) {
			pods = append(pods, id)
		}
	}
	slices.SortFunc(pods, func(a, b cluster.PodID) int { return largestFirst(st, a, b) })
	return pods
}

// blocker says why a pod may not be moved, in the order of simulator/drainability/rules/rules.go.
func (s *planner) blocker(p *cluster.Pod) string {
	pod := p.Template.Pod
	safe := pod.Annotations[annotationPrefix+"safe-to-evict"]
	switch {
	case safe == "true":
		return ""
	case safe == "on-completion":
		return "is annotated safe-to-evict: on-completion"
	case !replicated(&s.st.Workloads[p.Owner]):
		return "has no built-in controller to recreate it"
	case pod.Namespace == metav1.NamespaceSystem && len(s.st.BudgetsOver(p.Template)) == 0:
		end := p.Created + systemPodTimeout
		if s.st.Now >= end {
			return ""
		}
		s.lasts = min(s.lasts, end)
		return fmt.Sprintf("is a system pod with no budget, which stays until %s", autoscaler.Span(end))
	case safe == "false":
		return "is annotated safe-to-evict: false"
	}
	disposable := strings.Split(pod.Annotations[annotationPrefix+"safe-to-evict-local-volumes"], ",")
	for i := range pod.Spec.Volumes {
		v := &pod.Spec.Volumes[i]
		if (v.HostPath != nil || v.EmptyDir != nil && v.EmptyDir.Medium != corev1.StorageMediumMemory) && !slices.Contains(disposable, v.Name) {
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

// simulateRemoval tries to move a node's pods to others. With commit, a node that can go is then unneeded.
func (s *planner) simulateRemoval(node cluster.NodeID, commit bool) bool {
	budgets, ok := s.budgetsAllow(node)
	if !ok {
		return false
	}
	unplaced, undo := s.simulated.close(node)
	if unplaced != "" {
		ok = s.keep(node, "%s fits on no other node that stays", unplaced)
	}
	if !ok || !commit {
		undo()
		return ok
	}
	s.unneeded = append(s.unneeded, node)
	for _, b := range budgets {
		s.spent[b]++
	}
	return true
}

// budgetsAllow wants each budget over a node's pods to have an eviction left after the nodes found
// unneeded before. A pod that is annotated safe-to-evict is not asked about. It lists a budget once for each pod.
func (s *planner) budgetsAllow(node cluster.NodeID) (budgets []*cluster.Budget, ok bool) {
	for _, id := range movablePods(s.st, node) {
		p := &s.st.Pods[id]
		safe := p.Template.Pod.Annotations[annotationPrefix+"safe-to-evict"] == "true"
		for _, b := range s.st.BudgetsOver(p.Template) {
			if !safe && s.st.BudgetStatus(b).Allowed <= s.spent[b] {
				return nil, s.keep(node, "pdb/%s has no eviction left for %s", b.Name, autoscaler.ShortName(p.Template.Namespace, p.Name))
			}
			budgets = append(budgets, b)
		}
	}
	return budgets, true
}
