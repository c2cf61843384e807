package vpa

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/quantity"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/usage"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// The updater's defaults.
const (
	updaterPeriod      = time.Minute
	defaultMinReplicas = 2
	// resizePatience is how long a resize may wait for room before the pod is evicted instead.
	resizePatience = 5 * time.Minute
)

// Sync implements loop.Loop. It is RunOnce in pkg/updater/logic/updater.go.
func (l *Loop) Sync(ch choice.Chooser) (changed bool) {
	st := l.host.State()
	for i := range l.vpas {
		v := &l.vpas[i]
		if v.due > st.Now {
			continue
		}
		v.due = cluster.Never
		target, _ := v.spec.target(st, v.object.Namespace)
		if target == cluster.NoWorkload || l.vpaOver(st, target) != v {
			continue
		}
		run := updaterRun{recommender: l.recommender(st, v, target), host: l.host, ch: ch}
		for _, owner := range run.owners() {
			run.update(owner)
		}
		changed = changed || run.changed
		if !run.deferred {
			v.deferredSince = cluster.Never
		} else if v.deferredSince = min(v.deferredSince, st.Now); v.deferredSince+resizePatience >= st.Now {
			v.due = v.deferredSince + resizePatience + updaterPeriod
		}
		if u := l.host.Usage().Of(target); u != nil && !run.changed {
			v.due = min(v.due, run.nextChange(u.PerPod(st)))
		} else if v.published != nil && !run.changed {
			v.due = min(v.due, run.nextChange(usage.PerPod{}))
		}
	}
	return changed
}

// updaterRun is one pass of the updater over one VPA's pods.
type updaterRun struct {
	recommender
	host autoscaler.Host
	ch   choice.Chooser
	// room is how many more placed pods of the owner in hand may be disturbed.
	room              int
	changed, deferred bool
}

// allowance is how many of an owner's placed pods may be disturbed at once: half of those it
// wants, or one. It is not ok if the updater leaves that owner alone altogether. See
// pkg/updater/restriction/pods_restriction_factory.go.
func (v recommender) allowance(owner cluster.WorkloadID, why *autoscaler.Explanation) (room int, ok bool) {
	w := &v.st.Workloads[owner]
	if least := ptr.Deref(v.spec.UpdatePolicy.MinReplicas, defaultMinReplicas); w.Active < least {
		why.Addf("the updater leaves alone a controller with fewer than %d pods (updatePolicy.minReplicas)", least)
		return 0, false
	}
	wanted, placed := int(w.Replicas), 0
	switch traits := w.Traits(); {
	case traits.Completes:
		wanted = int(w.Active)
	case traits.PerNode:
		wanted = int(w.Running)
	}
	for _, p := range v.st.PodsOf(owner) {
		if !p.Pending() && !p.Terminating {
			placed++
		}
	}
	if wanted == 1 && placed == 1 {
		return 1, true
	}
	if room = placed - (wanted - wanted/2); room <= 0 {
		why.Addf("only %d of %d pods are placed, and the updater keeps half", placed, wanted)
	}
	return max(room, 0), wanted > 0
}

func (r *updaterRun) update(owner cluster.WorkloadID) {
	stale := r.stale(owner, r.st.Now)
	if len(stale) == 0 {
		return
	}
	var ok bool
	if r.room, ok = r.allowance(owner, nil); !ok {
		return
	}
	inPlace := r.spec.Mode() == modeInPlaceOrRecreate
	for len(stale) > 0 {
		var equals []cluster.PodID
		for first := stale[0].priority; len(stale) > 0 && stale[0].compare(first) == 0; stale = stale[1:] {
			if id := stale[0].id; !r.st.Pods[id].Pending() {
				equals = append(equals, id)
			} else if !inPlace {
				r.evict(id, "")
			}
		}
		if inPlace {
			r.resizeSome(equals)
		} else {
			r.evictSome(equals)
		}
	}
}

func (r *updaterRun) evictSome(equals []cluster.PodID) {
	for r.room > 0 {
		id, ok := autoscaler.NextToEvict(r.st, r.ch, &equals, r.room)
		if !ok {
			return
		}
		r.evict(id, "")
	}
}

func (r *updaterRun) evict(id cluster.PodID, despite string) {
	p := r.st.Pods[id]
	if r.host.Evict(id) != "" {
		return
	}
	r.changed = true
	if !p.Pending() {
		r.room--
	}
	r.tell("evicts", &p, despite)
}

func (r *updaterRun) tell(verb string, p *cluster.Pod, remark string) {
	if !r.host.Recording() {
		return
	}
	why := &autoscaler.Explanation{}
	if u := r.priority(p.Template, why); !u.outOfRange {
		why.Addf("but it has run for %s and is off by %.0f%%", autoscaler.Span(longLived), u.change*100)
	}
	if remark != "" {
		why.Addf("%s", remark)
	}
	advice := &autoscaler.Explanation{}
	r.targets(advice)
	autoscaler.Announce(r.host, "%s %s %s: %s; it recommends %s", autoscaler.Title("vpa", r.object), verb, p.Name, why, advice)
}

