package schedtest.rules.missing_requests_test

import data.schedtest.rules.missing_requests as rule

typical := {"workload": {"containers": [{"name": "app", "requested": []}], "pod_requested": [], "pods": 1, "spec_path": "spec"}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_nothing if said({}) == {`requests no cpu and no memory`}

test_one_of_two if {
	change := {"workload": {"containers": [{"name": "app", "requested": ["cpu", "memory"]}, {"name": "log", "requested": ["cpu"]}]}}
	said(change) == {`the container log requests no memory`}
}

test_both if said({"workload": {"containers": [{"name": "app", "requested": ["cpu", "memory"]}]}}) == set()

test_by_the_pod if said({"workload": {"pod_requested": ["cpu", "memory"]}}) == set()

test_no_pods if said({"workload": {"pods": 0}}) == set()

test_helm_hook if said({"workload": {"annotations": {"helm.sh/hook": "pre-upgrade"}}}) == set()

test_argo_hook if said({"workload": {"annotations": {"argocd.argoproj.io/hook": "PreSync"}}}) == set()
