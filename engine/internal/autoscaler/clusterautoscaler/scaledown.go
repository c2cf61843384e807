package clusterautoscaler

import (
	"fmt"
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

const (
	unneededTime        = 10 * time.Minute
	unneededUnreadyTime = 20 * time.Minute
	delayAfterFailure   = 3 * time.Minute
	mostEmptyAtOnce     = 10

	drainTaint = "ToBeDeletedByClusterAutoscaler"
)

// removableAt is when a node that stays unneeded may go.
func (l *Loop) removableAt(n *cluster.Node, since time.Duration) time.Duration {
	if n.Failed {
		return max(since+unneededUnreadyTime, l.cooldownEnd)
	}
	return max(since+unneededTime, l.cooldownEnd)
}

// scaleDown times the unneeded nodes and removes those whose time is up: the empty ones together,
// or else one other. If it changes nothing, lasts is when it may. See NodesToDelete in
// core/scaledown/planner/planner.go.
func (l *Loop) scaleDown(ch choice.Chooser) (changed bool, lasts time.Duration) {
	st := l.host.State()
	s := l.findUnneeded(ch, false)
	lasts = s.lasts
	var empty, occupied []cluster.NodeID
	unneeded := make([]bool, len(st.Nodes))
	for _, id := range s.unneeded {
		unneeded[id] = true
	}
	for id, n := range st.AllNodes() {
		if !unneeded[id] {
			n.UnneededSince = cluster.Never
			continue
		}
		n.UnneededSince = min(n.UnneededSince, st.Now)
		switch at := l.removableAt(n, n.UnneededSince); {
		case at > st.Now:
			lasts = min(lasts, at)
		case len(s.nodes[id].movable) == 0:
			empty = append(empty, id)
		default:
			occupied = append(occupied, id)
		}
	}
	switch {
	case len(empty) > 0:
		l.removeEmpty(ch, empty)
	case len(occupied) > 0:
		node := ch.Node(st, choice.Tie{Kind: choice.NodeOrder, What: "removed first"}, occupied)
		l.announceRemoval(node)
		l.drainRounds = int(st.Nodes[node].PodCount) + 1
		l.host.UpdateNode(withDrainTaint(st.Nodes[node].NodeSpec, true))
		l.drain(ch)
	default:
		return false, lasts
	}
	return true, lasts
}

func (l *Loop) removeEmpty(ch choice.Chooser, nodes []cluster.NodeID) {
	st := l.host.State()
	st.SortNodes(nodes)
	for room := mostEmptyAtOnce; room > 0; room-- {
		spare := map[string]int{}
		for _, pool := range l.pools {
			spare[pool.Name] = l.spare(st, pool)
		}
		if nodes = slices.DeleteFunc(nodes, func(id cluster.NodeID) bool { return st.Nodes[id].Gone || spare[st.Nodes[id].Pool] <= 0 }); len(nodes) == 0 {
			return
		}
		contested := len(nodes) > room
		for _, id := range nodes {
			spare[st.Nodes[id].Pool]--
			contested = contested || spare[st.Nodes[id].Pool] < 0
		}
		node := nodes[0]
		if contested {
			node = ch.Node(st, choice.Tie{Kind: choice.NodeOrder, What: "removed first"}, slices.Clone(nodes))
		}
		l.announceRemoval(node)
		deleteNode(l.host, node)
	}
}

func (l *Loop) announceRemoval(node cluster.NodeID) {
	if !l.host.Recording() {
		return
	}
	st := l.host.State()
	n := &st.Nodes[node]
	size := l.nodeCounts(st, l.Pool(n.Pool)).size
	state := "empty"
	if pods := len(movablePods(st, node)); pods > 0 {
		name, used := utilization(st, node)
		state = fmt.Sprintf("%.0f%% of its %s requested, and room elsewhere for its %s", used*100, name, autoscaler.Count(pods, "pod"))
	}
	autoscaler.Announce(l.host, "pool %s shrinks from %d to %d: %s has been unneeded for %s (%s)", n.Pool, size, size-1, n.Name, autoscaler.Span(st.Now-n.UnneededSince), state)
}

// deleteNode removes a node. The expendable pods that are left on it count as evicted.
func deleteNode(host autoscaler.Host, node cluster.NodeID) {
	st := host.State()
	var left []cluster.PodID
	for id, pod := range st.PodsOn(node) {
		if !belongsToNode(st, pod) {
			left = append(left, id)
		}
	}
	st.SortPods(left)
	for _, id := range left {
		st.RemovePod(id, cluster.Evicted)
	}
	host.RemoveNode(node)
}

func isDrainTaint(t corev1.Taint) bool { return t.Key == drainTaint && t.Value == "" }

func withDrainTaint(spec *cluster.NodeSpec, tainted bool) *cluster.NodeSpec {
	node := *spec.Object
	node.Spec.Taints = slices.DeleteFunc(slices.Clone(node.Spec.Taints), isDrainTaint)
	if tainted {
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: drainTaint, Effect: corev1.TaintEffectNoSchedule})
	}
	return spec.With(&node)
}

