package search

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// records is the pods and workloads of the world that was last keyed, with their digests. Only those
// that differ in the next world are digested again. Comparing them needs no journal, which starts
// afresh in a clone and lacks the fields that are set directly.
type records struct {
	pods       []cluster.Pod
	podDigests []digest
	// onNode sums the pods on each node, and anywhere those whose node is left out of the key.
	onNode   []digest
	anywhere digest
	// offNode has the pods that have no node, or another than the one they were made for.
	offNode []cluster.PodID

	workloads       []cluster.Workload
	workloadDigests []digest
	allWorkloads    digest
}

func extended[T any](list []T, length int) []T {
	return append(list, make([]T, max(length-len(list), 0))...)
}

// sumFor is the sum that takes in a placed pod.
func (k *keyer) sumFor(p *cluster.Pod, onNode []digest, anywhere *digest) *digest {
	if k.ignoresNodes && p.Pinned == cluster.NoNode {
		return anywhere
	}
	return &onNode[p.Node]
}

func (k *keyer) followPods(st *cluster.State) {
	last := &k.last
	last.pods, last.podDigests = extended(last.pods, len(st.Pods)), extended(last.podDigests, len(st.Pods))
	last.onNode, last.offNode = extended(last.onNode, len(st.Nodes)), last.offNode[:0]
	var none cluster.Pod
	for id := range last.pods {
		was, is := &last.pods[id], &none
		if id < len(st.Pods) {
			is = &st.Pods[id]
		}
		if is.Template != nil && (is.Pending() || is.Pinned != cluster.NoNode && is.Pinned != is.Node) {
			last.offNode = append(last.offNode, cluster.PodID(id))
		}
		if *was == *is && is.Devices == nil {
			continue
		}
		if was.Template != nil && !was.Pending() {
			sum := k.sumFor(was, last.onNode, &last.anywhere)
			*sum = minus(*sum, last.podDigests[id])
		}
		if *was = *is; is.Template == nil {
			continue
		}
		if last.podDigests[id] = k.pod(is); !is.Pending() {
			sum := k.sumFor(is, last.onNode, &last.anywhere)
			*sum = plus(*sum, last.podDigests[id])
		}
	}
}

func (k *keyer) followWorkloads(st *cluster.State) {
	last, count := &k.last, len(st.Workloads)
	last.workloads, last.workloadDigests = extended(last.workloads, count), extended(last.workloadDigests, count)
	for _, d := range last.workloadDigests[count:] {
		last.allWorkloads = minus(last.allWorkloads, d)
	}
	last.workloads, last.workloadDigests = last.workloads[:count], last.workloadDigests[:count]
	for id := range st.Workloads {
		was, is := &last.workloads[id], &st.Workloads[id]
		if was.WorkloadSpec == is.WorkloadSpec && was.Status == is.Status && was.Gone == is.Gone && was.Parent == is.Parent &&
			was.Replicas == is.Replicas && was.Refusal == is.Refusal && slices.Equal(was.Children, is.Children) {
			continue
		}
		d := k.workload(id, is)
		last.allWorkloads, last.workloadDigests[id] = plus(minus(last.allWorkloads, last.workloadDigests[id]), d), d
		*was = *is
		was.Children = slices.Clone(is.Children)
	}
}
