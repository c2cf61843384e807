package karpenter

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// scheduler is one run of Karpenter's own scheduler, which packs pods onto the nodes that exist
// and then onto NodeClaims: pkg/controllers/provisioning/scheduling/scheduler.go.
type scheduler struct {
	*topology
	ch choice.Chooser
	// consolidating keeps moved pods off the nodes that are within their consolidateAfter.
	consolidating bool
	// used is what each pool has spent of each of its limits.
	used map[*pool][]int64
	// later has, for a node, those that some pod has shown to come after it in the order of names.
	later map[*nodeInfo][]*nodeInfo
	// tied notes a pick among domains. With lucky, those that no instance type offers are passed over.
	tied, lucky bool
	// uniform means that the pods ask the same of a node, and nothing of each other.
	uniform bool
	result
}

// result is where the pods go.
type result struct {
	claims []*claim
	// nodes has the nodes that exist or are booting, with the pods that they take.
	nodes  []*existingNode
	failed []*failure
}

// failure is a pod with no place, and what stopped it in each pool at each stage.
type failure struct {
	*pod
	misfits []misfit
}

// isLimited reports whether a pool's limit ruled out some types for the pod.
func (f *failure) isLimited() bool {
	return slices.ContainsFunc(f.misfits, func(m misfit) bool { return m.limit != "" })
}

// schedule places pods on some nodes, and on new ones.
func (v *view) schedule(pods []*pod, nodes []*nodeInfo, consolidating bool, ch choice.Chooser) result {
	s := &scheduler{ch: ch, consolidating: consolidating, used: map[*pool][]int64{}}
	existing := make([]existingNode, len(nodes))
	s.result.nodes = make([]*existingNode, len(nodes))
	for i, n := range nodes {
		existing[i] = existingNode{nodeInfo: n, room: n.room, ports: n.ports, volumes: n.volumes}
		s.result.nodes[i] = &existing[i]
		if n.pool != nil {
			s.spend(n.pool, n.capacityOf)
		}
	}
	pods = slices.SortedFunc(slices.Values(pods), func(a, b *pod) int { return v.compareOwners(a.id, b.id) })
	s.topology = newTopology(v, s.result.nodes, pods)
	s.uniform = !ch.Canonical() && !v.oneRun && s.areUniform(pods)
	v.work += workPerRun + workPerItem*int64(len(nodes)+len(pods))
	s.solve(s.queue(pods))
	return s.result
}

// These are what the parts of a run cost, in the search's visits to a node or a pod.
const (
	workPerRun  = 60
	workPerItem = 4
	workPerFit  = 8
)

func (s *scheduler) areUniform(pods []*pod) bool {
	return !slices.ContainsFunc(pods, func(p *pod) bool {
		return p.shape != pods[0].shape || len(p.volumes)+len(p.alternatives) > 0 || len(s.rulesOf(p.podSpec, p.stages[0])) > 0
	})
}

// queue puts the pods that ask most first, and then the oldest: queue.go. Among equals
// Karpenter goes by UID, which is chance, and matters only between pods that differ.
func (s *scheduler) queue(pods []*pod) []*pod {
	rank := func(a, b *pod) int {
		return cmp.Or(cmp.Compare(b.requests.CPU, a.requests.CPU), cmp.Compare(b.requests.Memory, a.requests.Memory),
			cmp.Compare(s.st.Pods[a.id].Created.Truncate(time.Second), s.st.Pods[b.id].Created.Truncate(time.Second)))
	}
	slices.SortStableFunc(pods, rank)
	if s.ch.Canonical() || s.oneRun {
		return pods
	}
	for rest := pods; len(rest) > 0; {
		tied := leading(rest, rank)
		s.shuffle(tied)
		rest = rest[len(tied):]
	}
	return pods
}

