package schedtest.rules.vpa_outgrows_nodes_test

import data.schedtest.rules.vpa_outgrows_nodes as rule

typical := {"vpa": {"mode": "Recreate", "ceilings": [{"resource": "memory", "uncapped": ["app"]}]}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_no_cap if said({}) == {`has no cap on memory, so a pod could outgrow every node`}

test_only_recommends if said({"vpa": {"mode": "Off"}}) == set()

test_fits if {
	change := {"vpa": {"ceilings": [{"resource": "cpu", "uncapped": [], "amount": 4000, "largest_node": 4000}]}}
	said(change) == set()
}

test_cap_too_high if {
	change := {"vpa": {"ceilings": [{"resource": "cpu", "uncapped": [], "amount": 8000, "largest_node": 4000}]}}
	said(change) == {`lets a pod request 8000m of cpu, and the largest node has 4000m`}
}

test_larger_nodes_may_come if {
	change := {"vpa": {"ceilings": [{"resource": "cpu", "uncapped": [], "amount": 8000, "largest_node": 4000, "unknown_node_may_fit": true}]}}
	said(change) == set()
}
