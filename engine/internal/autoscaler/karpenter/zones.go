package karpenter

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/instancetype"
)

// zones are where an instance type is offered, unless it names its own.
type zones struct {
	names []string
	// guessed means that the input names none.
	guessed bool
	// labels has, for a zone, those that go with it on the cluster's nodes, such as its region.
	labels map[string]map[string]string
}

// zonesOf takes those of the nodes that the cluster has or had, and those that pools, node classes and written types name.
func zonesOf(st *cluster.State, pools []*pool, written []*instancetype.Type) *zones {
	z := &zones{labels: map[string]map[string]string{}}
	for i := range st.Nodes {
		n := &st.Nodes[i]
		zone := n.Zone()
		if zone == "" || n.Claim != nil && n.Claim.Launched || z.labels[zone] != nil {
			continue
		}
		z.names, z.labels[zone] = append(z.names, zone), map[string]string{}
		for key, value := range n.Object.Labels {
			if key == zoneIDLabel || normalized(key) == corev1.LabelTopologyRegion || value == zone && strings.HasSuffix(key, "/zone") {
				z.labels[zone][key] = value
			}
		}
	}
	for _, p := range pools {
		if r := p.written.get(corev1.LabelTopologyZone); r.lists() {
			z.names = append(z.names, r.values...)
		}
		if p.class != nil {
			z.names = append(z.names, p.class.zones...)
		}
	}
	for _, t := range written {
		z.names = append(z.names, t.Zones...)
	}
	if z.guessed = z.names == nil; z.guessed {
		z.names = []string{"a", "b", "c"}
	}
	slices.Sort(z.names)
	z.names = slices.Compact(z.names)
	return z
}

// zonesFor lists where a pool can launch a type.
func (p *pool) zonesFor(t *instancetype.Type) []string {
	switch {
	case t.Zones != nil:
		return t.Zones
	case p.class != nil && p.class.zones != nil:
		return slices.Compact(slices.Sorted(slices.Values(p.class.zones)))
	}
	return p.zones.names
}

// zoneLabels are those that a node of the pool gets from its zone.
func (p *pool) zoneLabels(zone string) map[string]string {
	labels := map[string]string{corev1.LabelTopologyZone: zone}
	if p.onAWS() {
		labels[ebsZoneLabel] = zone
	}
	if region := p.zones.region(); region != "" {
		labels[corev1.LabelTopologyRegion] = region
	}
	maps.Copy(labels, p.zones.labels[zone])
	return labels
}

func (z *zones) region() string {
	for _, zone := range z.names {
		if region := z.labels[zone][corev1.LabelTopologyRegion]; region != "" {
			return region
		}
	}
	return ""
}
