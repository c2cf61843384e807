package search

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// nodeClass is what a node is, whatever runs on it. Nodes of one class are symmetric while their
// pods are.
type nodeClass struct {
	digest
	// zone indexes keyer.zoneNames.
	zone int
}

// anonymous stands for a name that could be swapped for another. No label can have this value.
const anonymous = "="

// class hashes the whole node but for what is known not to matter, so that a field which nobody
// thought of costs states and not soundness.
func (k *keyer) class(n *cluster.NodeSpec) nodeClass {
	if d, known := k.classes[n]; known {
		return d
	}
	k.buffer = k.symmetry.nodes.appendReading(k.buffer, n.Name)
	if n.Pool == "" {
		for i := range k.replacements {
			k.buffer = k.symmetry.nodes.appendReading(k.buffer, n.Name+strings.Repeat(sim.SuccessorSuffix, i+1))
		}
	}
	node := *n.Object
	node.Name, node.Labels = "", maps.Clone(node.Labels)
	if node.Labels[corev1.LabelHostname] == n.Name {
		node.Labels[corev1.LabelHostname] = anonymous
	}
	zone := n.Zone()
	if zone != "" && !k.symmetry.zones.singlesOut(zone) {
		node.Labels[corev1.LabelTopologyZone] = anonymous
	}
	if !k.userPolicies {
		dropMachineIdentity(&node)
	}
	if !slices.Contains(k.zoneNames, zone) {
		k.zoneNames = append(k.zoneNames, zone)
	}
	// Generated marshallers write maps in key order, and fail on nothing that a Node can hold.
	content, _ := node.Marshal()
	k.texts(n.Pool)
	k.numbers(bit(n.Failed)|bit(n.Live)<<1, uint64(n.FailedAt))
	k.buffer = append(k.buffer, content...)
	k.classes[n] = nodeClass{k.sum(), slices.Index(k.zoneNames, zone)}
	return k.classes[n]
}

// dropMachineIdentity clears the fields that differ between any two real machines, and that only
// a user's Rego can read.
func dropMachineIdentity(node *corev1.Node) {
	node.UID, node.ResourceVersion, node.CreationTimestamp, node.ManagedFields = "", "", metav1.Time{}, nil
	node.Spec.ProviderID, node.Spec.PodCIDR, node.Spec.PodCIDRs = "", "", nil
	status := &node.Status
	status.Addresses, status.VolumesAttached, status.VolumesInUse = nil, nil, nil
	status.NodeInfo.MachineID, status.NodeInfo.SystemUUID, status.NodeInfo.BootID = "", "", ""
	status.Conditions = slices.Clone(status.Conditions)
	for i := range status.Conditions {
		status.Conditions[i].LastHeartbeatTime, status.Conditions[i].LastTransitionTime = metav1.Time{}, metav1.Time{}
	}
}
