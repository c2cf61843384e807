package schedtest.rules.memory_in_millibytes_test

import data.schedtest.rules.memory_in_millibytes as rule

typical := {"workload": {}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_millibytes if {
	change := {"workload": {"tiny_amounts": [{"resource": "memory", "bound": "limit", "field": "", "bytes": 0.512}]}}
	said(change) == {`its memory limit is 0.512 bytes`}
}

test_no_unit if {
	change := {"workload": {"tiny_amounts": [{"resource": "memory", "bound": "limit", "field": "", "bytes": 512}]}}
	said(change) == {`its memory limit is 512 bytes`}
}

test_small_on_purpose if {
	change := {"workload": {"tiny_amounts": [{"resource": "memory", "bound": "limit", "field": "", "bytes": 524288}]}}
	said(change) == set()
}

test_zero if {
	change := {"workload": {"tiny_amounts": [{"resource": "memory", "bound": "limit", "field": "", "bytes": 0}]}}
	said(change) == set()
}
