package admission

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

// AdmitPod takes a new pod through the API server, all but the quota: see CheckPodQuota. It changes
// the pod that it is given, which may be from CopyPodSpec. mutate stands for the webhooks, and may be nil.
func AdmitPod(st *cluster.State, pod *corev1.Pod, mutate func(*corev1.Pod) (*corev1.Pod, error)) (*corev1.Pod, error) {
	defaultPod(pod)
	if err := runMutatingPlugins(st, pod); err != nil {
		return nil, err
	}
	if mutate != nil {
		// Only a pod of a stored workload has such a field by now, and then its cluster has the gate on.
		defaultGates := len(dropFrom(pod.Spec.DeepCopy(), st.Kubernetes)) == 0
		mutated, err := mutate(pod)
		if err != nil {
			return nil, err
		}
		if pod = mutated; defaultGates {
			dropFrom(&pod.Spec, st.Kubernetes)
		}
		// The server runs its own plugins again after a webhook, so a sidecar gets a LimitRange's defaults.
		defaultPod(pod)
		if err := runMutatingPlugins(st, pod); err != nil {
			return nil, err
		}
	}
	mergeLabelKeys(st.Kubernetes, pod)
	if st.Kubernetes.Has(kubeversion.PodLevelResourcesFixDefaulting) {
		defaultPodLevelResources(st.Kubernetes, pod)
	}

	var v validator
	v.labels(pod.Labels, metadataPath.Child("labels"))
	v.pod(pod)
	if len(v.errs) > 0 {
		reasons := make([]error, len(v.errs))
		for i, e := range v.errs {
			reasons[i] = e
		}
		slices.SortFunc(reasons, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
		return nil, invalidError{utilerrors.NewAggregate(reasons)}
	}
	if err := cmp.Or(enforcePodLimits(st, pod), enforcePodSecurity(st, pod), checkOverhead(st, pod)); err != nil {
		return nil, err
	}
	return pod, nil
}

func runMutatingPlugins(st *cluster.State, pod *corev1.Pod) error {
	if !st.Kubernetes.Has(kubeversion.PodLevelResourcesFixDefaulting) {
		// These versions do it while decoding, and so do not see what a LimitRange adds.
		defaultPodLevelResources(st.Kubernetes, pod)
	}
	applyLimitDefaults(st, pod)
	if err := resolvePriority(st, &pod.Spec); err != nil {
		return err
	}
	addDefaultTolerations(&pod.Spec)
	return applyRuntimeClass(st, &pod.Spec)
}

// invalidError is a refusal by validation, which the server words differently from one by a plugin.
type invalidError struct{ error }

// Refusal is the server's whole answer, given an error of AdmitPod or CheckPodQuota.
func Refusal(pod string, err error) string {
	if errors.As(err, &invalidError{}) {
		return fmt.Sprintf("Pod %q is invalid: %v", pod, err)
	}
	return fmt.Sprintf("pods %q is forbidden: %v", pod, err)
}

// AdmitExisting completes a prepared pod that is in the cluster already, and refuses nothing. A pod
// that has a priority has been through a server, and stays as it is. It changes the pod, but nothing
// that the pod points to.
func AdmitExisting(st *cluster.State, pod *corev1.Pod) *corev1.Pod {
	if pod.Spec.Priority != nil {
		return pod
	}
	spec := &pod.Spec
	spec.Tolerations, spec.Resources, spec.Affinity = slices.Clip(spec.Tolerations), spec.Resources.DeepCopy(), spec.Affinity.DeepCopy()
	spec.TopologySpreadConstraints = slices.Clone(spec.TopologySpreadConstraints)
	for i := range spec.TopologySpreadConstraints {
		c := &spec.TopologySpreadConstraints[i]
		c.LabelSelector = c.LabelSelector.DeepCopy()
	}
	if resolvePriority(st, &pod.Spec) != nil {
		pod.Spec.Priority = new(int32(0))
	}
	addDefaultTolerations(&pod.Spec)
	mergeLabelKeys(st.Kubernetes, pod)
	defaultPodLevelResources(st.Kubernetes, pod)
	return pod
}

// defaultTolerations is shared by all pods that have no others.
var defaultTolerations = []corev1.Toleration{
	{Key: corev1.TaintNodeNotReady, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: new(int64(300))},
	{Key: corev1.TaintNodeUnreachable, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: new(int64(300))},
}

func addDefaultTolerations(spec *corev1.PodSpec) {
	if len(spec.Tolerations) == 0 {
		spec.Tolerations = defaultTolerations
		return
	}
	for _, added := range defaultTolerations {
		covered := slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool {
			return (t.Key == added.Key || t.Key == "") && (t.Effect == corev1.TaintEffectNoExecute || t.Effect == "")
		})
		if !covered {
			spec.Tolerations = append(spec.Tolerations, added)
		}
	}
}
