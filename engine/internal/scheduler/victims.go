package scheduler

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

const reasonNoVictims = "No preemption victims found for incoming pod"

// potentialVictim is a pod of lower priority on the node of a dry run.
type potentialVictim struct {
	id       cluster.PodID
	template *cluster.Template
	started  time.Duration
	budgets  []*cluster.Budget
	// class is the index of the first potential victim that this one is interchangeable with.
	class              int
	violating, evicted bool
}

func (a *potentialVictim) compareImportance(b *potentialVictim) int {
	return cmp.Or(cmp.Compare(b.template.Priority, a.template.Priority), cmp.Compare(a.started, b.started))
}

// picker says which of some equally important pods has its turn first. Nil takes the first.
type picker func(options []*potentialVictim) int

// dryRun takes every potential victim off a node, then reprieves as many as it can: first those whose eviction
// would violate a budget, and in each lot the most important first.
type dryRun struct {
	f    *framework
	n    *nodeInfo
	pick picker
	// potentialVictims are in order of importance. Equals are in reverse order of name, so that the first by name goes.
	potentialVictims []potentialVictim
	allowances       map[*cluster.Budget]int
	waiting          []*potentialVictim
}

// selectVictimsOnNode leaves the victims in the scheduler's dryRun, or the reasons in its nodeInfo
// (defaultpreemption/default_preemption.go, SelectVictimsOnNode).
func (f *framework) selectVictimsOnNode(node cluster.NodeID, pick picker) (c cost, possible bool) {
	s := f.s
	d, n := &s.dryRun, s.at(node)
	d.f, d.n, d.pick, d.potentialVictims = f, n, pick, d.potentialVictims[:0]
	for id, pod := range s.st.PodsOn(node) {
		if pod.Template.Priority < f.template.Priority {
			d.potentialVictims = append(d.potentialVictims, potentialVictim{id: id, template: pod.Template, started: pod.Started})
			f.movePod(n, id, -1)
		}
	}
	if len(d.potentialVictims) == 0 {
		n.reject(unresolvable, reasonNoVictims)
		return c, false
	}
	if f.runFiltersWithNominatedPods(n) != success {
		return c, false
	}
	slices.SortFunc(d.potentialVictims, func(a, b potentialVictim) int {
		if order := a.compareImportance(&b); order != 0 {
			return order
		}
		return s.st.ComparePods(b.id, a.id)
	})
	d.readBudgets()
	if pick != nil {
		d.classify()
	}
	d.amongEquals(func(v *potentialVictim) bool { return len(v.budgets) > 0 }, d.charge)
	d.amongEquals(func(v *potentialVictim) bool { return v.violating }, d.reprieve)
	d.amongEquals(func(v *potentialVictim) bool { return !v.violating }, d.reprieve)
	c = d.cost()
	return c, c.victims > 0
}

func (d *dryRun) readBudgets() {
	if d.allowances == nil {
		d.allowances = map[*cluster.Budget]int{}
	}
	clear(d.allowances)
	budgets := &d.f.s.budgets
	for i := range d.potentialVictims {
		v := &d.potentialVictims[i]
		v.budgets = budgets.over(v.template)
		for _, budget := range v.budgets {
			d.allowances[budget] = budgets.allowed(budget)
		}
	}
}

// amongEquals hands over the included pods, a run of equally important ones at a time.
func (d *dryRun) amongEquals(include func(*potentialVictim) bool, handle func(equals []*potentialVictim)) {
	d.waiting = d.waiting[:0]
	for i := range d.potentialVictims {
		v := &d.potentialVictims[i]
		if include(v) {
			d.waiting = append(d.waiting, v)
		}
		if len(d.waiting) > 0 && (i+1 == len(d.potentialVictims) || v.compareImportance(&d.potentialVictims[i+1]) != 0) {
			handle(d.waiting)
			d.waiting = d.waiting[:0]
		}
	}
}

// charge books the pods to their budgets (framework/preemption/util.go, FilterVictimsWithPDBViolation).
// Their order matters only under a budget that allows some, but not all.
func (d *dryRun) charge(equals []*potentialVictim) {
	scarce := func(budget *cluster.Budget) bool {
		claims := 0
		for _, v := range equals {
			if slices.Contains(v.budgets, budget) {
				claims++
			}
		}
		return d.allowances[budget] > 0 && d.allowances[budget] < claims
	}
	for len(equals) > 0 {
		i := 0
		if d.pick != nil && slices.ContainsFunc(equals[0].budgets, scarce) {
			i = d.next(equals, func(v *potentialVictim) bool { return slices.ContainsFunc(v.budgets, scarce) })
		}
		v := equals[i]
		for _, budget := range v.budgets {
			if d.allowances[budget]--; d.allowances[budget] < 0 {
				v.violating = true
				break
			}
		}
		equals = without(equals, i)
	}
}