func (r *updaterRun) resizeSome(equals []cluster.PodID) {
	for r.room > 0 && len(equals) > 0 {
		id := equals[0]
		if len(equals) > r.room || shareANode(r.st, equals) {
			id = r.ch.Pod(r.st, choice.Tie{Kind: choice.Other, What: "resized first"}, slices.Clone(equals))
		}
		equals = slices.DeleteFunc(equals, func(other cluster.PodID) bool { return other == id })
		r.resize(id)
	}
}

func shareANode(st *cluster.State, pods []cluster.PodID) bool {
	seen := map[cluster.NodeID]bool{}
	for _, id := range pods {
		seen[st.Pods[id].Node] = true
	}
	return len(seen) < len(pods)
}

// resize changes a pod where it runs, or evicts it if that cannot be done.
func (r *updaterRun) resize(id cluster.PodID) {
	before := r.st.Pods[id]
	to := r.resized(before.Template)
	if to == before.Template.Unbound || !before.Ready {
		return
	}
	obstacle, mayPass := resizeObstacle(r.st, &before, to)
	if obstacle == "" {
		obstacle = r.host.Resize(id, to)
	}
	r.deferred = r.deferred || mayPass
	switch {
	case obstacle == "":
		r.changed = true
		r.room--
		r.tell("resizes", &before, "")
	case !mayPass || r.deferredSince < r.st.Now-resizePatience:
		r.evict(id, "it cannot be resized in place, since "+obstacle)
	}
}

// resizeObstacle says what keeps a pod from being resized, and whether room made later would do.
func resizeObstacle(st *cluster.State, p *cluster.Pod, to *cluster.Template) (obstacle string, mayPass bool) {
	if from, into := cluster.QOSClass(p.Template.Pod), cluster.QOSClass(to.Pod); from != into {
		return "it would go from " + string(from) + " to " + string(into), false
	}
	n := &st.Nodes[p.Node]
	for _, name := range quantity.Names {
		asked, has := to.Requests.Of(name), p.Template.Requests.Of(name)
		if asked > n.Allocatable.Of(name) {
			return n.Name + " is too small", false
		}
		if asked > has && n.Requested.Of(name)-has+asked > n.Allocatable.Of(name) {
			obstacle = n.Name + " has no room"
		}
	}
	return obstacle, obstacle != ""
}

// explainUpdates says why the pods have the requests that they have.
func (v recommender) explainUpdates(why *autoscaler.Explanation) {
	var pods []cluster.PodID
	for id, p := range v.st.PodsUnder(v.target) {
		if !p.Terminating && v.priority(p.Template, nil).change > 0 {
			pods = append(pods, id)
		}
	}
	if len(pods) == 0 {
		why.Addf("no pod has other requests")
		return
	}
	v.st.SortPods(pods)
	id := pods[max(0, slices.IndexFunc(pods, func(id cluster.PodID) bool {
		return v.priority(v.st.Pods[id].Template, nil).moves(&v.st.Pods[id], v.st.Now)
	}))]
	p, ranges := &v.st.Pods[id], &autoscaler.Explanation{}
	u := v.priority(p.Template, ranges)
	why.Addf("for %s %s", p.Name, ranges)
	switch {
	case !u.permitted:
		why.Addf("the evictionRequirements are not met")
	case u.moves(p, v.st.Now):
		v.explainDelay(id, why)
	case u.change >= leastChange:
		why.Addf("so it is left until the bounds narrow or it has run for %s", autoscaler.Span(longLived))
	default:
		why.Addf("a change of under %.0f%% is not made", leastChange*100)
	}
}

func (v recommender) explainDelay(id cluster.PodID, why *autoscaler.Explanation) {
	p := &v.st.Pods[id]
	if room, ok := v.allowance(p.Owner, why); !ok || room == 0 {
		return
	}
	if v.spec.Mode() == modeInPlaceOrRecreate {
		if p.Pending() {
			why.Addf("a pending pod is not resized")
			return
		}
		obstacle, _ := resizeObstacle(v.st, p, v.resized(p.Template))
		if obstacle == "" {
			why.Addf("the updater runs once a minute")
			return
		}
		why.Addf("it cannot be resized in place, since %s", obstacle)
	}
	if allowed, budget := autoscaler.EvictionsAllowed(v.st, p); allowed == 0 {
		why.Addf("pdb/%s allows no eviction", budget.Name)
	} else {
		why.Addf("its eviction is still to come")
	}
}
