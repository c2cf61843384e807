package schedtest.rules.hpa_unscalable_target_test

import data.schedtest.rules.hpa_unscalable_target as rule

typical := {"hpa": {"spec": {"scaleTargetRef": {"kind": "DaemonSet"}}}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_daemon if said({}) == {`its target is a DaemonSet, which cannot scale`}

test_deployment if said({"hpa": {"spec": {"scaleTargetRef": {"kind": "Deployment"}}}}) == set()
