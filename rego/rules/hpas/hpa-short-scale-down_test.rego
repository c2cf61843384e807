package schedtest.rules.hpa_short_scale_down_test

import data.schedtest.rules.hpa_short_scale_down as rule

typical := {"hpa": {"spec": {"behavior": {"scaleDown": {"stabilizationWindowSeconds": 0}}}}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_none if said({}) == {`its scale-down window is 0s, under the default of 300s`}

test_default if said({"hpa": {"spec": {"behavior": {"scaleDown": {"stabilizationWindowSeconds": 300}}}}}) == set()
