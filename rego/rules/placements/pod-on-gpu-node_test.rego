package schedtest.rules.pod_on_gpu_node_test

import data.schedtest.rules.pod_on_gpu_node as rule

typical := {"workload": {
	"controller": "Deployment",
	"on_accelerator_node": {"pod": "web-0", "node": "a", "has_choice": true, "accelerators": ["nvidia.com/gpu"]},
}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_ordinary_pod if said({}) == {`runs on a node with nvidia.com/gpu, and requests none`}

test_uses_it if said({"workload": {"on_accelerator_node": {"requests_accelerators": true}}}) == set()

test_has_nowhere_else if said({"workload": {"on_accelerator_node": {"has_choice": false}}}) == set()

test_daemon if said({"workload": {"controller": "DaemonSet"}}) == set()

test_plain_node if said({"workload": {"on_accelerator_node": null}}) == set()
