package autoscaler

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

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
func (p *pools) removableAt(n *cluster.Node, since time.Duration) time.Duration {
	if n.Failed {
		return max(since+unneededUnreadyTime, p.calmAt)
	}
	return max(since+unneededTime, p.calmAt)
}

// shrink times the unneeded nodes and removes those whose time is up: the empty ones together,
// or else one other. If it changes nothing, lasts is when it may.
func (p *pools) shrink(env Env, ch choice.Chooser) (changed bool, lasts time.Duration) {
	st := env.State()
	s := p.survey(env, ch, false)
	lasts = s.lasts
	var empty, occupied []cluster.NodeID
	for id, n := range st.AllNodes() {
		if !slices.Contains(s.unneeded, id) {
			n.UnneededSince = cluster.Never
			continue
		}
		n.UnneededSince = min(n.UnneededSince, st.Now)
		switch at := p.removableAt(n, n.UnneededSince); {
		case at > st.Now:
			lasts = min(lasts, at)
		case isEmpty(st, id):
			empty = append(empty, id)
		default:
			occupied = append(occupied, id)
		}
	}
	switch {
	case len(empty) > 0:
		p.removeEmpty(env, ch, empty)
	case len(occupied) > 0:
		node := ch.Node(st, choice.Tie{Kind: choice.NodeOrder, What: "removed first"}, occupied)
		p.announceRemoval(env, node)
		p.drainRounds = int(st.Nodes[node].PodCount) + 1
		env.UpdateNode(withDrainTaint(st.Nodes[node].NodeSpec, true))
		p.drain(env, ch)
	default:
		return false, lasts
	}
	return true, lasts
}

func (p *pools) removeEmpty(env Env, ch choice.Chooser, nodes []cluster.NodeID) {
	st := env.State()
	st.SortNodes(nodes)
	for room := mostEmptyAtOnce; room > 0; room-- {
		spare := map[string]int{}
		for _, pool := range p.list {
			spare[pool.Name] = p.spare(st, pool)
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
		p.announceRemoval(env, node)
		retire(env, node)
	}
}

func (p *pools) announceRemoval(env Env, node cluster.NodeID) {
	if !env.Recording() {
		return
	}
	st := env.State()
	n := &st.Nodes[node]
	size := p.census(st, p.named(n.Pool)).size
	state := "empty"
	if pods := len(movablePods(st, node)); pods > 0 {
		name, used := utilization(st, node)
		state = fmt.Sprintf("%.0f%% of its %s requested, and room elsewhere for its %s", used*100, name, count{pods, "pod"})
	}
	eventf(env, "pool %s shrinks from %d to %d: %s has been unneeded for %s (%s)", n.Pool, size, size-1, n.Name, span(st.Now-n.UnneededSince), state)
}

// retire removes a node. The expendable pods that are left on it count as evicted.
func retire(env Env, node cluster.NodeID) {
	st := env.State()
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
	env.RemoveNode(node)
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
func (p *pools) drain(env Env, ch choice.Chooser) bool {
	st := env.State()
	node := cluster.NodeID(slices.IndexFunc(st.Nodes, func(n cluster.Node) bool {
		return !n.Gone && n.UnneededSince != cluster.Never && slices.ContainsFunc(n.Object.Spec.Taints, isDrainTaint)
	}))
	pods := movablePods(st, node)
	st.SortPods(pods)
	before := len(pods)
	for {
		id, ok := nextToEvict(st, ch, &pods, math.MaxInt)
		if !ok {
			break
		}
		env.Evict(id)
	}
	left := movablePods(st, node)
	p.drainRounds--
	switch {
	case len(left) == 0:
		retire(env, node)
	case len(left) < before && p.drainRounds > 0:
		p.due = st.Now
		return true
	default:
		n := &st.Nodes[node]
		eventf(env, "pool %s keeps %s after all: the eviction of %s is refused", n.Pool, n.Name, st.Pods[left[0]].Name)
		n.UnneededSince, p.calmAt = cluster.Never, max(p.calmAt, st.Now+delayAfterFailure)
		env.UpdateNode(withDrainTaint(n.NodeSpec, false))
	}
	p.drainRounds, p.due = 0, st.Now+scanPeriod
	return true
}

func (p *pools) explainShrinking(env Env) []string {
	st := env.State()
	s := p.survey(env, choice.First{}, true)
	for _, id := range s.unneeded {
		if n := &st.Nodes[id]; n.UnneededSince == cluster.Never {
			s.keep(id, "unneeded, but must be so for %s of a `wait`", span(unneededTime))
		} else {
			s.keep(id, "unneeded since %s, may go at %s", span(n.UnneededSince), span(p.removableAt(n, n.UnneededSince)))
		}
	}
	var lines []string
	for _, pool := range p.list {
		var nodes []cluster.NodeID
		for id, n := range st.AllNodes() {
			if n.Pool == pool.Name {
				nodes = append(nodes, id)
			}
		}
		st.SortNodes(nodes)
		switch {
		case len(nodes) == 0:
		case len(nodes) <= pool.Min:
			lines = append(lines, fmt.Sprintf("pool %s keeps %s: its minimum is %d", pool.Name, count{len(nodes), "node"}, pool.Min))
		default:
			lines = append(lines, fmt.Sprintf("pool %s keeps %s: %s", pool.Name, count{len(nodes), "node"}, s.reasons(nodes)))
		}
	}
	return lines
}

// reasons names the nodes by why they stay.
func (s *survey) reasons(nodes []cluster.NodeID) string {
	const shown = 8
	var reasons []string
	names := map[string][]string{}
	for _, id := range nodes {
		why := s.kept[id]
		if names[why] == nil {
			reasons = append(reasons, why)
		}
		names[why] = append(names[why], s.st.Nodes[id].Name)
	}
	var parts []string
	untold := len(nodes)
	for _, why := range reasons[:min(len(reasons), shown)] {
		parts = append(parts, fmt.Sprintf("%s (%s)", some(names[why]), why))
		untold -= len(names[why])
	}
	if untold > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", untold))
	}
	return strings.Join(parts, "; ")
}
