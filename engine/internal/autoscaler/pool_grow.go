package autoscaler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

const (
	// The autoscaler waits for more while all pending pods are newer than this.
	pendingGrace    = 2 * time.Second
	gpuPendingGrace = 30 * time.Second
	delayAfterAdd   = 10 * time.Minute
	mostNodesAtOnce = 1000

	gpu = "nvidia.com/gpu"
)

// restoreMinimums stands for the cloud provider, which replaces the nodes that a pool lacks.
func (p *pools) restoreMinimums(env Env, ch choice.Chooser) (ordered bool) {
	for _, pool := range p.list {
		c := p.census(env.State(), pool)
		if c.size >= pool.Min {
			continue
		}
		p.order(env.State().Now, pool, balancedShapes(c, zonePreference(pool, ch), pool.Min-c.size))
		eventf(env, "pool %s grows from %d to %d, its minimum", pool.Name, c.size, pool.Min)
		ordered = true
	}
	return ordered
}

// zonePreference orders a pool's shapes, for when zones have equally many nodes.
func zonePreference(pool *Pool, ch choice.Chooser) []int {
	order := make([]int, len(pool.Shapes))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(pool.Shapes[a].Zone(), pool.Shapes[b].Zone()) })
	for i := 0; i < len(order)-1; i++ {
		var names []string
		for _, shape := range order[i:] {
			names = append(names, "zone "+pool.Shapes[shape].Zone())
		}
		pick := i + ch.Option(choice.Tie{Kind: choice.Other, What: "where pool " + pool.Name + " grows sooner"}, names)
		shape := order[pick]
		order = slices.Insert(slices.Delete(order, pick, pick+1), i, shape)
	}
	return order
}

// balancedShapes deals new nodes, each to the zone that has fewest.
func balancedShapes(c census, preference []int, nodes int) []int {
	shapes := make([]int, nodes)
	for i := range shapes {
		shapes[i] = emptiestFirst(preference, c.byShape)[0]
		c.byShape[shapes[i]]++
	}
	return shapes
}

func emptiestFirst(preference, nodes []int) []int {
	return slices.SortedStableFunc(slices.Values(preference), func(a, b int) int { return cmp.Compare(nodes[a], nodes[b]) })
}

// demand is the pending pods that no node has room for, even among those that are booting.
type demand struct {
	// trial has the booting nodes, with the pods that they will take.
	trial *cluster.State
	pods  []cluster.PodID
	// ripeAt is when a pod that is too new will count.
	ripeAt time.Duration
}

func (p *pools) demand(env Env, why *account) demand {
	st := env.State()
	d := demand{trial: st, ripeAt: cluster.Never}
	var expendable, delayed int
	for id, pod := range st.AllPods() {
		if !pod.Pending() || pod.Pinned != cluster.NoNode || pod.Nominated != cluster.NoNode || !env.Queued(st, id) {
			continue
		}
		// Upstream too goes on without an annotation that is no duration.
		delay, _ := time.ParseDuration(pod.Template.Pod.Annotations[annotationPrefix+"pod-scale-up-delay"])
		switch {
		case pod.Template.Priority < expendablePriority:
			expendable++
		case st.Now-pod.Created < delay:
			delayed++
			d.ripeAt = min(d.ripeAt, st.Now+min(delay-(st.Now-pod.Created), cluster.Never-st.Now))
		default:
			d.pods = append(d.pods, id)
		}
	}
	if expendable > 0 {
		why.addf("no pool grows for %s with a priority below %d", count{expendable, "pending pod"}, expendablePriority)
	}
	if delayed > 0 {
		why.addf("no pool grows for %s before %s, by the annotation pod-scale-up-delay", count{delayed, "pending pod"}, span(d.ripeAt))
	}
	slices.SortFunc(d.pods, func(a, b cluster.PodID) int {
		return cmp.Or(cmp.Compare(st.Pods[b].Template.Priority, st.Pods[a].Template.Priority), largestFirst(st, a, b))
	})
	if len(d.pods) > 0 && len(p.booting) > 0 {
		p.awaitBooting(env, &d)
	}
	return d
}

func (p *pools) awaitBooting(env Env, d *demand) {
	pack := newPacker(env, d.trial)
	for _, n := range p.booting {
		pack.nodes = append(pack.nodes, pack.start(n.pool, n.shape))
	}
	d.trial, d.pods = pack.st, slices.DeleteFunc(d.pods, pack.place)
}

// graceEnd is when the oldest of the pods has been pending long enough to act on.
func (d *demand) graceEnd() time.Duration {
	oldest, oldestGPU := cluster.Never, cluster.Never
	for _, id := range d.pods {
		p := &d.trial.Pods[id]
		if oldest = min(oldest, p.Created); p.Template.Requests.Of(gpu) > 0 {
			oldestGPU = min(oldestGPU, p.Created)
		}
	}
	if oldestGPU != cluster.Never {
		return oldestGPU + gpuPendingGrace
	}
	return oldest + pendingGrace
}

