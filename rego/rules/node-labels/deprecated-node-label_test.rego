package schedtest.rules.deprecated_node_label_test

import data.schedtest.rules.deprecated_node_label as rule

typical := {"workload": {"node_labels": [{"key": "beta.kubernetes.io/os", "field": ""}]}, "cluster": {"nodes": 1}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_deprecated if said({}) == {`beta.kubernetes.io/os is deprecated in favour of kubernetes.io/os`}

test_kept_as_a_fallback if {
	change := {"workload": {"node_labels": [{"key": "beta.kubernetes.io/os", "field": ""}, {"key": "kubernetes.io/os"}]}}
	said(change) == set()
}

test_current if said({"workload": {"node_labels": [{"key": "kubernetes.io/os", "field": ""}]}}) == set()
