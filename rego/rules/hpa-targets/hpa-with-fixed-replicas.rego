# METADATA
# title: A workload sets replicas beside its HPA
# description: >-
#   Each apply resets the count to the manifest's, whatever the load, until the HPA corrects it.
# custom:
#   fix: >-
#     remove spec.replicas from the workload's manifest
#   for_each: hpa
#   blind_to_names: true
package schedtest.rules.hpa_with_fixed_replicas

warn contains {"msg": sprintf("its target also sets replicas: %d, which each apply restores", [replicas])} if {
	replicas := input.hpa.target.written_replicas
}
