package scheduler

import (
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

const (
	reasonSpread      = "node(s) didn't match pod topology spread constraints"
	reasonSpreadLabel = reasonSpread + " (missing required label)"
)

// spreadPlugin is PodTopologySpread.
type spreadPlugin struct {
	p          *plan
	hard, soft []*constraint
	// lenient is for the system's default constraints, which score a node that lacks some of their labels.
	lenient bool
	seen    []bool
}

type constraint struct {
	tally               *tally
	topology            *topology
	selector            labels.Selector
	maxSkew, minDomains int32
	// excluding are the objections that keep a node's pods and domain out of the count.
	excluding objections
	// self is 1 if the pod matches its own selector.
	self int32
}

func constraintsOf(profile *profile, pod *corev1.Pod) (constraints []corev1.TopologySpreadConstraint, defaulted bool) {
	if own := pod.Spec.TopologySpreadConstraints; len(own) > 0 {
		return own, false
	}
	return profile.defaultSpread, true
}

func hasHardSpread(profile *profile, pod *corev1.Pod) bool {
	constraints, _ := constraintsOf(profile, pod)
	return slices.ContainsFunc(constraints, func(c corev1.TopologySpreadConstraint) bool { return c.WhenUnsatisfiable == corev1.DoNotSchedule })
}

func (s *spreadPlugin) init(p *plan) {
	s.p = p
	constraints, defaulted := constraintsOf(p.profile, p.template.Pod)
	s.lenient = defaulted && p.profile.systemSpread
	var selector labels.Selector
	if defaulted {
		if selector = p.defaultSelector(); selector.Empty() {
			return
		}
	}
	for i := range constraints {
		if !defaulted {
			selector = spreadSelector(&constraints[i], p.template.Labels)
		}
		s.add(&constraints[i], selector)
	}
}

func (s *spreadPlugin) add(written *corev1.TopologySpreadConstraint, selector labels.Selector) {
	p := s.p
	c := &constraint{topology: p.topology(written.TopologyKey), selector: selector, maxSkew: written.MaxSkew, minDomains: ptr.Deref(written.MinDomains, 1)}
	if ptr.Deref(written.NodeAffinityPolicy, corev1.NodeInclusionPolicyHonor) == corev1.NodeInclusionPolicyHonor {
		c.excluding |= outsideAffinity
	}
	if ptr.Deref(written.NodeTaintsPolicy, corev1.NodeInclusionPolicyIgnore) == corev1.NodeInclusionPolicyHonor {
		c.excluding |= tainted
	}
	if selector.Matches(p.template.Labels) {
		c.self = 1
	}
	// An empty selector counts no pod, yet kube-scheduler lets it match those that it moves in a trial.
	t := tally{topology: c.topology, living: true, onlyInTrials: selector.Empty()}
	if written.WhenUnsatisfiable == corev1.DoNotSchedule {
		s.hard = append(s.hard, c)
		t.reach, t.floor = onEveryNode, &floor{}
		t.locate = func(node cluster.NodeID) int32 { return s.countedIn(c, s.hard, node) }
	} else {
		s.soft = append(s.soft, c)
		if written.TopologyKey == corev1.LabelHostname {
			t.topology = &p.s.nodes.perNode
		} else {
			t.locate = func(node cluster.NodeID) int32 { return s.countedIn(c, s.soft, node) }
		}
	}
	c.tally = p.newTally(t)
}

func spreadSelector(c *corev1.TopologySpreadConstraint, own labels.Set) labels.Selector {
	selector := parseSelector(c.LabelSelector)
	same := labels.Set{}
	for _, key := range c.MatchLabelKeys {
		if value, has := own[key]; has {
			same[key] = value
		}
	}
	return narrowed(selector, labels.SelectorFromValidatedSet(same))
}

// parseSelector matches nothing for a selector that is missing, or that admission would refuse.
func parseSelector(written *metav1.LabelSelector) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(written)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}

func narrowed(selector, by labels.Selector) labels.Selector {
	if requirements, _ := by.Requirements(); len(requirements) > 0 {
		return selector.Add(requirements...)
	}
	return selector
}

// defaultSelector joins those of the pod's Services and of its owner.
func (p *plan) defaultSelector() labels.Selector {
	merged := labels.Set{}
	for _, o := range p.s.st.ObjectsIn(cluster.Services, p.template.Namespace) {
		if wanted := o.Typed.(*corev1.Service).Spec.Selector; labels.ValidatedSetSelector(wanted).Matches(p.template.Labels) {
			maps.Copy(merged, wanted)
		}
	}
	return narrowed(labels.SelectorFromValidatedSet(merged), ownerSelector(p.owner))
}

