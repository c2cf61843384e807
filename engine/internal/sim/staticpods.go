package sim

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// copiedNode is a new node, and the name of the one that it is like.
type copiedNode struct {
	node cluster.NodeID
	like string
}

// StartStaticPods gives a new node the static pods that a snapshot shows on the one that it is like.
func (w *World) StartStaticPods(like string, node cluster.NodeID) {
	if w.copiedNodes != nil {
		*w.copiedNodes = append(*w.copiedNodes, copiedNode{node, like})
		return
	}
	startStaticPods(w.State, like, node)
}

// DeferStaticPods starts the static pods of a task's new nodes only as it ends, since a snapshot's pods come in after all nodes.
func (w *World) DeferStaticPods(task func()) {
	var copied []copiedNode
	w.copiedNodes = &copied
	task()
	w.copiedNodes = nil
	for _, c := range copied {
		if !w.State.Nodes[c.node].Gone {
			startStaticPods(w.State, c.like, c.node)
		}
	}
}

// startStaticPods agrees with the cluster autoscaler: podsExpectedOnFreshNode in simulator/node_info_utils.go.
func startStaticPods(st *cluster.State, like string, node cluster.NodeID) {
	name := st.Nodes[node].Name
	for _, id := range st.StaticPods() {
		model := st.Workloads[id].WorkloadSpec
		shown, ok := model.Typed.(*corev1.Pod)
		if !ok || !model.Live || shown.Spec.NodeName != like {
			continue
		}
		pod, spec := *shown, *model
		// A kubelet names a mirror pod after its node.
		pod.Name, pod.Spec.NodeName, pod.Status = strings.TrimSuffix(shown.Name, "-"+like)+"-"+name, name, corev1.PodStatus{}
		spec.Object = model.With(&pod)
		owner := st.PutWorkload(&spec, cluster.NoWorkload)
		st.Workloads[owner].Replicas, st.Workloads[owner].Status.Done = 1, true
		st.Bind(st.AddPod(st.NewPod(pod.Name, st.Intern(shown), owner)), node)
	}
}
