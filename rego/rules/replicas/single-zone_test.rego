package schedtest.rules.single_zone_test

import data.schedtest.rules.single_zone as rule

typical := {"workload": {"scalable": true, "replicas": 2, "running": 2, "only_zone": "a", "other_zone_open": true}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_names_the_zone if said({}) == {`all 2 replicas run in the zone a`}

test_one_replica if said({"workload": {"running": 1}}) == set()

test_cluster_of_one_zone if said({"workload": {"other_zone_open": false}}) == set()
