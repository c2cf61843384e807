package controller

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
)

// Sidecars are the containers that a webhook added to a snapshot's pod.
type Sidecars struct {
	// InitFirst and InitLast come before and after the pod's own init containers.
	InitFirst, InitLast, Containers []corev1.Container
}

// SetSidecars gives every later pod of a top-level workload the sidecars that a snapshot shows.
func (m *Manager) SetSidecars(workload api.Key, s *Sidecars) { m.shared.sidecars[workload] = s }

// injectSidecars comes after admission, which the live pod's containers have been through.
func (m *Manager) injectSidecars(pod *corev1.Pod, r PodRequest) {
	s := m.shared.sidecars[m.State.Workloads[m.State.Top(r.Owner)].Key]
	written := &r.Spec.PodTemplate.Spec
	// If `mutate` has added a container, it stands for the webhook.
	if s == nil || len(pod.Spec.Containers)+len(pod.Spec.InitContainers) > len(written.Containers)+len(written.InitContainers) {
		return
	}
	missing := func(sidecars []corev1.Container) []corev1.Container {
		return slices.DeleteFunc(slices.Clone(sidecars), func(c corev1.Container) bool {
			return HasContainer(written, c.Name) || optsOut(pod.Labels, c.Name) || optsOut(pod.Annotations, c.Name)
		})
	}
	pod.Spec.InitContainers = slices.Concat(missing(s.InitFirst), pod.Spec.InitContainers, missing(s.InitLast))
	pod.Spec.Containers = slices.Concat(pod.Spec.Containers, missing(s.Containers))
}

// HasContainer looks among init containers too.
func HasContainer(spec *corev1.PodSpec, name string) bool {
	for c := range admission.Containers(spec) {
		if c.Name == name {
			return true
		}
	}
	return false
}

// optsOut finds a switch such as sidecar.istio.io/inject: "false" for a container such as istio-proxy.
func optsOut(metadata map[string]string, container string) bool {
	product, _, _ := strings.Cut(container, "-")
	for key, value := range metadata {
		if strings.Contains(key, product) && (strings.HasSuffix(key, "inject") || strings.HasSuffix(key, "injection")) && (value == "false" || value == "disabled") {
			return true
		}
	}
	return false
}
