package admission

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// systemPriorities are the classes that every cluster has.
var systemPriorities = map[string]int32{"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}

// noClass gives priority 0.
var noClass schedulingv1.PriorityClass

func resolvePriority(st *cluster.State, spec *corev1.PodSpec) error {
	class := priorityClass(st, spec.PriorityClassName)
	if class == nil {
		return fmt.Errorf("no PriorityClass with name %s was found", spec.PriorityClassName)
	}
	policy := corev1.PreemptLowerPriority
	if class.PreemptionPolicy != nil {
		policy = *class.PreemptionPolicy
	}
	const computed = "must not be provided in pod spec; priority admission controller computed"
	if spec.Priority != nil && *spec.Priority != class.Value {
		return fmt.Errorf("the integer value of priority (%d) %s %d from the given PriorityClass name", *spec.Priority, computed, class.Value)
	}
	if spec.PreemptionPolicy != nil && *spec.PreemptionPolicy != policy {
		return fmt.Errorf("the string value of PreemptionPolicy (%s) %s %s from the given PriorityClass name", *spec.PreemptionPolicy, computed, policy)
	}
	spec.PriorityClassName, spec.Priority, spec.PreemptionPolicy = class.Name, new(class.Value), &policy
	return nil
}

// priorityClass finds a class, or gives nil. No name means the lowest global default, or else priority 0.
func priorityClass(st *cluster.State, name string) *schedulingv1.PriorityClass {
	if value, system := systemPriorities[name]; system {
		return &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: name}, Value: value}
	}
	if name != "" {
		return cluster.Typed[*schedulingv1.PriorityClass](st, cluster.PriorityClasses, "", name)
	}
	found := &noClass
	for _, o := range st.Objects(cluster.PriorityClasses) {
		if class := o.Typed.(*schedulingv1.PriorityClass); class.GlobalDefault && (!found.GlobalDefault || class.Value < found.Value) {
			found = class
		}
	}
	return found
}

// CheckPriorityClass refuses a second global default.
func CheckPriorityClass(st *cluster.State, class *schedulingv1.PriorityClass) error {
	if usual := priorityClass(st, ""); class.GlobalDefault && usual.GlobalDefault && usual.Name != class.Name {
		return fmt.Errorf("PriorityClass %s is already marked as default. Only one default can exist", usual.Name)
	}
	return nil
}
