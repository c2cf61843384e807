package expect

import (
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// group is the pods that an expectation judges together: all that it selects, or those of one workload.
type group struct {
	*scenario.Expectation
	eachWorkload bool
	// top is the one workload under `each`, and otherwise NoWorkload.
	top cluster.WorkloadID
	// workloads are those that are selected, or that own a pod that is.
	workloads []cluster.WorkloadID
	// wanted is what `all` stands for.
	wanted int
	// live is every pod that is not terminating.
	live, running, pending []cluster.PodID
}

// groups gives at least one group, so that an expectation about nothing is still judged.
func (v *evaluator) groups(e *scenario.Expectation, eachWorkload bool) []*group {
	all := &group{Expectation: e, eachWorkload: eachWorkload, top: cluster.NoWorkload}
	var groups []*group
	byTop := map[cluster.WorkloadID]*group{}
	groupOf := func(owner cluster.WorkloadID) *group {
		top := v.Top(owner)
		g, known := byTop[top]
		if !known {
			if g = all; eachWorkload {
				g = &group{Expectation: e, eachWorkload: true, top: top}
				groups = append(groups, g)
			}
			g.workloads = append(g.workloads, top)
			byTop[top] = g
		}
		return g
	}

	whole := slices.DeleteFunc(v.wholeWorkloads(e.Pods, e.Namespace), func(id cluster.WorkloadID) bool {
		return v.Workload(e.Except, e.Namespace, id)
	})
	for _, id := range whole {
		groupOf(id).wanted += v.Wanted(id)
	}
	isWhole := func(id cluster.WorkloadID) bool {
		_, found := slices.BinarySearch(whole, id)
		return found
	}
	for _, id := range v.livePods(e.Pods, e.Namespace) {
		p := &v.Pods[id]
		counted := isWhole(v.Top(p.Owner)) || isWhole(p.Owner)
		if v.takes(e.Except, e.Namespace, id) {
			if counted {
				groupOf(p.Owner).wanted--
			}
			continue
		}
		g := groupOf(p.Owner)
		if !counted {
			g.wanted++
		}
		g.live = append(g.live, id)
		if p.Running() {
			g.running = append(g.running, id)
		} else if p.Pending() {
			g.pending = append(g.pending, id)
		}
	}
	for _, set := range v.awaiting(e) {
		if !isWhole(set) {
			groupOf(set).wanted++
		}
	}
	if eachWorkload {
		// A workload whose pods left in this step still answers for what happened to them.
		for _, top := range v.watcher().touched(e) {
			groupOf(top)
		}
	}
	if len(groups) == 0 {
		return []*group{all}
	}
	slices.SortFunc(groups, func(a, b *group) int { return int(a.top - b.top) })
	return groups
}

// awaiting lists a StatefulSet for each pod that an expectation names, that it wants, and that does not exist.
func (v *evaluator) awaiting(e *scenario.Expectation) []cluster.WorkloadID {
	var sets []cluster.WorkloadID
	for _, t := range e.Pods {
		name := string(t.Name)
		cut := strings.LastIndexByte(name, '-')
		ordinal, err := strconv.Atoi(name[cut+1:])
		if cut < 0 || err != nil || !t.IsKind("Pod") {
			continue
		}
		for _, id := range v.wholeWorkloads(selector.Selector{{Name: selector.Glob(name[:cut])}}, e.Namespace) {
			w := &v.Workloads[id]
			set, ok := w.Typed.(*appsv1.StatefulSet)
			if !ok || w.Name != name[:cut] || v.Workload(e.Except, e.Namespace, id) {
				continue
			}
			first := int(ptr.Deref(set.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start)
			if first <= ordinal && ordinal < first+int(w.Replicas) && !v.hasLive(id, name) {
				sets = append(sets, id)
			}
		}
	}
	return sets
}

func (v *evaluator) hasLive(owner cluster.WorkloadID, name string) bool {
	for _, p := range v.PodsOf(owner) {
		if p.Name == name && !p.Terminating {
			return true
		}
	}
	return false
}