func ownerSelector(owner *cluster.WorkloadSpec) labels.Selector {
	if owner.Selector != nil && (owner.ControllerKind == cluster.ReplicaSet || owner.ControllerKind == cluster.StatefulSet) {
		return owner.Selector
	}
	return labels.Everything()
}

func ownerSelectorText(owner *cluster.WorkloadSpec) string { return ownerSelector(owner).String() }

func hasAllLabels(constraints []*constraint, node cluster.NodeID) bool {
	for _, c := range constraints {
		if c.topology.domains[node] == noDomain {
			return false
		}
	}
	return true
}

// countedIn is the domain that a node and its pods count for, under one of a list of constraints.
func (s *spreadPlugin) countedIn(c *constraint, list []*constraint, node cluster.NodeID) int32 {
	objections := s.p.view.nodes[node].objections
	if pin := s.p.key.pin; pin != cluster.NoNode && pin != node {
		objections |= outsideAffinity
	}
	if objections&(c.excluding|gone) != 0 || !s.lenient && !hasAllLabels(list, node) {
		return noDomain
	}
	return max(c.topology.domains[node], blankDomain)
}

func (s *spreadPlugin) suspects(examine func(*cluster.Template)) {
	for _, c := range slices.Concat(s.hard, s.soft) {
		for t := range s.p.s.st.Matching(s.p.template.Namespace, c.selector) {
			examine(t)
		}
	}
}

func (s *spreadPlugin) appendEffects(effects []effect, other *cluster.Template) []effect {
	if other.Namespace != s.p.template.Namespace {
		return effects
	}
	for _, list := range [][]*constraint{s.hard, s.soft} {
		for _, c := range list {
			if c.selector.Matches(other.Labels) {
				effects = append(effects, effect{c.tally, 1})
			}
		}
	}
	return effects
}

// refresh lists the domains that each hard constraint compares.
func (s *spreadPlugin) refresh() {
	for _, c := range s.hard {
		f := c.tally.floor
		f.domains, s.seen = f.domains[:0], zeroed(s.seen, c.topology.size)
		for node := range c.topology.domains {
			if domain := s.countedIn(c, s.hard, cluster.NodeID(node)); domain != noDomain && !s.seen[domain] {
				s.seen[domain] = true
				f.domains = append(f.domains, domain)
			}
		}
	}
}

func (s *spreadPlugin) filter(at *site) status {
	for _, c := range s.hard {
		count, labelled := c.tally.around(at.id)
		if !labelled {
			return at.reject(unresolvable, reasonSpreadLabel)
		}
		shift, lowest := c.tally.shift(at), int32(0)
		if f := c.tally.floor; len(f.domains) >= int(c.minDomains) {
			lowest = f.after(c.tally.counts, c.topology.domains[at.id], shift)
		}
		if count+shift+c.self-lowest > c.maxSkew {
			return at.reject(resolvable, reasonSpread)
		}
	}
	return fits
}

func (s *spreadPlugin) scoreAll(among []candidate, scores []int64) bool {
	weights := make([]float64, 0, 8)
	for _, c := range s.soft {
		weights = append(weights, math.Log(float64(s.domainsAmong(c, among)+2)))
	}
	const ignored = -1
	lowest, highest := int64(math.MaxInt64), int64(0)
	for i := range among {
		node := among[i].node
		if s.ignores(node) {
			scores[i] = ignored
			continue
		}
		crowding := 0.0
		for j, c := range s.soft {
			if c.topology.domains[node] != noDomain {
				count, _ := c.tally.around(node)
				crowding += float64(float64(count)*weights[j]) + float64(c.maxSkew-1)
			}
		}
		scores[i] = int64(math.Round(crowding))
		lowest, highest = min(lowest, scores[i]), max(highest, scores[i])
	}
	for i, crowding := range scores {
		switch {
		case crowding == ignored:
			scores[i] = 0
		case highest == 0:
			scores[i] = maxScore
		default:
			scores[i] = maxScore * (highest + lowest - crowding) / highest
		}
	}
	return true
}

func (s *spreadPlugin) ignores(node cluster.NodeID) bool {
	return !s.lenient && !hasAllLabels(s.soft, node)
}

// domainsAmong counts the domains that have a feasible node. Nodes without the label make one.
func (s *spreadPlugin) domainsAmong(c *constraint, among []candidate) (count int32) {
	topology := c.tally.topology
	if topology.unique {
		s.seen = zeroed(s.seen, 1)
	} else {
		s.seen = zeroed(s.seen, topology.size)
	}
	for i := range among {
		switch domain := topology.domains[among[i].node]; {
		case s.ignores(among[i].node):
		case topology.unique && domain != noDomain:
			count += among[i].size
		case !s.seen[max(domain, blankDomain)]:
			s.seen[max(domain, blankDomain)] = true
			count++
		}
	}
	return count
}
