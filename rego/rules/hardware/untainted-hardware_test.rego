package schedtest.rules.untainted_hardware_test

import data.schedtest.rules.untainted_hardware as rule

typical := {"node": {"accelerators": ["nvidia.com/gpu"]}, "cluster": {"nodes": 2, "accelerator_nodes": 1}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_no_taint if said({}) == {`offers nvidia.com/gpu, and no taint keeps other pods away`}

test_soft_taint if {
	change := {"node": {"object": {"spec": {"taints": [{"effect": "PreferNoSchedule"}]}}}}
	said(change) == {`offers nvidia.com/gpu, and no taint keeps other pods away`}
}

test_tainted if said({"node": {"object": {"spec": {"taints": [{"effect": "NoSchedule"}]}}}}) == set()

test_whole_cluster if said({"cluster": {"nodes": 1}}) == set()
