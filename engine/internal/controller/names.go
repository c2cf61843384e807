package controller

import (
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
)

// series is a name, or the stem of numbered names, among the pods or the Jobs of a namespace.
type series struct {
	namespace, name string
	job             bool
}

// mostReserved bounds the work that a StatefulSet of absurd size causes before it is refused.
const mostReserved = 10_000

// reservedNames are those that users chose, and that no controller may take first.
func reservedNames(declared []*api.Object) map[series]bool {
	reserved := map[series]bool{}
	for _, o := range declared {
		switch typed := o.Typed.(type) {
		case *corev1.Pod:
			reserved[series{o.Namespace, o.Name, false}] = true
		case *batchv1.Job:
			reserved[series{o.Namespace, o.Name, true}] = true
		case *appsv1.StatefulSet:
			for i := range min(valueOr(typed.Spec.Replicas, 1), mostReserved) {
				reserved[series{o.Namespace, numbered(o.Name, firstOrdinal(typed)+i), false}] = true
			}
		}
	}
	return reserved
}

func numbered(stem string, n int32) string { return stem + "-" + strconv.Itoa(int(n)) }

// nextName is the first free name of a series. It stays free until takeName is given its number.
func (m *Manager) nextName(s series) (name string, number int32) {
	for number = *m.counter(s); ; number++ {
		if name = numbered(s.name, number); !m.shared.reserved[series{s.namespace, name, s.job}] {
			return name, number
		}
	}
}

func (m *Manager) takeName(s series, number int32) { *m.counter(s) = number + 1 }

func (m *Manager) counter(s series) *int32 {
	i, known := m.shared.series[s]
	if !known {
		i = len(m.shared.series)
		m.shared.series[s] = i
	}
	for i >= len(m.counters) {
		m.counters = append(m.counters, 0)
	}
	return &m.counters[i]
}

func valueOr[T any](p *T, fallback T) T {
	if p == nil {
		return fallback
	}
	return *p
}
