package schedtest.std.objects

# is holds if an expander's input has that API group and kind.
is(group, kind) if {
	input.object.kind == kind
	startswith(input.object.apiVersion, concat("", [group, "/"]))
}

# merge joins objects at any depth. Where they differ, the later one wins.
merge(objects) := object.union_n(objects)

# patch_containers merges each patch into the container of its name, or adds it as a new one.
patch_containers(containers, patches) := array.concat(patched, added) if {
	patched := [merge(array.concat([container], [patch | some patch in patches; patch.name == container.name])) |
		some container in containers
	]
	added := [patch | some patch in patches; not patch.name in {container.name | some container in containers}]
}

# workload is an apps/v1 object that selects its pods by those labels, and adds them to its template.
workload(kind, name, labels, spec) := {
	"apiVersion": "apps/v1",
	"kind": kind,
	"metadata": {"name": name},
	"spec": merge([spec, {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}}}]),
}

# not_replicas exempts a workload whose pods work together, and do not stand in for each other, from
# the rules about availability.
not_replicas(made) := merge([made, {"metadata": {"annotations": {
	"sched-test/ignore": "missing-budget,single-node,single-zone",
}}}])
