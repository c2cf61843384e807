package runner

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// stepOf is the public account of a settled step.
func stepOf(name string, w *sim.World) Step {
	st := w.State
	step := Step{
		Name: name, Seconds: int64(st.Now / time.Second), Events: slices.Clone(w.Events), Requested: requestedShares(st),
		Pods: make([]Pod, 0, st.PodCount()), Nodes: make([]Node, 0, st.NodeCount()),
	}
	messages := expect.NewMessages(w)
	for id, p := range st.AllPods() {
		if p.Terminating {
			continue
		}
		pod := Pod{Namespace: p.Template.Namespace, Name: p.Name, Workload: st.Workloads[st.Top(p.Owner)].Ref(), Running: p.Running()}
		if p.Pending() {
			pod.Message = messages.Of(id)
		} else {
			pod.Node = st.Nodes[p.Node].Name
		}
		step.Pods = append(step.Pods, pod)
	}
	slices.SortFunc(step.Pods, func(a, b Pod) int { return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name)) })
	for _, n := range st.AllNodes() {
		step.Nodes = append(step.Nodes, Node{
			Name: n.Name, Zone: n.Zone(), Pool: n.Pool, Cordoned: n.Object.Spec.Unschedulable, Failed: n.Failed,
			CPUPercent: requestedShare(n, corev1.ResourceCPU), MemoryPercent: requestedShare(n, corev1.ResourceMemory),
		})
	}
	slices.SortFunc(step.Nodes, func(a, b Node) int { return cmp.Compare(a.Name, b.Name) })
	return step
}

func requestedShare(n *cluster.Node, name corev1.ResourceName) int {
	return int(100 * float64(n.Requested.Of(name)) / float64(max(n.Allocatable.Of(name), 1)))
}

// requestedShares covers CPU, memory and the extended resources, of the nodes that are up.
func requestedShares(st *cluster.State) map[string]int {
	// The sums of a large cluster's bytes could overflow integers.
	requested, allocatable := map[corev1.ResourceName]float64{}, map[corev1.ResourceName]float64{}
	for _, n := range st.AllNodes() {
		if n.Failed {
			continue
		}
		add := func(name corev1.ResourceName) {
			requested[name] += float64(n.Requested.Of(name))
			allocatable[name] += float64(n.Allocatable.Of(name))
		}
		add(corev1.ResourceCPU)
		add(corev1.ResourceMemory)
		for _, other := range n.Allocatable.Other {
			add(other.Name)
		}
	}
	shares := map[string]int{}
	for name, all := range allocatable {
		if all > 0 {
			shares[string(name)] = int(100 * requested[name] / all)
		}
	}
	return shares
}
