package karpenter

import (
	"slices"
	"time"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Rests reports whether only a Pending pod could have made it act by some instant, wherever the pods are.
func (l *Loop) Rests(until time.Duration) bool {
	st := l.host.State()
	return len(st.Objects(cluster.NodePools)) == 0 && !l.acted || l.host.ConsolidatesOnlyAtLimits() && !l.acted && !l.limited &&
		!slices.ContainsFunc(st.Nodes, func(n cluster.Node) bool {
			return !n.Gone && n.Claim != nil && (deleting(&n) || n.Claim.ExpiresAt <= until)
		})
}
