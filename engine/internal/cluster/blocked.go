package cluster

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
)

// Blocker is what keeps a pod that has a node from starting there.
type Blocker uint8

// The scheduler checks neither of these.
const (
	NotBlocked Blocker = iota
	// VolumeInUse lasts until no pod on another node holds one of its ReadWriteOnce volumes.
	VolumeInUse
	// WrongOS is for good. It stands for the pods that the kubelet rejects one after another.
	WrongOS
)

func (s *State) blocker(p *Pod, node NodeID) Blocker {
	if OSMismatch(p.Template, s.Nodes[node].NodeSpec) != "" {
		return WrongOS
	}
	if _, holder := s.VolumeHolder(p.Template, node); holder != NoPod {
		return VolumeInUse
	}
	return NotBlocked
}

// OSMismatch is the kubelet's refusal of a pod for another operating system, or empty. It follows
// Admit in pkg/kubelet/lifecycle/predicate.go.
func OSMismatch(t *Template, n *NodeSpec) string {
	label, labelled := t.Labels[corev1.LabelOSStable]
	if !labelled && t.Pod.Spec.OS == nil {
		return ""
	}
	switch has := cmp.Or(n.Object.Labels[corev1.LabelOSStable], n.Object.Status.NodeInfo.OperatingSystem); {
	case has == "":
	case labelled && label != has:
		return "PodOSSelectorNodeLabelDoesNotMatch: Failed to admit pod as the `kubernetes.io/os` label doesn't match node label"
	case t.Pod.Spec.OS != nil && string(t.Pod.Spec.OS.Name) != has:
		return "PodOSNotSupported: Failed to admit pod as the OS field doesn't match node OS"
	}
	return ""
}

// VolumeHolder finds a volume that pods of a template cannot attach to a node, and the first pod
// by name that holds it on another. It gives NoPod if there is none. A terminating pod still holds its volumes.
func (s *State) VolumeHolder(t *Template, node NodeID) (volume string, holder PodID) {
	for claim := range t.claims() {
		pv := s.exclusiveVolume(t.Namespace, claim)
		if pv == nil {
			continue
		}
		here, holder := false, NoPod
		for _, user := range s.shared.byClaim[claimKey{t.Namespace, claim}] {
			for id, p := range s.PodsWith(user) {
				switch {
				case p.Pending() || p.Blocked != NotBlocked:
				case p.Node == node:
					here = true
				case holder == NoPod || s.ComparePods(id, holder) < 0:
					holder = id
				}
			}
		}
		if !here && holder != NoPod {
			return pv.Name, holder
		}
	}
	return "", NoPod
}

// Unblock lets a pod start, now that its volumes are free.
func (s *State) Unblock(id PodID) {
	p := &s.Pods[id]
	p.Blocked, p.ReadySince = NotBlocked, s.Now
	s.recordStatus(s.podChange(PodReadinessChanged, id), s.start(p) && !s.Nodes[p.Node].Failed, false)
}

// WhyBlocked completes a sentence about a pod that is Blocked, and says what to try.
func (s *State) WhyBlocked(p *Pod) (why, fix string) {
	n := &s.Nodes[p.Node]
	if p.Blocked == WrongOS {
		return fmt.Sprintf("is rejected by the kubelet of %s: %s", n.Name, OSMismatch(p.Template, n.NodeSpec)),
			"the scheduler ignores spec.os: add a nodeSelector for kubernetes.io/os, and nodes that match it"
	}
	why = "stays in ContainerCreating on " + n.Name
	volume, id := s.VolumeHolder(p.Template, p.Node)
	if id == NoPod {
		return why, ""
	}
	holder := &s.Pods[id]
	why += fmt.Sprintf(": its ReadWriteOnce volume %s is attached to %s, for %s", volume, s.Nodes[holder.Node].Name, holder.Name)
	switch {
	case s.Nodes[holder.Node].Failed:
		fix = "a volume stays attached to an unreachable node: remove the node, or taint it node.kubernetes.io/out-of-service:NoExecute"
	case s.Top(holder.Owner) == s.Top(p.Owner) && holder.Revision != p.Revision:
		fix = "stop the old pod first, with strategy.type: Recreate"
	default:
		fix = "give each pod a claim of its own, use ReadWriteMany, or keep the pods on one node with podAffinity"
	}
	return why, fix
}
