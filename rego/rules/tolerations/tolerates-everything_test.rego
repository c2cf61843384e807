package schedtest.rules.tolerates_everything_test

import data.schedtest.rules.tolerates_everything as rule

typical := {"workload": {"controller": "Job", "spec_path": "spec", "spec": {"tolerations": [{"operator": "Exists"}]}}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_no_key if said({}) == {`a toleration with no key tolerates every taint`}

test_key if said({"workload": {"spec": {"tolerations": [{"key": "dedicated"}]}}}) == set()

test_soft if said({"workload": {"spec": {"tolerations": [{"effect": "PreferNoSchedule"}]}}}) == set()

test_daemon if said({"workload": {"controller": "DaemonSet"}}) == set()
