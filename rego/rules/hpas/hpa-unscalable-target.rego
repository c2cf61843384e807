# METADATA
# title: An HPA's target cannot scale
# description: >-
#   That kind has no scale subresource, so the HPA does nothing.
# custom:
#   fix: >-
#     point scaleTargetRef at a Deployment or a StatefulSet, or remove the HPA
#   for_each: hpa
#   blind_to_names: true
package schedtest.rules.hpa_unscalable_target

warn contains {"msg": sprintf("its target is a %s, which cannot scale", [kind])} if {
	kind := input.hpa.spec.scaleTargetRef.kind
	kind in {"CronJob", "DaemonSet", "Job", "Pod", "Service"}
}
