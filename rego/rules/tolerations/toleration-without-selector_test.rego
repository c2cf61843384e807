package schedtest.rules.toleration_without_selector_test

import data.schedtest.rules.toleration_without_selector as rule

typical := {"workload": {"controller": "Job", "fits_untainted_node": true, "tolerated_taints": [{"taint": "pool:NoSchedule", "field": ""}]}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_free_to_stray if said({}) == {`tolerates pool:NoSchedule, but nothing sends it to those nodes`}

test_selected if said({"workload": {"fits_untainted_node": false}}) == set()

test_preferred if {
	change := {"workload": {"tolerated_taints": [{"taint": "pool:NoSchedule", "field": "", "preferred": true}]}}
	said(change) == set()
}

test_spot if {
	change := {"workload": {"tolerated_taints": [{"taint": "cloud.google.com/gke-spot=true:NoSchedule", "field": ""}]}}
	said(change) == set()
}

test_control_plane if {
	change := {"workload": {"tolerated_taints": [{"taint": "node-role.kubernetes.io/control-plane:NoSchedule", "field": ""}]}}
	said(change) == set()
}

test_daemon if said({"workload": {"controller": "DaemonSet"}}) == set()

test_grace_period if {
	change := {"workload": {"tolerated_taints": [{"taint": "pool:NoExecute", "field": "", "expires": true}]}}
	said(change) == set()
}
