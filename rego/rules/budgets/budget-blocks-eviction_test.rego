package schedtest.rules.budget_blocks_eviction_test

import data.schedtest.rules.budget_blocks_eviction as rule

typical := {"budget": {"spec": {"minAvailable": 2}, "workloads": 1, "pods": 2, "missing_pods": 0, "expected_pods": 2, "desired_healthy": 2}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_none_to_spare if said({}) == {`minAvailable: 2 allows no eviction, even with 2 of 2 pods healthy`}

test_one_to_spare if said({"budget": {"pods": 3}}) == set()

test_one_to_come if said({"budget": {"missing_pods": 1}}) == set()

test_no_pods if said({"budget": {"workloads": 0, "pods": 0}}) == set()