// shuffle has the chooser order some pods, but for those that are alike.
func (s *scheduler) shuffle(pods []*pod) {
	given := slices.Clone(pods)
	// kinds has the indexes of the pods that are left, for each set of alike ones.
	var kinds [][]int
	for i, p := range given {
		k := slices.IndexFunc(kinds, func(kind []int) bool { return s.alike(given[kind[0]], p) })
		if k < 0 {
			k, kinds = len(kinds), append(kinds, nil)
		}
		kinds[k] = append(kinds[k], i)
	}
	s.work += workPerFit * int64(len(pods)*len(kinds))
	for i := range pods {
		slices.SortFunc(kinds, func(a, b []int) int { return a[0] - b[0] })
		next := pick(s.ch, "the pod that Karpenter packs next", kinds, func(kind []int) string { return s.st.Pods[given[kind[0]].id].FullName() })
		pods[i] = given[next[0]]
		k := slices.IndexFunc(kinds, func(kind []int) bool { return kind[0] == next[0] })
		if kinds[k] = next[1:]; len(next) == 1 {
			kinds = slices.Delete(kinds, k, k+1)
		}
	}
}

// alike tells whether swapping two pods changes only which goes where.
func (s *scheduler) alike(a, b *pod) bool {
	if len(a.volumes) != len(b.volumes) || s.st.Pods[a.id].Pending() != s.st.Pods[b.id].Pending() ||
		a.alternatives != nil && b.alternatives != nil && fmt.Sprint(a.alternatives) != fmt.Sprint(b.alternatives) || len(a.alternatives) != len(b.alternatives) {
		return false
	}
	return a.podSpec == b.podSpec || a.shape == b.shape && slices.Equal(s.counted[a.template], s.counted[b.template]) &&
		slices.Equal(s.templates[a.podSpec].shuns, s.templates[b.podSpec].shuns) && slices.Equal(s.rulesOf(a.podSpec, a.stages[0]), s.rulesOf(b.podSpec, b.stages[0]))
}

// solve goes round the pods that fail until a round places none.
func (s *scheduler) solve(queue []*pod) {
	lengthAt, failures := map[*pod]int{}, map[*pod]*failure{}
	for len(queue) > 0 && lengthAt[queue[0]] != len(queue) {
		p := queue[0]
		queue = queue[1:]
		s.tied, s.lucky = false, false
		f := s.place(p)
		// Karpenter tries a pod again every 10 seconds, so bad luck alone does not keep it Pending.
		if f != nil && s.tied && !s.oneRun {
			s.lucky = true
			f = s.place(p)
		}
		if f != nil {
			queue = append(queue, p)
			lengthAt[p], failures[p] = len(queue), f
		}
	}
	for _, p := range queue {
		s.failed = append(s.failed, failures[p])
	}
}

// attempt is a pod at one stage of relaxing.
type attempt struct {
	*pod
	*constraints
	rules []rule
}

// place gives up the pod's preferences one by one until it has a place: trySchedule.
func (s *scheduler) place(p *pod) *failure {
	var misfits []misfit
	if len(p.template.Pod.Spec.ResourceClaims) > 0 {
		return &failure{pod: p}
	}
	for _, c := range p.stages {
		if c.lastResort && !s.config.hasSoftTaints {
			break
		}
		s.work += int64(len(s.result.nodes)+len(s.claims))/8 + 4
		a := &attempt{p, c, s.rulesOf(p.podSpec, c)}
		if s.addToNode(a) || s.addToClaim(a) {
			return nil
		}
		for _, pool := range s.config.pools {
			m := s.addToNewClaim(a, pool)
			if m.cause == fits {
				return nil
			}
			m.pool, m.stage = pool, c
			misfits = append(misfits, m)
		}
	}
	return &failure{p, misfits}
}

// addToNode takes the first node that fits: those that run before those that boot, each by name.
func (s *scheduler) addToNode(a *attempt) bool {
	from := s.st.Pods[a.id].Node
	moved := s.consolidating && from != cluster.NoNode && !deleting(&s.st.Nodes[from])
	var fitting []*existingNode
	var narrowed []requirements
	for _, n := range s.result.nodes {
		// Booting nodes hold the same number of uniform pods in any order, and nothing reads which holds which.
		if len(fitting) > 0 && (s.ch.Canonical() || n.booting() != fitting[0].booting() || n.booting() && s.uniform) {
			break
		}
		if moved && n.settling || !a.requests.fitsIn(&n.room) {
			continue
		}
		s.work += workPerFit
		if node, ok := s.fitNode(a, n); ok {
			fitting, narrowed = append(fitting, n), append(narrowed, node)
		}
	}
	if len(fitting) == 0 {
		return false
	}
	n := s.firstByName(fitting)
	n.pods, n.narrowed = append(n.pods, a.pod), narrowed[slices.Index(fitting, n)]
	n.room.add(&a.requests, -1)
	n.ports, n.volumes = append(slices.Clip(n.ports), a.ports...), withVolumes(n.volumes, a.volumes)
	s.record(a.podSpec, n.taints, n.narrowed)
	return true
}

