# METADATA
# title: An HPA's scale-down window is under 300s
# description: >-
#   A short dip in load removes replicas that are needed again a moment later.
# custom:
#   fix: >-
#     set behavior.scaleDown.stabilizationWindowSeconds to 300 or more
#   for_each: hpa
#   needs: hpa.spec.behavior
#   blind_to_names: true
package schedtest.rules.hpa_short_scale_down

warn contains {"msg": sprintf("its scale-down window is %ds, under the default of 300s", [window])} if {
	window := input.hpa.spec.behavior.scaleDown.stabilizationWindowSeconds
	window < 300
}
