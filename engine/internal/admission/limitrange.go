package admission

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

func applyLimitDefaults(st *cluster.State, pod *corev1.Pod) {
	for _, o := range st.ObjectsIn(cluster.LimitRanges, pod.Namespace) {
		for _, item := range o.Typed.(*corev1.LimitRange).Spec.Limits {
			if item.Type != corev1.LimitTypeContainer {
				continue
			}
			for c := range Containers(&pod.Spec) {
				fillIn(&c.Resources.Limits, item.Default)
				fillIn(&c.Resources.Requests, item.DefaultRequest)
			}
		}
	}
}

// enforceLimits gives the violations that the first LimitRange to find any has found.
func enforceLimits(st *cluster.State, namespace string, violationsOf func(corev1.LimitRangeItem) []error) error {
	for _, o := range st.ObjectsIn(cluster.LimitRanges, namespace) {
		var violations []error
		for _, item := range o.Typed.(*corev1.LimitRange).Spec.Limits {
			violations = append(violations, violationsOf(item)...)
		}
		if len(violations) > 0 {
			return utilerrors.NewAggregate(violations)
		}
	}
	return nil
}

func enforcePodLimits(st *cluster.State, pod *corev1.Pod) error {
	return enforceLimits(st, pod.Namespace, func(item corev1.LimitRangeItem) (violations []error) {
		switch item.Type {
		case corev1.LimitTypeContainer:
			for c := range Containers(&pod.Spec) {
				violations = append(violations, limitViolations(item, c.Resources.Requests, c.Resources.Limits)...)
			}
		case corev1.LimitTypePod:
			options := resourcehelper.PodResourcesOptions{ExcludeOverhead: true}
			violations = limitViolations(item, resourcehelper.PodRequests(pod, options), resourcehelper.PodLimits(pod, options))
		}
		return violations
	})
}

func enforceClaimLimits(st *cluster.State, claim *corev1.PersistentVolumeClaim) error {
	return enforceLimits(st, claim.Namespace, func(item corev1.LimitRangeItem) []error {
		if item.Type != corev1.LimitTypePersistentVolumeClaim {
			return nil
		}
		item.MaxLimitRequestRatio = nil
		return limitViolations(item, claim.Spec.Resources.Requests, nil)
	})
}

func limitViolations(item corev1.LimitRangeItem, requests, limits corev1.ResourceList) (violations []error) {
	for _, name := range sortedNames(item.Min) {
		least, request, limit := item.Min[name], requests[name], limits[name]
		rule := fmt.Sprintf("minimum %s usage per %s is %s", name, item.Type, &least)
		switch {
		case !has(requests, name):
			violations = append(violations, fmt.Errorf("%s.  No request is specified", rule))
		case request.Cmp(least) < 0:
			violations = append(violations, fmt.Errorf("%s, but request is %s", rule, &request))
		case has(limits, name) && limit.Cmp(least) < 0:
			violations = append(violations, fmt.Errorf("%s, but limit is %s", rule, &limit))
		}
	}
	for _, name := range sortedNames(item.Max) {
		most, request, limit := item.Max[name], requests[name], limits[name]
		rule := fmt.Sprintf("maximum %s usage per %s is %s", name, item.Type, &most)
		switch {
		case !has(limits, name) && item.Type != corev1.LimitTypePersistentVolumeClaim:
			violations = append(violations, fmt.Errorf("%s.  No limit is specified", rule))
		case limit.Cmp(most) > 0:
			violations = append(violations, fmt.Errorf("%s, but limit is %s", rule, &limit))
		case request.Cmp(most) > 0:
			violations = append(violations, fmt.Errorf("%s, but request is %s", rule, &request))
		}
	}
	for _, name := range sortedNames(item.MaxLimitRequestRatio) {
		most, request, limit := item.MaxLimitRequestRatio[name], requests[name], limits[name]
		rule := fmt.Sprintf("%s max limit to request ratio per %s is %s", name, item.Type, &most)
		ratio := float64(limit.MilliValue()) / float64(request.MilliValue())
		switch {
		case request.IsZero():
			violations = append(violations, fmt.Errorf("%s, but no request is specified or request is 0", rule))
		case limit.IsZero():
			violations = append(violations, fmt.Errorf("%s, but no limit is specified or limit is 0", rule))
		case ratio*1000 > float64(most.MilliValue()):
			violations = append(violations, fmt.Errorf("%s, but provided ratio is %f", rule, ratio))
		}
	}
	return violations
}
