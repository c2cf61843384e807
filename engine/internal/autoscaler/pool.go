package autoscaler

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// The cluster autoscaler's defaults.
const (
	scanPeriod = 10 * time.Second
	// Pods below expendablePriority neither grow a pool nor keep a node.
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
}

// newNode is a node that has been asked for.
type newNode struct {
	pool    *Pool
	shape   int
	readyAt time.Duration
}

// pools is the cluster autoscaler. Its lists are never changed in place.
type pools struct {
	// list is sorted by name, and booting by time, pool and shape.
	list    []*Pool
	booting []newNode
	due     time.Duration
	// calmAt is when nodes may be removed again, after growth or a failed drain.
	calmAt time.Duration
	// drainRounds is how many more rounds of eviction the node that is being drained gets.
	drainRounds int
}

// AddPool puts a pool under the cluster autoscaler, in place of any of that name.
func (a *Autoscalers) AddPool(pool Pool) {
	p := &a.pools
	p.list = append(slices.DeleteFunc(slices.Clone(p.list), func(old *Pool) bool { return old.Name == pool.Name }), &pool)
	slices.SortFunc(p.list, func(a, b *Pool) int { return cmp.Compare(a.Name, b.Name) })
}

// Pool finds a pool that the cluster autoscaler sizes, or gives nil.
func (a *Autoscalers) Pool(name string) *Pool { return a.pools.named(name) }

// AddNodes gives a pool more nodes at once, in the zones that have fewest.
func (a *Autoscalers) AddNodes(env Env, name string, nodes int) {
	pool, names := a.Pool(name), namer{}
	for _, shape := range balancedShapes(a.pools.census(env.State(), pool), zonePreference(pool, choice.First{}), nodes) {
		env.AddNode(names.node(env.State(), pool, shape), pool.Shapes[shape].Name)
	}
}

func (p *pools) named(name string) *Pool {
	if i := slices.IndexFunc(p.list, func(pool *Pool) bool { return pool.Name == name }); i >= 0 {
		return p.list[i]
	}
	return nil
}

// census counts a pool's nodes.
type census struct {
	// size includes those that are booting, and so does byShape.
	size, booting, unready int
	byShape                []int
}

func (p *pools) census(st *cluster.State, pool *Pool) census {
	c := census{byShape: make([]int, len(pool.Shapes))}
	add := func(n *cluster.NodeSpec) {
		c.size++
		if i := slices.IndexFunc(pool.Shapes, func(shape *cluster.NodeSpec) bool { return shape.Zone() == n.Zone() }); i >= 0 {
			c.byShape[i]++
		}
	}
	for _, n := range st.AllNodes() {
		if n.Pool == pool.Name {
			add(n.NodeSpec)
			c.unready += int(flag(n.Failed))
		}
	}
	for _, n := range p.booting {
		if n.pool.Name == pool.Name {
			add(n.pool.Shapes[n.shape])
			c.booting++
		}
	}
	return c
}

func tooManyUnready(unready, all int) bool {
	return unready > toleratedUnready && unready*100 > all*toleratedUnreadyPercent
}

// halted says why the cluster autoscaler does nothing at all, if that is so.
func halted(st *cluster.State) string {
	unready := 0
	for _, n := range st.AllNodes() {
		unready += int(flag(n.Failed))
	}
	if !tooManyUnready(unready, st.NodeCount()) {
		return ""
	}
	return fmt.Sprintf("the cluster autoscaler has stopped: %d of %d nodes are unready, which is more than %d and more than %d%%",
		unready, st.NodeCount(), toleratedUnready, toleratedUnreadyPercent)
}

// scan is one loop of the cluster autoscaler. It reports whether it changed the cluster.
func (p *pools) scan(env Env, ch choice.Chooser) bool {
	st := env.State()
	if p.drainRounds > 0 {
		return p.drain(env, ch)
	}
	p.due = st.Now + scanPeriod
	if p.restoreMinimums(env, ch) {
		return false
	}
	if halted(st) != "" {
		for _, n := range st.AllNodes() {
			n.UnneededSince = cluster.Never
		}
		p.due = cluster.Never
		return false
	}
	grew, ripeAt := p.grow(env, ch)
	if grew {
		return false
	}
	changed, lasts := p.shrink(env, ch)
	if !changed {
		p.due = roundUp(max(min(ripeAt, lasts), st.Now+1), scanPeriod)
	}
	return changed
}

// order asks for nodes of some shapes.
func (p *pools) order(now time.Duration, pool *Pool, shapes []int) {
	p.booting = slices.Clone(p.booting)
	for _, shape := range shapes {
		p.booting = append(p.booting, newNode{pool, shape, now + pool.BootTime})
	}
	slices.SortFunc(p.booting, func(a, b newNode) int {
		return cmp.Or(cmp.Compare(a.readyAt, b.readyAt), cmp.Compare(a.pool.Name, b.pool.Name), cmp.Compare(a.shape, b.shape))
	})
}

func (p *pools) nextBoot() time.Duration {
	if len(p.booting) == 0 {
		return cluster.Never
	}
	return p.booting[0].readyAt
}

func (p *pools) boot(env Env) bool {
	st := env.State()
	names := namer{}
	for ; p.nextBoot() <= st.Now; p.booting = p.booting[1:] {
		next := p.booting[0]
		node := names.node(st, next.pool, next.shape)
		if zone := node.Zone(); zone != "" {
			eventf(env, "node %s joins in zone %s", node.Name, zone)
		} else {
			eventf(env, "node %s joins", node.Name)
		}
		env.AddNode(node, next.pool.Shapes[next.shape].Name)
	}
	return true
}

// namer names new nodes POOL-N, skipping the names that were ever taken. It remembers how far
// each pool has got.
type namer map[string]int

func (next namer) node(st *cluster.State, pool *Pool, shape int) *cluster.NodeSpec {
	for ; ; next[pool.Name]++ {
		if name := fmt.Sprintf("%s-%d", pool.Name, next[pool.Name]); !st.NodeNameTaken(name) {
			return renamed(pool.Shapes[shape], name)
		}
	}
}

func renamed(shape *cluster.NodeSpec, name string) *cluster.NodeSpec {
	node := *shape.Object
	node.Name, node.Labels = name, maps.Clone(node.Labels)
	if node.Labels[corev1.LabelHostname] == shape.Name {
		node.Labels[corev1.LabelHostname] = name
	}
	return shape.With(&node)
}

// ExplainPools says why each pool does not grow for the pods that are pending, and why it keeps its nodes.
func (a *Autoscalers) ExplainPools(env Env) []string {
	p := &a.pools
	if len(p.list) == 0 {
		return nil
	}
	if why := halted(env.State()); why != "" {
		return []string{why}
	}
	return append(p.explainGrowth(env), p.explainShrinking(env)...)
}

func (p *pools) appendKey(key []byte) []byte {
	if len(p.list) == 0 {
		return key
	}
	key = appendInts(key, int64(p.due), int64(p.calmAt), int64(p.drainRounds), int64(len(p.booting)))
	for _, n := range p.booting {
		key = appendInts(key, int64(slices.Index(p.list, p.named(n.pool.Name))), int64(n.shape), int64(n.readyAt))
	}
	return key
}
