# METADATA
# title: A spread or affinity selector matches no pod
# description: >-
#   Spread and anti-affinity that count no pod do nothing, and required affinity to no pod leaves this one
#   Pending.
# custom:
#   fix: >-
#     make the labelSelector match the pods' labels; affinity looks only in the pod's own namespace unless it
#     names others
#   for_each: workload
#   needs: workload.unmatched_selectors
#   blind_to_names: true
package schedtest.rules.selector_matches_no_pod

warn contains {"msg": message(term), "field": term.field} if some term in input.workload.unmatched_selectors

message(term) := sprintf("its %s has no labelSelector, so it matches no pod", [term.use]) if term.selector == ""

message(term) := sprintf("the selector %s of its %s matches no pod", [term.selector, term.use]) if term.selector != ""
