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
