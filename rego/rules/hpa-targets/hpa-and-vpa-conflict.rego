# METADATA
# title: An HPA and a VPA act on the same metric
# description: >-
#   The VPA changes the request that the HPA measures against, so the two chase each other.
# custom:
#   fix: >-
#     leave that resource out of the VPA's controlledResources, set its updateMode to Off, or scale the HPA on
#     another metric
#   for_each: hpa
#   needs: hpa.vpas
#   blind_to_names: true
package schedtest.rules.hpa_and_vpa_conflict

import data.schedtest.std.hpas
import input.hpa

warn contains {"msg": sprintf("scales on %s, which the VPA %s also adjusts", [metric.name, vpa.name])} if {
	some metric in hpas.resource_metrics(hpa.spec.metrics)
	some vpa in hpa.vpas
	vpa.mode != "Off"
	metric.name in vpa.controls
}
