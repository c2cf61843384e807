package schedtest.std.probes_test

import data.schedtest.std.probes

test_at_the_start if probes.advisable with input as {"run": {"at_start": true}}

test_after_a_change if probes.advisable with input as {"run": {"reconfigured": true}}

test_after_a_drain if not probes.advisable with input as {"run": {}}

test_in_an_outage if not probes.advisable with input as {"run": {"reconfigured": true}, "cluster": {"has_failed_node": true}}

test_with_an_autoscaler if probes.advisable with input as {"run": {"at_start": true}, "cluster": {"autoscaled": true}}

test_with_an_unknown_pool if not probes.advisable with input as {"run": {"at_start": true}, "cluster": {"has_unknown_pool": true}}

test_for_the_verdict if probes.advisable with input as {"run": {"decisive": true}, "cluster": {"has_unknown_pool": true}}
