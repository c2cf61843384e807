package karpenter

import (
	"slices"
	"time"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// consolidates reports whether a pass of disruption looks for more than drift. A pool that is over
// a limit does not get back the nodes that it gives up, so a check must not count on them.
func (l *Loop) consolidates() bool {
	return !l.host.ConsolidatesOnlyAtLimits() || l.limited || l.exceedsLimit()
}

func (l *Loop) exceedsLimit() bool {
	c, s := l.config(), &scheduler{used: map[*pool][]int64{}}
	for _, n := range l.host.State().AllNodes() {
		p := c.poolOf(n.NodeSpec)
		if p == nil || len(p.limits) == 0 || deleting(n) {
			continue
		}
		s.spend(p, (&nodeInfo{spec: n.NodeSpec, instanceType: p.typeOf(n.NodeSpec)}).capacityOf)
		for i, limit := range p.limits {
			if s.used[p][i] > limit.Value {
				return true
			}
		}
	}
	return false
}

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
