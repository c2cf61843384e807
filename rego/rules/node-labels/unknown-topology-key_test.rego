package schedtest.rules.unknown_topology_key_test

import data.schedtest.rules.unknown_topology_key as rule

typical := {"workload": {"unknown_node_labels": []}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_unknown if {
	change := {"workload": {"unknown_node_labels": [{"label": "disk", "key": "disk", "suggestion": "", "field": "", "use": "topologyKey"}]}}
	said(change) == {`no node has the topology key disk`}
}

test_known if said({}) == set()

test_selector if {
	change := {"workload": {"unknown_node_labels": [{"label": "disk", "key": "disk", "suggestion": "", "field": "", "use": "nodeSelector"}]}}
	said(change) == set()
}
