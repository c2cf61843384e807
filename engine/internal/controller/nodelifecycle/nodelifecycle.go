// Package nodelifecycle taints the nodes that are cordoned or have failed. It follows
// pkg/controller/nodelifecycle/node_lifecycle_controller.go.
package nodelifecycle

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/node/topology"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// The node controller's defaults.
const (
	taintEvery       = 10 * time.Second
	taintSlowlyEvery = 100 * time.Second
	largeZone        = 50
	unhealthyPercent = 55
)

// Loop gives failed nodes their NoExecute taint, at each zone's pace.
type Loop struct {
	st           *cluster.State `state:"derived"`
	nodesChanged bool           `state:"keyed"`
	// zones has a limiter for each zone that has a failed node, or has just had one.
	zones map[string]zoneLimiter `state:"keyed"`
}

// New makes the loop for an empty cluster.
func New(host loop.Host) *Loop { return &Loop{st: host.State()} }

// Clone implements loop.Loop.
func (l *Loop) Clone(host loop.Host) loop.Loop {
	return &Loop{st: host.State(), nodesChanged: l.nodesChanged, zones: maps.Clone(l.zones)}
}

// AppendKey implements loop.Loop.
func (l *Loop) AppendKey(key []byte) []byte {
	key = loop.AppendInts(loop.AppendFlags(key, l.nodesChanged), len(l.zones))
	if len(l.zones) == 0 {
		return key
	}
	for _, zone := range slices.Sorted(maps.Keys(l.zones)) {
		key = loop.AppendInts(loop.AppendStrings(key, zone), l.zones[zone].every, max(l.zones[zone].next, l.st.Now))
	}
	return key
}

// RemembersZones reports whether the key holds the name of a zone.
func (l *Loop) RemembersZones() bool { return len(l.zones) > 0 }

// Observe implements loop.Loop.
func (l *Loop) Observe(c *cluster.Change) {
	l.nodesChanged = l.nodesChanged || c.Kind == cluster.NodeChanged
}

// AdvanceTo implements loop.Loop.
func (l *Loop) AdvanceTo(now time.Duration) { l.nodesChanged = l.nodesChanged || l.NextTimer() <= now }

// zoneLimiter paces the NoExecute taints of one zone.
type zoneLimiter struct {
	// every is zero where tainting has stopped.
	every, next time.Duration `state:"keyed"`
}

type zoneHealth struct {
	nodes, failed int
	// waiting has the failed nodes with no NoExecute taint yet that failed earliest.
	waiting []cluster.NodeID
}

func (z *zoneHealth) pace() time.Duration {
	switch partly := z.failed < z.nodes && z.failed > 2 && z.failed*100 >= z.nodes*unhealthyPercent; {
	case !partly:
		return taintEvery
	case z.nodes > largeZone:
		return taintSlowlyEvery
	default:
		return 0
	}
}

func healthTaint(t corev1.Taint) bool {
	return t.Key == corev1.TaintNodeUnreachable || t.Key == corev1.TaintNodeNotReady
}

func evictingHealthTaint(t corev1.Taint) bool {
	return healthTaint(t) && t.Effect == corev1.TaintEffectNoExecute
}

func (l *Loop) zoneHealths() (zones map[string]*zoneHealth, failed int) {
	for _, n := range l.st.AllNodes() {
		if n.Failed {
			failed++
		}
	}
	if failed == 0 {
		return nil, 0
	}
	zones = map[string]*zoneHealth{}
	for id, n := range l.st.AllNodes() {
		key := topology.GetZoneKey(n.Object)
		if zones[key] == nil {
			zones[key] = &zoneHealth{}
		}
		z := zones[key]
		if z.nodes++; !n.Failed {
			continue
		}
		if z.failed++; slices.ContainsFunc(n.Object.Spec.Taints, evictingHealthTaint) {
			continue
		}
		if len(z.waiting) == 0 || n.FailedAt < l.st.Nodes[z.waiting[0]].FailedAt {
			z.waiting = []cluster.NodeID{id}
		} else if n.FailedAt == l.st.Nodes[z.waiting[0]].FailedAt {
			z.waiting = append(z.waiting, id)
		}
	}
	return zones, failed
}

// Sync follows handleDisruption and doNoExecuteTaintingPass. With every node down the control
// plane blames itself, and lifts all the taints.
func (l *Loop) Sync(ch choice.Chooser) bool {
	if !l.nodesChanged {
		return false
	}
	l.nodesChanged = false
	zones, failed := l.zoneHealths()
	allDown := failed > 0 && failed == l.st.NodeCount()
	for id, n := range l.st.AllNodes() {
		if allDown && slices.ContainsFunc(n.Object.Spec.Taints, evictingHealthTaint) {
			EditNode(l.st, id, func(node *corev1.Node) { node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, evictingHealthTaint) })
		}
	}
	for _, key := range slices.Sorted(maps.Keys(zones)) {
		z, limiter := zones[key], l.limiter(key)
		every := z.pace()
		if allDown {
			every = 0
		}
		if every != limiter.every {
			// A new limiter starts with a token only if the old one had one.
			if limiter.every == 0 || limiter.next > l.st.Now {
				limiter.next = l.st.Now + every
			}
			limiter.every = every
		}
		if every > 0 && len(z.waiting) > 0 && limiter.next <= l.st.Now {
			limiter.next = l.st.Now + every
			id := ch.Node(l.st, choice.Tie{Kind: choice.NodeOrder, What: "tainted NoExecute first"}, z.waiting)
			EditNode(l.st, id, func(node *corev1.Node) {
				node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute})
			})
		}
		if z.failed > 0 || limiter.next > l.st.Now {
			if l.zones == nil {
				l.zones = map[string]zoneLimiter{}
			}
			l.zones[key] = limiter
		} else {
			delete(l.zones, key)
		}
	}
	return true
}

func (l *Loop) limiter(zone string) zoneLimiter {
	if limiter, known := l.zones[zone]; known {
		return limiter
	}
	return zoneLimiter{every: taintEvery, next: l.st.Now}
}

// NextTimer implements loop.Loop.
func (l *Loop) NextTimer() time.Duration {
	next := cluster.Never
	zones, _ := l.zoneHealths()
	for key, z := range zones {
		if limiter := l.limiter(key); limiter.every > 0 && len(z.waiting) > 0 {
			next = min(next, limiter.next)
		}
	}
	return next
}
