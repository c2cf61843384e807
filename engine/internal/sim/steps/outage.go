package steps

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// placeLabels say where a node stands. To fail all of one place is to lose that place.
var placeLabels = []string{corev1.LabelTopologyZone, corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaZone, corev1.LabelFailureDomainBetaRegion}

// domainKeys lists the labels by whose value alone the step takes a node.
func (a Nodes) domainKeys(node *corev1.Node) (keys []string) {
	if a.Any != nil {
		if a.Any.PerNode() {
			return nil
		}
		return []string{a.Any.Key()}
	}
	for _, term := range a.Selector {
		if term.Labels == nil || !term.Labels.Matches(labels.Set(node.Labels)) {
			continue
		}
		if requirements, _ := term.Labels.Requirements(); len(requirements) == 1 {
			keys = append(keys, requirements[0].Key())
		}
	}
	return keys
}

// beginOutage notes that a node's domain is lost with it: a place or, with anyLabel, any domain.
// It notes nothing where no autoscaler could add nodes, so that the search can take lost zones as symmetric.
func (a Nodes) beginOutage(w *sim.World, id cluster.NodeID, anyLabel bool) {
	node := w.State.Nodes[id].Object
	for _, key := range a.domainKeys(node) {
		if value, has := node.Labels[key]; has && (anyLabel || slices.Contains(placeLabels, key)) && w.Program.AddsNodes {
			w.State.BeginOutage(cluster.Outage{Key: key, Value: value})
		}
	}
}

// endOutages ends the outages of the selected nodes, and reports whether there were any. An
// autoscaler may have removed those nodes since they failed.
func endOutages(w *sim.World, nodes selector.Selector) bool {
	st := w.State
	before := len(st.Outages)
	for i := range st.Nodes {
		if n := &st.Nodes[i]; n.Failed && w.Scope().Node(nodes, n.NodeSpec) {
			st.EndOutages(n.Object.Labels)
		}
	}
	return len(st.Outages) < before
}
