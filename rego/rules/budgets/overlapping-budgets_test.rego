package schedtest.rules.overlapping_budgets_test

import data.schedtest.rules.overlapping_budgets as rule

typical := {"budget": {"overlaps": ["db"], "workloads": 1}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_names_the_other if said({}) == {`covers the same pods as db`}

test_alone if said({"budget": {"overlaps": []}}) == set()

test_only_daemons if said({"budget": {"workloads": 0}}) == set()
