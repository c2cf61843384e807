package cluster

import (
	"cmp"
	"iter"
	"slices"
	"time"
	"unique"

	corev1 "k8s.io/api/core/v1"
	corehelpers "k8s.io/component-helpers/scheduling/corev1"
	klog "k8s.io/klog/v2"

	"github.com/schedtest/sched-test/engine/internal/diag"
)

// NodeID indexes State.Nodes. It is never reused for a node of another name.
type NodeID int32

// NoNode is the node of a pod that has none.
const NoNode NodeID = -1

// DefaultFeatures are those that a kubelet with default settings declares.
var DefaultFeatures = []string{"RestartAllContainersOnContainerExits"}

// NodeSpec is the part of a node that only an update changes. It is immutable.
type NodeSpec struct {
	Name string `state:"keyed"`
	// Object has the taints that the node controller adds for cordons and failures.
	Object      *corev1.Node `state:"keyed"`
	Pool        string       `state:"keyed"`
	Pos         diag.Pos     `state:"derived"`
	Live        bool         `state:"keyed"`
	Allocatable Resources    `state:"derived"`
	MaxPods     int64        `state:"derived"`
	// Failed means that the control plane cannot reach the node.
	Failed   bool          `state:"keyed"`
	FailedAt time.Duration `state:"keyed"`

	location unique.Handle[location] `state:"derived"`
}

// location has the labels that binding copies from a node to its pod.
type location struct {
	zone, region       string
	hasZone, hasRegion bool
}

// NewNodeSpec wraps a node, which must not change afterwards.
func NewNodeSpec(node *corev1.Node, pool string, pos diag.Pos, live bool) *NodeSpec {
	return NodeSpec{Pool: pool, Pos: pos, Live: live}.With(node)
}

// With makes a copy around another version of the object.
func (n NodeSpec) With(node *corev1.Node) *NodeSpec {
	n.Name, n.Object = node.Name, node
	n.Allocatable = NewResources(node.Status.Allocatable)
	var at location
	at.zone, at.hasZone = node.Labels[corev1.LabelTopologyZone]
	at.region, at.hasRegion = node.Labels[corev1.LabelTopologyRegion]
	n.location = unique.Make(at)
	n.MaxPods = node.Status.Allocatable.Pods().Value()
	return &n
}

// Zone is the node's zone label, or empty.
func (n *NodeSpec) Zone() string { return n.location.Value().zone }

// ToleratedBy reports whether some tolerations cover all the node's taints of one effect.
func (n *NodeSpec) ToleratedBy(tolerations []corev1.Toleration, effect corev1.TaintEffect) bool {
	_, untolerated := corehelpers.FindMatchingUntoleratedTaint(klog.Logger{}, n.Object.Spec.Taints, tolerations,
		func(t *corev1.Taint) bool { return t.Effect == effect }, false)
	return !untolerated
}

// Upgrade is a stage in the replacement of a node.
type Upgrade uint8

// One node at a time is Upgrading.
const (
	NoUpgrade Upgrade = iota
	UpgradeDue
	Upgrading
)

// Node is a node and the sums over its pods, terminating ones included.
type Node struct {
	*NodeSpec `state:"keyed"`
	// Gone marks the slot of a removed node.
	Gone      bool      `state:"keyed"`
	Requested Resources `state:"derived"`
	// AssumedCPU and AssumedMemory sum the pods' fields of the same name.
	AssumedCPU, AssumedMemory int64 `state:"derived"`
	PodCount                  int64 `state:"derived"`
	// Disks sums that field of the pods' templates.
	Disks int64 `state:"derived"`
	// UnneededSince is the cluster autoscaler's timer, which it sets directly.
	UnneededSince time.Duration `state:"keyed"`
	// Claim is set, directly, on a node that Karpenter owns.
	Claim *NodeClaim `state:"keyed"`
	// Upgrade is where a pool upgrade has got with the node. It is set directly.
	Upgrade Upgrade `state:"keyed"`

	first PodID `state:"derived"`
}

// NodeCount is how many nodes exist.
func (s *State) NodeCount() int { return s.nodeCount }

// AllNodes yields the nodes that exist, in the order of their arrival.
func (s *State) AllNodes() iter.Seq2[NodeID, *Node] {
	return func(yield func(NodeID, *Node) bool) {
		for i := range s.Nodes {
			if n := &s.Nodes[i]; !n.Gone && !yield(NodeID(i), n) {
				return
			}
		}
	}
}

// NodeNamed finds a node that exists, or gives NoNode.
func (s *State) NodeNamed(name string) NodeID {
	if id, ok := s.nodeByName.get(name); ok && !s.Nodes[id].Gone {
		return id
	}
	return NoNode
}

// NodeNameTaken reports whether a node of that name ever existed.
func (s *State) NodeNameTaken(name string) bool {
	_, ok := s.nodeByName.get(name)
	return ok
}

// SortNodes orders nodes by name.
func (s *State) SortNodes(ids []NodeID) {
	slices.SortFunc(ids, func(a, b NodeID) int { return cmp.Compare(s.Nodes[a].Name, s.Nodes[b].Name) })
}

// PutNode adds a node, or updates the one of that name.
func (s *State) PutNode(spec *NodeSpec) NodeID {
	id, known := s.nodeByName.get(spec.Name)
	if !known {
		id = NodeID(len(s.Nodes))
		s.nodeByName.add(spec.Name, id)
		s.Nodes = append(s.Nodes, Node{Gone: true})
	}
	if s.Nodes[id].Gone {
		s.Nodes[id] = Node{UnneededSince: Never, first: NoPod}
		s.nodeCount++
	}
	s.Nodes[id].NodeSpec = spec
	s.nodeChanged(id)
	return id
}

// RemoveNode removes a node with its pods, and the pods that wait for that very node.
func (s *State) RemoveNode(id NodeID) {
	for pod := range s.PodsOn(id) {
		s.RemovePod(pod, Deleted)
	}
	for pod, p := range s.PendingPods() {
		if p.Pinned == id {
			s.RemovePod(pod, Deleted)
		} else if p.Nominated == id {
			s.Nominate(pod, NoNode)
		}
	}
	s.Nodes[id].Gone = true
	s.nodeCount--
	s.nodeChanged(id)
}

func (s *State) nodeChanged(id NodeID) {
	s.NodeVersion = s.shared.nextVersion()
	s.record(Change{Kind: NodeChanged, Pod: NoPod, Node: id, Owner: NoWorkload})
}

// RoomFor is how many more pods of a template the node has the resources for.
func (n *Node) RoomFor(t *Template) int64 {
	room := n.MaxPods - n.PodCount
	limit := func(name corev1.ResourceName) {
		if request := t.Requests.Of(name); request > 0 {
			room = min(room, (n.Allocatable.Of(name)-n.Requested.Of(name))/request)
		}
	}
	limit(corev1.ResourceCPU)
	limit(corev1.ResourceMemory)
	limit(corev1.ResourceEphemeralStorage)
	for _, other := range t.Requests.Other {
		limit(other.Name)
	}
	return max(room, 0)
}

// Count adds pods to the sums, and to nothing else. State's methods do it for each real pod.
func (n *Node) Count(t *Template, times int64) {
	n.Requested.Add(&t.Requests, times)
	n.AssumedCPU += times * t.AssumedCPU
	n.AssumedMemory += times * t.AssumedMemory
	n.PodCount += times
	n.Disks += times * t.Disks
}