// grow adds nodes to the pool that would waste least of them. If none grows, ripeAt is when one may.
func (p *pools) grow(env Env, ch choice.Chooser) (grew bool, ripeAt time.Duration) {
	now := env.State().Now
	d := p.demand(env, nil)
	if len(d.pods) == 0 {
		return false, d.ripeAt
	}
	if end := d.graceEnd(); end > now {
		return false, min(d.ripeAt, end)
	}
	var offers []offer
	for _, pool := range p.list {
		if o := p.offer(env, &d, pool, choice.First{}, nil); len(o.shapes) > 0 {
			offers = append(offers, o)
		}
	}
	if len(offers) == 0 {
		return false, d.ripeAt
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(a.waste(), b.waste()) })
	var tied []string
	for _, o := range offers {
		if o.waste() == offers[0].waste() {
			tied = append(tied, "pool "+o.pool.Name)
		}
	}
	pick := 0
	if len(tied) > 1 {
		pick = ch.Option(choice.Tie{Kind: choice.Other, What: "the pool that grows"}, tied)
	}
	best := offers[pick]
	if best.zoneByChance && !ch.Canonical() {
		best = p.offer(env, &d, best.pool, ch, nil)
	}
	if env.Recording() {
		eventf(env, "%s", best.describe(now, slices.Delete(offers, pick, pick+1)))
	}
	p.order(now, best.pool, best.shapes)
	p.calmAt = max(p.calmAt, now+delayAfterAdd)
	return true, now
}

// offer is what one pool could do for the pending pods.
type offer struct {
	pool *Pool
	size int
	// shapes has an entry for each new node.
	shapes           []int
	pods             int
	requested, added cluster.Resources
	// zoneByChance means that another preference among zones might give other nodes.
	zoneByChance bool
}

func (o *offer) wasted(r resourceIndex) float64 {
	added := o.added.Of(resourceNames[r])
	return float64(added-o.requested.Of(resourceNames[r])) / float64(max(added, 1))
}

func (o *offer) waste() float64 { return o.wasted(cpu) + o.wasted(memory) }

// offer packs the pods, largest first, into as few new nodes as it can.
func (p *pools) offer(env Env, d *demand, pool *Pool, ch choice.Chooser, why *account) offer {
	c := p.census(env.State(), pool)
	o := offer{pool: pool, size: c.size}
	if tooManyUnready(c.unready, c.size) {
		why.addf("%d of its %d nodes are unready", c.unready, c.size)
		return o
	}
	room := min(pool.Max-c.size, mostNodesAtOnce)
	if room <= 0 {
		why.addf("it is at its maximum of %d", pool.Max)
		return o
	}
	pack, preference := newPacker(env, d.trial), zonePreference(pool, ch)
	pods := slices.SortedFunc(slices.Values(d.pods), func(a, b cluster.PodID) int {
		size := func(id cluster.PodID) float64 { return share(&d.trial.Pods[id].Template.Requests, pool.Shapes[0]) }
		return cmp.Or(cmp.Compare(size(b), size(a)), largestFirst(d.trial, a, b))
	})
	var hopeless *cluster.Template
	for _, id := range pods {
		t := pack.st.Pods[id].Template
		if t == hopeless {
			continue
		}
		if !pack.place(id) {
			shape := -1
			if len(o.shapes) < room {
				shape = pack.placeOnNew(id, pool, emptiestFirst(preference, c.byShape), why)
			}
			if shape < 0 {
				hopeless = t
				continue
			}
			c.byShape[shape]++
			o.shapes = append(o.shapes, shape)
			o.added.Add(&pool.Shapes[shape].Allocatable, 1)
		}
		if slices.Contains(pack.nodes, pack.st.Pods[id].Node) {
			o.pods++
			o.requested.Add(&t.Requests, 1)
		}
	}
	o.zoneByChance = slices.Min(c.byShape) != slices.Max(c.byShape)
	return o
}

func share(requests *cluster.Resources, n *cluster.NodeSpec) float64 {
	return float64(requests.CPU)/float64(max(n.Allocatable.CPU, 1)) + float64(requests.Memory)/float64(max(n.Allocatable.Memory, 1))
}

func (o *offer) describe(now time.Duration, others []offer) string {
	var text strings.Builder
	fmt.Fprintf(&text, "pool %s grows from %d to %d for %s, ready at %s: they would leave %.0f%% of the new cpu and %.0f%% of the new memory unused",
		o.pool.Name, o.size, o.size+len(o.shapes), count{o.pods, "pending pod"}, span(now+o.pool.BootTime), o.wasted(cpu)*100, o.wasted(memory)*100)
	for _, other := range others {
		fmt.Fprintf(&text, "; in pool %s, %.0f%% and %.0f%%", other.pool.Name, other.wasted(cpu)*100, other.wasted(memory)*100)
	}
	return text.String()
}

func (p *pools) explainGrowth(env Env) []string {
	st, lines := env.State(), &account{}
	d := p.demand(env, lines)
	for _, pool := range p.list {
		c := p.census(st, pool)
		if i := slices.IndexFunc(p.booting, func(n newNode) bool { return n.pool.Name == pool.Name }); i >= 0 {
			lines.addf("pool %s has %s booting, the first until %s", pool.Name, count{c.booting, "node"}, span(p.booting[i].readyAt))
		}
		if c.size < pool.Min {
			lines.addf("pool %s is below its minimum of %d, and will grow during a `wait`", pool.Name, pool.Min)
		}
		if len(d.pods) == 0 {
			continue
		}
		why := &account{}
		if o := p.offer(env, &d, pool, choice.First{}, why); len(o.shapes) > 0 {
			lines.addf("pool %s could add %s for %s; the cluster autoscaler looks every %s of a `wait`, and a node takes %s to boot",
				pool.Name, count{len(o.shapes), "node"}, count{o.pods, "pending pod"}, span(scanPeriod), span(pool.BootTime))
		} else {
			why.clauses = why.clauses[:min(len(why.clauses), 3)]
			lines.addf("pool %s does not grow for %s: %s", pool.Name, count{len(d.pods), "pending pod"}, why)
		}
	}
	return lines.clauses
}
