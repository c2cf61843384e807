package autoscaler

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// vpa is what is remembered of one VerticalPodAutoscaler.
type vpa struct {
	object *api.Object
	spec   *VPA
	// published is the recommendation that a snapshot showed. It outlives updates of the spec.
	published    []publishedRecommendation
	created, due time.Duration
	// crampedSince is since when a resize has waited for room on a node, or cluster.Never.
	crampedSince time.Duration
}

func (a *Autoscalers) followVPAs(st *cluster.State) {
	objects := st.Objects(cluster.VPAs)
	if slices.EqualFunc(a.vpas, objects, func(v vpa, o *api.Object) bool { return v.object == o }) {
		return
	}
	known := make(map[api.Key]vpa, len(a.vpas))
	for _, v := range a.vpas {
		known[v.object.Key] = v
	}
	a.vpas = make([]vpa, 0, len(objects))
	for _, o := range objects {
		v, existed := known[o.Key]
		if v.object != o {
			spec, errs := ParseVPA(o)
			if errs != nil {
				continue // refused on its way into the cluster
			}
			if !existed {
				v.created, v.published = st.Now, spec.published
			}
			v.object, v.spec, v.due, v.crampedSince = o, spec, cluster.Never, cluster.Never
		}
		a.vpas = append(a.vpas, v)
	}
}

// vpaOver finds the VPA that rules a workload: the oldest and then the first by name, with
// those that are Off last.
func (a *Autoscalers) vpaOver(st *cluster.State, workload cluster.WorkloadID) *vpa {
	var best *vpa
	top := st.Top(workload)
	for i := range a.vpas {
		v := &a.vpas[i]
		if w := &st.Workloads[top]; v.spec.TargetRef.Name != w.Name || v.object.Namespace != w.Namespace {
			continue
		}
		if target, _ := v.spec.target(st, v.object.Namespace); target == top && (best == nil || v.outranks(best)) {
			best = v
		}
	}
	return best
}

func (v *vpa) outranks(other *vpa) bool {
	if off, otherOff := v.spec.Mode() == modeOff, other.spec.Mode() == modeOff; off != otherOff {
		return otherOff
	}
	return v.created < other.created
}

// adviser gives one VPA's recommendations.
type adviser struct {
	*vpa
	st     *cluster.State
	target cluster.WorkloadID
	// samples is never nil.
	samples *samples
}

func (a *Autoscalers) adviser(st *cluster.State, v *vpa, target cluster.WorkloadID) adviser {
	if u := a.usageOf(target); u != nil {
		return adviser{v, st, target, &u.samples}
	}
	return adviser{v, st, target, &samples{}}
}

// recommend is what the VPA's status holds for one resource of a pod's container.
func (v adviser) recommend(pod *corev1.PodSpec, container int, r resourceIndex, why *account) estimate {
	name := pod.Containers[container].Name
	if !v.spec.Controls(name, resourceNames[r]) {
		return estimate{}
	}
	var e estimate
	if container == 0 {
		e = v.samples.estimate(r)
	}
	source := "as in its status"
	if e.known {
		source = why.sprintf("P%d %s + %d%%", targetPercentile, r.reading(v.samples.percentiles(r)[1]), int(safetyMargin*100))
		least := v.minimum(pod, r)
		if e.target < least {
			source = "the recommender's minimum"
		}
		e.atLeast(least)
	} else if e = v.publishedFor(name, r); !e.known {
		return e
	}
	policy := v.spec.policy(name)
	least, _ := r.in(policy.MinAllowed)
	most, _ := r.in(policy.MaxAllowed)
	if e.target < least {
		source = why.sprintf("minAllowed, up from %s", r.reading(e.target))
	} else if most > 0 && e.target > most {
		source = why.sprintf("maxAllowed, down from %s", r.reading(e.target))
	}
	e.atLeast(least)
	e.atMost(most)
	why.addf("%s %s for %s (%s)", resourceNames[r], r.reading(e.target), name, source)
	return e
}

func (v adviser) minimum(pod *corev1.PodSpec, r resourceIndex) int64 {
	var sharers int64
	for i := range pod.Containers {
		if v.spec.policy(pod.Containers[i].Name).Mode != modeOff {
			sharers++
		}
	}
	return podMinimum[r] / sharers
}

func (v *vpa) publishedFor(container string, r resourceIndex) (e estimate) {
	for _, p := range v.published {
		if p.ContainerName == container {
			e.target, e.known = r.in(p.Target)
			e.lower, _ = r.in(p.LowerBound)
			if e.upper, _ = r.in(p.UpperBound); e.upper == 0 {
				e.upper = huge
			}
		}
	}
	return e
}

// targets sums the recommendation over the workload's containers.
func (v adviser) targets(why *account) corev1.ResourceList {
	pod := &v.st.Workloads[v.target].PodTemplate.Spec
	targets := corev1.ResourceList{}
	for i := range pod.Containers {
		for r := range resourceCount {
			if e := v.recommend(pod, i, r, why); e.known {
				sum, _ := r.in(targets)
				targets[resourceNames[r]] = r.quantity(plus(sum, e.target))
			}
		}
	}
	return targets
}

// Recommended is the target of a workload's VPA, summed over the containers that have one. It
// lacks a resource of which there are no samples.
func (a *Autoscalers) Recommended(st *cluster.State, workload cluster.WorkloadID) (corev1.ResourceList, bool) {
	v := a.vpaOver(st, workload)
	if v == nil {
		return nil, false
	}
	targets := a.adviser(st, v, st.Top(workload)).targets(nil)
	return targets, len(targets) > 0
}

func (a *Autoscalers) explainVPA(st *cluster.State, v *vpa) string {
	name := title("vpa", v.object)
	target, missing := v.spec.target(st, v.object.Namespace)
	if target == cluster.NoWorkload {
		return fmt.Sprintf("%s does nothing: %s", name, missing)
	}
	advice, why := a.adviser(st, v, target), &account{}
	if len(advice.targets(why)) == 0 {
		return fmt.Sprintf("%s recommends nothing: %s", name, a.whyNoAdvice(advice))
	}
	switch ruling := a.vpaOver(st, target); {
	case v.spec.Mode() == modeOff:
		why.addf("its mode is Off")
	case ruling.object != v.object:
		why.addf("%s has the same target and comes first", title("vpa", ruling.object))
	case !v.spec.updates():
		why.addf("in the mode %s only new pods get that", v.spec.Mode())
	default:
		advice.explainUpdates(why)
	}
	return fmt.Sprintf("%s recommends %s", name, why)
}

func (a *Autoscalers) whyNoAdvice(v adviser) string {
	ref := v.st.Workloads[v.target].Ref()
	switch u := a.usageOf(v.target); {
	case v.samples.count > 0:
		return "its resourcePolicy leaves out what the first container uses, to which `usage` is booked"
	case u == nil || !u.has(string(corev1.ResourceCPU)) && !u.has(string(corev1.ResourceMemory)):
		return fmt.Sprintf("no metrics, since no `usage` step gives the cpu or memory of %s", ref)
	}
	return fmt.Sprintf("no samples of %s yet; running pods are sampled once a minute during a `wait`", ref)
}
