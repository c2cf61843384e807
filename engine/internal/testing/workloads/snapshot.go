package workloads

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// changedApps is how many Deployments of a snapshot the checked change gives a new image.
const changedApps = 5

// snapshot is a running cluster in which no two nodes are alike, and few workloads.
type snapshot struct {
	random  *rand.Rand
	objects []runtime.Object
	nodes   []*corev1.Node
	// spareCPU has the millicores that each node can take before it is three quarters full.
	spareCPU []int
	// base and change are the manifests of the changed Deployments.
	base, change []runtime.Object
}

func newSnapshot(nodes int) *snapshot {
	s := &snapshot{random: rand.New(rand.NewPCG(1, 1)), objects: []runtime.Object{storageClass()}}
	for i := range nodes {
		s.addNode(i, 4*nodes)
	}
	for _, name := range []string{"network", "logs", "metrics"} {
		s.addDaemonSet(name)
	}
	for i := range 4 * nodes {
		s.addDeployment(i)
	}
	for i := range nodes / 3 {
		s.addStatefulSet(i)
	}
	return s
}

func stored(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name, CreationTimestamp: metav1.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)}
}

func controlledBy(kind, name string) []metav1.OwnerReference {
	return []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: kind, Name: name, Controller: new(true)}}
}

func (s *snapshot) addNode(i, apps int) {
	cores := 8 << s.random.IntN(3)
	node := &corev1.Node{ObjectMeta: stored("", fmt.Sprintf("node-%x-%d", s.random.IntN(1<<16), i))}
	node.Labels = map[string]string{
		corev1.LabelHostname: node.Name, corev1.LabelTopologyZone: zones[i%len(zones)],
		corev1.LabelInstanceTypeStable: fmt.Sprint("size-", cores), "pool": fmt.Sprint("pool", i%5),
	}
	node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
	node.Status.Allocatable = corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewMilliQuantity(int64(1000*cores-80), resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity(int64(cores)<<32-s.random.Int64N(10_000)<<10, resource.BinarySI),
		corev1.ResourcePods:   resource.MustParse("110"),
	}
	for range 10 {
		image := fmt.Sprintf("app%d:1", s.random.IntN(apps))
		node.Status.Images = append(node.Status.Images, corev1.ContainerImage{Names: []string{image}, SizeBytes: 20<<20 + s.random.Int64N(1<<30)})
	}
	s.objects, s.nodes, s.spareCPU = append(s.objects, node), append(s.nodes, node), append(s.spareCPU, 750*cores)
}

// addPod runs a pod on the node of that index.
func (s *snapshot) addPod(meta metav1.ObjectMeta, owners []metav1.OwnerReference, t corev1.PodTemplateSpec, node int) {
	pod := &corev1.Pod{ObjectMeta: meta, Spec: t.Spec}
	pod.Labels, pod.OwnerReferences, pod.Spec.NodeName = t.Labels, owners, s.nodes[node].Name
	pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}
	s.objects = append(s.objects, pod)
	s.spareCPU[node] -= int(t.Spec.Containers[0].Resources.Requests.Cpu().MilliValue())
}

func (s *snapshot) nodeWithRoom() int {
	for {
		if node := s.random.IntN(len(s.nodes)); s.spareCPU[node] > 0 {
			return node
		}
	}
}

func (s *snapshot) addDaemonSet(name string) {
	t := podTemplate(name, 100)
	t.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	s.objects = append(s.objects, &appsv1.DaemonSet{ObjectMeta: stored(metav1.NamespaceSystem, name), Spec: appsv1.DaemonSetSpec{Selector: selectApp(name), Template: t}})
	for i, node := range s.nodes {
		s.addPod(stored(metav1.NamespaceSystem, name+"-"+node.Name), controlledBy("DaemonSet", name), t, i)
	}
}

