package schedtest.rules.node_name_test

import data.schedtest.rules.node_name as rule

typical := {"workload": {"spec": {"nodeName": "a"}, "spec_path": "spec", "bare": true}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_written if said({}) == {`nodeName: a skips the scheduler`}

test_shown_by_a_snapshot if said({"workload": {"live": true}}) == set()
