package karpenter

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/instancetype"
)

// instanceType is a type as one pool sees it: InstanceType in pkg/cloudprovider/types.go.
type instanceType struct {
	*instancetype.Type
	labels                map[string]string
	requirements          requirements
	capacity, allocatable amounts
	// offerings leaves out those in an outage.
	offerings []offering
}

type offering struct {
	zone, zoneID, capacityType string
	price                      float64
}

// placement is what some requirements say of offerings.
type placement struct{ zone, zoneID, capacityType *requirement }

func placementOf(node requirements) placement {
	return placement{node.get(corev1.LabelTopologyZone), node.get(zoneIDLabel), node.get(capacityTypeLabel)}
}

func (p placement) allows(o offering) bool {
	return p.zone.has(o.zone) && p.capacityType.has(o.capacityType) && (o.zoneID == "" || p.zoneID.has(o.zoneID))
}

// priceAs is nil if the type cannot be had that way.
func priceAs(t *instancetype.Type, capacityType string) *instancetype.Price {
	switch capacityType {
	case spot:
		return t.Spot
	case onDemand:
		return t.OnDemand
	}
	return nil
}

// sampleNodes lists the live nodes that show an instance type, whether or not they are still there.
func sampleNodes(st *cluster.State) (samples []*cluster.NodeSpec) {
	for i := range st.Nodes {
		if n := st.Nodes[i].NodeSpec; n.Live && n.Object.Labels[corev1.LabelInstanceTypeStable] != "" {
			samples = append(samples, n)
		}
	}
	return samples
}

// stock gives the pool its types: the written ones, or else the built-in table and the snapshot's.
func (p *pool) stock(st *cluster.State, written []*instancetype.Type, samples []*cluster.NodeSpec) {
	var class instancetype.NodeClass
	if p.class != nil {
		class = p.class.NodeClass
	}
	byName, keys := map[string]*instancetype.Type{}, map[string]bool{}
	if p.open && p.onAWS() && !p.needsWindows() {
		written = instancetype.AWS()
		for _, key := range awsKeys {
			keys[p.key(key)] = true
		}
	}
	for _, t := range written {
		byName[t.Name] = t.Under(&class)
	}
	if p.open {
		p.learnFrom(samples, byName)
	}
	hasSpot := false
	for _, t := range byName {
		hasSpot = hasSpot || t.Spot != nil
		for key := range t.Labels {
			keys[p.key(key)] = true
		}
	}
	p.requirements = p.written.with(labelRequirements(p.fixedLabels())...)
	if !hasSpot && p.requirements.get(capacityTypeLabel).has(onDemand) {
		// Karpenter replaces a node with spot capacity wherever its pool allows that, offered or not.
		p.requirements = p.requirements.with(in(capacityTypeLabel, onDemand))
	}
	where, sortedKeys := placementOf(p.requirements), slices.Sorted(maps.Keys(keys))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		t := p.newInstanceType(st, byName[name], sortedKeys)
		p.catalog = append(p.catalog, t)
		if t.requirements.conflict(p.requirements) == nil && slices.ContainsFunc(t.offerings, where.allows) && !t.allocatable.overdrawn() {
			p.types = append(p.types, t)
		}
	}
}

func (p *pool) needsWindows() bool { return !p.written.get(corev1.LabelOSStable).has("linux") }

// learnFrom adds the types of a snapshot's nodes. The pool's own nodes also show its real amounts,
// unless its node class is under test.
func (p *pool) learnFrom(samples []*cluster.NodeSpec, byName map[string]*instancetype.Type) {
	own := map[string]bool{}
	for _, n := range slices.SortedFunc(slices.Values(samples), func(a, b *cluster.NodeSpec) int { return cmp.Compare(a.Name, b.Name) }) {
		name := n.Object.Labels[corev1.LabelInstanceTypeStable]
		known, inPool := byName[name], n.Object.Labels[nodePoolLabel] == p.name
		if own[name] || known != nil && (!inPool || known.Machine != nil && p.class != nil && !p.class.live) {
			continue
		}
		t := &instancetype.Type{Name: name, Labels: instancetype.LabelsOf(name), Allocatable: n.Object.Status.Allocatable, Capacity: capacityOf(n)}
		if !p.onAWS() {
			t.Labels = map[string]string{}
		}
		for key, value := range n.Object.Labels {
			if describesType(key) {
				t.Labels[key] = value
			}
		}
		t.SetPrice(instancetype.Guess(t.Capacity))
		if table := instancetype.Known(name); table != nil {
			t.Capacity, t.OnDemand, t.Spot = maps.Clone(t.Capacity), table.OnDemand, table.Spot
			t.Capacity[corev1.ResourceCPU], t.Capacity[corev1.ResourceMemory] = table.Capacity[corev1.ResourceCPU], table.Capacity[corev1.ResourceMemory]
		}
		byName[name], own[name] = t, inPool
	}
}

// capacityOf makes do with what is allocatable, which is all that a snapshot keeps, in whole cores.
func capacityOf(n *cluster.NodeSpec) corev1.ResourceList {
	if capacity := n.Object.Status.Capacity; len(capacity) > 0 {
		return capacity
	}
	capacity := corev1.ResourceList{}
	maps.Copy(capacity, n.Object.Status.Allocatable)
	capacity[corev1.ResourceCPU] = *resource.NewQuantity(capacity.Cpu().Value(), resource.DecimalSI)
	return capacity
}

// newInstanceType takes a label that other types have, and this one lacks, not to exist on it.
func (p *pool) newInstanceType(st *cluster.State, from *instancetype.Type, keys []string) *instanceType {
	t := &instanceType{Type: from, labels: make(map[string]string, len(from.Labels)), capacity: newAmounts(from.Capacity), allocatable: newAmounts(from.Allocatable)}
	for key, value := range from.Labels {
		t.labels[p.key(key)] = value
	}
	t.requirements = make(requirements, 0, len(keys))
	for _, key := range keys {
		switch value, has := t.labels[key]; {
		case key == p.key(instancetype.AWSPrefix+"tenancy"):
			t.requirements = append(t.requirements, in(key, "dedicated", "default"))
		case has:
			t.requirements = append(t.requirements, in(key, value))
		default:
			t.requirements = append(t.requirements, in(key))
		}
	}
	var capacityTypes []string
	for _, capacityType := range []string{onDemand, spot} {
		price := priceAs(from, capacityType)
		if price == nil {
			continue
		}
		capacityTypes = append(capacityTypes, capacityType)
		for _, zone := range p.zonesFor(from) {
			o := offering{zone, p.zones.labels[zone][zoneIDLabel], capacityType, price.PerHour}
			if len(st.Outages) > 0 {
				if _, lost := st.OutageOf(p.nodeLabels(t, o)); lost {
					continue
				}
			}
			t.offerings = append(t.offerings, o)
		}
	}
	place := requirements{in(corev1.LabelTopologyZone, p.zonesFor(from)...), in(capacityTypeLabel, capacityTypes...)}
	if region := p.zones.region(); region != "" {
		place = append(place, in(corev1.LabelTopologyRegion, region))
	}
	t.requirements = t.requirements.with(place...)
	return t
}

// nodeLabels are those of a new node, but for its hostname and what its pods asked for.
func (p *pool) nodeLabels(t *instanceType, o offering) map[string]string {
	labels := p.fixedLabels()
	maps.Copy(labels, t.labels)
	maps.Copy(labels, p.zoneLabels(o.zone))
	labels[capacityTypeLabel] = o.capacityType
	return labels
}
