package schedtest.std.hpas_test

import data.schedtest.std.hpas

test_pod_and_container if {
	hpas.resource_metrics([{"resource": {"name": "cpu"}}, {"containerResource": {"name": "memory"}}]) == [{"name": "cpu"}, {"name": "memory"}]
}

test_external if hpas.resource_metrics([{"external": {}}]) == []
