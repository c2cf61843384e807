// Package vpa is the Vertical Pod Autoscaler: its recommender, updater and admission webhook.
// Upstream paths are those of k8s.io/autoscaler/vertical-pod-autoscaler.
package vpa

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/quantity"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/usage"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// vpa is what is remembered of one VerticalPodAutoscaler.
type vpa struct {
	object *api.Object `state:"derived"`
	spec   *Spec       `state:"derived"`
	// published is the recommendation that a snapshot showed. It outlives updates of the spec.
	published    []publishedRecommendation `state:"derived"`
	created, due time.Duration             `state:"keyed"`
	// deferredSince is since when a resize has waited for room on a node, or cluster.Never.
	deferredSince time.Duration `state:"keyed"`
}

// vpaOver finds the VPA that rules a workload: the oldest and then the first by name, with
// those that are Off last. See GetControllingVPAForPod in pkg/utils/vpa/api.go.
func (l *Loop) vpaOver(st *cluster.State, workload cluster.WorkloadID) *vpa {
	var best *vpa
	top := st.Top(workload)
	for i := range l.vpas {
		v := &l.vpas[i]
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

// recommender gives one VPA's recommendations.
type recommender struct {
	*vpa
	st     *cluster.State
	target cluster.WorkloadID
	// samples is never nil.
	samples *samples
}

func (l *Loop) recommender(st *cluster.State, v *vpa, target cluster.WorkloadID) recommender {
	if i := slices.IndexFunc(l.samples, func(s samples) bool { return s.workload == target }); i >= 0 {
		return recommender{v, st, target, &l.samples[i]}
	}
	return recommender{v, st, target, &samples{}}
}

// recommend is what the VPA's status holds for one resource of a pod's container.
func (v recommender) recommend(pod *corev1.PodSpec, container int, r quantity.Resource, why *autoscaler.Explanation) estimate {
	name := pod.Containers[container].Name
	if !v.spec.Controls(name, quantity.Names[r]) {
		return estimate{}
	}
	var e estimate
	if container == 0 {
		e = v.samples.estimate(r)
	}
	source := "as in its status"
	if e.known {
		source = why.Sprintf("P%d %s + %d%%", targetPercentile, r.Reading(v.samples.percentiles(r)[1]), int(safetyMargin*100))
		least := v.minimum(pod, r)
		if e.target < least {
			source = "the recommender's minimum"
		}
		e.atLeast(least)
	} else if e = v.publishedFor(name, r); !e.known {
		return e
	}
	policy := v.spec.policy(name)
	least, _ := r.In(policy.MinAllowed)
	most, _ := r.In(policy.MaxAllowed)
	if e.target < least {
		source = why.Sprintf("minAllowed, up from %s", r.Reading(e.target))
	} else if most > 0 && e.target > most {
		source = why.Sprintf("maxAllowed, down from %s", r.Reading(e.target))
	}
	e.atLeast(least)
	e.atMost(most)
	why.Addf("%s %s for %s (%s)", quantity.Names[r], r.Reading(e.target), name, source)
	return e
}

func (v recommender) minimum(pod *corev1.PodSpec, r quantity.Resource) int64 {
	var sharers int64
	for i := range pod.Containers {
		if v.spec.policy(pod.Containers[i].Name).Mode != modeOff {
			sharers++
		}
	}
	return podMinimum[r] / sharers
}

func (v *vpa) publishedFor(container string, r quantity.Resource) (e estimate) {
	for _, p := range v.published {
		if p.ContainerName == container {
			e.target, e.known = r.In(p.Target)
			e.lower, _ = r.In(p.LowerBound)
			if e.upper, _ = r.In(p.UpperBound); e.upper == 0 {
				e.upper = quantity.Max
			}
		}
	}
	return e
}

// targets sums the recommendation over the workload's containers.
func (v recommender) targets(why *autoscaler.Explanation) corev1.ResourceList {
	pod := &v.st.Workloads[v.target].PodTemplate.Spec
	targets := corev1.ResourceList{}
	for i := range pod.Containers {
		for r := range quantity.Resources {
			if e := v.recommend(pod, i, r, why); e.known {
				sum, _ := r.In(targets)
				targets[quantity.Names[r]] = r.Quantity(quantity.Add(sum, e.target))
			}
		}
	}
	return targets
}

// Recommended implements autoscaler.VerticalAutoscaler.
func (l *Loop) Recommended(workload cluster.WorkloadID) (corev1.ResourceList, bool) {
	st := l.host.State()
	v := l.vpaOver(st, workload)
	if v == nil {
		return nil, false
	}
	targets := l.recommender(st, v, st.Top(workload)).targets(nil)
	return targets, len(targets) > 0
}

func (l *Loop) explain(v *vpa) string {
	st := l.host.State()
	name := autoscaler.Title("vpa", v.object)
	target, missing := v.spec.target(st, v.object.Namespace)
	if target == cluster.NoWorkload {
		return fmt.Sprintf("%s does nothing: %s", name, missing)
	}
	advice, why := l.recommender(st, v, target), &autoscaler.Explanation{}
	if len(advice.targets(why)) == 0 {
		return fmt.Sprintf("%s recommends nothing: %s", name, advice.whyNoRecommendation(l.host.Usage()))
	}
	switch ruling := l.vpaOver(st, target); {
	case v.spec.Mode() == modeOff:
		why.Addf("its mode is Off")
	case ruling.object != v.object:
		why.Addf("%s has the same target and comes first", autoscaler.Title("vpa", ruling.object))
	case !v.spec.updates():
		why.Addf("in the mode %s only new pods get that", v.spec.Mode())
	default:
		advice.explainUpdates(why)
	}
	return fmt.Sprintf("%s recommends %s", name, why)
}

func (v recommender) whyNoRecommendation(used *usage.Store) string {
	ref := v.st.Workloads[v.target].Ref()
	switch u := used.Of(v.target); {
	case v.samples.count > 0:
		return "its resourcePolicy leaves out what the first container uses, to which `usage` is booked"
	case u == nil || !u.Has(string(corev1.ResourceCPU)) && !u.Has(string(corev1.ResourceMemory)):
		return fmt.Sprintf("no metrics, since no `usage` step gives the cpu or memory of %s", ref)
	}
	return fmt.Sprintf("no samples of %s yet; running pods are sampled once a minute during a `wait`", ref)
}
