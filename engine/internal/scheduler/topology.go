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
}

func (t *nodeTable) topology(key string) *topology {
	found := t.topologies[key]
	if found == nil {
		found = &topology{key: key, ids: map[string]int32{"": blankDomain}, size: 1}
		t.topologies[key] = found
	}
	found.refresh(t)
	return found
}

func (t *topology) refresh(nodes *nodeTable) {
	if t.generation == nodes.generation {
		return
	}
	t.domains = updateColumn(nodes, t.domains, t.generation, t.domainOf)
	t.generation, t.size = nodes.generation, len(t.ids)
	taken := make([]bool, t.size)
	taken[blankDomain], t.unique = true, true
	for _, domain := range t.domains {
		if domain == noDomain {
			continue
		}
		if taken[domain] {
			t.unique = false
			break
		}
		taken[domain] = true
	}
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
