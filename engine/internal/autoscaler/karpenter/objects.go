package karpenter

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/instancetype"
)

// Validate implements autoscaler.Validator.
func (*Loop) Validate(o *api.Object) (errs diag.List) {
	if o.GroupKind() == cluster.NodePools {
		_, errs = parseNodePool(o)
	}
	return errs
}

// Simulates implements autoscaler.Selective.
func (l *Loop) Simulates(o *api.Object) bool {
	return o.GroupKind() == cluster.NodePools && l.cache.nodePool(o) != nil || o.GroupKind() == cluster.EC2NodeClasses && l.cache.nodeClass(o) != nil
}

// IsNodePool tells whether an object is a NodePool that is simulated.
func IsNodePool(o *api.Object) bool { return simulatedPool(o) != nil }

// Owns tells whether a node is of some NodePool.
func Owns(n *cluster.NodeSpec) bool { return n.Object.Labels[nodePoolLabel] != "" }

// NodesOf lists the nodes of a NodePool, or of the pools that use an EC2NodeClass.
func (l *Loop) NodesOf(key api.Key) (nodes []cluster.NodeID) {
	c := l.config()
	if c == nil {
		return nil
	}
	for id, n := range l.host.State().AllNodes() {
		if p := c.poolOf(n.NodeSpec); p != nil && (key == p.object.Key || key == p.classRef.key()) {
			nodes = append(nodes, id)
		}
	}
	return nodes
}

func simulatedPool(o *api.Object) *nodePool {
	if o == nil || o.GroupKind() != cluster.NodePools {
		return nil
	}
	p, _ := parseNodePool(o)
	return p
}

// Unsimulated implements autoscaler.Loop.
func (l *Loop) Unsimulated(st *cluster.State, o *api.Object) []string {
	if !l.Simulates(o) {
		return nil
	}
	if o.GroupKind() == cluster.EC2NodeClasses {
		return append(described(api.UnknownFields[nodeClassSpec](o, unreadOfClass)), l.cache.nodeClass(o).unsimulated...)
	}
	p := l.cache.nodePool(o)
	if p.static {
		return []string{"a static NodePool (spec.replicas) is not simulated: it has no nodes here"}
	}
	found := append(described(api.UnknownFields[nodePoolSpec](o, "")), p.unsimulated...)
	if st.Clock().IsZero() && slices.ContainsFunc(p.budgets, func(b budget) bool { return b.schedule != nil }) {
		found = append(found, "a budget's schedule is not simulated without `clock`: that budget never holds")
	}
	return append(found, p.missingClass(st)...)
}

// missingClass is silent where the input has no EC2NodeClass at all, since a pool does not need one here.
func (p *nodePool) missingClass(st *cluster.State) []string {
	var names []string
	for _, class := range st.Objects(cluster.EC2NodeClasses) {
		names = append(names, class.Name)
	}
	if p.classRef.Kind != cluster.EC2NodeClasses.Kind || len(names) == 0 || slices.Contains(names, p.classRef.Name) {
		return nil
	}
	return []string{fmt.Sprintf("its EC2NodeClass %q is not in the input, and Karpenter launches nothing if the cluster lacks it too%s", p.classRef.Name, diag.Suggest(p.classRef.Name, names))}
}

func described(fields []api.UnknownField) (sentences []string) {
	for _, field := range fields {
		sentences = append(sentences, field.String())
	}
	return sentences
}

// Price gives what a node's instance type costs per hour: as written, or else as the built-in table estimates.
func Price(n *cluster.NodeSpec, written []*instancetype.Type) (price instancetype.Price, known bool) {
	labels := n.Object.Labels
	t := instancetype.Known(labels[corev1.LabelInstanceTypeStable])
	if i := slices.IndexFunc(written, func(t *instancetype.Type) bool { return t.Name == labels[corev1.LabelInstanceTypeStable] }); i >= 0 {
		t = written[i]
	}
	capacityType := cmp.Or(labels[capacityTypeLabel], onDemand)
	if labels["eks.amazonaws.com/capacityType"] == "SPOT" {
		capacityType = spot
	}
	if t == nil || priceAs(t, capacityType) == nil {
		return price, false
	}
	price = *priceAs(t, capacityType)
	return price, price.Basis != instancetype.Guessed
}

// Kept is what a snapshot keeps of a NodePool or an EC2NodeClass, besides its metadata.
type Kept struct {
	Spec   json.RawMessage `json:"spec,omitempty"`
	Status json.RawMessage `json:"status,omitempty"`
}

// Strip keeps nothing of an object that would not be simulated.
func Strip(o *api.Object) (kept Kept) {
	var pool nodePoolDocument
	var class nodeClassDocument
	// These types always marshal, and their output always fits Kept.
	var content []byte
	switch {
	case IsNodePool(o) && json.Unmarshal(o.Raw, &pool) == nil:
		meta := &pool.Spec.Template.Metadata
		meta.Annotations = digested(meta.Annotations)
		content, _ = json.Marshal(pool)
	case o.GroupKind() == cluster.EC2NodeClasses && parseNodeClass(o) != nil && json.Unmarshal(o.Raw, &class) == nil:
		content, _ = json.Marshal(class)
	default:
		return kept
	}
	_ = json.Unmarshal(content, &kept)
	return kept
}
