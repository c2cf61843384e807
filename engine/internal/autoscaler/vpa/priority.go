package vpa

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/quantity"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/usage"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// The updater also updates a pod within the recommended range, once it has run for longLived and
// its requests are off by leastChange.
const (
	longLived   = 12 * time.Hour
	leastChange = 0.1
)

// priority is how badly the pods of a template need other requests: GetUpdatePriority in
// pkg/updater/priority/priority_processor.go.
type priority struct {
	outOfRange, grows bool
	// change sums, over the resources, the difference as a share of the request.
	change float64
	// permitted means that the evictionRequirements are met.
	permitted bool
}

func (u priority) compare(other priority) int {
	switch {
	case u.grows == other.grows:
		return cmp.Compare(other.change, u.change)
	case u.grows:
		return -1
	}
	return 1
}

// moves follows AddPod in pkg/updater/priority/update_priority_calculator.go.
func (u priority) moves(p *cluster.Pod, now time.Duration) bool {
	return u.permitted && (u.outOfRange || !p.Pending() && now-p.Started >= longLived && u.change >= leastChange)
}

func (v recommender) priority(t *cluster.Template, why *autoscaler.Explanation) priority {
	var u priority
	var requested, recommended [quantity.Resources]int64
	for i := range t.Pod.Spec.Containers {
		c := &t.Pod.Spec.Containers[i]
		var estimates [quantity.Resources]estimate
		for r := range quantity.Resources {
			e := v.recommendWithin(&t.Pod.Spec, i, r)
			if estimates[r] = e; !e.known {
				continue
			}
			request, asks := r.In(c.Resources.Requests)
			requested[r], recommended[r] = quantity.Add(requested[r], request), quantity.Add(recommended[r], e.target)
			u.grows = u.grows || e.target > request
			u.outOfRange = u.outOfRange || !asks || request < e.lower || request > e.upper
			explainRange(why, r, request, asks, e)
		}
		if estimates[quantity.CPU].known || estimates[quantity.Memory].known {
			u.permitted = u.permitted || v.spec.permits(c, estimates)
		}
	}
	for r := range quantity.Resources {
		if recommended[r] > 0 {
			u.change += math.Abs(float64(requested[r]-recommended[r])) / float64(max(requested[r], 1))
		}
	}
	return u
}

func explainRange(why *autoscaler.Explanation, r quantity.Resource, request int64, asks bool, e estimate) {
	name := quantity.Names[r]
	switch {
	case why == nil || request == e.target:
	case !asks:
		why.Addf("there is no request for %s", name)
	case request < e.lower:
		why.Addf("the %s request %s is below the lower bound %s", name, r.Reading(request), r.Reading(e.lower))
	case request > e.upper:
		why.Addf("the %s request %s is above the upper bound %s", name, r.Reading(request), r.Reading(e.upper))
	case e.upper == quantity.Max:
		why.Addf("one sample is too little to doubt the %s request %s", name, r.Reading(request))
	default:
		why.Addf("the %s request %s is within the bounds %s to %s", name, r.Reading(request), r.Reading(e.lower), r.Reading(e.upper))
	}
}

// permits checks the evictionRequirements, which bind only a container that requests both resources.
func (v *Spec) permits(c *corev1.Container, estimates [quantity.Resources]estimate) bool {
	for _, requirement := range v.UpdatePolicy.EvictionRequirements {
		met := false
		for r := range quantity.Resources {
			request, asks := r.In(c.Resources.Requests)
			if !asks {
				return true
			}
			// The target of a resource that the VPA does not control reads as zero.
			if e := estimates[r]; (e.known || !v.Controls(c.Name, quantity.Names[r])) && e.target != request && slices.Contains(requirement.Resources, quantity.Names[r]) {
				met = met || (e.target > request) == (requirement.ChangeRequirement == targetHigher)
			}
		}
		if !met {
			return false
		}
	}
	return true
}

// stalePod is a pod that the updater wants to change.
type stalePod struct {
	id cluster.PodID
	priority
}

// stale lists the pods of one owner that the updater wants to change at some instant, most urgent first.
func (v recommender) stale(owner cluster.WorkloadID, at time.Duration) []stalePod {
	var pods []stalePod
	var last *cluster.Template
	var u priority
	for id, p := range v.st.PodsOf(owner) {
		if p.Template.Unbound != last {
			last, u = p.Template.Unbound, v.priority(p.Template, nil)
		}
		if !p.Terminating && u.moves(p, at) {
			pods = append(pods, stalePod{id, u})
		}
	}
	slices.SortFunc(pods, func(a, b stalePod) int { return cmp.Or(a.compare(b.priority), v.st.ComparePods(a.id, b.id)) })
	return pods
}

// owners are the workloads that own the target's pods directly.
func (v recommender) owners() []cluster.WorkloadID {
	return append([]cluster.WorkloadID{v.target}, v.st.Workloads[v.target].Children...)
}

// outlook is what the updater's next move depends on, other than the cluster.
type outlook struct {
	percentiles [quantity.Resources][3]int64
	stale       int
}

func (v recommender) outlookAt(used usage.PerPod, at time.Duration) outlook {
	future := *v.samples
	future.detach()
	future.take(used, v.st.Now, at)
	v.samples = &future
	o := outlook{percentiles: [quantity.Resources][3]int64{future.percentiles(quantity.CPU), future.percentiles(quantity.Memory)}}
	for _, owner := range v.owners() {
		o.stale += len(v.stale(owner, at))
	}
	return o
}

// nextChange is the first run of the updater, within a day, that has another outlook than this
// one. Under steady usage percentiles move one way, bounds only narrow and pods only age, so an
// outlook that has changed stays changed, and can be found by bisection.
func (v recommender) nextChange(used usage.PerPod) time.Duration {
	now := v.st.Now
	present := v.outlookAt(used, now)
	differs := func(runs int) bool { return v.outlookAt(used, now+time.Duration(runs)*updaterPeriod) != present }
	runs := minutesPerDay
	switch {
	case differs(1): // the first sample of a new usage may raise today's peak, against the trend
		runs = 1
	case differs(runs):
		runs = sort.Search(runs, differs)
	}
	return now + time.Duration(runs)*updaterPeriod
}
