package main

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/oracle/kube"
)

// mirror makes kube-scheduler's cluster equal to ours, by what has changed since the last time.
type mirror struct {
	*kube.Cluster
	objects map[runtime.Object]bool
	pods    map[podVersion]*corev1.Pod
}

// podVersion is all that kube-scheduler can tell of a pod.
type podVersion struct {
	name            string
	template        *cluster.Template
	node, nominated cluster.NodeID
}

var mirroredKinds = []schema.GroupKind{cluster.Services, cluster.DisruptionBudgets, cluster.StorageClasses, cluster.Claims, cluster.Volumes}

func (m *mirror) copy(st *cluster.State) {
	objects := map[runtime.Object]bool{}
	add := func(o *api.Object) { objects[o.Typed.(runtime.Object)] = true }
	for _, node := range st.AllNodes() {
		objects[node.Object] = true
	}
	for _, w := range st.AllWorkloads() {
		if w.ControllerKind == cluster.ReplicaSet || w.ControllerKind == cluster.StatefulSet {
			add(w.Object)
		}
	}
	for _, kind := range mirroredKinds {
		for _, o := range st.Objects(kind) {
			add(o)
		}
	}
	pods := map[podVersion]*corev1.Pod{}
	for id, p := range st.AllPods() {
		if p.Node == cluster.NoNode && p.Nominated == cluster.NoNode {
			continue
		}
		version := podVersion{p.Name, p.Template, p.Node, p.Nominated}
		if pods[version] = m.pods[version]; pods[version] == nil {
			pods[version] = podObject(st, id)
		}
		objects[pods[version]] = true
	}
	for o := range m.objects {
		if !objects[o] {
			m.Delete(o)
		}
	}
	for o := range objects {
		if !m.objects[o] {
			m.Put(o)
		}
	}
	m.objects, m.pods = objects, pods
	m.Refresh()
}

func podObject(st *cluster.State, id cluster.PodID) *corev1.Pod {
	pod := st.PodObject(id)
	pod.UID = types.UID(st.Pods[id].FullName())
	if pod.Spec.NodeName != "" {
		pod.Status.StartTime = new(metav1.NewTime(time.Unix(0, 0).Add(st.Now)))
	}
	return pod
}
