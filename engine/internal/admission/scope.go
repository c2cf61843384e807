package admission

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

type scopeRequirement = corev1.ScopedResourceSelectorRequirement

func inScope(quota *corev1.ResourceQuota, meets func(scopeRequirement) bool) bool {
	for _, scope := range quota.Spec.Scopes {
		if !meets(scopeRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists}) {
			return false
		}
	}
	return quota.Spec.ScopeSelector == nil ||
		!slices.ContainsFunc(quota.Spec.ScopeSelector.MatchExpressions, func(r scopeRequirement) bool { return !meets(r) })
}

func podInScope(quota *corev1.ResourceQuota, pod *corev1.Pod) bool {
	return inScope(quota, func(r scopeRequirement) bool {
		switch r.ScopeName {
		case corev1.ResourceQuotaScopeTerminating:
			return pod.Spec.ActiveDeadlineSeconds != nil
		case corev1.ResourceQuotaScopeNotTerminating:
			return pod.Spec.ActiveDeadlineSeconds == nil
		case corev1.ResourceQuotaScopeBestEffort:
			return cluster.QOSClass(pod) == corev1.PodQOSBestEffort
		case corev1.ResourceQuotaScopeNotBestEffort:
			return cluster.QOSClass(pod) != corev1.PodQOSBestEffort
		case corev1.ResourceQuotaScopePriorityClass:
			return classMeets(pod.Spec.PriorityClassName, r)
		case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
			return slices.ContainsFunc(affinityTerms(pod.Spec.Affinity), func(term corev1.PodAffinityTerm) bool {
				return len(term.Namespaces) > 0 || term.NamespaceSelector != nil
			})
		}
		return false
	})
}

func claimInScope(quota *corev1.ResourceQuota, claim *corev1.PersistentVolumeClaim) bool {
	class := ptr.Deref(claim.Spec.VolumeAttributesClassName, "")
	return inScope(quota, func(r scopeRequirement) bool {
		return r.ScopeName == corev1.ResourceQuotaScopeVolumeAttributesClass && classMeets(class, r)
	})
}

func classMeets(class string, r scopeRequirement) bool {
	switch r.Operator {
	case corev1.ScopeSelectorOpIn:
		return slices.Contains(r.Values, class)
	case corev1.ScopeSelectorOpNotIn:
		return !slices.Contains(r.Values, class)
	case corev1.ScopeSelectorOpDoesNotExist:
		return class == ""
	}
	return class != ""
}
