package admission

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/schedtest/sched-test/engine/internal/diag"
)

func (v *validator) limitRange(limits *corev1.LimitRange) {
	types := map[string]bool{}
	for i, item := range limits.Spec.Limits {
		at := specPath.Child("limits").Index(i)
		if !strings.Contains(string(item.Type), "/") {
			oneOf(v, &item.Type, at.Child("type"), corev1.LimitTypeContainer, corev1.LimitTypePod, corev1.LimitTypePersistentVolumeClaim)
		}
		v.unique(types, string(item.Type), at.Child("type"))
		v.limitRangeItem(item, at)
	}
}

func (v *validator) limitRangeItem(item corev1.LimitRangeItem, path *fieldPath) {
	var checkName nameCheck
	switch item.Type {
	case corev1.LimitTypePod:
		v.forbiddenIf(len(item.Default) > 0, path.Child("default"), "may not be specified when `type` is 'Pod'")
		v.forbiddenIf(len(item.DefaultRequest) > 0, path.Child("defaultRequest"), "may not be specified when `type` is 'Pod'")
		checkName = v.containerResourceName
	case corev1.LimitTypeContainer:
		checkName = v.containerResourceName
	case corev1.LimitTypePersistentVolumeClaim:
		v.requiredIf(!has(item.Min, corev1.ResourceStorage) && !has(item.Max, corev1.ResourceStorage), path,
			"either minimum or maximum storage value is required, but neither was provided")
	}
	ascending := []struct {
		field, words string
		list         corev1.ResourceList
	}{
		{"min", "min", item.Min}, {"defaultRequest", "default request", item.DefaultRequest},
		{"default", "default", item.Default}, {"max", "max", item.Max},
	}
	for i, lower := range ascending {
		v.amounts(lower.list, path.Child(lower.field), checkName)
		for _, higher := range ascending[i+1:] {
			for name, low := range lower.list {
				high, set := higher.list[name]
				v.invalidIf(set && low.Cmp(high) > 0, path.Child(lower.field).Key(string(name)), low.String(),
					fmt.Sprintf("%s value %s is greater than %s value %s", lower.words, &low, higher.words, &high))
			}
		}
	}
	for name, ratio := range item.MaxLimitRequestRatio {
		at := path.Child("maxLimitRequestRatio").Key(string(name))
		v.invalidIf(ratio.CmpInt64(1) < 0, at, ratio.String(), fmt.Sprintf("ratio %s is less than 1", &ratio))
		if least, most := item.Min[name], item.Max[name]; least.Sign() > 0 && most.Sign() > 0 {
			widest := float64(most.MilliValue()) / float64(least.MilliValue())
			v.invalidIf(float64(ratio.MilliValue())/1000 > widest, at, ratio.String(), fmt.Sprintf("ratio %s is greater than max/min = %f", &ratio, widest))
		}
	}
}

var (
	computeQuotas  = []string{"cpu", "memory", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory"}
	standardQuotas = append([]string{
		"pods", "ephemeral-storage", "requests.ephemeral-storage", "limits.ephemeral-storage", "requests.storage", "persistentvolumeclaims",
		"configmaps", "secrets", "resourcequotas", "replicationcontrollers", "services", "services.nodeports", "services.loadbalancers",
	}, computeQuotas...)
)

func isStandardQuota(name corev1.ResourceName) bool {
	return slices.Contains(standardQuotas, string(name)) || isHugePages(name) || strings.HasPrefix(string(name), corev1.ResourceRequestsHugePagesPrefix)
}

func (v *validator) quota(quota *corev1.ResourceQuota) {
	v.amounts(quota.Spec.Hard, specPath.Child("hard"), func(name corev1.ResourceName, path *fieldPath) {
		if !strings.Contains(string(name), "/") && !isStandardQuota(name) {
			v.add(field.Invalid(path.field(), name, "must be a standard resource for quota"+diag.Suggest(string(name), standardQuotas)))
		}
	})
	v.scopes(quota.Spec.Scopes, quota.Spec.Hard, specPath.Child("scopes"))
	if quota.Spec.ScopeSelector == nil {
		return
	}
	var scopes []corev1.ResourceQuotaScope
	path := specPath.Child("scopeSelector.matchExpressions")
	for i, r := range quota.Spec.ScopeSelector.MatchExpressions {
		scopes = append(scopes, r.ScopeName)
		at := path.Index(i)
		if r.ScopeName == corev1.ResourceQuotaScopePriorityClass || r.ScopeName == corev1.ResourceQuotaScopeVolumeAttributesClass {
			oneOf(v, &r.Operator, at.Child("operator"), corev1.ScopeSelectorOpIn, corev1.ScopeSelectorOpNotIn, corev1.ScopeSelectorOpExists, corev1.ScopeSelectorOpDoesNotExist)
		} else {
			oneOf(v, &r.Operator, at.Child("operator"), corev1.ScopeSelectorOpExists)
		}
		takesValues := r.Operator == corev1.ScopeSelectorOpIn || r.Operator == corev1.ScopeSelectorOpNotIn
		v.requiredIf(takesValues && len(r.Values) == 0, at.Child("values"), "must be at least one value when `operator` is 'In' or 'NotIn' for scope selector")
		v.invalidIf(!takesValues && len(r.Values) > 0, at.Child("values"), r.Values, "must be no value when `operator` is 'Exist' or 'DoesNotExist' for scope selector")
	}
	v.scopes(scopes, quota.Spec.Hard, path)
}

func (v *validator) scopes(scopes []corev1.ResourceQuotaScope, hard corev1.ResourceList, path *fieldPath) {
	for i, scope := range scopes {
		oneOf(v, &scope, path.Index(i), corev1.ResourceQuotaScopeBestEffort, corev1.ResourceQuotaScopeNotBestEffort,
			corev1.ResourceQuotaScopeTerminating, corev1.ResourceQuotaScopeNotTerminating, corev1.ResourceQuotaScopePriorityClass,
			corev1.ResourceQuotaScopeCrossNamespacePodAffinity, corev1.ResourceQuotaScopeVolumeAttributesClass)
		v.invalidIf(slices.Contains(scopes, "Not"+scope), path, scopes, "conflicting scopes")
		for name := range hard {
			v.invalidIf(isStandardQuota(name) && !scopeCovers(scope, name), path.Index(i), scope, "unsupported scope applied to resource "+string(name))
		}
	}
}

func scopeCovers(scope corev1.ResourceQuotaScope, name corev1.ResourceName) bool {
	switch scope {
	case corev1.ResourceQuotaScopeBestEffort:
		return name == corev1.ResourcePods
	case corev1.ResourceQuotaScopeVolumeAttributesClass:
		return name == corev1.ResourcePersistentVolumeClaims || name == corev1.ResourceRequestsStorage
	}
	return name == corev1.ResourcePods || slices.Contains(computeQuotas, string(name))
}
