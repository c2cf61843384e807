package scheduler

import (
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

const (
	reasonSpread      = "node(s) didn't match pod topology spread constraints"
	reasonSpreadLabel = reasonSpread + " (missing required label)"
)

var podTopologySpreadPlugin = registration{
	name: "PodTopologySpread", extends: filtering | scoring, weight: 2, needsPreFilter: atFilter, needsPreScore: atScore,
	configure: configureSpread, readsKinds: []schema.GroupKind{cluster.Services},
}

// podTopologySpread evens out the matching pods over the domains of a topology.
type podTopologySpread struct {
	f          *framework
	hard, soft []*constraint
	// defaulted constraints all have the same selector.
	defaulted bool
	// lenient is for the system's default constraints, which score a node that lacks some of their labels.
	lenient bool
	// pin is the only node that a DaemonSet's pod has affinity for, where that matters.
	pin  cluster.NodeID
	seen []bool
}

type constraint struct {
	counts              *domainCounts
	topology            *topology
	selector            labels.Selector
	maxSkew, minDomains int32
	// A node's pods and domain are left out of the count if one of these columns rejects it.
	honoured        []*specColumn
	honoursAffinity bool
	// weight is that of a soft constraint in this cycle.
	weight float64
	// self is 1 if the pod matches its own selector.
	self int32
}

func (args *spreadArgs) newPlugin(f *framework) extensions {
	constraints := f.template.Pod.Spec.TopologySpreadConstraints
	defaulted := len(constraints) == 0
	var selector labels.Selector
	if defaulted {
		if constraints, selector = args.defaults, defaultSelector(f); selector.Empty() {
			return extensions{}
		}
	}
	pl := &podTopologySpread{f: f, defaulted: defaulted, lenient: defaulted && args.system, pin: cluster.NoNode}
	for i := range constraints {
		if !defaulted {
			selector = spreadSelector(&constraints[i], f.template.Labels)
		}
		pl.add(&constraints[i], selector)
	}
	// A pinned pod's scores matter only if no filter keeps it from the other nodes.
	if f.key.pinned && (len(pl.hard) > 0 || !f.profile.runs(nodeAffinityName, atFilter)) {
		pl.pin = f.dedicateToPin()
	}
	e := extensions{counter: pl, reads: onlyDomainCounts}
	if len(pl.hard) > 0 {
		e.filter, e.nodes = pl, pl
	}
	if len(pl.soft) > 0 {
		e.preScore, e.score, e.normalize = pl, pl, pl
	}
	return e
}

func (pl *podTopologySpread) add(written *corev1.TopologySpreadConstraint, selector labels.Selector) {
	f := pl.f
	c := &constraint{topology: f.topology(written.TopologyKey), selector: selector, maxSkew: written.MaxSkew, minDomains: ptr.Deref(written.MinDomains, 1)}
	if ptr.Deref(written.NodeAffinityPolicy, corev1.NodeInclusionPolicyHonor) == corev1.NodeInclusionPolicyHonor {
		c.honoursAffinity = true
		if column := ownAffinityColumn(f); column != nil {
			c.honoured = append(c.honoured, column)
		}
	}
	if ptr.Deref(written.NodeTaintsPolicy, corev1.NodeInclusionPolicyIgnore) == corev1.NodeInclusionPolicyHonor {
		c.honoured = append(c.honoured, taintColumn(f))
	}
	if selector.Matches(f.template.Labels) {
		c.self = 1
	}
	// An empty selector counts no pod, yet kube-scheduler lets it match those that it moves onto a node or off it.
	t := domainCounts{topology: c.topology, skipTerminating: true, onlyMovedPods: selector.Empty()}
	if written.WhenUnsatisfiable == corev1.DoNotSchedule {
		pl.hard = append(pl.hard, c)
		t.scope, t.minimum = everyNode, &minimumCount{}
		t.locate = func(node cluster.NodeID) int32 { return pl.countedIn(c, pl.hard, node) }
	} else {
		pl.soft = append(pl.soft, c)
		if written.TopologyKey == corev1.LabelHostname {
			t.topology = &f.s.nodes.perNode
		} else {
			t.locate = func(node cluster.NodeID) int32 { return pl.countedIn(c, pl.soft, node) }
		}
	}
	c.counts = f.newDomainCounts(t)
}

func spreadSelector(c *corev1.TopologySpreadConstraint, own labels.Set) labels.Selector {
	selector := cluster.ParseSelector(c.LabelSelector)
	same := labels.Set{}
	for _, key := range c.MatchLabelKeys {
		if value, has := own[key]; has {
			same[key] = value
		}
	}
	return narrowed(selector, labels.SelectorFromValidatedSet(same))
}

func narrowed(selector, by labels.Selector) labels.Selector {
	if requirements, _ := by.Requirements(); len(requirements) > 0 {
		return selector.Add(requirements...)
	}
	return selector
}

// defaultSelector joins those of the pod's Services and of its owner (helper/spread.go, DefaultSelector).
func defaultSelector(f *framework) labels.Selector {
	merged := labels.Set{}
	for _, o := range f.s.st.ObjectsIn(cluster.Services, f.template.Namespace) {
		if wanted := o.Typed.(*corev1.Service).Spec.Selector; labels.ValidatedSetSelector(wanted).Matches(f.template.Labels) {
			maps.Copy(merged, wanted)
		}
	}
	return narrowed(labels.SelectorFromValidatedSet(merged), ownerSelector(f.owner))
}

func hasAllLabels(constraints []*constraint, node cluster.NodeID) bool {
	for _, c := range constraints {
		if c.topology.domains[node] == noDomain {
			return false
		}
	}
	return true
}

// countedIn is the domain that a node and its pods count for, under one of a list of constraints
// (podtopologyspread/common.go, matchNodeInclusionPolicies).
func (pl *podTopologySpread) countedIn(c *constraint, list []*constraint, node cluster.NodeID) int32 {
	for _, column := range c.honoured {
		if column.rejects(node) {
			return noDomain
		}
	}
	offPin := c.honoursAffinity && pl.pin != cluster.NoNode && pl.pin != node
	if offPin || pl.f.s.nodes.specs[node] == nil || !pl.lenient && !hasAllLabels(list, node) {
		return noDomain
	}
	return max(c.topology.domains[node], blankDomain)
}

func (pl *podTopologySpread) relatedTemplates(visit func(*cluster.Template)) {
	all := slices.Concat(pl.hard, pl.soft)
	if pl.defaulted {
		all = all[:min(1, len(all))]
	}
	for _, c := range all {
		for t := range pl.f.s.st.Matching(pl.f.template.Namespace, c.selector) {
			visit(t)
		}
	}
}

func (pl *podTopologySpread) appendContributions(list []contribution, other *cluster.Template) []contribution {
	if other.Namespace != pl.f.template.Namespace {
		return list
	}
	for _, constraints := range [][]*constraint{pl.hard, pl.soft} {
		for _, c := range constraints {
			if c.selector.Matches(other.Labels) {
				list = append(list, contribution{c.counts, 1})
			}
		}
	}
	return list
}

func (pl *podTopologySpread) readsBoundLabels() bool {
	reads := func(c *constraint) bool { return cluster.ReadsBoundLabels(c.selector) }
	return slices.ContainsFunc(pl.hard, reads) || slices.ContainsFunc(pl.soft, reads)
}

// nodesChanged lists the domains that each hard constraint compares. Constraints that leave out the same nodes share a list.
func (pl *podTopologySpread) nodesChanged() {
	for _, c := range pl.hard {
		if pl.pin != cluster.NoNode {
			c.counts.minimum.domains = pl.comparedDomains(c)
			continue
		}
		key := appendInt(nil, int32(len(c.honoured)))
		for _, column := range c.honoured {
			key = appendInt(key, column.id)
		}
		for _, other := range pl.hard {
			key = append(append(key, other.topology.key...), ',')
		}
		t := c.topology
		if t.comparedDomains == nil || len(t.comparedDomains) >= cacheLimit(len(t.domains)) {
			t.comparedDomains = map[string][]int32{}
		}
		if _, known := t.comparedDomains[string(key)]; !known {
			t.comparedDomains[string(key)] = pl.comparedDomains(c)
		}
		c.counts.minimum.domains = t.comparedDomains[string(key)]
	}
}

func (pl *podTopologySpread) comparedDomains(c *constraint) (domains []int32) {
	seen := make([]bool, c.topology.size)
	for node := range c.topology.domains {
		if domain := pl.countedIn(c, pl.hard, cluster.NodeID(node)); domain != noDomain && !seen[domain] {
			seen[domain], domains = true, append(domains, domain)
		}
	}
	return domains
}

// Filter follows podtopologyspread/filtering.go, Filter.
func (pl *podTopologySpread) Filter(n *nodeInfo) code {
	for _, c := range pl.hard {
		count, labelled := c.counts.inDomainOf(n.id)
		if !labelled {
			return n.reject(unresolvable, reasonSpreadLabel)
		}
		delta, lowest := c.counts.delta(n), int32(0)
		if m := c.counts.minimum; len(m.domains) >= int(c.minDomains) {
			lowest = m.after(c.counts.byDomain, c.topology.domains[n.id], delta)
		}
		if count+delta+c.self-lowest > c.maxSkew {
			return n.reject(unschedulable, reasonSpread)
		}
	}
	return success
}

// PreScore weighs each constraint by its number of domains (podtopologyspread/scoring.go, initPreScoreState).
func (pl *podTopologySpread) PreScore(feasible []feasibleNode) (skip bool) {
	for _, c := range pl.soft {
		c.weight = math.Log(float64(pl.domainsAmong(c, feasible) + 2))
	}
	return false
}

// ignoredNode is the raw score of a node that lacks a label.
const ignoredNode = -1

// Score is higher for a more crowded node, until it is normalized (podtopologyspread/scoring.go, Score).
func (pl *podTopologySpread) Score(n *nodeInfo) int64 {
	if pl.ignores(n.id) {
		return ignoredNode
	}
	crowding := 0.0
	for _, c := range pl.soft {
		if c.topology.domains[n.id] != noDomain {
			count, _ := c.counts.inDomainOf(n.id)
			crowding += float64(float64(count)*c.weight) + float64(c.maxSkew-1)
		}
	}
	return int64(math.Round(crowding))
}

func (*podTopologySpread) NormalizeScore(scores []int64) {
	lowest, highest := int64(math.MaxInt64), int64(0)
	for _, crowding := range scores {
		if crowding != ignoredNode {
			lowest, highest = min(lowest, crowding), max(highest, crowding)
		}
	}
	for i, crowding := range scores {
		switch {
		case crowding == ignoredNode:
			scores[i] = 0
		case highest == 0:
			scores[i] = maxScore
		default:
			scores[i] = maxScore * (highest + lowest - crowding) / highest
		}
	}
}

func (pl *podTopologySpread) ignores(node cluster.NodeID) bool {
	return !pl.lenient && !hasAllLabels(pl.soft, node)
}

// domainsAmong counts the domains that have a feasible node. Nodes without the label make one.
func (pl *podTopologySpread) domainsAmong(c *constraint, feasible []feasibleNode) (count int32) {
	topology := c.counts.topology
	if topology.unique {
		pl.seen = zeroed(pl.seen, 1)
	} else {
		pl.seen = zeroed(pl.seen, topology.size)
	}
	for i := range feasible {
		switch domain := topology.domains[feasible[i].node]; {
		case pl.ignores(feasible[i].node):
		case topology.unique && domain != noDomain:
			count += feasible[i].size
		case !pl.seen[max(domain, blankDomain)]:
			pl.seen[max(domain, blankDomain)] = true
			count++
		}
	}
	return count
}
