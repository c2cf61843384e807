package scheduler

import "github.com/schedtest/sched-test/engine/internal/cluster"

const (
	noDomain int32 = -1
	// blankDomain is that of a label with an empty value.
	blankDomain int32 = 0
)

// topology numbers the values of one node label.
type topology struct {
	key        string
	generation int64
	ids        map[string]int32
	// domains is by node, and size is above them all.
	domains []int32
	size    int
	// unique means that no domain has two nodes, and that none is blank.
	unique bool
	// members is by domain, and crowded counts the nodes that would have to go for the topology to be unique.
	members []domainMembers
	crowded int
	// comparedDomains is what PodTopologySpread has worked out in this generation.
	comparedDomains map[string][]int32
}

// domainMembers sums the IDs of a domain's nodes, which names the node if there is just one.
type domainMembers struct {
	count int32
	sum   cluster.NodeID
}

func (t *nodeTable) topology(key string) *topology {
	found := t.topologies[key]
	if found == nil {
		found = &topology{key: key, ids: map[string]int32{"": blankDomain}, size: 1, unique: true}
		t.topologies[key] = found
	}
	found.refresh(t)
	return found
}

func (t *topology) refresh(nodes *nodeTable) {
	if t.generation == nodes.generation {
		return
	}
	known := len(t.domains)
	for node := len(nodes.specs); node < known; node++ {
		t.count(cluster.NodeID(node), -1)
	}
	t.domains = extended(t.domains, len(nodes.specs))
	for node := range nodes.changedSince(t.generation, known) {
		if int(node) < known {
			t.count(node, -1)
		}
		t.domains[node] = t.domainOf(nodes.specs[node])
		t.count(node, 1)
	}
	t.generation, t.size, t.unique, t.comparedDomains = nodes.generation, len(t.ids), t.crowded == 0, nil
}

// count adds a node to the members of its domain, or for times -1 takes it out.
func (t *topology) count(node cluster.NodeID, times int32) {
	domain := t.domains[node]
	if domain == noDomain {
		return
	}
	t.members = extended(t.members, len(t.ids))
	m := &t.members[domain]
	others := m.count + min(times, 0)
	m.count, m.sum = m.count+times, m.sum+node*cluster.NodeID(times)
	if others > 0 || domain == blankDomain {
		t.crowded += int(times)
	}
}

// nodeWith is the node of a unique topology that has a value, or NoNode.
func (t *topology) nodeWith(value string) cluster.NodeID {
	if domain, known := t.ids[value]; known && int(domain) < len(t.members) && t.members[domain].count == 1 {
		return t.members[domain].sum
	}
	return cluster.NoNode
}

func (t *topology) domainOf(spec *cluster.NodeSpec) int32 {
	if spec == nil {
		return noDomain
	}
	value, labelled := spec.Object.Labels[t.key]
	if !labelled {
		return noDomain
	}
	id, known := t.ids[value]
	if !known {
		id = int32(len(t.ids))
		t.ids[value] = id
	}
	return id
}