func (s *snapshot) addDeployment(i int) {
	name, namespace := fmt.Sprint("app", i), fmt.Sprint("team", i/10)
	replicas := []int32{1, 1, 2, 2, 3, 3, 3, 5, 5, 9}[s.random.IntN(10)]
	t := podTemplate(name, 50+10*s.random.IntN(55))
	switch s.random.IntN(4) {
	case 0:
		t.Spec.TopologySpreadConstraints = spread(name, corev1.LabelTopologyZone, corev1.ScheduleAnyway).Spread
	case 1:
		t.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{
			{Weight: 100, PodAffinityTerm: corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: selectApp(name)}},
		}}}
	}
	deployment := &appsv1.Deployment{ObjectMeta: stored(namespace, name), Spec: appsv1.DeploymentSpec{Replicas: &replicas, Selector: selectApp(name), Template: t}}
	if i < changedApps {
		before := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: deployment.Spec}
		after := before.DeepCopy()
		after.Spec.Template.Spec.Containers[0].Image = name + ":2"
		s.base, s.change = append(s.base, before), append(s.change, after)
	}

	t.Labels = maps.Clone(t.Labels)
	t.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = "first"
	set := &appsv1.ReplicaSet{ObjectMeta: stored(namespace, name+"-first")}
	set.OwnerReferences = controlledBy("Deployment", name)
	set.Spec = appsv1.ReplicaSetSpec{Replicas: &replicas, Selector: &metav1.LabelSelector{MatchLabels: t.Labels}, Template: t}
	service := &corev1.Service{ObjectMeta: deployment.ObjectMeta, Spec: corev1.ServiceSpec{Selector: selectApp(name).MatchLabels, Ports: []corev1.ServicePort{{Port: 80}}}}
	s.objects = append(s.objects, deployment, set, service)
	for j := range replicas {
		s.addPod(stored(namespace, fmt.Sprint(set.Name, "-", j)), controlledBy("ReplicaSet", set.Name), t, s.nodeWithRoom())
	}
	if replicas > 1 {
		s.addBudget(deployment.ObjectMeta)
	}
	if i%5 == 0 {
		s.objects = append(s.objects, &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: deployment.ObjectMeta, Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: name},
			MinReplicas:    &replicas, MaxReplicas: 2 * replicas,
		}})
	}
}

func (s *snapshot) addBudget(workload metav1.ObjectMeta) {
	s.objects = append(s.objects, &policyv1.PodDisruptionBudget{
		ObjectMeta: workload, Spec: policyv1.PodDisruptionBudgetSpec{MaxUnavailable: new(intstr.FromInt32(1)), Selector: selectApp(workload.Name)},
	})
}

func (s *snapshot) addStatefulSet(i int) {
	namespace := fmt.Sprint("team", i)
	set := statefulSet(stored(namespace, fmt.Sprint("db", i)), 500)
	s.objects = append(s.objects, set)
	s.addBudget(set.ObjectMeta)
	for ordinal := range *set.Spec.Replicas {
		name, node, t := fmt.Sprint(set.Name, "-", ordinal), s.nodeWithRoom(), set.Spec.Template
		claim := s.addBoundClaim(stored(namespace, "data-"+name), set.Spec.VolumeClaimTemplates[0].Spec, s.nodes[node].Labels[corev1.LabelTopologyZone])
		t.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}}}}
		s.addPod(stored(namespace, name), controlledBy("StatefulSet", set.Name), t, node)
	}
}

func (s *snapshot) addBoundClaim(meta metav1.ObjectMeta, spec corev1.PersistentVolumeClaimSpec, zone string) (name string) {
	meta.Annotations, spec.VolumeName = map[string]string{"pv.kubernetes.io/bind-completed": "yes"}, "volume-"+meta.Name
	inZone := corev1.NodeSelectorRequirement{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: []string{zone}}
	s.objects = append(s.objects,
		&corev1.PersistentVolumeClaim{ObjectMeta: meta, Spec: spec, Status: corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimBound}},
		&corev1.PersistentVolume{ObjectMeta: stored("", spec.VolumeName), Status: corev1.PersistentVolumeStatus{Phase: corev1.VolumeBound}, Spec: corev1.PersistentVolumeSpec{
			AccessModes: spec.AccessModes, Capacity: spec.Resources.Requests, StorageClassName: *spec.StorageClassName,
			ClaimRef:               &corev1.ObjectReference{Namespace: meta.Namespace, Name: meta.Name},
			PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: diskDriver, VolumeHandle: spec.VolumeName}},
			NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
				NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{inZone}}},
			}},
		}})
	return meta.Name
}
