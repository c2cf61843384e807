package admission

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

func runtimeClass(st *cluster.State, spec *corev1.PodSpec) *nodev1.RuntimeClass {
	return cluster.Typed[*nodev1.RuntimeClass](st, cluster.RuntimeClasses, "", ptr.Deref(spec.RuntimeClassName, ""))
}

func applyRuntimeClass(st *cluster.State, spec *corev1.PodSpec) error {
	if spec.RuntimeClassName == nil {
		return nil
	}
	class := runtimeClass(st, spec)
	if class == nil {
		return fmt.Errorf("pod rejected: RuntimeClass %q not found", *spec.RuntimeClassName)
	}
	if class.Overhead != nil {
		if len(spec.Overhead) > 0 && !equality.Semantic.DeepEqual(spec.Overhead, class.Overhead.PodFixed) {
			return errors.New("pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead")
		}
		spec.Overhead = class.Overhead.PodFixed.DeepCopy()
	}
	if class.Scheduling == nil {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(class.Scheduling.NodeSelector)) {
		wanted := class.Scheduling.NodeSelector[key]
		if own, set := spec.NodeSelector[key]; set && own != wanted {
			return fmt.Errorf("conflict: runtimeClass.scheduling.nodeSelector[%s] = %s; pod.spec.nodeSelector[%s] = %s", key, wanted, key, own)
		}
		if spec.NodeSelector == nil {
			spec.NodeSelector = map[string]string{}
		}
		spec.NodeSelector[key] = wanted
	}
	spec.Tolerations = withoutRedundant(slices.Concat(spec.Tolerations, class.Scheduling.Tolerations))
	return nil
}

func checkOverhead(st *cluster.State, pod *corev1.Pod) error {
	if class := runtimeClass(st, &pod.Spec); pod.Spec.Overhead != nil && (class == nil || class.Overhead == nil) {
		return errors.New("pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead")
	}
	return nil
}

// withoutRedundant drops each toleration that another one includes. Of equal ones the first stays.
func withoutRedundant(all []corev1.Toleration) (kept []corev1.Toleration) {
	for i, t := range all {
		same := func(other corev1.Toleration) bool { return equality.Semantic.DeepEqual(other, t) }
		earlier := slices.ContainsFunc(kept, func(other corev1.Toleration) bool { return same(other) || includes(other, t) })
		later := slices.ContainsFunc(all[i+1:], func(other corev1.Toleration) bool { return !same(other) && includes(other, t) })
		if !earlier && !later {
			kept = append(kept, t)
		}
	}
	return kept
}

func includes(wide, narrow corev1.Toleration) bool {
	anyValue := wide.Operator == corev1.TolerationOpExists
	expiresFirst := wide.Effect == corev1.TaintEffectNoExecute && wide.TolerationSeconds != nil &&
		(narrow.TolerationSeconds == nil || *narrow.TolerationSeconds > *wide.TolerationSeconds)
	return (wide.Key == narrow.Key || wide.Key == "" && anyValue) &&
		(wide.Effect == narrow.Effect || wide.Effect == "") && !expiresFirst &&
		(anyValue || narrow.Operator == corev1.TolerationOpEqual && narrow.Value == wide.Value)
}
