package schedtest.rules.hpa_without_request_test

import data.schedtest.rules.hpa_without_request as rule

typical := {"hpa": {
	"spec": {"metrics": [{"resource": {"name": "cpu", "target": {"averageUtilization": 80}}}]},
	"target": {"containers": [{"name": "log", "requested": []}], "pod_requested": []},
}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_sidecar if said({}) == {`targets cpu utilization, but the container log requests no cpu`}

test_average_value if {
	change := {"hpa": {"spec": {"metrics": [{"resource": {"name": "cpu", "target": {"averageValue": "1"}}}]}}}
	said(change) == set()
}

test_requested if said({"hpa": {"target": {"containers": [{"name": "log", "requested": ["cpu"]}]}}}) == set()

test_requested_by_the_pod if said({"hpa": {"target": {"pod_requested": ["cpu"]}}}) == set()

test_another_container if {
	change := {"hpa": {"spec": {"metrics": [{"containerResource": {"name": "cpu", "container": "app", "target": {"averageUtilization": 80}}}]}}}
	said(change) == set()
}
