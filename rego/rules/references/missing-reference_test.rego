package schedtest.rules.missing_reference_test

import data.schedtest.rules.missing_reference as rule

typical := {"workload": {"live": false, "running": 1}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_missing if {
	change := {"workload": {"missing_references": [{"kind": "PriorityClass", "name": "high", "suggestion": "", "field": "", "why": []}]}}
	said(change) == {`the PriorityClass "high" does not exist`}
}

test_made_by_kubernetes if {
	change := {"workload": {"missing_references": [{"kind": "ServiceAccount", "name": "default", "suggestion": "", "field": "", "why": [], "kind_in_namespace": true}]}}
	said(change) == set()
}

test_system_priority if {
	change := {"workload": {"missing_references": [{"kind": "PriorityClass", "name": "system-node-critical", "suggestion": "", "field": "", "why": []}]}}
	said(change) == set()
}

test_account_made_elsewhere if {
	change := {"workload": {"missing_references": [{"kind": "ServiceAccount", "name": "web", "suggestion": "", "field": "", "why": [], "kind_in_namespace": false}]}}
	said(change) == set()
}

test_kind_not_in_the_dump if {
	change := {"workload": {"live": true, "missing_references": [{"kind": "RuntimeClass", "name": "gvisor", "suggestion": "", "field": "", "why": [], "kind_in_cluster": false}]}}
	said(change) == set()
}

test_secret_made_elsewhere if {
	change := {"workload": {"missing_references": [{"kind": "Secret", "name": "token", "suggestion": "", "field": "", "why": []}]}}
	said(change) == set()
}
