package karpenter

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// group counts a term's pods in each domain: pkg/controllers/provisioning/scheduling/topologygroup.go.
type group struct {
	*scope
	// domains is sorted. It stays empty for hosts, since a node is only ever asked about its own.
	domains []string
	count   map[string]int32
}

func (g *group) perHost() bool { return g.key == corev1.LabelHostname }

func (g *group) register(domain string) {
	if g.perHost() {
		return
	}
	if i, found := slices.BinarySearch(g.domains, domain); !found {
		g.domains = slices.Insert(g.domains, i, domain)
	}
}

func (g *group) record(domains ...string) {
	for _, domain := range domains {
		g.register(domain)
		g.count[domain]++
	}
}

// rule is a group as it binds one pod.
type rule struct {
	*group
	// self means that the group counts the pod.
	self bool
}

// allowsHost decides a term over hosts. A new host can always be had, so the least count is zero.
func (r rule) allowsHost(host string, wanted *requirement) bool {
	count := r.count[host]
	switch r.kind {
	case spread:
		return count < r.maxSkew || !r.self && count == r.maxSkew
	case affinity:
		return wanted.has(host) && (count > 0 || r.startsAnywhere(wanted))
	default:
		return count == 0
	}
}

// startsAnywhere tells whether a pod that is drawn to its own kind is the first of them.
func (r rule) startsAnywhere(wanted *requirement) bool {
	for domain := range r.count {
		if wanted.has(domain) {
			return false
		}
	}
	return r.self
}

// emptiest lists the domains of a node in which a spread has fewest pods, if one more may go there.
// Karpenter pins the node to one of them: nextDomainTopologySpread.
func (r rule) emptiest(wanted, node *requirement) (tied []string) {
	lowest, eligible, fewest := int32(math.MaxInt32), int32(0), int32(math.MaxInt32)
	for _, domain := range r.domains {
		count := r.count[domain]
		if wanted.has(domain) {
			lowest, eligible = min(lowest, count), eligible+1
		}
		if !node.has(domain) || count > fewest {
			continue
		}
		if count < fewest {
			tied, fewest = tied[:0], count
		}
		tied = append(tied, domain)
	}
	if eligible < r.minDomains {
		lowest = 0
	}
	if r.self {
		fewest++
	}
	if tied == nil || fewest-lowest > r.maxSkew {
		return nil
	}
	return tied
}

// matching lists the domains that the pod and the node allow, and that have pods or have none.
func (r rule) matching(wanted, node *requirement, occupied bool) (domains []string) {
	for _, domain := range r.domains {
		if (r.count[domain] > 0) == occupied && wanted.has(domain) && node.has(domain) {
			domains = append(domains, domain)
		}
	}
	return domains
}
