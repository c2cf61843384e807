package scheduler

import (
	"maps"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Rearrangement tries some pods on nodes that they are not on. It gives the answers that Fits would give
// on a clone where they had been moved, at a fraction of the cost. Its state must not change meanwhile,
// but for FollowNode. The next call of Rearrange ends it and its clones.
type Rearrangement struct {
	s  *Scheduler
	st *cluster.State
	// free and closed are by node, and moves is by pod.
	free   []cluster.Room
	closed []bool
	moves  []move
	// requested is for the nodes where a pod with other resources than a Room's has come or gone.
	requested map[cluster.NodeID]cluster.Resources
}

type move struct {
	made bool
	to   cluster.NodeID
}

// Rearrange gives nil unless the filters of all those pods read only node specs, room, and pods per domain.
func (s *Scheduler) Rearrange(st *cluster.State, pods []cluster.PodID) *Rearrangement {
	s.follow(st)
	if len(s.nominated) > 0 || slices.ContainsFunc(pods, func(id cluster.PodID) bool { return !s.filterSummary(id).rearrangeable }) {
		return nil
	}
	r := &s.rearrangement
	*r = Rearrangement{s, st, resized(r.free, len(st.Nodes)), zeroed(r.closed, len(st.Nodes)), zeroed(r.moves, len(st.Pods)), map[cluster.NodeID]cluster.Resources{}}
	for id, n := range st.AllNodes() {
		r.free[id] = n.Free()
	}
	return r
}

// Clone makes an independent copy, for its own state or a clone of that.
func (r *Rearrangement) Clone(st *cluster.State) *Rearrangement {
	return &Rearrangement{r.s, st, slices.Clone(r.free), slices.Clone(r.closed), slices.Clone(r.moves), maps.Clone(r.requested)}
}

// FollowNode takes note that the state has gained or lost a node, with its pods. No pod may have moved there.
func (r *Rearrangement) FollowNode(node cluster.NodeID) {
	r.s.follow(r.st)
	r.free, r.closed, r.moves = extended(r.free, len(r.st.Nodes)), extended(r.closed, len(r.st.Nodes)), extended(r.moves, len(r.st.Pods))
	r.free[node] = r.st.Nodes[node].Free()
}

// Cheap reports whether Fits takes a short time for a pod, however large the cluster is.
func (r *Rearrangement) Cheap(pod cluster.PodID) bool {
	const mostRivalPods = 32
	filters, rivalPods := r.filters(pod), 0
	for _, rival := range filters.rivals {
		rivalPods += len(r.s.podsOf(rival.template))
	}
	return filters.onlyRoom && rivalPods <= mostRivalPods
}

// nodeOf is where a pod counts, given the node that the state has it on.
func (r *Rearrangement) nodeOf(pod cluster.PodID, node cluster.NodeID) cluster.NodeID {
	if m := r.moves[pod]; m.made {
		node = m.to
	}
	if node == cluster.NoNode || r.closed[node] {
		return cluster.NoNode
	}
	return node
}

// Free is the room that a node has now.
func (r *Rearrangement) Free(node cluster.NodeID) cluster.Room { return r.free[node] }

// SetClosed has the pods on a node count for no other pod, or count again.
func (r *Rearrangement) SetClosed(node cluster.NodeID, closed bool) { r.closed[node] = closed }

func (r *Rearrangement) summary(pod cluster.PodID) *podSummary {
	if r.s.st != r.st {
		r.s.follow(r.st)
	}
	return r.s.podSummary(pod)
}

func (r *Rearrangement) filters(pod cluster.PodID) *filterSummary {
	if filters := r.summary(pod).filters; filters != nil {
		return filters
	}
	return r.s.filterSummary(pod)
}

// Takes is what a pod takes of its node.
func (r *Rearrangement) Takes(pod cluster.PodID) cluster.Room { return r.summary(pod).takes }

// Move puts any pod on a node, or for NoNode takes it off its own.
func (r *Rearrangement) Move(pod cluster.PodID, to cluster.NodeID) {
	p := r.summary(pod)
	from := p.node
	if m := r.moves[pod]; m.made {
		from = m.to
	}
	if from != cluster.NoNode {
		r.free[from] = r.free[from].Plus(p.takes)
		r.countOther(p, from, -1)
	}
	if to != cluster.NoNode {
		r.free[to] = r.free[to].Minus(p.takes)
		r.countOther(p, to, 1)
	}
	r.moves[pod] = move{true, to}
}

func (r *Rearrangement) countOther(p *podSummary, node cluster.NodeID, times int64) {
	if !p.takesOther {
		return
	}
	requested := r.requestedOn(node)
	requested.Add(&p.template.Requests, times)
	r.requested[node] = requested
}

// requestedOn is true only of the resources that are no part of a Room.
func (r *Rearrangement) requestedOn(node cluster.NodeID) cluster.Resources {
	if requested, changed := r.requested[node]; changed {
		return requested
	}
	return r.st.Nodes[node].Requested
}

// Fits is for an open node, and one of the pods that were given to Rearrange, while it is on no open node.
func (r *Rearrangement) Fits(pod cluster.PodID, node cluster.NodeID) bool {
	s, needs := r.s, r.summary(pod).takes.Needed()
	if filters := r.filters(pod); filters.onlyRoom {
		s.work++
		return r.free[node].Covers(&needs) && !r.nearRival(pod, filters.rivals, node) && !slices.ContainsFunc(filters.columns, func(c *specColumn) bool {
			c.refresh(s.nodes)
			return c.rejects(node)
		})
	}
	f := s.findFramework(&r.st.Pods[pod])
	s.frameworks.activate(f, cacheLimit(len(r.free)))
	f.examineNew()
	f.refreshColumns()
	f.recount(r)
	f.stale = true
	now, free := r.st.Nodes[node], r.free[node]
	has := &now.Allocatable
	now.Requested = cluster.Resources{CPU: has.CPU - free.CPU, Memory: has.Memory - free.Memory, Storage: has.Storage - free.Storage, Other: r.requestedOn(node).Other}
	now.PodCount = now.MaxPods - free.Pods
	n := s.at(node)
	n.node = &now
	return f.runFilterPlugins(n) == success
}

// nearRival reports whether another pod of one of them shares the node's domain.
func (r *Rearrangement) nearRival(pod cluster.PodID, rivals []rival, node cluster.NodeID) bool {
	for _, rival := range rivals {
		if rival.topology != &r.s.nodes.perNode {
			rival.topology.refresh(r.s.nodes)
		}
		domains := rival.topology.domains
		for _, other := range r.s.podsOf(rival.template) {
			if other == pod {
				continue
			}
			if at := r.nodeOf(other, r.s.podSummary(other).node); at != cluster.NoNode && domains[at] == domains[node] && domains[at] != noDomain {
				return true
			}
		}
	}
	return false
}
