package schedtest.rules.right_sizing_test

import data.schedtest.rules.right_sizing as rule

typical := {"run": {"at_end": true, "decisive": false}, "workload": {"spec_path": "spec"}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_too_much if {
	change := {"workload": {"usage": [{"resource": "cpu", "request": 1000, "p95": 200, "p99": 300, "over": "1h"}]}}
	said(change) == {`requests 1000m of cpu, and uses 200m at P95 and 300m at P99; try 230m`}
}

test_too_little if {
	change := {"workload": {"usage": [{"resource": "cpu", "request": 100, "p95": 200, "p99": 300, "over": "1h"}]}}
	said(change) == {`requests 100m of cpu, and uses 200m at P95 and 300m at P99; try 230m`}
}

test_about_right if {
	change := {"workload": {"usage": [{"resource": "cpu", "request": 250, "p95": 200, "p99": 300, "over": "1h"}]}}
	said(change) == set()
}

test_memory_by_p99 if {
	change := {"workload": {"usage": [{"resource": "memory", "request": 250, "p95": 200, "p99": 300, "over": "1h"}]}}
	said(change) == {`requests 250Mi of memory, and uses 200Mi at P95 and 300Mi at P99; try 345Mi`}
}

test_kept_low_by_an_hpa if {
	change := {"workload": {"has_hpa": true, "usage": [{"resource": "cpu", "request": 1000, "p95": 200, "p99": 300, "over": "1h"}]}}
	said(change) == set()
}

why(workload) := [finding.why | some finding in findings][0] if {
	usage := [{"resource": "cpu", "request": 1230, "p95": 200, "p99": 300, "over": "1h"}]
	findings := rule.warn with input as object.union_n([typical, {"workload": {"usage": usage}}, {"workload": workload}])
}

test_saving if why({"running": 2})[1] == "that would free 2000m of cpu over 2 running pods"

test_saving_in_money if {
	said := why({"running": 1, "unit_prices": {"cpu": 0.01825}})[1]
	said == "that would free 1000m of cpu over 1 running pod, worth about 18 a month at the nodes' prices"
}
