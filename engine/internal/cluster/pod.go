package cluster

import (
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/schedtest/sched-test/engine/internal/api"
)

// PodID indexes State.Pods. The slot of a removed pod is reused.
type PodID int32

// NoPod is the absence of a pod.
const NoPod PodID = -1

// Pod is a pod that exists. Finished pods are removed.
type Pod struct {
	Name string `state:"keyed"`
	// Template is nil in a free slot.
	Template *Template `state:"keyed"`
	// Origin is the object in a snapshot that showed the pod, if one did.
	Origin *api.Object `state:"keyed"`
	// Owner is the direct owner. A bare pod has a workload of its own.
	Owner           WorkloadID `state:"keyed"`
	Node, Nominated NodeID     `state:"keyed"`
	// Pinned is the node that a DaemonSet made the pod for. It stands for the required node
	// affinity on metadata.name that the real pod has and the template lacks.
	Pinned NodeID `state:"keyed"`
	// Revision is the Workload.Revision that the pod was made from.
	Revision Revision `state:"keyed"`
	Ordinal  int32    `state:"keyed"`
	// Ready is false on a failed node.
	Ready, Terminating bool `state:"keyed"`
	// Blocked is what keeps it from starting on its node.
	Blocked Blocker `state:"keyed"`
	// Listed marks a pod that a drain has still to evict. It is set directly, by World.List.
	Listed bool `state:"keyed"`
	// Started is when it was bound.
	Created, Started, ReadySince time.Duration `state:"keyed"`
	// EvictAt is the taint eviction controller's timer, which it sets directly.
	EvictAt time.Duration `state:"keyed"`
	// Due is when its kubelet will have started it or, if it is terminating, stopped it. Else it is Never.
	Due time.Duration `state:"keyed"`
	// Preempted means that the scheduler made it terminate.
	Preempted bool `state:"keyed"`
	// Devices is nil unless claims were made for the pod. The scheduler sets it directly, as it binds the pod.
	Devices *PodDevices `state:"keyed"`

	links [lists]link `state:"derived"`
}

// NewPod is a pod with no node, for AddPod.
func (s *State) NewPod(name string, t *Template, owner WorkloadID) Pod {
	return Pod{
		Name: name, Template: t, Owner: owner, Node: NoNode, Nominated: NoNode, Pinned: NoNode,
		Created: s.Now, Started: s.Now, ReadySince: s.Now, EvictAt: Never, Due: Never,
	}
}

// Running means ready on a healthy node.
func (p *Pod) Running() bool { return p.Ready && !p.Terminating }

// Available means that a pod has been running for its workload's minReadySeconds.
func (s *State) Available(p *Pod, minReady time.Duration) bool {
	return p.Running() && p.ReadySince+minReady <= s.Now
}

// Pending means that it has no node.
func (p *Pod) Pending() bool { return p.Node == NoNode }

// Home is the pod's node or, while it has none, the one it is pinned to. The two can differ under
// a profile without NodeAffinity.
func (p *Pod) Home() NodeID {
	if p.Pending() {
		return p.Pinned
	}
	return p.Node
}

// FullName is NAMESPACE/NAME.
func (p *Pod) FullName() string { return p.Template.Namespace + "/" + p.Name }

// AllPods yields every pod, in no meaningful order. Pods may be removed meanwhile.
func (s *State) AllPods() iter.Seq2[PodID, *Pod] {
	return func(yield func(PodID, *Pod) bool) {
		for i := range s.Pods {
			if p := &s.Pods[i]; p.Template != nil && !yield(PodID(i), p) {
				return
			}
		}
	}
}

// PodCount is how many pods exist.
func (s *State) PodCount() int { return len(s.Pods) - len(s.freePods) }

// ComparePods orders pods by namespace and name.
func (s *State) ComparePods(a, b PodID) int {
	p, q := &s.Pods[a], &s.Pods[b]
	if p.Template != q.Template && p.Template.Namespace != q.Template.Namespace {
		return strings.Compare(p.Template.Namespace, q.Template.Namespace)
	}
	return strings.Compare(p.Name, q.Name)
}

// SortPods orders pods by namespace and name.
func (s *State) SortPods(ids []PodID) { slices.SortFunc(ids, s.ComparePods) }

// AddPod adds a pod from NewPod. One that is given a Node is put there as it is, with its own
// labels, times and readiness.
func (s *State) AddPod(pod Pod) PodID {
	node, ready := pod.Node, pod.Ready
	pod.Node, pod.Ready = NoNode, false
	id := PodID(len(s.Pods))
	if last := len(s.freePods) - 1; last >= 0 {
		id, s.freePods = s.freePods[last], s.freePods[:last]
		s.Pods[id] = pod
	} else {
		s.Pods = AppendDoubling(s.Pods, pod)
	}
	for l := range lists {
		s.link(l, id)
	}
	s.Workloads[pod.Owner].Active++
	s.record(s.podChange(PodCreated, id))
	if node != NoNode {
		s.place(id, node, ready)
	}
	return id
}

