// Package clusterautoscaler is the cluster autoscaler, with its default flags, and the cloud
// provider behind it. Upstream paths are those of sigs.k8s.io/cluster-autoscaler, under pkg.
package clusterautoscaler

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// The cluster autoscaler's defaults.
const (
	scanPeriod = 10 * time.Second
	// Pods below expendablePriority neither scale a pool up nor keep a node.
	expendablePriority = -10
	// It stops when more than both of these are unready.
	toleratedUnready        = 3
	toleratedUnreadyPercent = 45

	annotationPrefix = "cluster-autoscaler.kubernetes.io/"
)

// Pool is a pool that the cluster autoscaler sizes. Its nodes are those whose Pool is its Name.
type Pool struct {
	Name     string
	Min, Max int
	BootTime time.Duration
	// Shapes has a new node for each of the pool's zones, or just one. Each is named after the
	// node that it is like, if there is one.
	Shapes []*cluster.NodeSpec
	// made has the nodes that were tried or added. Each scan tries those that are booting again.
	made map[namedShape]*cluster.NodeSpec
}

// newNode is a node that has been asked for.
type newNode struct {
	pool    *Pool         `state:"derived"`
	shape   int           `state:"keyed"`
	readyAt time.Duration `state:"keyed"`
}

// Pool finds a pool that the cluster autoscaler sizes, or gives nil.
func (l *Loop) Pool(name string) *Pool {
	if i := slices.IndexFunc(l.pools, func(pool *Pool) bool { return pool.Name == name }); i >= 0 {
		return l.pools[i]
	}
	return nil
}

// nodeCounts counts a pool's nodes.
type nodeCounts struct {
	// size includes those that are booting.
	size, booting, unready int
}

func (l *Loop) nodeCounts(st *cluster.State, pool *Pool) (c nodeCounts) {
	for _, n := range st.AllNodes() {
		if n.Pool == pool.Name {
			if c.size++; n.Failed {
				c.unready++
			}
		}
	}
	for _, n := range l.booting {
		if n.pool.Name == pool.Name {
			c.size++
			c.booting++
		}
	}
	return c
}

// shapeCounts counts a pool's nodes by shape, with those that are booting.
func (l *Loop) shapeCounts(pool *Pool) []int {
	byShape := make([]int, len(pool.Shapes))
	add := func(n *cluster.NodeSpec) {
		if i := slices.IndexFunc(pool.Shapes, func(shape *cluster.NodeSpec) bool { return shape.Zone() == n.Zone() }); i >= 0 {
			byShape[i]++
		}
	}
	for _, n := range l.host.State().AllNodes() {
		if n.Pool == pool.Name {
			add(n.NodeSpec)
		}
	}
	for _, n := range l.booting {
		if n.pool.Name == pool.Name {
			add(n.pool.Shapes[n.shape])
		}
	}
	return byShape
}

func tooManyUnready(unready, all int) bool {
	return unready > toleratedUnready && unready*100 > all*toleratedUnreadyPercent
}

// halted says why the cluster autoscaler does nothing at all, if that is so: IsClusterHealthy in
// clusterstate/clusterstate.go.
func halted(st *cluster.State) string {
	unready := 0
	for _, n := range st.AllNodes() {
		if n.Failed {
			unready++
		}
	}
	if !tooManyUnready(unready, st.NodeCount()) {
		return ""
	}
	return fmt.Sprintf("the cluster autoscaler has stopped: %d of %d nodes are unready, which is more than %d and more than %d%%",
		unready, st.NodeCount(), toleratedUnready, toleratedUnreadyPercent)
}

// Sync implements loop.Loop. It is RunOnce in core/static_autoscaler.go.
func (l *Loop) Sync(ch choice.Chooser) bool {
	st := l.host.State()
	if l.work = 0; l.drainRounds > 0 {
		return l.drain(ch)
	}
	l.due = st.Now + scanPeriod
	if l.restoreMinimums(ch) {
		return false
	}
	if halted(st) != "" {
		for _, n := range st.AllNodes() {
			n.UnneededSince = cluster.Never
		}
		l.due = cluster.Never
		return false
	}
	scaledUp, nextChange := l.scaleUp(ch)
	if scaledUp {
		return false
	}
	changed, lasts := l.scaleDown(ch)
	if !changed {
		l.due = autoscaler.RoundUp(max(min(nextChange, lasts), st.Now+1), scanPeriod)
	}
	return changed
}

// order asks for nodes of some shapes.
func (l *Loop) order(now time.Duration, pool *Pool, shapes []int) {
	l.booting = slices.Clone(l.booting)
	for _, shape := range shapes {
		l.booting = append(l.booting, newNode{pool, shape, now + pool.BootTime})
	}
	slices.SortFunc(l.booting, func(a, b newNode) int {
		return cmp.Or(cmp.Compare(a.readyAt, b.readyAt), cmp.Compare(a.pool.Name, b.pool.Name), cmp.Compare(a.shape, b.shape))
	})
}

// NextBoot implements autoscaler.NodeAutoscaler.
func (l *Loop) NextBoot() time.Duration {
	if len(l.booting) == 0 {
		return cluster.Never
	}
	return l.booting[0].readyAt
}

// Boot implements autoscaler.NodeAutoscaler.
func (l *Loop) Boot() {
	st := l.host.State()
	names := autoscaler.NodeNames{}
	for ; l.NextBoot() <= st.Now; l.booting = l.booting[1:] {
		next := l.booting[0]
		if outage, lost := st.OutageOf(next.pool.Shapes[next.shape].Object.Labels); lost {
			autoscaler.Announce(l.host, "a new node of pool %s never joins, since %s is lost", next.pool.Name, outage)
			continue
		}
		node := next.pool.newNode(st, next.shape, names)
		if zone := node.Zone(); zone != "" {
			autoscaler.Announce(l.host, "node %s joins in zone %s", node.Name, zone)
		} else {
			autoscaler.Announce(l.host, "node %s joins", node.Name)
		}
		l.host.AddNode(node, next.pool.Shapes[next.shape].Name)
	}
}
