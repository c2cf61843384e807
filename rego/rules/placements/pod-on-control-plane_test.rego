package schedtest.rules.pod_on_control_plane_test

import data.schedtest.rules.pod_on_control_plane as rule

typical := {"workload": {
	"controller": "Deployment", "namespace": "shop",
	"on_control_plane": {"pod": "web-0", "node": "a", "has_choice": true, "priority": 0},
}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_ordinary_pod if said({}) == {`runs on a control-plane node`}

test_system_pod if said({"workload": {"namespace": "kube-system"}}) == set()

test_critical_pod if said({"workload": {"on_control_plane": {"priority": 2000000000}}}) == set()

test_has_nowhere_else if said({"workload": {"on_control_plane": {"has_choice": false}}}) == set()

test_daemon if said({"workload": {"controller": "DaemonSet"}}) == set()

test_worker if said({"workload": {"on_control_plane": null}}) == set()
