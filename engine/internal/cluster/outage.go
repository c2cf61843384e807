package cluster

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Outage is a lost failure domain, such as a zone. Until it ends, no new node gets that label.
type Outage struct {
	Key, Value string `state:"keyed"`
}

func (o Outage) String() string {
	if o.Key == corev1.LabelTopologyZone {
		return "zone " + o.Value
	}
	return o.Key + "=" + o.Value
}

// BeginOutage adds an outage, unless it is under way.
func (s *State) BeginOutage(o Outage) {
	i, found := slices.BinarySearchFunc(s.Outages, o, func(a, b Outage) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Value, b.Value))
	})
	if !found {
		s.Outages = slices.Insert(slices.Clone(s.Outages), i, o)
	}
}

// EndOutages ends those that a node with these labels is in.
func (s *State) EndOutages(labels map[string]string) {
	s.Outages = slices.DeleteFunc(slices.Clone(s.Outages), func(o Outage) bool { return o.covers(labels) })
}

// OutageOf finds an outage that a node with these labels would be in.
func (s *State) OutageOf(labels map[string]string) (Outage, bool) {
	for _, o := range s.Outages {
		if o.covers(labels) {
			return o, true
		}
	}
	return Outage{}, false
}

func (o Outage) covers(labels map[string]string) bool {
	value, has := labels[o.Key]
	return has && value == o.Value
}
