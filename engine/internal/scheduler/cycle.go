package scheduler

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// cycleState is what the framework knows of the pod that it is scheduling.
type cycleState struct {
	pod      cluster.PodID
	pinnedTo cluster.NodeID
	// gate says why the pod stays out of the queue.
	gate string
	// rejection says why the PreFilter of rejectedBy rules out every node.
	rejection  string
	rejectedBy pluginID
	// failure is the error of a Filter, which ends the cycle.
	failure string
	// narrowedBy are the plugins whose PreFilter leaves only the eligible nodes.
	narrowedBy []pluginID
	eligible   []cluster.NodeID
	// ineligibleReason is empty until it is needed.
	ineligibleReason string
}

// feasibleNode has passed the filters. It may stand for the group that it is the best of, or for the
// nodes of a tree that have room. The total of a tree leaves out the nodeScorers.
type feasibleNode struct {
	node cluster.NodeID
	// size is how many nodes it stands for. That of a tree may stop at 2, if no score depends on it.
	size  int32
	total int64
	group *group
	tree  *loadTree
}

// schedulePod is one cycle (schedule_one.go, schedulePod).
func (f *framework) schedulePod(ch choice.Chooser) Outcome {
	s, outcome := f.s, nowhere
	if nominated := s.st.Pods[f.pod].Nominated; nominated != cluster.NoNode && f.evaluateNode(s.at(nominated)) == success {
		outcome.Node = nominated
		return outcome
	}
	for _, plugin := range f.tieBreakers {
		plugin.breakTies(ch)
	}
	feasible := f.findFeasibleNodes()
	if f.failure != "" {
		outcome.ClearNomination = s.st.Pods[f.pod].Nominated != cluster.NoNode
		return outcome
	}
	if len(feasible) == 0 {
		return f.runPostFilterPlugins(ch)
	}
	if len(feasible) == 1 && feasible[0].size == 1 {
		outcome.Node = feasible[0].node
		return outcome
	}
	f.addNormalizedScores(feasible, nil)
	outcome.Node = f.selectHost(feasible, ch)
	return outcome
}

// startCycle runs PreEnqueue and PreFilter (framework/runtime/framework.go, RunPreFilterPlugins).
func (f *framework) startCycle(id cluster.PodID) {
	pod := &f.s.st.Pods[id]
	f.pod, f.pinnedTo, f.gate, f.rejection, f.narrowedBy = id, pod.Pinned, "", "", f.narrowedBy[:0]
	for _, plugin := range f.preEnqueues {
		if f.gate = plugin.PreEnqueue(); f.gate != "" {
			return
		}
	}
	for _, e := range f.preFilters {
		switch result := e.plugin.PreFilter(pod); {
		case f.profile.enabled[e.id]&atPreFilter == 0:
		case result.rejection != "":
			f.rejection, f.rejectedBy = result.rejection, e.id
			return
		case result.narrowed:
			f.narrow(e.id, result.nodes)
		}
	}
	// The nominated node is tried whatever PreFilter says.
	if f.narrowed() && pod.Nominated != cluster.NoNode && !slices.Contains(f.eligible, pod.Nominated) {
		f.eligible = append(f.eligible, pod.Nominated)
	}
}

func (f *framework) narrowed() bool { return len(f.narrowedBy) > 0 }

func (f *framework) narrow(by pluginID, nodes []cluster.NodeID) {
	if f.narrowed() {
		f.eligible = slices.DeleteFunc(f.eligible, func(id cluster.NodeID) bool { return !slices.Contains(nodes, id) })
	} else {
		f.eligible = append(f.eligible[:0], nodes...)
	}
	f.narrowedBy, f.ineligibleReason = append(f.narrowedBy, by), ""
}

