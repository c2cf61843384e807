package schedtest.rules.missing_budget_test

import data.schedtest.rules.missing_budget as rule

typical := {"workload": {"scalable": true, "replicas": 2, "pods": 2}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_no_budget if said({}) == {`several replicas, and no PodDisruptionBudget covers them`}

test_budget if said({"workload": {"has_budget": true}}) == set()

test_one_replica if said({"workload": {"replicas": 1}}) == set()