// Bind puts a pending pod on a node, where it starts at the Pace unless it is Blocked or the node has failed.
func (s *State) Bind(id PodID, node NodeID) {
	p, n := &s.Pods[id], &s.Nodes[node]
	s.swapTemplate(id, s.boundTo(p.Template, n.NodeSpec))
	p.Started, p.ReadySince = s.Now, s.Now
	p.Blocked = s.blocker(p, node)
	s.place(id, node, p.Blocked == NotBlocked && s.start(p) && !n.Failed)
}

func (s *State) place(id PodID, node NodeID, ready bool) {
	if s.Pods[id].Nominated != NoNode {
		s.Nominate(id, NoNode)
	}
	p := &s.Pods[id]
	s.unlink(byNode, id)
	p.Node = node
	s.link(byNode, id)
	s.Nodes[node].Count(p.Template, 1)
	s.recordStatus(s.podChange(PodBound, id), ready, false)
}

// recordStatus sets the two fields that the owner's counts depend on.
func (s *State) recordStatus(c Change, ready, terminating bool) {
	p := &s.Pods[c.Pod]
	owner := &s.Workloads[p.Owner]
	if terminating && !p.Terminating {
		owner.Active--
	}
	was := p.Running()
	p.Ready, p.Terminating = ready, terminating
	switch is := p.Running(); {
	case is && !was:
		c.Running = 1
	case was && !is:
		c.Running = -1
	}
	owner.Running += int32(c.Running)
	s.record(c)
}

// SetReady marks a placed pod ready, or not.
func (s *State) SetReady(id PodID, ready bool) {
	if p := &s.Pods[id]; p.Ready != ready {
		if p.ReadySince = s.Now; p.Starting() {
			p.Due = Never
		}
		s.recordStatus(s.podChange(PodReadinessChanged, id), ready, p.Terminating)
	}
}

// Nominate sets or clears the node that a pending pod has preempted on. The change names the
// node that gained the nomination, or lost it.
func (s *State) Nominate(id PodID, node NodeID) {
	c := s.podChange(PodNominated, id)
	if c.Node = node; node == NoNode {
		c.Node = s.Pods[id].Nominated
	}
	s.Pods[id].Nominated = node
	s.record(c)
}

// SetTemplate changes a pod in place, as a resize or a relabelling does.
func (s *State) SetTemplate(id PodID, t *Template) {
	p := &s.Pods[id]
	was := p.Template
	if p.Node != NoNode {
		n := &s.Nodes[p.Node]
		t = s.boundTo(t, n.NodeSpec)
		n.Count(was, -1)
		n.Count(t, 1)
	}
	s.swapTemplate(id, t)
	c := s.podChange(PodTemplateChanged, id)
	c.Was = was
	s.record(c)
}

// SetOwner hands a pod that is not terminating to another workload, as adoption and release do.
func (s *State) SetOwner(id PodID, owner WorkloadID) {
	p := &s.Pods[id]
	from, to := &s.Workloads[p.Owner], &s.Workloads[owner]
	from.Active--
	to.Active++
	if p.Running() {
		from.Running--
		to.Running++
	}
	s.unlink(byOwner, id)
	was := p.Owner
	p.Owner = owner
	s.link(byOwner, id)
	c := s.podChange(PodTemplateChanged, id)
	c.Was, c.WasOwner = p.Template, was
	s.record(c)
}

func (s *State) swapTemplate(id PodID, t *Template) {
	if p := &s.Pods[id]; p.Template != t {
		s.unlink(byTemplate, id)
		p.Template = t
		s.link(byTemplate, id)
	}
}

// DeletePod deletes a pod as the API does. It terminates at the Pace, unless its node has failed:
// then no kubelet confirms it, and the pod stays there.
func (s *State) DeletePod(id PodID, cause Cause) {
	p := &s.Pods[id]
	if p.Terminating {
		return
	}
	due := Never
	if p.Pending() || !s.Nodes[p.Node].Failed {
		delay := s.stopDelay(p)
		if delay == AtOnce {
			s.RemovePod(id, cause)
			return
		}
		due = s.Now + delay
	}
	c := s.podChange(PodTerminating, id)
	c.Cause = cause
	p.EvictAt, p.Due, p.Preempted = Never, due, cause == Preempted
	s.recordStatus(c, p.Ready, true)
}

// RemovePod removes a pod wherever it is.
func (s *State) RemovePod(id PodID, cause Cause) {
	p := &s.Pods[id]
	if p.Nominated != NoNode {
		s.Nominate(id, NoNode)
	}
	c := s.podChange(PodRemoved, id)
	if !p.Terminating {
		c.Cause = cause
	}
	s.recordStatus(c, false, true)
	if p.Node != NoNode {
		s.Nodes[p.Node].Count(p.Template, -1)
	}
	for l := range lists {
		s.unlink(l, id)
	}
	*p = Pod{}
	s.freePods = append(s.freePods, id)
}
