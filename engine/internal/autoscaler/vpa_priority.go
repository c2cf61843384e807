package autoscaler

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// The updater also updates a pod within the recommended range, once it has run for longLived and
// its requests are off by leastChange.
const (
	longLived   = 12 * time.Hour
	leastChange = 0.1
)

// urge is how badly the pods of a template need other requests.
type urge struct {
	outOfRange, grows bool
	// change sums, over the resources, the difference as a share of the request.
	change float64
	// permitted means that the evictionRequirements are met.
	permitted bool
}

func (u urge) compare(other urge) int {
	return cmp.Or(cmp.Compare(flag(other.grows), flag(u.grows)), cmp.Compare(other.change, u.change))
}

func (u urge) moves(p *cluster.Pod, now time.Duration) bool {
	return u.permitted && (u.outOfRange || !p.Pending() && now-p.Started >= longLived && u.change >= leastChange)
}

func (v adviser) urge(t *cluster.Template, why *account) urge {
	var u urge
	var requested, recommended [resourceCount]int64
	for i := range t.Pod.Spec.Containers {
		c := &t.Pod.Spec.Containers[i]
		var estimates [resourceCount]estimate
		for r := range resourceCount {
			e := v.recommendWithin(&t.Pod.Spec, i, r)
			if estimates[r] = e; !e.known {
				continue
			}
			request, asks := r.in(c.Resources.Requests)
			requested[r], recommended[r] = plus(requested[r], request), plus(recommended[r], e.target)
			u.grows = u.grows || e.target > request
			u.outOfRange = u.outOfRange || !asks || request < e.lower || request > e.upper
			explainRange(why, r, request, asks, e)
		}
		if estimates[cpu].known || estimates[memory].known {
			u.permitted = u.permitted || v.spec.permits(c.Resources.Requests, estimates)
		}
	}
	for r := range resourceCount {
		if recommended[r] > 0 {
			u.change += math.Abs(float64(requested[r]-recommended[r])) / float64(max(requested[r], 1))
		}
	}
	return u
}

func explainRange(why *account, r resourceIndex, request int64, asks bool, e estimate) {
	name := resourceNames[r]
	switch {
	case why == nil || request == e.target:
	case !asks:
		why.addf("there is no request for %s", name)
	case request < e.lower:
		why.addf("the %s request %s is below the lower bound %s", name, r.reading(request), r.reading(e.lower))
	case request > e.upper:
		why.addf("the %s request %s is above the upper bound %s", name, r.reading(request), r.reading(e.upper))
	case e.upper == huge:
		why.addf("one sample is too little to doubt the %s request %s", name, r.reading(request))
	default:
		why.addf("the %s request %s is within the bounds %s to %s", name, r.reading(request), r.reading(e.lower), r.reading(e.upper))
	}
}

// permits checks the evictionRequirements, which bind only a container that requests both resources.
func (v *VPA) permits(requests corev1.ResourceList, estimates [resourceCount]estimate) bool {
	for _, requirement := range v.UpdatePolicy.EvictionRequirements {
		met := false
		for r := range resourceCount {
			request, asks := r.in(requests)
			if !asks {
				return true
			}
			if e := estimates[r]; e.known && e.target != request && slices.Contains(requirement.Resources, resourceNames[r]) {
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
	urge
}

// stale lists the pods of one owner that the updater wants to change at some instant, most urgent first.
func (v adviser) stale(owner cluster.WorkloadID, at time.Duration) []stalePod {
	var pods []stalePod
	var last *cluster.Template
	var u urge
	for id, p := range v.st.PodsOf(owner) {
		if p.Template.Unbound != last {
			last, u = p.Template.Unbound, v.urge(p.Template, nil)
		}
		if !p.Terminating && u.moves(p, at) {
			pods = append(pods, stalePod{id, u})
		}
	}
	slices.SortFunc(pods, func(a, b stalePod) int { return cmp.Or(a.compare(b.urge), v.st.ComparePods(a.id, b.id)) })
	return pods
}

// owners are the workloads that own the target's pods directly.
func (v adviser) owners() []cluster.WorkloadID {
	return append([]cluster.WorkloadID{v.target}, v.st.Workloads[v.target].Children...)
}

// outlook is what the updater's next move depends on, other than the cluster.
type outlook struct {
	percentiles [resourceCount][3]int64
	stale       int
}

func (v adviser) outlookAt(used podUsage, at time.Duration) outlook {
	future := *v.samples
	future.detach()
	future.take(used, v.st.Now, at)
	v.samples = &future
	o := outlook{percentiles: [resourceCount][3]int64{future.percentiles(cpu), future.percentiles(memory)}}
	for _, owner := range v.owners() {
		o.stale += len(v.stale(owner, at))
	}
	return o
}

// nextChange is the first run of the updater, within a day, that has another outlook than this
// one. Under steady usage percentiles move one way, bounds only narrow and pods only age, so an
// outlook that has changed stays changed, and can be found by bisection.
func (v adviser) nextChange(used podUsage) time.Duration {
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
