package karpenter

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/instancetype"
)

// cache holds what follows from immutable things. A loop and its clones share it.
type cache struct {
	nodePools map[*api.Object]*nodePool
	classes   map[*api.Object]*nodeClass
	configs   map[string]*config
	specs     map[*cluster.Template]*podSpec
	unrun     map[*cluster.WorkloadSpec]*cluster.Template
	labels    map[*cluster.NodeSpec]requirements
}

// memo gives a map's value, which it works out on first use.
func memo[K comparable, V any](m *map[K]V, key K, work func(K) V) V {
	value, known := (*m)[key]
	if !known {
		if value = work(key); *m == nil {
			*m = map[K]V{}
		}
		(*m)[key] = value
	}
	return value
}

func (c *cache) nodePool(o *api.Object) *nodePool {
	return memo(&c.nodePools, o, func(o *api.Object) *nodePool {
		p, _ := parseNodePool(o)
		return p
	})
}

func (c *cache) nodeClass(o *api.Object) *nodeClass { return memo(&c.classes, o, parseNodeClass) }

func (c *cache) specOf(t *cluster.Template) *podSpec { return memo(&c.specs, t, newPodSpec) }

func (c *cache) labelsOf(n *cluster.NodeSpec) requirements {
	return memo(&c.labels, n, func(n *cluster.NodeSpec) requirements {
		return labelRequirements(n.Object.Labels).with(in(corev1.LabelHostname, hostOf(n)))
	})
}

func hostOf(n *cluster.NodeSpec) string { return cmp.Or(n.Object.Labels[corev1.LabelHostname], n.Name) }

// config is the NodePools with their instance types.
type config struct {
	// pools has the heaviest first, and then goes by name from the end: OrderByWeight.
	pools     []*pool
	wellKnown map[string]bool
	// hasSoftTaints means that some pool has a PreferNoSchedule taint.
	hasSoftTaints bool
	// overheads is for the DaemonSets as they last were.
	overheads *overheads
}

// pool is a NodePool with what it can launch.
type pool struct {
	*nodePool
	// class is nil if it is not in the input, or not simulated.
	class *nodeClass
	// requirements are those that a new claim starts with.
	requirements requirements
	// catalog has the types that the provider offers, and types those of them that meet the requirements.
	catalog, types []*instanceType
	// open means that the provider has more types than are known here.
	open  bool
	zones *zones

	domainsByKey map[string][]string
}

func (c *config) poolOf(n *cluster.NodeSpec) *pool {
	name := n.Object.Labels[nodePoolLabel]
	for _, p := range c.pools {
		if p.name == name {
			return p
		}
	}
	return nil
}

// typeOf finds a node's instance type, or gives nil.
func (p *pool) typeOf(n *cluster.NodeSpec) *instanceType {
	name := n.Object.Labels[corev1.LabelInstanceTypeStable]
	if i, found := slices.BinarySearchFunc(p.catalog, name, func(t *instanceType, name string) int { return cmp.Compare(t.Name, name) }); found {
		return p.catalog[i]
	}
	return nil
}

// config gives nil if no NodePool is simulated.
func (c *cache) config(st *cluster.State, written []*instancetype.Type) *config {
	var pools []*pool
	var identity strings.Builder
	for _, o := range st.Objects(cluster.NodePools) {
		p := &pool{nodePool: c.nodePool(o)}
		if p.nodePool == nil || p.static {
			continue
		}
		if class := st.Object(p.classRef.key()); class != nil && class.GroupKind() == cluster.EC2NodeClasses {
			p.class = c.nodeClass(class)
		}
		pools = append(pools, p)
		fmt.Fprintf(&identity, "%p %p ", p.nodePool, p.class)
	}
	if pools == nil {
		return nil
	}
	zones, samples := zonesOf(st, pools, written), sampleNodes(st)
	fmt.Fprint(&identity, zones, st.Outages, len(samples))
	return memo(&c.configs, identity.String(), func(string) *config {
		slices.SortFunc(pools, func(a, b *pool) int { return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(b.name, a.name)) })
		made := &config{pools: pools, wellKnown: maps.Clone(wellKnown)}
		for _, p := range pools {
			p.zones, p.open = zones, written == nil
			p.stock(st, written, samples)
			made.note(p)
		}
		return made
	})
}

func (c *config) note(p *pool) {
	c.hasSoftTaints = c.hasSoftTaints || slices.ContainsFunc(p.taints, func(t corev1.Taint) bool { return t.Effect == corev1.TaintEffectPreferNoSchedule })
	for _, key := range awsKeys {
		c.wellKnown[p.key(key)] = true
	}
	for _, t := range p.catalog {
		for key := range t.labels {
			c.wellKnown[key] = true
		}
	}
}

// domains lists the values of a label that the pool could give a node: buildDomainGroups in topology.go.
// As there, the values that a pool excludes count too if no instance type has that label.
func (p *pool) domains(key string) []string {
	return memo(&p.domainsByKey, key, func(key string) (domains []string) {
		own := p.written.with(labelRequirements(p.labels)...).get(key)
		if own.lists() && len(p.catalog) > 0 {
			domains = slices.Clone(own.values)
		}
		for _, t := range p.catalog {
			r := cmp.Or(t.requirements.get(key), own)
			if r == nil {
				continue
			}
			if own != nil {
				r = r.intersection(own)
			}
			domains = append(domains, r.values...)
		}
		slices.Sort(domains)
		return slices.Compact(domains)
	})
}
