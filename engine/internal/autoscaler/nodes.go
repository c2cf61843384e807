package autoscaler

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// NodeNames names new nodes POOL-N, skipping the names that were ever taken. It remembers how far
// each pool has got.
type NodeNames map[string]int

// Next gives a name that is free.
func (next NodeNames) Next(st *cluster.State, pool string) string {
	for ; ; next[pool]++ {
		if name := pool + "-" + strconv.Itoa(next[pool]); !st.NodeNameTaken(name) {
			return name
		}
	}
}

// ByReason lists nodes by why they stay, given that reason for each name.
func ByReason(why map[string]string) string {
	const shown = 8
	var reasons []string
	names := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(why)) {
		if names[why[name]] == nil {
			reasons = append(reasons, why[name])
		}
		names[why[name]] = append(names[why[name]], name)
	}
	var parts []string
	untold := len(why)
	for _, reason := range reasons[:min(len(reasons), shown)] {
		parts = append(parts, fmt.Sprintf("%s (%s)", Some(names[reason]), reason))
		untold -= len(names[reason])
	}
	if untold > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", untold))
	}
	return strings.Join(parts, "; ")
}
