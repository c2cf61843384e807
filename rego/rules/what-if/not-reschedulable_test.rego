package schedtest.rules.not_reschedulable_test

import data.schedtest.rules.not_reschedulable as rule

typical := {"run": {"at_start": true}, "workload": {"controller": "Job"}, "what_if": {"eviction": {"fails": true, "why": []}}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_fails if said({}) == {`runs now, but a pod that is evicted could not be placed again`}

test_placed_again if said({"what_if": {"eviction": {"fails": false}}}) == set()

test_daemon if said({"workload": {"controller": "DaemonSet"}}) == set()
