package karpenter

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/words"
)

// claim is a NodeClaim while it is being packed. Each pod narrows its requirements and its
// instance types: pkg/controllers/provisioning/scheduling/nodeclaim.go.
type claim struct {
	pool         *pool
	host         string
	requirements requirements
	// types is never changed in place.
	types     []*poolType
	requested amounts
	// most is the most room that any of the types has, of each resource but the extended ones.
	most  amounts
	ports []hostPort
	pods  []*pod
}

func newClaim(p *pool, types []*poolType, number int) *claim {
	// No label can have this value.
	host := "new node " + strconv.Itoa(number)
	return &claim{pool: p, host: host, requirements: p.requirements.with(in(corev1.LabelHostname, host)), types: types}
}

// mayHold is a quick test, which most claims fail for most pods.
func (c *claim) mayHold(requests *amounts) bool {
	return c.requested.CPU+requests.CPU <= c.most.CPU && c.requested.Memory+requests.Memory <= c.most.Memory && c.requested.pods < c.most.pods
}

// typesFor lists the types that would be left with one more pod, under narrower requirements:
// filterInstanceTypesByRequirements.
func (c *claim) typesFor(p *pod, node requirements) []*poolType {
	var changed requirements
	offeringsChanged := false
	if &node[0] != &c.requirements[0] {
		for _, r := range node {
			if c.requirements.get(r.key) != r {
				changed, offeringsChanged = append(changed, r), offeringsChanged || slices.Contains(offeringKeys, r.key)
			}
		}
	}
	requested, where := c.requested, placementOf(node)
	requested.add(&p.requests, 1)
	unfit := func(t *poolType) bool {
		return !requested.fitsIn(&t.room) || portsClash(p.ports, t.daemonPorts) || t.requirements.conflict(changed) != nil ||
			offeringsChanged && !slices.ContainsFunc(t.offerings, where.allows)
	}
	types := c.types
	if i := slices.IndexFunc(types, unfit); i >= 0 {
		types = append(make([]*poolType, 0, len(types)-1), types[:i]...)
		for _, t := range c.types[i+1:] {
			if !unfit(t) {
				types = append(types, t)
			}
		}
	}
	if (len(c.pods) == 0 || len(types) < len(c.types)) && tooFewValues(types, node) != nil {
		return nil
	}
	return types
}

func (c *claim) take(p *pod, node requirements, types []*poolType) {
	if len(c.pods) == 0 || len(types) < len(c.types) {
		c.most = amounts{}
		for _, t := range types {
			c.most.CPU, c.most.Memory, c.most.pods = max(c.most.CPU, t.room.CPU), max(c.most.Memory, t.room.Memory), max(c.most.pods, t.room.pods)
		}
	}
	c.requirements, c.types, c.pods, c.ports = node, types, append(c.pods, p), append(c.ports, p.ports...)
	c.requested.add(&p.requests, 1)
}

// tooFewValues finds a requirement whose minValues the types do not span: SatisfiesMinValues.
func tooFewValues(types []*poolType, node requirements) *requirement {
	for _, r := range node {
		if r.minValues == 0 {
			continue
		}
		values := map[string]bool{}
		for i := 0; i < len(types) && len(values) < r.minValues; i++ {
			if own := types[i].requirements.get(r.key); own != nil {
				for _, value := range own.values {
					values[value] = true
				}
			}
		}
		if len(values) < r.minValues {
			return r
		}
	}
	return nil
}

// key is the same for claims that can be launched as the same nodes.
func (c *claim) key() string {
	var key strings.Builder
	key.WriteString(c.pool.name)
	for _, r := range c.requirements {
		if r.key != corev1.LabelHostname && c.pool.requirements.get(r.key) != r {
			fmt.Fprint(&key, ";", r.key, r.complement, r.values, r.least, r.most)
		}
	}
	for _, t := range c.types {
		key.WriteString(" " + t.Name)
	}
	return key.String()
}

func (c *claim) String() string {
	cheapest := c.types[0]
	if options := c.cheapest(); len(options) > 0 {
		cheapest = options[0].poolType
	}
	if zones := c.requirements.get(corev1.LabelTopologyZone); zones.lists() {
		return fmt.Sprintf("%s in %s", cheapest.Name, strings.Join(zones.values, " or "))
	}
	return cheapest.Name
}

func claimsKey(claims []*claim) string {
	keys := make([]string, len(claims))
	for i, c := range claims {
		keys[i] = c.key()
	}
	slices.Sort(keys)
	return strings.Join(keys, "\n")
}

func showClaims(claims []*claim) string {
	names := make([]string, len(claims))
	for i, c := range claims {
		names[i] = c.String()
	}
	return words.Some(names, 6)
}
