package oracle

import (
	"encoding/json"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	resourcev1 "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	"sigs.k8s.io/yaml"

	"github.com/schedtest/sched-test/engine/internal/testing/recorded"
	"github.com/schedtest/sched-test/engine/oracle/kube"
	"github.com/schedtest/sched-test/engine/oracle/script"
)

// scenarioFile is one cycle as a scenario: the cluster as a snapshot, and kube-scheduler's answer as the expectation.
type scenarioFile struct {
	APIVersion  string          `json:"apiVersion"`
	Kind        string          `json:"kind"`
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Scheduler   json.RawMessage `json:"scheduler,omitempty"`
	Cluster     []kube.Object   `json:"cluster"`
	Expect      expectation     `json:"expect"`
}

type expectation struct {
	Pods      string   `json:"pods"`
	Namespace string   `json:"namespace"`
	OnlyOn    []string `json:"onlyOn,omitempty"`
	Pending   int      `json:"pending,omitempty"`
	Because   string   `json:"because,omitempty"`
}

// scenarioOf writes the cycle of a script that has that number, counting from 0.
func scenarioOf(s script.Script, number int, description string) ([]byte, error) {
	var file *scenarioFile
	_, err := record(s, func(r *recorder, pod *corev1.Pod) {
		if r.trace.Cycles() == number {
			file = &scenarioFile{
				APIVersion: "sched-test/v1", Kind: "Scenario", Name: s.Name, Description: description,
				Scheduler: r.trace.Scheduler, Cluster: r.snapshot(pod), Expect: expect(pod, r.Cycle(pod)),
			}
		}
	})
	if err != nil {
		return nil, err
	}
	if file == nil {
		return nil, fmt.Errorf("%s has no cycle %d", s.Name, number)
	}
	return yaml.JSONToYAML(encode(file))
}

func expect(pod *corev1.Pod, cycle *recorded.Cycle) expectation {
	e := expectation{Pods: "pod/" + pod.Name, Namespace: pod.Namespace, OnlyOn: cycle.Best, Because: cycle.Message}
	for _, preemption := range cycle.Preemptions {
		e.OnlyOn = append(e.OnlyOn, preemption.Node)
	}
	if e.OnlyOn = slices.Compact(e.OnlyOn); len(e.OnlyOn) == 0 {
		e.Pending = 1
	}
	return e
}

// snapshot lists what the pod's cycle reads. Other pending pods count only if they have a nominated node.
func (r *recorder) snapshot(pod *corev1.Pod) []kube.Object {
	var objects []kube.Object
	for _, kind := range []kube.Object{
		&corev1.Namespace{}, &corev1.Node{}, &corev1.Service{}, &policyv1.PodDisruptionBudget{}, &appsv1.ReplicaSet{}, &appsv1.StatefulSet{},
		&storagev1.StorageClass{}, &storagev1.CSIDriver{}, &storagev1.CSINode{}, &storagev1.CSIStorageCapacity{},
		&corev1.PersistentVolume{}, &corev1.PersistentVolumeClaim{}, &corev1.Pod{},
		&resourcev1.DeviceClass{}, &resourcev1.DeviceTaintRule{}, &resourcev1.ResourceSlice{}, &resourcev1.ResourceClaimTemplate{}, &resourcev1.ResourceClaim{},
	} {
		for _, object := range kube.List(r.Cluster, kind) {
			if p, ok := object.(*corev1.Pod); !ok || p.UID == pod.UID || p.Spec.NodeName != "" || p.Status.NominatedNodeName != "" {
				objects = append(objects, script.WithKind(object))
			}
		}
	}
	// An owner that wanted more pods than it has would make them.
	for _, object := range objects {
		owned := int32(0)
		for _, other := range objects {
			if refs := other.GetOwnerReferences(); len(refs) > 0 && refs[0].UID == object.GetUID() && other.GetDeletionTimestamp() == nil {
				owned++
			}
		}
		switch owner := object.(type) {
		case *appsv1.ReplicaSet:
			owner.Spec.Replicas = &owned
		case *appsv1.StatefulSet:
			owner.Spec.Replicas = &owned
		}
	}
	return objects
}
