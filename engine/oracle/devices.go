package oracle

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/dynamic-resource-allocation/resourceclaim"

	"github.com/schedtest/sched-test/engine/internal/testing/recorded"
	"github.com/schedtest/sched-test/engine/oracle/kube"
)

// This file stands in for the ResourceClaim controller, and for the part of kube-scheduler that
// writes claims. Only a deallocation is noted: our engine does the rest by itself.

func (r *recorder) claim(namespace, name string) (*resourcev1.ResourceClaim, bool) {
	return kube.Find(r.Cluster, &resourcev1.ResourceClaim{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}})
}

func claimFor(pod *corev1.Pod, entry string) *resourcev1.ResourceClaim {
	name := pod.Name + "-" + entry
	return &resourcev1.ResourceClaim{ObjectMeta: metav1.ObjectMeta{
		Namespace: pod.Namespace, Name: name, UID: types.UID(pod.Namespace + "." + name),
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(pod, corev1.SchemeGroupVersion.WithKind("Pod"))},
	}}
}

// makeClaims makes a new pod's claims from their templates.
func (r *recorder) makeClaims(pod *corev1.Pod) {
	for _, entry := range pod.Spec.ResourceClaims {
		if entry.ResourceClaimTemplateName == nil {
			continue
		}
		name := metav1.ObjectMeta{Namespace: pod.Namespace, Name: *entry.ResourceClaimTemplateName}
		if template, ok := kube.Find(r.Cluster, &resourcev1.ResourceClaimTemplate{ObjectMeta: name}); ok {
			claim := claimFor(pod, entry.Name)
			claim.Spec = template.Spec.Spec
			r.Put(claim)
			pod.Status.ResourceClaimStatuses = append(pod.Status.ResourceClaimStatuses, corev1.PodResourceClaimStatus{Name: entry.Name, ResourceClaimName: &claim.Name})
		}
	}
}

// reserveDevices carries out the latest cycle's plan for a node, and lists the devices that the pod then holds.
func (r *recorder) reserveDevices(pod *corev1.Pod, node *corev1.Node) (held []string) {
	results := r.PlanDevices(node)
	reserve := func(claim *resourcev1.ResourceClaim) {
		if claim = claim.DeepCopy(); claim.Status.Allocation == nil {
			claim.Status.Allocation, results = &results[0], results[1:]
		}
		claim.Status.ReservedFor = append(claim.Status.ReservedFor, resourcev1.ResourceClaimConsumerReference{Resource: "pods", Name: pod.Name, UID: pod.UID})
		r.Put(claim)
		held = append(held, recorded.DeviceNames(claim.Status.Allocation.Devices.Results)...)
	}
	for i := range pod.Spec.ResourceClaims {
		name, _, _ := resourceclaim.Name(pod, &pod.Spec.ResourceClaims[i])
		claim, _ := r.claim(pod.Namespace, *name)
		reserve(claim)
	}
	if len(results) > 0 {
		reserve(claimFor(pod, "extended-resources"))
	}
	slices.Sort(held)
	return held
}

// releaseClaims is for a pod that is gone.
func (r *recorder) releaseClaims(pod *corev1.Pod) {
	isPod := func(c resourcev1.ResourceClaimConsumerReference) bool { return c.UID == pod.UID }
	for _, claim := range kube.List(r.Cluster, &resourcev1.ResourceClaim{}) {
		if metav1.IsControlledBy(claim, pod) {
			r.Delete(claim)
		} else if slices.ContainsFunc(claim.Status.ReservedFor, isPod) {
			claim = claim.DeepCopy()
			if claim.Status.ReservedFor = slices.DeleteFunc(claim.Status.ReservedFor, isPod); len(claim.Status.ReservedFor) == 0 {
				claim.Status.Allocation = nil
			}
			r.Put(claim)
		}
	}
}

func (r *recorder) deallocate(pod *corev1.Pod, name string) {
	claim, _ := r.claim(pod.Namespace, name)
	claim = claim.DeepCopy()
	claim.Status, claim.ResourceVersion = resourcev1.ResourceClaimStatus{}, ""
	r.put(claim)
}
