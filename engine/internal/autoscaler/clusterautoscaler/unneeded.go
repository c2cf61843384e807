package clusterautoscaler

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// planner finds the nodes that the cluster could do without, all at once: categorizeNodes in
// core/scaledown/planner/planner.go.
type planner struct {
	host autoscaler.Host
	st   *cluster.State
	// simulated has the unneeded nodes closed. It is made when first needed.
	simulated removalSimulator
	// nodes is by node.
	nodes    []assessment
	spent    map[*cluster.Budget]int
	unneeded []cluster.NodeID
	// kept says why each other node stays. It is nil unless that is asked for.
	kept map[cluster.NodeID]string
	// lasts is when a pod next stops keeping its node.
	lasts time.Duration
	work  *int64
}

func (l *Loop) findUnneeded(ch choice.Chooser, explain bool) *planner {
	st := l.host.State()
	s := &planner{host: l.host, st: st, spent: map[*cluster.Budget]int{}, lasts: cluster.Never, work: &l.work}
	if explain {
		s.kept = map[cluster.NodeID]string{}
	}
	var empty, earlier, fresh []cluster.NodeID
	for _, pool := range l.pools {
		if l.spare(st, pool) <= 0 {
			continue
		}
		if s.nodes == nil {
			s.nodes = l.assessNodes(explain)
			l.work += assessWork * int64(len(st.Nodes))
		}
		for id, n := range st.AllNodes() {
			switch a := &s.nodes[id]; {
			case n.Pool != pool.Name:
			case !a.eligible:
				if s.lasts = min(s.lasts, a.lasts); explain {
					s.kept[id] = a.why
				}
			case len(a.movable) == 0:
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
	s.simulated = s.newRemovalSimulator(&l.assessments.memory, empty, slices.Concat(earlier, fresh))
	slices.SortFunc(earlier, func(a, b cluster.NodeID) int {
		if order := cmp.Compare(st.Nodes[a].UnneededSince, st.Nodes[b].UnneededSince); order != 0 {
			return order
		}
		return strings.Compare(s.nodes[a].name, s.nodes[b].name)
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
	*s.work += int64(len(s.st.Nodes) + len(s.st.Pods)/16)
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
	for ; len(nodes) > 0; nodes = nodes[1:] {
		next := nodes[0]
		if len(nodes) > 1 && !ch.Canonical() {
			next = ch.Node(s.st, choice.Tie{Kind: choice.NodeOrder, What: "considered for removal first"}, slices.Clone(nodes))
			copy(nodes[1:], nodes[:slices.Index(nodes, next)])
		}
		s.simulateRemoval(next, true)
	}
}

func (s *planner) keep(node cluster.NodeID, format string, args ...any) {
	if s.kept != nil {
		s.kept[node] = fmt.Sprintf(format, args...)
	}
}

// simulateRemoval tries to move a node's pods to others. With commit, a node that can go is then unneeded.
func (s *planner) simulateRemoval(node cluster.NodeID, commit bool) bool {
	if !s.budgetsAllow(node) {
		return false
	}
	*s.work += moveWork * int64(len(s.nodes[node].movable))
	unplaced := s.simulated.close(node)
	ok := unplaced == nil
	if !ok && s.kept != nil {
		s.keep(node, "%s fits on no other node that stays", autoscaler.ShortName(unplaced.Template.Namespace, unplaced.Name))
	}
	if !ok || !commit {
		s.simulated.undo()
		return ok
	}
	s.unneeded = append(s.unneeded, node)
	for _, use := range s.nodes[node].budgets {
		s.spent[use.budget]++
	}
	return true
}

// budgetsAllow wants each budget over a node's pods to have an eviction left after the nodes found
// unneeded before. A pod that is annotated safe-to-evict is not asked about.
func (s *planner) budgetsAllow(node cluster.NodeID) bool {
	for _, use := range s.nodes[node].budgets {
		if p, b := &s.st.Pods[use.pod], use.budget; !safeToEvict(p) && s.st.BudgetStatus(b).Allowed <= s.spent[b] {
			s.keep(node, "pdb/%s has no eviction left for %s", b.Name, autoscaler.ShortName(p.Template.Namespace, p.Name))
			return false
		}
	}
	return true
}