// firstByName picks among nodes, which are sorted. Only a live node's name is its real one. The
// order of the others is chance, and is settled no further than the pods need.
func (s *scheduler) firstByName(nodes []*existingNode) *existingNode {
	if len(nodes) == 1 {
		return nodes[0]
	}
	if s.later == nil {
		s.later = map[*nodeInfo][]*nodeInfo{}
		var previous *nodeInfo
		for _, n := range s.result.nodes {
			if n.spec.Live {
				s.later[previous], previous = []*nodeInfo{n.nodeInfo}, n.nodeInfo
			}
		}
	}
	excluded := map[*nodeInfo]bool{}
	var follow func(n *nodeInfo)
	follow = func(n *nodeInfo) {
		s.work += int64(1 + len(s.later[n]))
		for _, next := range s.later[n] {
			if !excluded[next] {
				excluded[next] = true
				follow(next)
			}
		}
	}
	for _, n := range nodes {
		follow(n.nodeInfo)
	}
	options := slices.DeleteFunc(slices.Clone(nodes), func(n *existingNode) bool { return excluded[n.nodeInfo] })
	first := pick(s.ch, "the node that Karpenter tries first", options, func(n *existingNode) string { return n.spec.Name })
	for _, n := range options {
		if n != first {
			s.later[first.nodeInfo] = append(s.later[first.nodeInfo], n.nodeInfo)
		}
	}
	return first
}

// addToClaim takes the first claim that fits, of those with fewest pods.
func (s *scheduler) addToClaim(a *attempt) bool {
	// Upstream's sort.Slice is the same algorithm, so equal claims come in the same order.
	slices.SortFunc(s.claims, func(a, b *claim) int { return len(a.pods) - len(b.pods) })
	for _, c := range s.claims {
		if c.mayHold(&a.requests) && s.add(a, c).cause == fits {
			return true
		}
	}
	return false
}

func (s *scheduler) addToNewClaim(a *attempt, p *pool) misfit {
	types, exhausted := s.withinLimits(p)
	c := newClaim(p, types, len(s.claims))
	if len(types) == 0 && exhausted != "" {
		return misfit{cause: overLimit, limit: exhausted, used: slices.Clone(s.used[p])}
	}
	m := s.add(a, c)
	if m.cause != fits {
		m.limit, m.used = exhausted, slices.Clone(s.used[p])
		return m
	}
	s.claims = append(s.claims, c)
	// A new claim is charged its largest type, and is not counted against a limit on nodes.
	s.spend(p, func(name corev1.ResourceName) (most int64) {
		for _, t := range c.types {
			most = max(most, t.capacity.of(name))
		}
		return most
	})
	return m
}

func (s *scheduler) spend(p *pool, amount func(corev1.ResourceName) int64) {
	if len(p.limits) > 0 && s.used[p] == nil {
		s.used[p] = make([]int64, len(p.limits))
	}
	for i, limit := range p.limits {
		s.used[p][i] += amount(limit.Name)
	}
}

// withinLimits lists the pool's types that would break no limit, and names a limit that some would.
func (s *scheduler) withinLimits(p *pool) (types []*poolType, exhausted corev1.ResourceName) {
	types = s.typesOf(p)
	for i, limit := range p.limits {
		left := limit.Value
		if used := s.used[p]; used != nil {
			left -= used[i]
		}
		tooLarge := func(t *poolType) bool {
			return t.capacity.of(limit.Name) > left || limit.Name == nodeCount && left == 0
		}
		if slices.ContainsFunc(types, tooLarge) {
			types, exhausted = slices.DeleteFunc(slices.Clone(types), tooLarge), limit.Name
		}
	}
	return types, exhausted
}
