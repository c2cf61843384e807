# METADATA
# title: Requests are far from usage
# description: >-
#   A request below the P95 of usage overfills nodes. One above twice the P99 books capacity that nobody uses.
# custom:
#   fix: >-
#     request the proposed amount: the P95 of CPU, or the P99 of memory, plus 15%
#   for_each: workload
#   needs: workload.usage
#   blind_to_names: true
package schedtest.rules.right_sizing

import input.workload

warn contains {"msg": message(usage), "field": field, "why": why} if {
	true in {input.run.at_end, input.run.decisive}
	some usage in workload.usage
	misfit(usage)
	field := sprintf("%s.containers[0].resources.requests[%s]", [workload.spec_path, usage.resource])
	why := array.concat([sprintf("usage per pod, over %s of virtual time", [usage.over])], saving(usage))
}

# CPU can be throttled and memory cannot, so memory is sized by the higher percentile.
basis(usage) := {"cpu": usage.p95, "memory": usage.p99}[usage.resource]

proposal(usage) := max([1, ceil((basis(usage) * 115) / 100)])

misfit(usage) if usage.request < basis(usage)

# An HPA keeps usage below the request on purpose.
misfit(usage) if {
	usage.request > max([2 * usage.p99, proposal(usage)])
	not workload.has_hpa
}

unit := {"cpu": "m", "memory": "Mi"}

message(usage) := sprintf(
	"requests %[1]d%[5]s of %[6]s, and uses %[2]d%[5]s at P95 and %[3]d%[5]s at P99; try %[4]d%[5]s",
	[usage.request, usage.p95, usage.p99, proposal(usage), unit[usage.resource], usage.resource],
)

saving(usage) := [sprintf("that would free %d%s of %s over %d running %s%s", args)] if {
	freed := usage.request - proposal(usage)
	freed * workload.running > 0
	pods := {true: "pod", false: "pods"}[workload.running == 1]
	args := [freed * workload.running, unit[usage.resource], usage.resource, workload.running, pods, worth(usage, freed)]
} else := []

worth(usage, freed) := sprintf(", worth about %d a month at the nodes' prices", [amount]) if {
	amount := round(freed * workload.unit_prices[usage.resource])
	amount > 0
} else := ""
