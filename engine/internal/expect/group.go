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
	// top is the one workload under `each`, and otherwise NoWorkload.
	top cluster.WorkloadID
	// workloads are those that are selected, or that own a pod that is.
	workloads []cluster.WorkloadID
	// wanted is what `all` stands for.
	wanted int
	// live is every pod that is not terminating.
	live, running, pending []cluster.PodID
	// neighbours is shared by the groups of an expectation.
	neighbours map[*scenario.Neighbours]*neighbourhood
}

// groups gives at least one group, so that an expectation about nothing is still judged.
func (j *judge) groups(e *scenario.Expectation) []*group {
	all := &group{Expectation: e, top: cluster.NoWorkload}
	if e.Near != nil || e.ApartFrom != nil {
		all.neighbours = map[*scenario.Neighbours]*neighbourhood{}
	}
	var groups []*group
	byTop := map[cluster.WorkloadID]*group{}
	groupOf := func(owner cluster.WorkloadID) *group {
		top := j.Top(owner)
		g, known := byTop[top]
		if !known {
			if g = all; e.EachWorkload {
				g = &group{Expectation: e, top: top, neighbours: all.neighbours}
				groups = append(groups, g)
			}
			g.workloads = append(g.workloads, top)
			byTop[top] = g
		}
		return g
	}

	whole := slices.DeleteFunc(j.wholeWorkloads(e.Pods, e.Namespace), func(id cluster.WorkloadID) bool {
		return j.Workload(e.Except, e.Namespace, id)
	})
	for _, id := range whole {
		groupOf(id).wanted += j.Wanted(id)
	}
	isWhole := func(id cluster.WorkloadID) bool {
		_, found := slices.BinarySearch(whole, id)
		return found
	}
	for _, id := range j.livePods(e.Pods, e.Namespace) {
		p := &j.Pods[id]
		counted := isWhole(j.Top(p.Owner)) || isWhole(p.Owner)
		if j.takes(e.Except, e.Namespace, id) {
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
	for _, set := range j.awaiting(e) {
		if !isWhole(set) {
			groupOf(set).wanted++
		}
	}
	if e.EachWorkload {
		// A workload whose pods left in this step still answers for what happened to them.
		for _, top := range j.watcher().touched(e) {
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
func (j *judge) awaiting(e *scenario.Expectation) []cluster.WorkloadID {
	var sets []cluster.WorkloadID
	for _, t := range e.Pods {
		name := string(t.Name)
		cut := strings.LastIndexByte(name, '-')
		ordinal, err := strconv.Atoi(name[cut+1:])
		if cut < 0 || err != nil || !t.IsKind("Pod") {
			continue
		}
		for _, id := range j.wholeWorkloads(selector.Selector{{Name: selector.Glob(name[:cut])}}, e.Namespace) {
			w := &j.Workloads[id]
			set, ok := w.Typed.(*appsv1.StatefulSet)
			if !ok || w.Name != name[:cut] || j.Workload(e.Except, e.Namespace, id) {
				continue
			}
			first := int(ptr.Deref(set.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start)
			if first <= ordinal && ordinal < first+int(w.Replicas) && !j.hasLive(id, name) {
				sets = append(sets, id)
			}
		}
	}
	return sets
}

func (j *judge) hasLive(owner cluster.WorkloadID, name string) bool {
	for _, p := range j.PodsOf(owner) {
		if p.Name == name && !p.Terminating {
			return true
		}
	}
	return false
}
