package autoscaler

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Adjust is the VPA's admission webhook: it gives the template that a new pod of a workload gets.
func (a *Autoscalers) Adjust(st *cluster.State, owner cluster.WorkloadID, t *cluster.Template) *cluster.Template {
	v := a.vpaOver(st, owner)
	if v == nil || v.spec.Mode() == modeOff {
		return t
	}
	return a.adviser(st, v, st.Top(owner)).resized(t)
}

func (v adviser) resized(t *cluster.Template) *cluster.Template {
	if v.urge(t, nil).change == 0 {
		return t.Unbound
	}
	pod := t.Unbound.Pod.DeepCopy()
	pod.Status.ContainerStatuses = nil
	v.apply(pod)
	return v.st.Intern(pod)
}

// apply sets the recommended requests, and keeps limits in proportion to them.
func (v adviser) apply(pod *corev1.Pod) {
	for i := range pod.Spec.Containers {
		c := &pod.Spec.Containers[i]
		for r := range resourceCount {
			e := v.recommendWithin(&pod.Spec, i, r)
			if !e.known {
				continue
			}
			request, _ := r.in(c.Resources.Requests)
			if limit, _ := r.in(c.Resources.Limits); limit > 0 && v.spec.policy(c.Name).ControlledValues != requestsOnly {
				if request == 0 {
					request = limit
				}
				c.Resources.Limits[resourceNames[r]] = r.quantity(mulDiv(limit, e.target, request))
			}
			if c.Resources.Requests == nil {
				c.Resources.Requests = corev1.ResourceList{}
			}
			c.Resources.Requests[resourceNames[r]] = r.quantity(e.target)
		}
	}
}

// recommendWithin fits a recommendation to the namespace's LimitRanges, and to a limit that stays.
// The VPA's own policy has the last word over a LimitRange.
func (v adviser) recommendWithin(pod *corev1.PodSpec, container int, r resourceIndex) estimate {
	e := v.recommend(pod, container, r, nil)
	if !e.known {
		return e
	}
	c := &pod.Containers[container]
	request, _ := r.in(c.Resources.Requests)
	limit, _ := r.in(c.Resources.Limits)
	for _, o := range v.st.ObjectsIn(cluster.LimitRanges, v.object.Namespace) {
		for _, item := range o.Typed.(*corev1.LimitRange).Spec.Limits {
			if item.Type != corev1.LimitTypeContainer {
				continue
			}
			least, _ := r.in(item.Min)
			most, _ := r.in(item.Max)
			if limit > 0 && request > 0 {
				most = mulDiv(request, most, limit)
			}
			e.atLeast(least)
			e.atMost(most)
		}
	}
	policy := v.spec.policy(c.Name)
	least, _ := r.in(policy.MinAllowed)
	most, _ := r.in(policy.MaxAllowed)
	e.atLeast(least)
	e.atMost(most)
	if policy.ControlledValues == requestsOnly {
		e.atMost(limit)
	}
	return e
}
