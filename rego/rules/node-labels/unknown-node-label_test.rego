package schedtest.rules.unknown_node_label_test

import data.schedtest.rules.unknown_node_label as rule

typical := {"workload": {"controller": "Deployment", "running": 1}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_unknown if {
	change := {"workload": {"unknown_node_labels": [{"label": "disk", "key": "disk", "suggestion": "", "field": "", "use": "nodeSelector"}]}}
	said(change) == {`no node has the label disk`}
}

test_known if said({}) == set()

test_label_of_another_cloud if {
	change := {"workload": {"unknown_node_labels": [{"label": "disk", "key": "disk", "suggestion": "", "field": "", "use": "required", "operator": "NotIn"}]}}
	said(change) == set()
}

test_alternative if {
	change := {"workload": {"unknown_node_labels": [{"label": "disk", "key": "disk", "suggestion": "", "field": "", "use": "required", "alternative": true}]}}
	said(change) == set()
}

test_near_miss if {
	change := {"workload": {"unknown_node_labels": [{"label": "disk", "key": "disk", "suggestion": "", "field": "", "use": "required", "operator": "NotIn", "near_miss": true}]}}
	said(change) == {`no node has the label disk`}
}

test_topology if {
	change := {"workload": {"unknown_node_labels": [{"label": "disk", "key": "disk", "suggestion": "", "field": "", "use": "topologyKey"}]}}
	said(change) == set()
}
