package schedtest.rules.rollout_deadlock_test

import data.schedtest.rules.rollout_deadlock as rule

typical := {
	"run": {"at_start": true},
	"workload": {"rolling_update": {"max_unavailable": 0}, "replicas": 2, "pods": 2, "running": 2},
	"what_if": {"rollout": {"fails": true, "why": []}},
}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_fails if said({}) == {`its next rollout would never finish`}

test_finishes if said({"what_if": {"rollout": {"fails": false}}}) == set()

test_may_stop_a_pod_first if said({"workload": {"rolling_update": {"max_unavailable": 1}}}) == set()

test_short_already if said({"workload": {"running": 1}}) == set()
