package schedtest.std.workloads

# pinned holds if the workload's author wrote a nodeName. In a snapshot it only shows where a pod is.
pinned if {
	input.workload.spec.nodeName
	not input.workload.live
}

# field is the path of a field of the pod spec, for a finding.
field(in_spec) := concat(".", [input.workload.spec_path, in_spec])
