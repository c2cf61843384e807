package vpa

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/autoscaler/quantity"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Adjust implements autoscaler.VerticalAutoscaler. It is the admission webhook:
// pkg/admission-controller/resource/pod/recommendation/recommendation_provider.go.
func (l *Loop) Adjust(owner cluster.WorkloadID, t *cluster.Template) *cluster.Template {
	st := l.host.State()
	v := l.vpaOver(st, owner)
	if v == nil || v.spec.Mode() == modeOff {
		return t
	}
	return l.recommender(st, v, st.Top(owner)).resized(t)
}

func (v recommender) resized(t *cluster.Template) *cluster.Template {
	if v.priority(t, nil).change == 0 {
		return t.Unbound
	}
	pod := t.Unbound.Pod.DeepCopy()
	pod.Status.ContainerStatuses = nil
	v.apply(pod)
	return v.st.Intern(pod)
}

// apply sets the recommended requests, and keeps limits in proportion to them.
func (v recommender) apply(pod *corev1.Pod) {
	for i := range pod.Spec.Containers {
		c := &pod.Spec.Containers[i]
		for r := range quantity.Resources {
			e := v.recommendWithin(&pod.Spec, i, r)
			if !e.known {
				continue
			}
			request, _ := r.In(c.Resources.Requests)
			if limit, _ := r.In(c.Resources.Limits); limit > 0 && v.spec.policy(c.Name).ControlledValues != requestsOnly {
				if request == 0 {
					request = limit
				}
				c.Resources.Limits[quantity.Names[r]] = r.Quantity(quantity.MulDiv(limit, e.target, request))
			}
			if c.Resources.Requests == nil {
				c.Resources.Requests = corev1.ResourceList{}
			}
			c.Resources.Requests[quantity.Names[r]] = r.Quantity(e.target)
		}
	}
}

// recommendWithin fits a recommendation to the namespace's LimitRanges, and to a limit that stays.
// The VPA's own policy has the last word over a LimitRange. See pkg/utils/vpa/capping.go.
func (v recommender) recommendWithin(pod *corev1.PodSpec, container int, r quantity.Resource) estimate {
	e := v.recommend(pod, container, r, nil)
	if !e.known {
		return e
	}
	c := &pod.Containers[container]
	request, _ := r.In(c.Resources.Requests)
	limit, _ := r.In(c.Resources.Limits)
	for _, o := range v.st.ObjectsIn(cluster.LimitRanges, v.object.Namespace) {
		for _, item := range o.Typed.(*corev1.LimitRange).Spec.Limits {
			if item.Type != corev1.LimitTypeContainer {
				continue
			}
			least, _ := r.In(item.Min)
			most, _ := r.In(item.Max)
			if limit > 0 && request > 0 {
				most = quantity.MulDiv(request, most, limit)
			}
			e.atLeast(least)
			e.atMost(most)
		}
	}
	policy := v.spec.policy(c.Name)
	least, _ := r.In(policy.MinAllowed)
	most, _ := r.In(policy.MaxAllowed)
	e.atLeast(least)
	e.atMost(most)
	if policy.ControlledValues == requestsOnly {
		e.atMost(limit)
	}
	return e
}