// drain evicts what the budgets allow from the tainted node. If pods are left it goes on at the
// same instant, once their replacements are ready, and gives up when a round evicts none.
func (l *Loop) drain(ch choice.Chooser) bool {
	st := l.host.State()
	node := cluster.NodeID(slices.IndexFunc(st.Nodes, func(n cluster.Node) bool {
		return !n.Gone && n.UnneededSince != cluster.Never && slices.ContainsFunc(n.Object.Spec.Taints, isDrainTaint)
	}))
	var pods []cluster.PodID
	for _, pod := range movablePods(st, node) {
		pods = append(pods, pod.id)
	}
	st.SortPods(pods)
	before := len(pods)
	for {
		id, ok := autoscaler.NextToEvict(st, ch, &pods, math.MaxInt)
		if !ok {
			break
		}
		l.host.Evict(id)
	}
	left := movablePods(st, node)
	l.drainRounds--
	switch {
	case len(left) == 0:
		deleteNode(l.host, node)
	case len(left) < before && l.drainRounds > 0:
		l.due = st.Now
		return true
	default:
		n := &st.Nodes[node]
		autoscaler.Announce(l.host, "pool %s keeps %s after all: the eviction of %s is refused", n.Pool, n.Name, st.Pods[left[0].id].Name)
		n.UnneededSince, l.cooldownEnd = cluster.Never, max(l.cooldownEnd, st.Now+delayAfterFailure)
		l.host.UpdateNode(withDrainTaint(n.NodeSpec, false))
	}
	l.drainRounds, l.due = 0, st.Now+scanPeriod
	return true
}

func (l *Loop) explainScaleDown() []string {
	st := l.host.State()
	s := l.findUnneeded(choice.First{}, true)
	for _, id := range s.unneeded {
		if n := &st.Nodes[id]; n.UnneededSince == cluster.Never {
			s.keep(id, "unneeded, but must be so for %s of a `wait`", autoscaler.Span(unneededTime))
		} else {
			s.keep(id, "unneeded since %s, may go at %s", autoscaler.Span(n.UnneededSince), autoscaler.Span(l.removableAt(n, n.UnneededSince)))
		}
	}
	var lines []string
	for _, pool := range l.pools {
		nodes := map[string]string{}
		for id, n := range st.AllNodes() {
			if n.Pool == pool.Name {
				nodes[n.Name] = s.kept[id]
			}
		}
		switch {
		case len(nodes) == 0:
		case len(nodes) <= pool.Min:
			lines = append(lines, fmt.Sprintf("pool %s keeps %s: its minimum is %d", pool.Name, autoscaler.Count(len(nodes), "node"), pool.Min))
		default:
			lines = append(lines, fmt.Sprintf("pool %s keeps %s: %s", pool.Name, autoscaler.Count(len(nodes), "node"), autoscaler.ByReason(nodes)))
		}
	}
	return lines
}