// reprieve puts the pods back one by one, and evicts each that leaves no room.
func (d *dryRun) reprieve(equals []*potentialVictim) {
	// Unless a filter is opaque, putting a pod back never makes room. So one that does not fit by
	// itself goes in any order, and order is of no account once all the others fit together.
	monotonic := !d.f.opaqueFilter
	for len(equals) > 0 {
		i := 0
		if d.pick != nil && len(equals) > 1 {
			if monotonic {
				equals = slices.DeleteFunc(equals, func(v *potentialVictim) bool {
					v.evicted = !d.fitsWith(v)
					return v.evicted
				})
				if len(equals) == 0 || d.keep(equals...) {
					return
				}
			}
			i = d.next(equals, func(*potentialVictim) bool { return true })
		}
		equals[i].evicted = !d.keep(equals[i])
		equals = without(equals, i)
	}
}

// without keeps the order of the rest, and costs nothing for the first.
func without(list []*potentialVictim, i int) []*potentialVictim {
	copy(list[1:], list[:i])
	return list[1:]
}

// keep puts pods back on the node, if the pod still fits then.
func (d *dryRun) keep(potentialVictims ...*potentialVictim) bool {
	for _, v := range potentialVictims {
		d.f.movePod(d.n, v.id, 1)
	}
	if d.f.runFiltersWithNominatedPods(d.n) == success {
		return true
	}
	for _, v := range potentialVictims {
		d.f.movePod(d.n, v.id, -1)
	}
	return false
}

func (d *dryRun) fitsWith(v *potentialVictim) bool {
	if !d.keep(v) {
		return false
	}
	d.f.movePod(d.n, v.id, -1)
	return true
}

// next lets the picker choose among the classes of the included pods, and gives an index into equals.
func (d *dryRun) next(equals []*potentialVictim, include func(*potentialVictim) bool) int {
	var options []*potentialVictim
	for _, v := range equals {
		if include(v) && !slices.ContainsFunc(options, func(o *potentialVictim) bool { return o.class == v.class }) {
			options = append(options, v)
		}
	}
	picked := options[0]
	if len(options) > 1 {
		picked = options[d.pick(options)]
	}
	return slices.Index(equals, picked)
}

func (d *dryRun) classify() {
	for i := range d.potentialVictims {
		v := &d.potentialVictims[i]
		for v.class = 0; v.class < i && !d.interchangeable(&d.potentialVictims[v.class], v); {
			v.class++
		}
	}
}

// interchangeable pods are the same to the filters, the budgets and the cost.
func (d *dryRun) interchangeable(a, b *potentialVictim) bool {
	f := d.f
	if a.compareImportance(b) != 0 || f.opaqueFilter {
		return false
	}
	for _, same := range f.victimComparers {
		if !same(a.template, b.template) {
			return false
		}
	}
	return slices.Equal(a.budgets, b.budgets) && slices.Equal(f.filterContributions(a.template), f.filterContributions(b.template))
}

func (f *framework) filterContributions(t *cluster.Template) []contribution {
	return slices.DeleteFunc(slices.Clone(f.contributionsOf(t)), func(e contribution) bool { return e.counts.scope == scoresOnly })
}

func (d *dryRun) cost() (c cost) {
	for i := range d.potentialVictims {
		v := &d.potentialVictims[i]
		if !v.evicted {
			continue
		}
		if c.victims == 0 {
			c.topPriority, c.started = v.template.Priority, v.started
		}
		if v.violating {
			c.violations++
		}
		c.victims++
		c.prioritySum += int64(v.template.Priority) - math.MinInt32
	}
	return c
}

// dryRunResult is how a dry run ended. It fixes how many pods of each class go, but not which.
type dryRunResult struct{ potentialVictims []potentialVictim }

func (d *dryRun) result() *dryRunResult {
	d.classify()
	return &dryRunResult{slices.Clone(d.potentialVictims)}
}

// victimCounts is the number of victims, by class.
func (s *dryRunResult) victimCounts() []int {
	victimCounts := make([]int, len(s.potentialVictims))
	for _, v := range s.potentialVictims {
		if v.evicted {
			victimCounts[v.class]++
		}
	}
	return victimCounts
}

// victims lets the chooser say which pods of each class go, and lists them by name.
func (s *dryRunResult) victims(f *framework, ch choice.Chooser) (victims []cluster.PodID) {
	st := f.s.st
	for class, count := range s.victimCounts() {
		if count == 0 {
			continue
		}
		var pods []cluster.PodID
		for _, v := range s.potentialVictims {
			if v.class == class {
				pods = append(pods, v.id)
			}
		}
		if count == len(pods) {
			victims = append(victims, pods...)
			continue
		}
		for range count {
			victim := ch.Pod(st, choice.Tie{Kind: choice.Eviction, Pod: f.pod, What: "preempted first"}, pods)
			victims = append(victims, victim)
			pods = slices.DeleteFunc(pods, func(id cluster.PodID) bool { return id == victim })
		}
	}
	st.SortPods(victims)
	return victims
}
