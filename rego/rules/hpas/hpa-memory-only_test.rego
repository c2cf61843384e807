package schedtest.rules.hpa_memory_only_test

import data.schedtest.rules.hpa_memory_only as rule

typical := {"hpa": {"spec": {"metrics": [{"resource": {"name": "memory"}}]}}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_alone if said({}) == {`memory is its only metric`}

test_with_a_custom_metric if {
	change := {"hpa": {"spec": {"metrics": [{"resource": {"name": "memory"}}, {"pods": {}}]}}}
	said(change) == set()
}
