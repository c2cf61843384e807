package schedtest.rules.immediate_binding_test

import data.schedtest.rules.immediate_binding as rule

logs := {"name": "logs", "class": "gp2"}

typical := {"workload": {"immediate_volumes": [logs], "node_labels": [], "spec_path": "spec"}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, {"workload": change})
}

test_one_volume if said({}) == set()

test_two_volumes if {
	said({"immediate_volumes": [logs, {"name": "db", "class": "gp2"}]}) == {`its volumes logs and db may be made in different zones`}
}

test_selected_zone if {
	change := {"node_labels": [{"key": "topology.kubernetes.io/zone", "use": "nodeSelector", "field": ""}]}
	said(change) == {`it selects a zone, and the class gp2 may make its volume logs in another`}
}

test_preferred_zone if {
	said({"node_labels": [{"key": "topology.kubernetes.io/zone", "use": "preferred", "field": ""}]}) == set()
}
