package schedtest.rules.single_node_test

import data.schedtest.rules.single_node as rule

typical := {"workload": {"scalable": true, "replicas": 2, "running": 2, "only_node": "a", "other_node_open": true}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_names_the_node if said({}) == {`all 2 replicas run on the node a`}

test_one_replica if said({"workload": {"running": 1}}) == set()

test_cluster_of_one_node if said({"workload": {"other_node_open": false}}) == set()
