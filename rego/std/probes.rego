package schedtest.std.probes

# advisable holds where a lack of room is news. It is none during an outage or maintenance, under load
# that a step brought about, and where a NodePool that is not simulated may add nodes.
advisable if {
	input.run.at_start
	not input.cluster.has_unknown_pool
}

advisable if {
	input.run.reconfigured
	not input.cluster.has_failed_node
	not input.cluster.has_unknown_pool
}

advisable if input.run.decisive
