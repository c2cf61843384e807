# METADATA
# title: A workload sets replicas beside its HPA
# description: >-
#   Each apply resets the count to the manifest's, whatever the load, until the HPA corrects it.
# custom:
#   fix: >-
#     remove spec.replicas from the workload's manifest; that apply resets the count to 1, so first drop the
#     field from the last applied state too (kubectl apply edit-last-applied), or do it when load is low
#   for_each: hpa
#   blind_to_names: true
package schedtest.rules.hpa_with_fixed_replicas

warn contains {"msg": sprintf("its target also sets replicas: %d, which each apply restores", [replicas])} if {
	replicas := input.hpa.target.written_replicas
}
