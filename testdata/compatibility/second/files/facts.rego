# METADATA
# description: Each finding lists facts that rules can read.
# custom:
#   for_each: [workload, hpa, vpa, budget, claim, node, resource, scheduler]
#   needs: cluster.nodes
#   blind_to_names: true
package schedtest.rules.facts

import data.schedtest.std.hpas
import data.schedtest.std.probes
import data.schedtest.std.workloads

# rows names its keys, so that facts may gain others.
rows(list, keys) := [[item[key] | some key in keys] | some item in list]

references(list) := rows(list, ["group", "kind", "name", "field", "suggestion", "kind_in_cluster", "kind_in_namespace"])

warn contains json.marshal(facts) if {
	input.run.at_start
	some facts in at_start
}

warn contains {"msg": json.marshal(facts), "field": workloads.field("containers[0]")} if {
	input.run.at_end
	w := input.workload
	facts := [rows(w.usage, ["resource", "request", "p95", "p99", "over"]), w.unit_prices.cpu, w.unit_prices.memory > 0]
}

at_start contains ["identity", w.group, w.kind, w.namespace, w.name, w.labels, w.annotations, w.live, w.object.kind] if w := input.workload

at_start contains ["kind", w.controller, w.bare, w.scalable, w.spec_path, w.spec.containers[0].name, w.pod.spec.containers[0].name] if w := input.workload

at_start contains ["counts", w.replicas, w.pods, w.running, w.written_replicas, w.rolling_update.max_surge, w.rolling_update.max_unavailable] if w := input.workload

at_start contains ["place", w.only_node, w.only_zone, w.other_node_open, w.other_zone_open, w.fits_untainted_node] if w := input.workload

at_start contains ["guards", w.has_budget, w.has_hpa] if w := input.workload

at_start contains ["requests", rows(w.containers, ["name", "requested"]), w.pod_requested, rows(w.tiny_amounts, ["resource", "bound", "bytes", "field"])] if w := input.workload

at_start contains ["labels", rows(w.node_labels, ["key", "operator", "field", "use", "alternative"]), rows(w.unknown_node_labels, ["label", "suggestion", "near_miss"])] if w := input.workload

at_start contains ["selectors", rows(w.unmatched_selectors, ["use", "selector", "field"]), rows(w.tolerated_taints, ["taint", "field", "expires", "preferred"])] if w := input.workload

at_start contains ["hardware", rows([w.on_accelerator_node, w.on_control_plane], ["node", "accelerators", "requests_accelerators", "priority", "preferred", "has_choice"])] if w := input.workload

at_start contains ["gaps", w.immediate_volumes, w.missing_references, w.unsimulated] if w := input.workload

at_start contains ["probes", input.what_if.eviction.fails, input.what_if.rollout.fails, input.what_if.rollout.why] if {
	input.workload
	not workloads.pinned
	probes.advisable
}

at_start contains [h.spec.maxReplicas, h.target.name, rows(h.vpas, ["name", "mode", "controls"]), h.missing_references, metrics, input.what_if.max_replicas.fails] if {
	h := input.hpa
	metrics := count(hpas.resource_metrics(h.spec.metrics))
}

at_start contains [v.mode, v.controls, rows(v.ceilings, ["resource", "uncapped", "amount", "largest_node"]), v.target.name, v.missing_references] if v := input.vpa

at_start contains [b.spec.maxUnavailable, b.workloads, b.pods, b.missing_pods, b.expected_pods, b.desired_healthy, b.overlaps] if b := input.budget

at_start contains [input.claim.name, references(input.claim.missing_references)]

at_start contains [n.name, n.live, n.object.kind, n.accelerators, n.control_plane] if n := input.node

at_start contains [r.opaque, r.spec_fields.replicas.list, r.spec_fields.replicas.number, r.unsimulated] if r := input.resource

at_start contains [count(input.scheduler.unsimulated), c.nodes, c.accelerator_nodes, c.has_failed_node, c.autoscaled, input.run.reconfigured, input.run.decisive] if c := input.cluster
