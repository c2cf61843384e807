package admission

import (
	"fmt"
	"math"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/schedtest/sched-test/engine/internal/diag"
)

type nameCheck func(corev1.ResourceName, *fieldPath)

var containerResources = []string{"cpu", "memory", "ephemeral-storage"}

func (v *validator) containerResourceName(name corev1.ResourceName, path *fieldPath) {
	switch {
	case name == corev1.ResourceCPU, name == corev1.ResourceMemory, name == corev1.ResourceEphemeralStorage:
	case isHugePages(name), strings.Contains(string(name), "/"):
		v.format(string(name), path, isLabelKey)
		v.invalidIf(!isNative(name) && !isExtended(name), path, name, "doesn't follow extended resource name standard")
	default:
		v.add(field.Invalid(path.field(), name, "must be a standard resource for containers"+diag.Suggest(string(name), containerResources)))
	}
}

func (v *validator) podResourceName(name corev1.ResourceName, path *fieldPath) {
	if !resourcehelper.IsSupportedPodLevelResource(name) {
		v.add(field.NotSupported(path.field(), name, sets.List(resourcehelper.SupportedPodLevelResources())))
	}
}

// amounts checks a list, and with checkName, if there is one, its names other than cpu and memory.
func (v *validator) amounts(list corev1.ResourceList, path *fieldPath, checkName nameCheck) {
	for _, name := range sortedNames(list) {
		amount, at := list[name], path.Key(string(name))
		if checkName != nil && name != corev1.ResourceCPU && name != corev1.ResourceMemory {
			// A copy lets the path stay on the stack.
			checkName(name, newPath(at.String()))
		}
		if amount.Sign() < 0 {
			v.add(field.Invalid(at.field(), amount.String(), "must be greater than or equal to 0"))
		}
		if (isExtended(name) || name == corev1.ResourcePods) && amount.MilliValue()%1000 != 0 {
			v.add(field.Invalid(at.field(), amount.String(), "must be an integer"))
		}
	}
}

// countable refuses what overflows the scheduler's integers. Kubernetes takes it, and then places pods on nonsense.
func (v *validator) countable(list corev1.ResourceList, path *fieldPath) {
	for name, amount := range list {
		most := int64(math.MaxInt64)
		if name == corev1.ResourceCPU {
			most = resource.MaxMilliValue
		}
		if amount.CmpInt64(most) > 0 {
			v.add(field.Invalid(path.Key(string(name)).field(), amount.String(), "is more than the scheduler can count"))
		}
	}
}

func (v *validator) requirements(r *corev1.ResourceRequirements, path *fieldPath, checkName nameCheck) {
	requestsPath, limitsPath := path.Child("requests"), path.Child("limits")
	v.amounts(r.Limits, limitsPath, checkName)
	v.amounts(r.Requests, requestsPath, checkName)
	v.countable(r.Limits, limitsPath)
	v.countable(r.Requests, requestsPath)
	for _, name := range sortedNames(r.Requests) {
		request, limit := r.Requests[name], r.Limits[name]
		switch {
		case !has(r.Limits, name):
			v.requiredIf(!allowsOvercommit(name), limitsPath, "Limit must be set for non overcommitable resources")
		case request.Cmp(limit) != 0 && !allowsOvercommit(name):
			v.add(field.Invalid(requestsPath.field(), request.String(), fmt.Sprintf("must be equal to %s limit of %s", name, limit.String())))
		case request.Cmp(limit) > 0:
			v.add(field.Invalid(requestsPath.field(), request.String(), fmt.Sprintf("must be less than or equal to %s limit of %s", name, limit.String())))
		}
	}
	inRequests, inLimits := v.hugePages(r.Requests, requestsPath), v.hugePages(r.Limits, limitsPath)
	ordinary := has(r.Requests, corev1.ResourceCPU) || has(r.Requests, corev1.ResourceMemory) ||
		has(r.Limits, corev1.ResourceCPU) || has(r.Limits, corev1.ResourceMemory)
	v.forbiddenIf((inRequests || inLimits) && !ordinary, path, "HugePages require cpu or memory")
}

// hugePages checks that amounts are whole pages, and reports whether the list has any.
func (v *validator) hugePages(list corev1.ResourceList, path *fieldPath) (found bool) {
	for name, amount := range list {
		if size, huge := strings.CutPrefix(string(name), corev1.ResourceHugePagesPrefix); huge {
			found = true
			page, err := resource.ParseQuantity(size)
			v.invalidIf(err != nil || page.Value() <= 0 || amount.Value()%page.Value() != 0, path.Key(string(name)), amount.String(),
				fmt.Sprintf("%s is not positive integer multiple of %s", amount.String(), name))
		}
	}
	return found
}

func (v *validator) podLevelResources(spec *corev1.PodSpec, podPath *fieldPath) {
	own, path := spec.Resources, podPath.Child("resources")
	if own == nil {
		return
	}
	v.forbiddenIf(spec.OS != nil && spec.OS.Name == corev1.Windows, path, "may not be set for a windows pod")
	v.forbiddenIf(own.Claims != nil, path.Child("claims"), "claims may not be set for Resources at pod-level")
	v.requirements(own, path, v.podResourceName)

	covers := func(whole, parts corev1.ResourceList, what string) {
		for _, name := range sortedNames(whole) {
			amount, sum := whole[name], parts[name]
			v.invalidIf(sum.Cmp(amount) > 0, path.Child(what).Key(string(name)), amount.String(),
				fmt.Sprintf("must be greater than or equal to aggregate container %s of %s", what, &sum))
		}
	}
	pod := &corev1.Pod{Spec: *spec}
	covers(own.Requests, resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{}), "requests")
	covers(only(own.Limits, isHugePages), resourcehelper.AggregateContainerLimits(pod, resourcehelper.PodResourcesOptions{}), "limits")
	for i, c := range spec.Containers {
		for _, name := range sortedNames(own.Limits) {
			limit, podLimit := c.Resources.Limits[name], own.Limits[name]
			v.invalidIf(limit.Cmp(podLimit) > 0, podPath.Child("containers").Index(i).Child("resources.limits").Key(string(name)),
				limit.String(), "must be less than or equal to pod limits of "+podLimit.String())
		}
	}
}
