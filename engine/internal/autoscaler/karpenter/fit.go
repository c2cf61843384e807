package karpenter

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// cause is what keeps a pod off a node or a claim.
type cause uint8

const (
	fits cause = iota
	untoleratedTaint
	unmetRequirement
	unmetVolume
	unmetTopology
	noInstanceType
	overLimit
)

// misfit is a cause with what is needed to tell of it.
type misfit struct {
	cause cause
	pool  *pool
	stage *constraints
	taint *corev1.Taint
	unmet *requirement
	group *group
	// node is what the node would have had to be.
	node requirements
	// limit names one that ruled out some types, and used is what the pool had spent of each.
	limit corev1.ResourceName
	used  []int64
}

// existingNode is a node that runs or boots, with what one run of the scheduler puts on it: existingnode.go.
type existingNode struct {
	*nodeInfo
	room    amounts
	ports   []hostPort
	volumes []attachment
	pods    []*pod
	// narrowed is its labels with the requirements of those pods, if there are any.
	narrowed requirements
}

// fitNode is CanAdd in existingnode.go, less the requests.
func (s *scheduler) fitNode(a *attempt, n *existingNode) (node requirements, ok bool) {
	if n.overdrawn || untolerated(n.taints, a.tolerations) != nil || portsClash(a.ports, n.ports) || a.refusesHost(n.host) != nil {
		return nil, false
	}
	if n.attachLimits != nil && exceedsLimits(withVolumes(n.volumes, a.volumes), n.attachLimits) {
		return nil, false
	}
	if node = n.narrowed; node == nil {
		node = s.cache.labelsOf(n.spec)
	}
	m := s.narrow(a, node, nil, func(narrowed requirements) bool {
		node = narrowed
		return true
	})
	return node, m.cause == fits
}

// add puts a pod on a claim, if it fits: CanAdd and Add in nodeclaim.go.
func (s *scheduler) add(a *attempt, c *claim) misfit {
	if taint := untolerated(c.pool.taints, a.tolerations); taint != nil {
		return misfit{cause: untoleratedTaint, taint: taint}
	}
	if g := a.refusesHost(c.host); g != nil {
		return misfit{cause: unmetTopology, group: g}
	}
	if portsClash(a.ports, c.ports) {
		return misfit{cause: noInstanceType}
	}
	m := s.narrow(a, c.requirements, c, func(node requirements) bool {
		s.work += int64(len(c.types)) / 16
		types := c.typesFor(a.pod, node)
		if len(types) > 0 {
			c.take(a.pod, node, types)
		}
		return len(types) > 0
	})
	if m.cause == fits {
		s.record(a.podSpec, c.pool.taints, c.requirements)
	}
	return m
}

// refusesHost finds a term over hosts that keeps the pod off one.
func (a *attempt) refusesHost(host string) *group {
	for _, r := range a.rules {
		if r.perHost() && !r.allowsHost(host, a.strict.get(r.key)) {
			return r.group
		}
	}
	return nil
}

// narrow adds to a node's requirements those of the pod, of its volumes and of its topology, and
// offers the result to accept. For a node that exists, the claim is nil.
func (s *scheduler) narrow(a *attempt, node requirements, c *claim, accept func(requirements) bool) (m misfit) {
	var open map[string]bool
	if c != nil {
		open = s.config.wellKnown
	}
	if unmet := node.unmet(a.requirements, open); unmet != nil {
		return misfit{cause: unmetRequirement, unmet: unmet, node: node}
	}
	node = node.with(a.requirements...)
	for i := range max(len(a.alternatives), 1) {
		withVolumes := node
		if len(a.alternatives) > 0 {
			if unmet := node.unmet(a.alternatives[i], open); unmet != nil {
				m = misfit{cause: unmetVolume, unmet: unmet, node: node}
				continue
			}
			withVolumes = node.with(a.alternatives[i]...)
		}
		narrowed, g := s.withTopology(a, withVolumes, c, open)
		switch {
		case g != nil:
			m = misfit{cause: unmetTopology, group: g, node: withVolumes}
		case accept(narrowed):
			return misfit{}
		default:
			m = misfit{cause: noInstanceType, node: narrowed}
		}
	}
	return m
}

// withTopology narrows a node to the domains that each rule allows, or gives the group that allows none: AddRequirements.
func (s *scheduler) withTopology(a *attempt, node requirements, c *claim, open map[string]bool) (requirements, *group) {
	narrowed := node
	for _, r := range a.rules {
		if r.perHost() {
			continue
		}
		wanted, has := a.strict.get(r.key), node.get(r.key)
		var domains []string
		switch r.kind {
		case spread:
			if domains = r.emptiest(wanted, has); len(domains) > 1 {
				domains = []string{s.pickDomain(a, r, domains, narrowed, c)}
			}
		case affinity:
			if domains = r.matching(wanted, has, true); domains == nil && r.startsAnywhere(wanted) {
				domains = s.firstDomains(a, r, r.matching(wanted, has, false), narrowed, c)
			}
		case antiAffinity:
			domains = r.matching(wanted, has, false)
		}
		if len(domains) == 0 {
			return nil, r.group
		}
		narrowed = narrowed.with(in(r.key, domains...))
	}
	for _, r := range a.rules {
		if !r.perHost() && node.unmet(requirements{narrowed.get(normalized(r.key))}, open) != nil {
			return nil, r.group
		}
	}
	return narrowed, nil
}

// pickDomain stands for the order of a Go map.
func (s *scheduler) pickDomain(a *attempt, r rule, tied []string, node requirements, c *claim) string {
	s.tied = s.tied || len(tied) > 1
	if s.lucky && c != nil {
		offered := slices.DeleteFunc(slices.Clone(tied), func(domain string) bool {
			return len(c.typesFor(a.pod, node.with(in(r.key, domain)))) == 0
		})
		if len(offered) > 0 {
			tied = offered
		}
	}
	return pick(s.ch, "the "+r.key+" that Karpenter picks", tied, itself)
}

// firstDomains is where the first pod of a group with affinity for itself may go. Karpenter takes
// one domain that the node allows, and then one more that the pod does: nextDomainAffinity.
func (s *scheduler) firstDomains(a *attempt, r rule, allowed []string, node requirements, c *claim) []string {
	if len(allowed) < 2 {
		return allowed
	}
	return []string{s.pickDomain(a, r, allowed, node, c), s.pickDomain(a, r, allowed, node, c)}
}
