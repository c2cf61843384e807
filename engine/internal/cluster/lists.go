package cluster

import "iter"

// list is one of the doubly linked lists that run through the pods, so that a clone copies them for free.
type list int

const (
	byNode list = iota
	byTemplate
	byOwner
	lists
)

type link struct{ previous, next PodID }

func (s *State) head(l list, p *Pod) *PodID {
	switch l {
	case byNode:
		if p.Pending() {
			return &s.firstPending
		}
		return &s.Nodes[p.Node].first
	case byOwner:
		return &s.Workloads[p.Owner].first
	default:
		for int(p.Template.ID) >= len(s.firstOfTemplate) {
			s.firstOfTemplate = append(s.firstOfTemplate, NoPod)
		}
		return &s.firstOfTemplate[p.Template.ID]
	}
}

func (s *State) link(l list, id PodID) {
	p := &s.Pods[id]
	head := s.head(l, p)
	p.links[l] = link{NoPod, *head}
	if *head != NoPod {
		s.Pods[*head].links[l].previous = id
	}
	*head = id
}

func (s *State) unlink(l list, id PodID) {
	p := &s.Pods[id]
	at := p.links[l]
	if at.previous == NoPod {
		*s.head(l, p) = at.next
	} else {
		s.Pods[at.previous].links[l].next = at.next
	}
	if at.next != NoPod {
		s.Pods[at.next].links[l].previous = at.previous
	}
}

func (s *State) walk(l list, first PodID) iter.Seq2[PodID, *Pod] {
	return func(yield func(PodID, *Pod) bool) {
		for id := first; id != NoPod; {
			p := &s.Pods[id]
			next := p.links[l].next
			if !yield(id, p) {
				return
			}
			id = next
		}
	}
}

// PodsOn yields a node's pods, in no meaningful order. The pod in hand may be removed.
func (s *State) PodsOn(node NodeID) iter.Seq2[PodID, *Pod] {
	return s.walk(byNode, s.Nodes[node].first)
}

// PendingPods yields the pods that have no node, like PodsOn.
func (s *State) PendingPods() iter.Seq2[PodID, *Pod] { return s.walk(byNode, s.firstPending) }

// PodsOf yields the pods that a workload owns directly, like PodsOn.
func (s *State) PodsOf(owner WorkloadID) iter.Seq2[PodID, *Pod] {
	return s.walk(byOwner, s.Workloads[owner].first)
}

// PodsWith yields the pods that have a template, placed or not, like PodsOn.
func (s *State) PodsWith(t *Template) iter.Seq2[PodID, *Pod] { return s.PodsWithID(t.ID) }

// PodsWithID is PodsWith for a template's ID. It spares a look at the template.
func (s *State) PodsWithID(template int32) iter.Seq2[PodID, *Pod] {
	first := NoPod
	if int(template) < len(s.firstOfTemplate) {
		first = s.firstOfTemplate[template]
	}
	return s.walk(byTemplate, first)
}

// PendingUnder lists the Pending pods of a workload and of its children, in no fixed order.
func (s *State) PendingUnder(id WorkloadID) (pending []PodID) {
	for pod, p := range s.PodsUnder(id) {
		if p.Pending() {
			pending = append(pending, pod)
		}
	}
	return pending
}

// PodsUnder yields the pods of a workload and of its children, like PodsOn.
func (s *State) PodsUnder(id WorkloadID) iter.Seq2[PodID, *Pod] {
	return func(yield func(PodID, *Pod) bool) {
		for pod, p := range s.PodsOf(id) {
			if !yield(pod, p) {
				return
			}
		}
		for _, child := range s.Workloads[id].Children {
			for pod, p := range s.PodsOf(child) {
				if !yield(pod, p) {
					return
				}
			}
		}
	}
}
