package scenario

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

func (g *NodeGroup) size() int {
	if g.Count == nil {
		return 1
	}
	return *g.Count
}

// Names lists the group's nodes: its own name for a single node, or NAME-0 and so on for a pool.
func (g *NodeGroup) Names() []string {
	if g.Count == nil {
		return []string{g.Name}
	}
	names := make([]string, *g.Count)
	for i := range names {
		names[i] = g.Name + "-" + strconv.Itoa(i)
	}
	return names
}

// plainNode is what a node is like unless it is `like` another.
var plainNode = &corev1.Node{
	ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64"}},
	Status: corev1.NodeStatus{Allocatable: corev1.ResourceList{
		corev1.ResourceCPU:              resource.MustParse("4"),
		corev1.ResourceMemory:           resource.MustParse("16Gi"),
		corev1.ResourcePods:             resource.MustParse("110"),
		corev1.ResourceEphemeralStorage: resource.MustParse("100Gi"),
	}, DeclaredFeatures: cluster.DefaultFeatures},
}

// Node makes a ready node of the group, in the zone that index deals it. What the group does not
// say comes from like, if that is not nil. A cordon and the taints of transient conditions do so only
// if like is the same node, which is being updated.
func (g *NodeGroup) Node(name string, index int, like *corev1.Node) *corev1.Node {
	if like == nil {
		like = plainNode
	}
	allocatable := corev1.ResourceList{}
	maps.Copy(allocatable, like.Status.Allocatable)
	maps.Copy(allocatable, g.Allocatable)
	updated := like.Name == name
	spec := corev1.NodeSpec{Taints: slices.Clone(g.Taints), Unschedulable: updated && like.Spec.Unschedulable}
	if g.Unschedulable != nil {
		spec.Unschedulable = *g.Unschedulable
	}
	for _, taint := range like.Spec.Taints {
		stale := taint.Key == corev1.TaintNodeUnschedulable && !spec.Unschedulable
		if isTransient(taint) && updated && !stale || !isTransient(taint) && g.Taints == nil {
			spec.Taints = append(spec.Taints, taint)
		}
	}
	node := &corev1.Node{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Node"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: g.labels(name, index, like.Labels), Annotations: g.annotations(like)},
		Spec:       spec,
		Status: corev1.NodeStatus{
			Capacity:         allocatable,
			Allocatable:      allocatable,
			Images:           slices.Concat(g.Images, slices.DeleteFunc(slices.Clone(like.Status.Images), g.hasImage)),
			DeclaredFeatures: like.Status.DeclaredFeatures,
			Conditions:       []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}
	g.giveDevices(node, like)
	return node
}

// Twin is what Node makes under another name, in the zone and from the model of one that it has made.
// The two share all but their labels, which keeps a large pool cheap.
func (g *NodeGroup) Twin(made *corev1.Node, name string) *corev1.Node {
	twin := *made
	twin.Name, twin.Labels = name, maps.Clone(made.Labels)
	if _, written := g.Labels[corev1.LabelHostname]; !written {
		twin.Labels[corev1.LabelHostname] = name
	}
	return &twin
}

// annotations holds the price, the group's own or else that of its model.
func (g *NodeGroup) annotations(like *corev1.Node) map[string]string {
	price, known := like.Annotations[cluster.PriceAnnotation]
	if g.Price != nil {
		price, known = g.Price.String(), true
	}
	if !known {
		return nil
	}
	return map[string]string{cluster.PriceAnnotation: price}
}

func (g *NodeGroup) hasImage(image corev1.ContainerImage) bool {
	return slices.ContainsFunc(g.Images, func(own corev1.ContainerImage) bool { return slices.Contains(image.Names, own.Names[0]) })
}

func (g *NodeGroup) labels(name string, index int, like map[string]string) map[string]string {
	labels := make(map[string]string, len(like)+len(g.Labels)+2)
	maps.Copy(labels, like)
	labels[corev1.LabelHostname] = name
	if len(g.Zones) > 0 {
		zone := g.Zones[index%len(g.Zones)]
		// Storage drivers and older releases repeat the zone under keys of their own.
		for key, value := range like {
			if strings.HasSuffix(key, "/zone") && value == like[corev1.LabelTopologyZone] {
				labels[key] = zone
			}
		}
		labels[corev1.LabelTopologyZone] = zone
	}
	maps.Copy(labels, g.Labels)
	return labels
}

// isTransient reports whether a controller set a taint for the state that one node is in.
func isTransient(t corev1.Taint) bool {
	switch t.Key {
	case corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable, corev1.TaintNodeUnschedulable, corev1.TaintNodeMemoryPressure,
		corev1.TaintNodeDiskPressure, corev1.TaintNodeNetworkUnavailable, corev1.TaintNodePIDPressure, corev1.TaintNodeOutOfService,
		"ToBeDeletedByClusterAutoscaler", "DeletionCandidateOfClusterAutoscaler", "karpenter.sh/disrupted":
		return true
	}
	return false
}
