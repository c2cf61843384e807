package controlplane

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	podutil "k8s.io/kubernetes/pkg/api/v1/pod"
	"k8s.io/utils/ptr"
)

const (
	namespace = metav1.NamespaceDefault
	pods      = "pods"
	nodes     = "nodes"
	budgets   = "poddisruptionbudgets"
)

// bind follows pkg/registry/core/pod/storage/storage.go, setPodNodeAndMetadata.
func (s *server) bind(binding *corev1.Binding) error {
	o, err := s.get(pods, binding.Name)
	if err != nil {
		return err
	}
	pod := o.(*corev1.Pod)
	if pod.UID != binding.UID || pod.DeletionTimestamp != nil || pod.Spec.NodeName != "" {
		return conflict(pods, pod.Name, "it is deleted, or bound already")
	}
	pod.Spec.NodeName, pod.Status.NominatedNodeName = binding.Target.Name, ""
	podutil.UpdatePodCondition(&pod.Status, &corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionTrue})
	s.put(pods, pod)
	return nil
}

// evict follows pkg/registry/core/pod/storage/eviction.go, Create.
func (s *server) evict(name string) error {
	o, err := s.get(pods, name)
	if err != nil {
		return err
	}
	pod := o.(*corev1.Pod)
	if pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil && !s.chargeBudget(pod) {
		return apierrors.NewTooManyRequests("Cannot evict pod as it would violate the pod's disruption budget.", 0)
	}
	if podutil.UpdatePodCondition(&pod.Status, &corev1.PodCondition{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: "EvictionByEvictionAPI"}) {
		s.put(pods, pod)
	}
	return s.delete(pods, name, metav1.DeleteOptions{})
}

// chargeBudget reports whether a pod may go.
func (s *server) chargeBudget(pod *corev1.Pod) bool {
	over := slices.DeleteFunc(s.list(budgets), func(o object) bool {
		selector, err := metav1.LabelSelectorAsSelector(o.(*policyv1.PodDisruptionBudget).Spec.Selector)
		return err != nil || !selector.Matches(labels.Set(pod.Labels))
	})
	if len(over) != 1 {
		return len(over) == 0
	}
	budget := copyOf(over[0]).(*policyv1.PodDisruptionBudget)
	status := &budget.Status
	alwaysAllow := ptr.Deref(budget.Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow
	if !podutil.IsPodReady(pod) && (alwaysAllow || status.CurrentHealthy >= status.DesiredHealthy && status.DesiredHealthy > 0) {
		return true
	}
	if status.ObservedGeneration < budget.Generation || status.DisruptionsAllowed <= 0 {
		return false
	}
	if status.DisruptionsAllowed--; status.DisruptedPods == nil {
		status.DisruptedPods = map[string]metav1.Time{}
	}
	status.DisruptedPods[pod.Name] = now()
	s.put(budgets, budget)
	return true
}
