package reference

import (
	"iter"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// objectsOf lists what a step can act on: what is declared, and what the cluster makes of it.
func objectsOf(sc *scenario.Scenario, nodes, pods *inventory) *inventory {
	v := newInventory("object")
	for _, x := range slices.Concat(pods.entries, nodes.entries) {
		v.add(x)
	}
	for _, name := range []string{"system-cluster-critical", "system-node-critical"} {
		v.add(&entry{kind: "PriorityClass", name: name})
	}
	namespaces := map[string]bool{"": true}
	for o := range declared(sc) {
		v.add(&entry{kind: o.Kind, namespace: o.Namespace, name: o.Name, labels: o.Typed.GetLabels(), makes: storageOf(o)})
		if !namespaces[o.Namespace] {
			namespaces[o.Namespace] = true
			v.add(&entry{kind: "Namespace", name: o.Namespace})
		}
	}
	for p, namespace := range patches(sc) {
		v.mayChange(selector.Selector{p.Target}, namespace, readPatch(p.JSON).own())
	}
	return v
}

// storageOf names the claims and volumes that may be made for an object.
func storageOf(o *api.Object) []family {
	const claim = "PersistentVolumeClaim"
	var made []family
	if set, ok := o.Typed.(*appsv1.StatefulSet); ok {
		for _, template := range set.Spec.VolumeClaimTemplates {
			made = append(made, family{claim, template.Name + "-" + o.Name + "-", number})
		}
	}
	if w, ok := workloadOf(o); ok && slices.ContainsFunc(w.spec.Volumes, func(v corev1.Volume) bool { return v.Ephemeral != nil }) {
		made = append(made, family{claim, o.Name + "-", anything})
	}
	if made != nil || o.Kind == claim {
		made = append(made, family{"PersistentVolume", "pvc-", anything})
	}
	return made
}

// declared yields the objects of the start and of every step.
func declared(sc *scenario.Scenario) iter.Seq[*api.Object] {
	lists := [][]scenario.Item{sc.Start}
	for _, footprint := range sc.Footprints() {
		lists = append(lists, footprint.Items)
	}
	return func(yield func(*api.Object) bool) {
		for _, items := range lists {
			for _, item := range items {
				if item.Object != nil && !yield(item.Object) {
					return
				}
			}
		}
	}
}
