package karpenter

import (
	"slices"
	"time"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Rests reports whether Karpenter does nothing up to an instant in any run whose pods all find a node.
func (l *Loop) Rests(until time.Duration) bool {
	st := l.host.State()
	if len(st.Objects(cluster.NodePools)) == 0 {
		return !l.acted
	}
	return l.host.ConsolidatesOnlyAtLimits() && !l.acted && !l.limited && !slices.ContainsFunc(st.Nodes, func(n cluster.Node) bool {
		return !n.Gone && n.Claim != nil && (deleting(&n) || n.Claim.ExpiresAt <= until)
	})
}
