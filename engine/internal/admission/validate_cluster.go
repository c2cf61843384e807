package admission

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
)

const highestUserPriority = 1_000_000_000

func (v *validator) node(node *corev1.Node) {
	seen := map[string]bool{}
	for i, taint := range node.Spec.Taints {
		at := specPath.Child("taints").Index(i)
		v.format(taint.Key, at.Child("key"), isLabelKey)
		v.format(taint.Value, at.Child("value"), isLabelValue)
		v.invalidIf(taint.Effect == "", at.Child("effect"), "", "must be NoSchedule, PreferNoSchedule or NoExecute")
		v.taintEffect(taint.Effect, at.Child("effect"))
		v.unique(seen, taint.Key+":"+string(taint.Effect), at)
	}
	allocatablePath := newPath("status.allocatable")
	v.amounts(node.Status.Allocatable, allocatablePath, nil)
	v.countable(node.Status.Allocatable, allocatablePath)
}

func (v *validator) budget(budget *policyv1.PodDisruptionBudget) {
	spec := &budget.Spec
	v.forbiddenIf(spec.MinAvailable != nil && spec.MaxUnavailable != nil, specPath.Child("maxUnavailable"), "minAvailable and maxUnavailable cannot be both set")
	v.countOrPercent(spec.MinAvailable, specPath.Child("minAvailable"), true)
	v.countOrPercent(spec.MaxUnavailable, specPath.Child("maxUnavailable"), true)
	v.selector(spec.Selector, specPath.Child("selector"))
	oneOf(v, spec.UnhealthyPodEvictionPolicy, specPath.Child("unhealthyPodEvictionPolicy"), policyv1.AlwaysAllow, policyv1.IfHealthyBudget)
}

func (v *validator) priorityClass(class *schedulingv1.PriorityClass) {
	if strings.HasPrefix(class.Name, "system-") {
		value, known := systemPriorities[class.Name]
		v.forbiddenIf(!known || value != class.Value || class.GlobalDefault, metadataPath.Child("name"),
			"priority class names with 'system-' prefix are reserved for system use only")
	} else {
		v.forbiddenIf(class.Value > highestUserPriority, newPath("value"),
			fmt.Sprintf("maximum allowed value of a user defined priority is %d", highestUserPriority))
	}
	oneOf(v, class.PreemptionPolicy, newPath("preemptionPolicy"), corev1.PreemptLowerPriority, corev1.PreemptNever)
}

func (v *validator) runtimeClass(class *nodev1.RuntimeClass) {
	v.requiredIf(class.Handler == "", newPath("handler"), "")
	if class.Overhead != nil {
		v.amounts(class.Overhead.PodFixed, newPath("overhead.podFixed"), v.containerResourceName)
	}
	if class.Scheduling != nil {
		v.labels(class.Scheduling.NodeSelector, newPath("scheduling.nodeSelector"))
		v.tolerations(class.Scheduling.Tolerations, newPath("scheduling.tolerations"))
	}
}
