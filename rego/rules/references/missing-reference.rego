# METADATA
# title: An object names another that does not exist
# description: >-
#   A missing PriorityClass, RuntimeClass or ServiceAccount refuses the pod. A missing claim, volume or
#   StorageClass leaves it Pending. A missing ConfigMap or Secret keeps it from starting.
#   An autoscaler with no target does nothing.
# custom:
#   fix: >-
#     correct the name, or add the object to the manifests or the cluster
#   for_each: [workload, claim, hpa, vpa]
#   needs: [workload.missing_references, claim.missing_references, hpa.missing_references, vpa.missing_references]
#   blind_to_names: true
package schedtest.rules.missing_reference

import input.claim
import input.workload

warn contains {"msg": msg, "field": ref.field, "why": ref.why} if {
	some ref in missing
	not [ref.kind, ref.name] in implicit
	msg := sprintf("the %s %q does not exist%s", [ref.kind, ref.name, ref.suggestion])
}

implicit := {
	["ServiceAccount", "default"],
	["PriorityClass", "system-cluster-critical"],
	["PriorityClass", "system-node-critical"],
}

missing contains ref if {
	some ref in workload.missing_references
	not made_elsewhere(ref)
	not left_out_of_dump(ref)
}

missing contains ref if {
	some ref in claim.missing_references
	not left_out_of_dump(ref)
}

missing contains ref if {
	some ref in input.hpa.missing_references
	not custom_target_in_dump(input.hpa.live, ref)
}

missing contains ref if {
	some ref in input.vpa.missing_references
	not custom_target_in_dump(input.vpa.live, ref)
}

# Snapshots hold no ServiceAccounts, so one is missed only where the manifests bring their own.
made_elsewhere(ref) if {
	ref.kind == "ServiceAccount"
	true in {workload.live, ref.kind_in_namespace == false}
}

# Secrets and ConfigMaps often come from elsewhere, so one is missed only beside an unused one of a like name.
made_elsewhere(ref) if {
	ref.kind in {"ConfigMap", "Secret"}
	ref.suggestion == ""
}

# A dump often leaves whole kinds out, and what runs in it shows that they exist.
left_out_of_dump(ref) if {
	workload.live
	workload.running > 0
	ref.kind != "Deployment"
	true in {ref.kind == "PriorityClass", ref.kind_in_cluster == false}
}

left_out_of_dump(ref) if {
	claim.live
	ref.kind == "PersistentVolume"
	not ref.kind_in_cluster
}

# A dump seldom holds the custom kinds that its autoscalers point at.
custom_target_in_dump(true, ref) if contains(ref.group, ".")
