package input

import (
	"maps"
	"slices"

	policyv1 "k8s.io/api/policy/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// budgetCoverage says which budgets select which pods.
type budgetCoverage struct {
	budgets   []*budget
	workloads map[cluster.WorkloadID]bool
	over      map[*cluster.Template][]*budget
}

// budget is input.budget.
type budget struct {
	stored
	parsed    *cluster.Budget
	index     int
	templates []*cluster.Template
	// owners is sorted, and leaves out DaemonSets, whose pods no drain evicts.
	owners []cluster.WorkloadID
	pods   int
}

func (*budget) facts() table { return budgetTable }

var budgetTable = storedTable[*budget](table{
	"spec":            define(func(b *budget) *policyv1.PodDisruptionBudgetSpec { return b.parsed.Spec }),
	"workloads":       define(func(b *budget) int { return len(b.owners) }),
	"pods":            define(func(b *budget) int { return b.pods }),
	"missing_pods":    define((*budget).missingPods),
	"expected_pods":   define(func(b *budget) int { return b.step.st.BudgetStatus(b.parsed).Expected }),
	"desired_healthy": define(func(b *budget) int { return b.step.st.BudgetStatus(b.parsed).Desired }),
	"overlaps":        define((*budget).overlaps),
})

func (s *Step) listBudgets(add func(member, bool)) {
	for _, b := range s.covered().budgets {
		add(b, b.subject(readsAll).Live)
	}
}

func (b *budget) subject(func(...string) bool) Subject {
	about := ObjectSubject(b.object)
	for _, id := range b.owners {
		about = about.because(workloadSubject(&b.step.st.Workloads[id]))
	}
	return about
}

func (s *Step) covered() *budgetCoverage {
	if s.coverage != nil {
		return s.coverage
	}
	s.coverage = &budgetCoverage{workloads: map[cluster.WorkloadID]bool{}, over: map[*cluster.Template][]*budget{}}
	for i, o := range s.st.Objects(cluster.DisruptionBudgets) {
		b := &budget{stored: stored{s, o}, parsed: s.st.Budget(o), index: i}
		owners := map[cluster.WorkloadID]bool{}
		for t := range s.st.Matching(o.Namespace, b.parsed.Selector) {
			before := b.pods
			for _, p := range s.st.PodsWith(t) {
				if !p.Terminating {
					b.pods++
					owners[s.st.Top(p.Owner)] = true
				}
			}
			if b.pods > before {
				b.templates = append(b.templates, t)
				s.coverage.over[t] = append(s.coverage.over[t], b)
			}
		}
		maps.Copy(s.coverage.workloads, owners)
		b.owners = slices.DeleteFunc(slices.Sorted(maps.Keys(owners)), func(id cluster.WorkloadID) bool { return s.st.Workloads[id].Traits().PerNode })
		s.coverage.budgets = append(s.coverage.budgets, b)
	}
	return s.coverage
}

// missingPods is how many pods its workloads want and do not have.
func (b *budget) missingPods() (missing int) {
	st := b.step.st
	for _, id := range b.owners {
		active := st.Workloads[id].Active
		for _, child := range st.Workloads[id].Children {
			active += st.Workloads[child].Active
		}
		missing += max(0, st.Wanted(id)-int(active))
	}
	return missing
}

// overlaps names each pair once: at the budget under test if only one is, and else at the later one.
func (b *budget) overlaps() (names []string) {
	for _, t := range b.templates {
		for _, other := range b.step.covered().over[t] {
			if other.object.Live && !b.object.Live || other.object.Live == b.object.Live && other.index < b.index {
				names = append(names, other.object.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
