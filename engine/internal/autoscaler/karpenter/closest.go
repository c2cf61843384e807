package karpenter

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

// Closest is the node that comes closest to serving a pod, of those that a NodePool could launch were it not for its limits.
type Closest struct {
	Node *cluster.NodeSpec
	// Raises has a phrase for each limit that it would break: "spec.limits.cpu from 8 to 10".
	Raises []string
}

// ClosestNodes has one for each pool that has any type. served means that Karpenter would find a place for the pod as it is.
func (l *Loop) ClosestNodes(id cluster.PodID) (all []Closest, served bool) {
	if l.config() == nil {
		return nil, false
	}
	v := l.view()
	failed := v.schedule(v.waiting, v.active, false, choice.First{}).failed
	i := slices.IndexFunc(failed, func(f *failure) bool { return f.id == id })
	if i < 0 {
		return nil, slices.ContainsFunc(v.waiting, func(p *pod) bool { return p.id == id })
	}
	for _, m := range v.lastMisfits(failed[i]) {
		c := v.closestClaim(failed[i].pod, &m)
		options := c.cheapest()
		if len(options) == 0 {
			continue
		}
		found := Closest{Node: named(l.newNode(c, options[0], choice.First{}).node, m.pool.name+"-new")}
		for j, limit := range m.pool.limits {
			needed := options[0].capacity.of(limit.Name)
			if limit.Name == nodeCount {
				needed = 1
			}
			if m.used != nil {
				needed += m.used[j]
			}
			if needed > limit.Value {
				found.Raises = append(found.Raises, fmt.Sprintf("spec.limits.%s from %s to %s", limit.Name, cluster.Quantity(limit.Name, limit.Value), roundedUp(limit.Name, needed)))
			}
		}
		all = append(all, found)
	}
	return all, false
}

// roundedUp spells an amount, with memory in whole gibibytes.
func roundedUp(name corev1.ResourceName, amount int64) string {
	if name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage {
		amount = (amount + 1<<30 - 1) >> 30 << 30
	}
	return cluster.Quantity(name, amount).String()
}

// closestClaim narrows a new claim by each requirement of a pod that leaves some type, and then keeps
// the types that lack least.
func (v *view) closestClaim(p *pod, m *misfit) *claim {
	c := newClaim(m.pool, v.typesOf(m.pool), 0)
	wanted := slices.Concat(m.stage.strict, m.node)
	if len(p.alternatives) > 0 {
		wanted = slices.Concat(p.alternatives[0], wanted)
	}
	for _, r := range wanted {
		if c.requirements.unmet(requirements{r}, v.config.wellKnown) != nil {
			continue
		}
		node := c.requirements.with(corrected(r, c.types))
		if types := filter(c.types, func(t *poolType) bool {
			return t.requirements.conflict(node) == nil && slices.ContainsFunc(t.offerings, placementOf(node).allows)
		}); len(types) > 0 {
			c.requirements, c.types = node, types
		}
	}
	lack := func(t *poolType) (share float64) {
		for _, name := range p.requests.names() {
			share += float64(max(0, p.requests.of(name)-t.room.of(name))) / float64(p.requests.of(name))
		}
		return share
	}
	if len(c.types) > 0 {
		least := lack(slices.MinFunc(c.types, func(a, b *poolType) int { return cmp.Compare(lack(a), lack(b)) }))
		c.types = filter(c.types, func(t *poolType) bool { return lack(t) == least })
	}
	return c
}

// architectures has the values of kubernetes.io/arch, by the names that uname and AWS have for them.
var architectures = map[string]string{"x86_64": "amd64", "aarch64": "arm64"}

// corrected stands for a requirement whose one value no type has, and that is a typo of a value that some type has.
func corrected(r *requirement, types []*poolType) *requirement {
	if !r.lists() || len(r.values) > 1 {
		return r
	}
	var values []string
	for _, t := range types {
		if own := t.requirements.get(r.key); own.lists() {
			values = append(values, own.values...)
		}
	}
	if meant := cmp.Or(architectures[r.values[0]], diag.Misspelt(r.values[0], values)); meant != "" && !slices.Contains(values, r.values[0]) {
		return in(r.key, meant)
	}
	return r
}

// Largest is the most of a resource that a type has which some pool could launch. unknown means that
// a type which is not known here might have the amount that is wanted.
func (l *Loop) Largest(name corev1.ResourceName, wanted int64) (most int64, unknown bool) {
	if l.config() == nil {
		return 0, false
	}
	requests := newAmounts(corev1.ResourceList{name: *cluster.Quantity(name, wanted)})
	for _, p := range l.config().pools {
		allows := func(a *amounts) bool {
			return !slices.ContainsFunc(p.limits, func(limit cluster.Amount) bool { return a.of(limit.Name) > limit.Value })
		}
		for _, t := range p.types {
			if allows(&t.capacity) {
				most = max(most, t.allocatable.of(name))
			}
		}
		unknown = unknown || p.open && allows(&requests) && (!p.onAWS() || p.awsMightHave(p.requirements, &requests))
	}
	return most, unknown
}
