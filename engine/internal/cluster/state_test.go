package cluster

import (
	"iter"
	"math/rand/v2"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

func node(name string) *NodeSpec {
	return NewNodeSpec(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelTopologyZone: "zone-" + name}}}, "", diag.Pos{}, false)
}

func workload(st *State, name string, kind Kind) (WorkloadID, *Template) {
	id := st.PutWorkload(&WorkloadSpec{Object: &api.Object{Key: api.Key{Kind: string(kind), Name: name}}, ControllerKind: kind}, NoWorkload)
	requests := corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1")}}
	return id, st.Intern(&corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": name}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Resources: requests}}},
	})
}

func count(pods iter.Seq2[PodID, *Pod], keep func(*Pod) bool) (n int) {
	for _, p := range pods {
		if keep == nil || keep(p) {
			n++
		}
	}
	return n
}

func checkIndexes(t *testing.T, st *State) {
	t.Helper()
	for id, n := range st.AllNodes() {
		want := count(st.AllPods(), func(p *Pod) bool { return p.Node == id })
		if count(st.PodsOn(id), nil) != want || n.PodCount != int64(want) || n.Requested.Of(corev1.ResourceCPU) != int64(1000*want) {
			t.Fatalf("node %s should have %d pods: %+v", n.Name, want, n)
		}
	}
	for id, w := range st.AllWorkloads() {
		active := count(st.AllPods(), func(p *Pod) bool { return p.Owner == id && !p.Terminating })
		running := count(st.AllPods(), func(p *Pod) bool { return p.Owner == id && p.Running() })
		if int(w.Active) != active || int(w.Running) != running || count(st.PodsOf(id), (*Pod).Running) != running {
			t.Fatalf("%s should have %d active and %d running pods: %+v", w.Ref(), active, running, w)
		}
	}
	for _, template := range st.Templates() {
		if want := count(st.AllPods(), func(p *Pod) bool { return p.Template == template }); count(st.PodsWith(template), nil) != want {
			t.Fatalf("template %d should have %d pods", template.ID, want)
		}
	}
}

func TestIndexesFollowRandomChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	st := New()
	failed := node("c")
	failed.Failed = true
	nodes := []NodeID{st.PutNode(node("a")), st.PutNode(node("b")), st.PutNode(failed)}
	web, template := workload(st, "web", ReplicaSet)
	other, _ := workload(st, "other", ReplicaSet)
	for range 300 {
		before := st
		pods := slices.Clone(before.Pods)
		st = before.Clone()
		st.AddPod(st.NewPod("p", template, web))
		for pod, p := range st.AllPods() {
			switch roll := random.IntN(12); {
			case roll == 0:
				st.RemovePod(pod, Deleted)
			case roll == 1:
				st.DeletePod(pod, Evicted)
			case roll == 2 && !p.Terminating:
				st.SetOwner(pod, other)
			case roll < 6 && p.Pending():
				st.Bind(pod, nodes[roll%len(nodes)])
			case roll == 6 && !p.Pending():
				st.SetReady(pod, !p.Ready)
			}
		}
		checkIndexes(t, st)
		checkIndexes(t, before)
		if !slices.Equal(before.Pods, pods) {
			t.Fatal("a change to a clone reached the original")
		}
	}
}

func TestCloneHasItsOwnCatalog(t *testing.T) {
	st := New()
	first, second := &api.Object{Key: KeyOf(Claims, "ns", "a")}, &api.Object{Key: KeyOf(Claims, "ns", "b")}
	st.PutObject(first)
	clone := st.Clone()
	clone.PutObject(second)
	st.RemoveObject(first.Key)
	if len(st.Objects(Claims)) != 0 || !slices.Equal(clone.ObjectsIn(Claims, "ns"), []*api.Object{first, second}) || st.ObjectVersion == clone.ObjectVersion {
		t.Errorf("the original has %v, and the clone %v", st.Objects(Claims), clone.Objects(Claims))
	}
}

func TestBudgetStatus(t *testing.T) {
	half := intstr.FromString("50%")
	for _, test := range []struct {
		kind Kind
		spec policyv1.PodDisruptionBudgetSpec
		want BudgetStatus
	}{
		{ReplicaSet, policyv1.PodDisruptionBudgetSpec{MinAvailable: new(intstr.FromInt32(1))}, BudgetStatus{Expected: 3, Healthy: 3, Desired: 1, Allowed: 2}},
		{ReplicaSet, policyv1.PodDisruptionBudgetSpec{MinAvailable: &half}, BudgetStatus{Expected: 5, Healthy: 3, Desired: 3}},
		{ReplicaSet, policyv1.PodDisruptionBudgetSpec{MaxUnavailable: &half}, BudgetStatus{Expected: 5, Healthy: 3, Desired: 2, Allowed: 1}},
		{DaemonSet, policyv1.PodDisruptionBudgetSpec{MaxUnavailable: &half}, BudgetStatus{Healthy: 3, Error: `found no controllers for pod "p"`}},
	} {
		st := New()
		a := st.PutNode(node("a"))
		id, template := workload(st, "web", test.kind)
		st.Workloads[id].Replicas = 5
		for range 3 {
			st.Bind(st.AddPod(st.NewPod("p", template, id)), a)
		}
		test.spec.Selector = &metav1.LabelSelector{}
		if got := st.BudgetStatus(st.Budget(&api.Object{Typed: &policyv1.PodDisruptionBudget{Spec: test.spec}})); got != test.want {
			t.Errorf("%s, %v: got %+v, want %+v", test.kind, &test.spec, got, test.want)
		}
	}
}
