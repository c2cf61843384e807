package recorded

import (
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	resourcev1 "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/resourceclaim"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

// mirror is our state of a recorded cluster. Objects go in as the API server stored them, with no
// admission and no controller, so that the scheduler alone is under test.
type mirror struct {
	*cluster.State
	pods map[string]cluster.PodID
}

func (m *mirror) put(raw json.RawMessage) error {
	object, err := decode(raw)
	if err != nil {
		return err
	}
	switch typed := object.Typed.(type) {
	case *corev1.Node:
		m.PutNode(cluster.NewNodeSpec(typed, "", diag.Pos{}, false))
	case *corev1.Pod:
		m.addPod(object, typed)
	case *appsv1.ReplicaSet:
		return m.putOwner(object, typed.Spec.Selector, &typed.Spec.Template, *typed.Spec.Replicas)
	case *appsv1.StatefulSet:
		return m.putOwner(object, typed.Spec.Selector, &typed.Spec.Template, *typed.Spec.Replicas)
	default:
		m.PutObject(object)
	}
	return nil
}

func (m *mirror) putOwner(object *api.Object, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec, replicas int32) error {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	id := m.PutWorkload(&cluster.WorkloadSpec{Object: object, ControllerKind: cluster.Kind(object.Kind), Selector: parsed, PodTemplate: template}, cluster.NoWorkload)
	m.Workloads[id].Replicas = replicas
	return err
}

func (m *mirror) addPod(object *api.Object, written *corev1.Pod) {
	alike := written.DeepCopy()
	alike.UID, alike.Spec.NodeName = "", ""
	pinned := PinnedNode(written)
	if pinned != "" {
		alike.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = nil
	}
	pod := m.NewPod(written.Name, m.Intern(alike), m.ownerOf(object, written))
	pod.Pinned = m.NodeNamed(pinned)
	id := m.AddPod(pod)
	m.pods[pod.FullName()] = id
	if written.Spec.NodeName != "" {
		m.Bind(id, m.NodeNamed(written.Spec.NodeName))
	}
}

func (m *mirror) ownerOf(object *api.Object, pod *corev1.Pod) cluster.WorkloadID {
	bare := &cluster.WorkloadSpec{Object: object, ControllerKind: cluster.BarePod, PodTemplate: &corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}}
	if ref := metav1.GetControllerOf(pod); ref != nil {
		if id := m.WorkloadAt(api.Key{Group: appsv1.GroupName, Kind: ref.Kind, Namespace: pod.Namespace, Name: ref.Name}); id != cluster.NoWorkload {
			return id
		}
		bare.Controller = ref.Kind
	}
	return m.PutWorkload(bare, cluster.NoWorkload)
}

func (m *mirror) delete(key api.Key) {
	from := len(m.Journal)
	switch key.Kind {
	case "Node":
		m.RemoveNode(m.NodeNamed(key.Name))
	case "Pod":
		m.RemovePod(m.pods[key.Namespace+"/"+key.Name], cluster.Deleted)
	default:
		m.RemoveObject(key)
	}
	for _, change := range m.Journal[from:] {
		resourceclaim.Release(m.State, &change)
	}
}

// terminate has the node fail for an instant, since only there does a deleted pod stay.
func (m *mirror) terminate(pod cluster.PodID) {
	node := &m.Nodes[m.Pods[pod].Node]
	healthy, failed := node.NodeSpec, *node.NodeSpec
	failed.Failed = true
	node.NodeSpec = &failed
	m.DeletePod(pod, cluster.Preempted)
	node.NodeSpec = healthy
}

func (m *mirror) tick() { m.Now += time.Second }

var knownTypes = func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(corev1.AddToScheme, appsv1.AddToScheme, policyv1.AddToScheme, resourcev1.AddToScheme, storagev1.AddToScheme)
	if err := builder.AddToScheme(scheme); err != nil {
		panic(err)
	}
	return scheme
}()

func decode(raw json.RawMessage) (*api.Object, error) {
	var head metav1.PartialObjectMetadata
	if err := json.Unmarshal(raw, &head); err != nil {
		return nil, err
	}
	kind := head.GroupVersionKind()
	object := &api.Object{Key: cluster.KeyOf(kind.GroupKind(), head.Namespace, head.Name), Version: kind.Version, Typed: &head, Raw: raw}
	if goType, ok := knownTypes.AllKnownTypes()[kind]; ok {
		object.Typed = reflect.New(goType).Interface().(metav1.Object)
		if err := json.Unmarshal(raw, object.Typed); err != nil {
			return nil, fmt.Errorf("%s %s: %w", kind.Kind, head.Name, err)
		}
	}
	return object, nil
}
