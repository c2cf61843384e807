# METADATA
# title: Memory is given in millibytes
# description: >-
#   The suffix m means a thousandth, so 512m is half a byte. The scheduler books next to nothing, and under such
#   a limit the container cannot start.
# custom:
#   fix: >-
#     write Mi or Gi, as in 512Mi
#   for_each: workload
#   needs: workload.tiny_amounts
#   blind_to_names: true
package schedtest.rules.memory_in_millibytes

warn contains {"msg": msg, "field": amount.field} if {
	some amount in input.workload.tiny_amounts
	amount.bytes > 0
	amount.bytes < 65536
	msg := sprintf("its %s %s is %v bytes", [amount.resource, amount.bound, amount.bytes])
}