// evaluateNode is the result of PreFilter and Filter together.
func (f *framework) evaluateNode(n *nodeInfo) code {
	switch {
	case f.rejection != "":
		n.rejectedBy = f.rejectedBy
		return n.reject(unresolvable, f.rejection)
	case f.narrowed() && !slices.Contains(f.eligible, n.id):
		n.rejectedBy = f.narrowedBy[0]
		if f.ineligibleReason == "" {
			f.ineligibleReason = f.narrowingReason()
		}
		return n.reject(unresolvable, f.ineligibleReason)
	}
	return f.runFiltersWithNominatedPods(n)
}

// runFiltersWithNominatedPods wants the pod to fit both with and without the pods that are nominated
// to the node, unless their priority is lower (framework/runtime/framework.go, RunFilterPluginsWithNominatedPods).
func (f *framework) runFiltersWithNominatedPods(n *nodeInfo) code {
	if len(f.s.nominated) == 0 {
		return f.runFilterPlugins(n)
	}
	if f.moveNominatedPods(n, 1) {
		result := f.runFilterPlugins(n)
		f.moveNominatedPods(n, -1)
		if result != success {
			return result
		}
	}
	return f.runFilterPlugins(n)
}

func (f *framework) moveNominatedPods(n *nodeInfo, times int64) (moved bool) {
	for _, id := range f.s.nominatedTo(n.id) {
		if pod := &f.s.st.Pods[id]; id != f.pod && pod.Template.Priority >= f.template.Priority {
			f.s.work++
			f.movePod(n, id, times)
			moved = true
		}
	}
	return moved
}

func (f *framework) runFilterPlugins(n *nodeInfo) code {
	f.s.work++
	n.reasons = n.reasons[:0]
	for i := range f.filters {
		if result := f.filters[i].plugin.Filter(n); result != success {
			n.rejectedBy = f.filters[i].id
			return result
		}
	}
	return success
}

// fail is for a Filter that cannot tell. It must read anything, so that it sees every node.
func (f *framework) fail(n *nodeInfo, plugin string, err error) code {
	message := fmt.Sprintf("running %q filter plugin: %v", plugin, err)
	f.failure = cmp.Or(f.failure, message)
	return n.reject(unresolvable, message)
}

// forEachNode visits the nodes that PreFilter has left.
func (f *framework) forEachNode(visit func(cluster.NodeID)) {
	switch {
	case f.rejection != "":
	case f.narrowed():
		for _, id := range f.eligible {
			visit(id)
		}
	default:
		for id := range f.s.st.Nodes {
			if !f.s.st.Nodes[id].Gone {
				visit(cluster.NodeID(id))
			}
		}
	}
}

// groupable reports whether one node can stand for others in this cycle.
func (f *framework) groupable() bool {
	return f.s.st.NodeCount() >= f.s.groupFrom && f.rejection == "" && !f.narrowed() && !f.readsAnything
}

// sameForEachPod reports whether what was worked out for a node holds for the next pod of the template.
func (f *framework) sameForEachPod() bool {
	return !f.readsAnything && len(f.distinguishers)+len(f.viewers) == 0
}

// findFeasibleNodes lists them with the sum of their plain scores (schedule_one.go, findNodesThatFitPod).
func (f *framework) findFeasibleNodes() []feasibleNode {
	s := f.s
	s.feasible, f.failure = s.feasible[:0], ""
	if s.err == nil && f.groupable() && f.distinguishNodes() {
		if f.groupingPays() {
			f.addFeasibleGroups()
		} else {
			f.addFeasibleTrees()
		}
		if s.err == nil {
			return s.feasible
		}
		// The error is to name the first node that has one.
		s.feasible, s.err = s.feasible[:0], nil
	}
	f.forEachNode(f.addIfFeasible)
	return s.feasible
}

func (f *framework) addIfFeasible(node cluster.NodeID) {
	s := f.s
	if f.runFiltersWithNominatedPods(s.at(node)) == success {
		n := s.at(node)
		s.feasible = append(s.feasible, feasibleNode{node: node, size: 1, total: sumScores(f.nodeScorers, n) + sumScores(f.groupScorers, n)})
	}
}

