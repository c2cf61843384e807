package vpa

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Unsimulated implements autoscaler.Loop.
func (*Loop) Unsimulated(st *cluster.State, o *api.Object) []string {
	if o.GroupKind() != cluster.VPAs {
		return nil
	}
	spec, errs := Parse(o)
	if errs != nil {
		return nil
	}
	var found []string
	for _, field := range spec.unsimulated() {
		found = append(found, field+" is not simulated")
	}
	if spec.Mode() == modeOff {
		return found
	}
	for _, limits := range st.ObjectsIn(cluster.LimitRanges, o.Namespace) {
		for _, item := range limits.Typed.(*corev1.LimitRange).Spec.Limits {
			if item.Type == corev1.LimitTypePod {
				return append(found, fmt.Sprintf("fitting recommendations to the Pod limits of limitrange/%s is not simulated", limits.Name))
			}
		}
	}
	return found
}
