package schedtest.rules.hpa_and_vpa_conflict_test

import data.schedtest.rules.hpa_and_vpa_conflict as rule

typical := {"hpa": {"spec": {"metrics": [{"resource": {"name": "cpu"}}]}, "vpas": [{"name": "web", "mode": "Auto", "controls": ["cpu"]}]}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_same_metric if said({}) == {`scales on cpu, which the VPA web also adjusts`}

test_only_recommends if said({"hpa": {"vpas": [{"name": "web", "mode": "Off", "controls": ["cpu"]}]}}) == set()

test_other_resource if said({"hpa": {"vpas": [{"name": "web", "mode": "Auto", "controls": ["memory"]}]}}) == set()
