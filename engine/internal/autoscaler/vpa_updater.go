package autoscaler

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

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

func (a *Autoscalers) updateDueVPAs(env Env, ch choice.Chooser) (changed bool) {
	st := env.State()
	for i := range a.vpas {
		v := &a.vpas[i]
		if v.due > st.Now {
			continue
		}
		v.due = cluster.Never
		target, _ := v.spec.target(st, v.object.Namespace)
		if target == cluster.NoWorkload || a.vpaOver(st, target) != v {
			continue
		}
		run := updaterRun{adviser: a.adviser(st, v, target), env: env, ch: ch}
		for _, owner := range run.owners() {
			run.update(owner)
		}
		changed = changed || run.changed
		if !run.cramped {
			v.crampedSince = cluster.Never
		} else if v.crampedSince = min(v.crampedSince, st.Now); v.crampedSince+resizePatience >= st.Now {
			v.due = v.crampedSince + resizePatience + updaterPeriod
		}
		if u := a.usageOf(target); u != nil && !run.changed {
			v.due = min(v.due, run.nextChange(u.current(st)))
		} else if v.published != nil && !run.changed {
			v.due = min(v.due, run.nextChange(podUsage{}))
		}
	}
	return changed
}

// updaterRun is one pass of the updater over one VPA's pods.
type updaterRun struct {
	adviser
	env Env
	ch  choice.Chooser
	// room is how many more placed pods of the owner in hand may be disturbed.
	room             int
	changed, cramped bool
}

// allowance is how many of an owner's placed pods may be disturbed at once: half of those it
// wants, or one. It is not ok if the updater leaves that owner alone altogether.
func (v adviser) allowance(owner cluster.WorkloadID, why *account) (room int, ok bool) {
	w := &v.st.Workloads[owner]
	if least := ptr.Deref(v.spec.UpdatePolicy.MinReplicas, defaultMinReplicas); w.Active < least {
		why.addf("the updater leaves alone a controller with fewer than %d pods (updatePolicy.minReplicas)", least)
		return 0, false
	}
	wanted, placed := int(w.Replicas), 0
	switch w.ControllerKind {
	case cluster.Job:
		wanted = int(w.Active)
	case cluster.DaemonSet:
		wanted = int(w.Running)
	default:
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
		why.addf("only %d of %d pods are placed, and the updater keeps half", placed, wanted)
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
		for first := stale[0].urge; len(stale) > 0 && stale[0].compare(first) == 0; stale = stale[1:] {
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
		id, ok := nextToEvict(r.st, r.ch, &equals, r.room)
		if !ok {
			return
		}
		r.evict(id, "")
	}
}

func (r *updaterRun) evict(id cluster.PodID, despite string) {
	p := r.st.Pods[id]
	if r.env.Evict(id) != "" {
		return
	}
	r.changed = true
	if !p.Pending() {
		r.room--
	}
	r.tell("evicts", &p, despite)
}

func (r *updaterRun) tell(verb string, p *cluster.Pod, remark string) {
	if !r.env.Recording() {
		return
	}
	why := &account{}
	if u := r.urge(p.Template, why); !u.outOfRange {
		why.addf("but it has run for %s and is off by %.0f%%", span(longLived), u.change*100)
	}
	if remark != "" {
		why.addf("%s", remark)
	}
	advice := &account{}
	r.targets(advice)
	eventf(r.env, "%s %s %s: %s; it recommends %s", title("vpa", r.object), verb, p.Name, why, advice)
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
		obstacle = r.env.Resize(id, to)
	}
	r.cramped = r.cramped || mayPass
	switch {
	case obstacle == "":
		r.changed = true
		r.room--
		r.tell("resizes", &before, "")
	case !mayPass || r.crampedSince < r.st.Now-resizePatience:
		r.evict(id, "it cannot be resized in place, since "+obstacle)
	}
}

// resizeObstacle says what keeps a pod from being resized, and whether room made later would do.
func resizeObstacle(st *cluster.State, p *cluster.Pod, to *cluster.Template) (obstacle string, mayPass bool) {
	if from, into := cluster.QOSClass(p.Template.Pod), cluster.QOSClass(to.Pod); from != into {
		return "it would go from " + string(from) + " to " + string(into), false
	}
	n := &st.Nodes[p.Node]
	for _, name := range resourceNames {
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
func (v adviser) explainUpdates(why *account) {
	var pods []cluster.PodID
	for id, p := range v.st.PodsUnder(v.target) {
		if !p.Terminating && v.urge(p.Template, nil).change > 0 {
			pods = append(pods, id)
		}
	}
	if len(pods) == 0 {
		why.addf("no pod has other requests")
		return
	}
	v.st.SortPods(pods)
	id := pods[max(0, slices.IndexFunc(pods, func(id cluster.PodID) bool {
		return v.urge(v.st.Pods[id].Template, nil).moves(&v.st.Pods[id], v.st.Now)
	}))]
	p, ranges := &v.st.Pods[id], &account{}
	u := v.urge(p.Template, ranges)
	why.addf("for %s %s", p.Name, ranges)
	switch {
	case !u.permitted:
		why.addf("the evictionRequirements are not met")
	case u.moves(p, v.st.Now):
		v.explainDelay(id, why)
	case u.change >= leastChange:
		why.addf("so it is left until the bounds narrow or it has run for %s", span(longLived))
	default:
		why.addf("a change of under %.0f%% is not made", leastChange*100)
	}
}

func (v adviser) explainDelay(id cluster.PodID, why *account) {
	p := &v.st.Pods[id]
	if room, ok := v.allowance(p.Owner, why); !ok || room == 0 {
		return
	}
	if v.spec.Mode() == modeInPlaceOrRecreate {
		if p.Pending() {
			why.addf("a pending pod is not resized")
			return
		}
		obstacle, _ := resizeObstacle(v.st, p, v.resized(p.Template))
		if obstacle == "" {
			why.addf("the updater runs once a minute")
			return
		}
		why.addf("it cannot be resized in place, since %s", obstacle)
	}
	if allowed, budget := evictionsAllowed(v.st, p); allowed == 0 {
		why.addf("pdb/%s allows no eviction", budget.Name)
	} else {
		why.addf("its eviction is still to come")
	}
}
