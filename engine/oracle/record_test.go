package oracle

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"

	"github.com/schedtest/sched-test/engine/internal/testing/recorded"
	"github.com/schedtest/sched-test/engine/oracle/kube"
)

// A profile without NodeAffinity may bind a DaemonSet's pod to a node that it was not made for.
// From then on its controller and the pod garbage collector go by the node it is bound to.
func TestARemovedNodeTakesOnlyThePodsThatBelongToIt(t *testing.T) {
	theirs, err := kube.New(kube.Options{Serial: true})
	if err != nil {
		t.Fatal(err)
	}
	defer theirs.Close()
	r := &recorder{Cluster: theirs, trace: &recorded.Trace{}}
	removed := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "removed"}}
	r.put(removed)
	r.put(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "kept"}})
	r.put(daemonPod("waits-for-removed", "removed", ""))
	r.put(daemonPod("waits-for-kept", "kept", ""))
	r.put(daemonPod("strayed-to-removed", "kept", "removed"))
	r.put(daemonPod("strayed-to-kept", "removed", "kept"))

	r.delete(removed)

	var left []string
	for _, pod := range kube.List(r.Cluster, &corev1.Pod{}) {
		left = append(left, pod.Name)
	}
	slices.Sort(left)
	if want := []string{"strayed-to-kept", "waits-for-kept"}; !slices.Equal(left, want) {
		t.Errorf("left %q, want %q", left, want)
	}
}

func daemonPod(name, madeFor, boundTo string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: metav1.NamespaceDefault, Name: name, UID: types.UID(name),
			OwnerReferences: []metav1.OwnerReference{{Kind: "DaemonSet", Name: "agent", Controller: new(true)}},
		},
		Spec: corev1.PodSpec{NodeName: boundTo, Affinity: daemonutil.ReplaceDaemonSetPodNodeNameNodeAffinity(nil, madeFor)},
	}
}
