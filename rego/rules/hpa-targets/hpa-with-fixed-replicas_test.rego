package schedtest.rules.hpa_with_fixed_replicas_test

import data.schedtest.rules.hpa_with_fixed_replicas as rule

typical := {"hpa": {"target": {}}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_fixed if {
	change := {"hpa": {"target": {"written_replicas": 2}}}
	said(change) == {`its target also sets replicas: 2, which each apply restores`}
}

test_omitted if said({}) == set()