// sumScores is for scores that are not normalized, and so do not depend on other nodes.
func sumScores(scorers []enabled[scorePlugin], n *nodeInfo) (total int64) {
	for i := range scorers {
		total += scorers[i].weight * scorers[i].plugin.Score(n)
	}
	return total
}

// addNormalizedScores completes the totals, and tells record, if given, each weighted score
// (framework/runtime/framework.go, RunScorePlugins).
func (f *framework) addNormalizedScores(feasible []feasibleNode, record func(id pluginID, i int, score int64)) {
	f.s.scores = resized(f.s.scores, len(feasible))
	scores, nodes, n := f.s.scores, f.s.st.Nodes, f.s.at(feasible[0].node)
	for j := range f.normalized {
		scorer := &f.normalized[j]
		plugin := &scorer.plugin
		if plugin.preScorePlugin != nil && plugin.PreScore(feasible) {
			continue
		}
		for i := range feasible {
			n.id, n.node = feasible[i].node, &nodes[feasible[i].node]
			scores[i] = plugin.Score(n)
		}
		plugin.NormalizeScore(scores)
		for i, score := range scores {
			feasible[i].total += scorer.weight * score
			if record != nil {
				record(scorer.id, i, scorer.weight*score)
			}
		}
	}
}

// selectHost puts the nodes with the highest total to the chooser.
func (f *framework) selectHost(feasible []feasibleNode, ch choice.Chooser) cluster.NodeID {
	s := f.s
	best := &s.leaders
	*best = leaders{s: s, total: math.MinInt64, nodes: best.nodes[:0], onlyFirst: ch.Canonical()}
	for i := range feasible {
		if feasible[i].tree == nil {
			best.total = max(best.total, feasible[i].total)
		}
	}
	for _, c := range feasible {
		switch {
		case c.tree != nil || c.total != best.total:
		case best.onlyFirst || c.group == nil:
			best.add(c.node, c.total)
		default:
			best.nodes = c.group.appendBest(best.nodes, 0)
		}
	}
	f.searchTrees(feasible, best)
	return s.choose(ch, choice.Tie{Kind: choice.Placement, Pod: f.pod, Score: best.total}, best.nodes)
}

// leaders are the nodes with the highest total so far, or only the first of them by name.
type leaders struct {
	s         *Scheduler
	total     int64
	nodes     []cluster.NodeID
	onlyFirst bool
}

// admits reports whether a node with that total would be one of them.
func (l *leaders) admits(node cluster.NodeID, total int64) bool {
	if total != l.total || !l.onlyFirst || len(l.nodes) == 0 {
		return total >= l.total
	}
	ranks := l.s.nodes.order.ranks()
	return ranks[node] < ranks[l.nodes[0]]
}

func (l *leaders) add(node cluster.NodeID, total int64) {
	if !l.admits(node, total) {
		return
	}
	if total > l.total || l.onlyFirst {
		l.nodes = l.nodes[:0]
	}
	l.total, l.nodes = total, append(l.nodes, node)
}

func (s *Scheduler) choose(ch choice.Chooser, tie choice.Tie, tied []cluster.NodeID) cluster.NodeID {
	if ch.Canonical() {
		return slices.MinFunc(tied, s.compareNames)
	}
	s.work += int64(len(tied))
	return ch.Node(s.st, tie, tied)
}

// runPostFilterPlugins is for a pod that no node takes (framework/runtime/framework.go, RunPostFilterPlugins).
func (f *framework) runPostFilterPlugins(ch choice.Chooser) Outcome {
	last := nowhere
	// With no plugin at this point, kube-scheduler clears the nomination itself.
	last.ClearNomination = len(f.profile.postFilters) == 0 && f.s.st.Pods[f.pod].Nominated != cluster.NoNode
	for _, plugin := range f.postFilters {
		outcome, done := plugin.PostFilter(ch)
		last.Deallocate = cmp.Or(last.Deallocate, outcome.Deallocate)
		outcome.Deallocate = last.Deallocate
		if done {
			return outcome
		}
		last.ClearNomination = last.ClearNomination || outcome.ClearNomination
	}
	return last
}
