package controller

import (
	"strconv"

	"github.com/zeebo/xxh3"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// series is a name, or the stem of numbered names, among the pods or the Jobs of a namespace.
type series struct {
	namespace, name string
	job             bool
}

// names is a set of series. It keeps only their digests, since a snapshot has many.
type names map[xxh3.Uint128]struct{}

func (s series) digest() xxh3.Uint128 {
	seed := xxh3.HashString(s.namespace)
	if s.job {
		seed++
	}
	return xxh3.HashString128Seed(s.name, seed)
}

func (n names) add(s series) { n[s.digest()] = struct{}{} }

func (n names) has(s series) bool {
	_, found := n[s.digest()]
	return found
}

// reservedNames are those that users chose, and that no controller may take first.
func reservedNames(declared []*api.Object) names {
	reserved := make(names, len(declared)/2)
	for _, o := range declared {
		switch typed := o.Typed.(type) {
		case *corev1.Pod:
			reserved.add(series{o.Namespace, o.Name, false})
		case *batchv1.Job:
			reserved.add(series{o.Namespace, o.Name, true})
		case *appsv1.StatefulSet:
			// A larger set is refused later.
			for i := range min(ptr.Deref(typed.Spec.Replicas, 1), limits.StatefulSetReplicas) {
				reserved.add(series{o.Namespace, Numbered(o.Name, FirstOrdinal(typed)+i), false})
			}
		}
	}
	return reserved
}

// Numbered is a name with a number after it.
func Numbered(stem string, n int32) string { return stem + "-" + strconv.Itoa(int(n)) }

// FirstOrdinal is the number of a StatefulSet's first pod.
func FirstOrdinal(set *appsv1.StatefulSet) int32 {
	return ptr.Deref(set.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start
}

// PodNameReserved reports whether a scenario declares a pod of that name.
func (m *Manager) PodNameReserved(namespace, name string) bool {
	return m.shared.reserved.has(series{namespace: namespace, name: name})
}

// NewJobName takes the next name for a Job of a CronJob.
func (m *Manager) NewJobName(cron *cluster.WorkloadSpec) string {
	return m.takeName(series{cron.Namespace, cron.Name, true})
}

// podSeries names the pods of a ReplicaSet after its Deployment, and all others after their owner.
func (m *Manager) podSeries(id cluster.WorkloadID) series {
	w := &m.State.Workloads[id]
	if w.Parent != cluster.NoWorkload && !w.Traits().Completes {
		w = &m.State.Workloads[w.Parent]
	}
	return series{namespace: w.Namespace, name: w.Name}
}

// nextName is the first free name of a series. It stays free until the counter is moved past its number.
func (m *Manager) nextName(s series) (name string, number int32) {
	for number = *m.counter(s); ; number++ {
		if name = Numbered(s.name, number); !m.shared.reserved.has(series{s.namespace, name, s.job}) {
			return name, number
		}
	}
}

func (m *Manager) takeName(s series) string {
	name, number := m.nextName(s)
	*m.counter(s) = number + 1
	return name
}

// AppendCounters adds the next number of each series to a key. The search needs them only where
// something can read generated names.
func (m *Manager) AppendCounters(key []byte) []byte {
	for i, next := range m.counters {
		if next > 0 {
			key = loop.AppendInts(key, i, int(next))
		}
	}
	return key
}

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
