package controller

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/match"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// mutationsNaming has a byte for each mutation, set if it selects a pod whatever its labels.
func (m *Manager) mutationsNaming(r PodRequest) string {
	named, pod := make([]byte, len(m.shared.mutations)), &cluster.Template{Namespace: r.Spec.Namespace}
	for i, mutation := range m.shared.mutations {
		if len(mutation.Pods) == 0 || slices.ContainsFunc(mutation.Pods, func(t selector.Term) bool {
			return t.Labels == nil && match.Scope{State: m.State}.Pod(selector.Selector{t}, "", r.Name, pod, r.Owner)
		}) {
			named[i] = 1
		}
	}
	return string(named)
}

// mutate calls the webhooks in turn. Each sees the labels that the controller and those before it added.
func (m *Manager) mutate(pod *corev1.Pod, named string) (*corev1.Pod, error) {
	for i, mutation := range m.shared.mutations {
		labelled := slices.ContainsFunc(mutation.Pods, func(t selector.Term) bool { return t.Labels != nil && t.Labels.Matches(labels.Set(pod.Labels)) })
		if named[i] == 0 && !labelled || mutation.Namespace != "" && mutation.Namespace != pod.Namespace {
			continue
		}
		content, err := json.Marshal(pod)
		if err == nil {
			content, err = strategicpatch.StrategicMergePatch(content, mutation.Patch, corev1.Pod{})
		}
		patched := new(corev1.Pod)
		if err == nil {
			err = json.Unmarshal(content, patched)
		}
		if err != nil {
			return nil, diag.Errorf(mutation.Pos, "the patch does not apply to the pod %s: %v", pod.Name, err)
		}
		if patched.Name != pod.Name || patched.Namespace != pod.Namespace {
			return nil, diag.Errorf(mutation.Pos, "a patch cannot change the namespace or name of the pod %s", pod.Name)
		}
		pod = patched
	}
	return pod, nil
}
