package schedtest.std.workloads_test

import data.schedtest.std.workloads

test_written if workloads.pinned with input.workload as {"spec": {"nodeName": "a"}, "live": false}

test_observed if not workloads.pinned with input.workload as {"spec": {"nodeName": "a"}, "live": true}

test_field if workloads.field("volumes") == "spec.volumes" with input.workload.spec_path as "spec"
