package schedtest.rules.hpa_max_does_not_fit_test

import data.schedtest.rules.hpa_max_does_not_fit as rule

typical := {
	"run": {"at_start": true},
	"hpa": {"spec": {"maxReplicas": 9}, "target": {"replicas": 2}},
	"what_if": {"max_replicas": {"fails": true, "why": []}},
}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_fails if said({}) == {`its maximum of 9 replicas does not fit`}

test_fits if said({"what_if": {"max_replicas": {"fails": false}}}) == set()

test_scaled_to_zero if said({"hpa": {"target": {"replicas": 0}}}) == set()

test_at_zero_under_keda if {
	change := {"hpa": {"target": {"replicas": 0}, "labels": {"app.kubernetes.io/managed-by": "keda-operator"}}}
	count(said(change)) == 1
}

test_scaled_job if {
	job := object.union(object.remove(typical, ["hpa"]), {"workload": {"max_jobs": 7}})
	{finding.msg | some finding in rule.warn} == {`its maximum of 7 Jobs does not fit`} with input as job
}
