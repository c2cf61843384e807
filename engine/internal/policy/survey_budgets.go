package policy

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// budgetCoverage says which budgets select which pods.
type budgetCoverage struct {
	budgets   []coveringBudget
	workloads map[cluster.WorkloadID]bool
	// over lists indexes into budgets.
	over map[*cluster.Template][]int
}

type coveringBudget struct {
	*cluster.Budget
	templates []*cluster.Template
	// owners is sorted, and leaves out DaemonSets, whose pods no drain evicts.
	owners []cluster.WorkloadID
	pods   int
}

func (s *survey) covered() *budgetCoverage {
	if s.coverage != nil {
		return s.coverage
	}
	s.coverage = &budgetCoverage{workloads: map[cluster.WorkloadID]bool{}, over: map[*cluster.Template][]int{}}
	for i, o := range s.st.Objects(cluster.DisruptionBudgets) {
		b := coveringBudget{Budget: s.st.Budget(o)}
		owners := map[cluster.WorkloadID]bool{}
		for t := range s.st.Matching(o.Namespace, b.Selector) {
			before := b.pods
			for _, p := range s.st.PodsWith(t) {
				if top := s.st.Top(p.Owner); !p.Terminating {
					b.pods++
					owners[top] = true
				}
			}
			if b.pods > before {
				b.templates = append(b.templates, t)
				s.coverage.over[t] = append(s.coverage.over[t], i)
			}
		}
		maps.Copy(s.coverage.workloads, owners)
		b.owners = slices.DeleteFunc(slices.Sorted(maps.Keys(owners)), func(id cluster.WorkloadID) bool {
			return s.st.Workloads[id].ControllerKind == cluster.DaemonSet
		})
		s.coverage.budgets = append(s.coverage.budgets, b)
	}
	return s.coverage
}

type budgetFact struct {
	Setting string `json:"setting"`
	// Pods is how many it covers once their workloads have all that they want.
	Pods     int      `json:"pods"`
	MustStay int      `json:"must_stay"`
	Overlaps []string `json:"overlaps"`
}

func (s *survey) budgets() {
	if len(s.st.Objects(cluster.DisruptionBudgets)) == 0 {
		return
	}
	for i, b := range s.covered().budgets {
		if len(b.owners) == 0 {
			continue
		}
		setting, field := budgetSetting(b.Budget)
		about := objectSubject(b.Object).at(field)
		fact := budgetFact{Setting: setting, Pods: b.pods, Overlaps: s.overlaps(i)}
		for _, id := range b.owners {
			about = about.because(workloadSubject(&s.st.Workloads[id]))
			fact.Pods += s.lacking(id)
		}
		status := s.st.BudgetStatus(b.Budget)
		var why []string
		if fact.MustStay = status.Desired; status.Expected == 0 {
			fact.MustStay = fact.Pods
			if field != "spec" {
				why = []string{"maxUnavailable and percentages need pods whose controller has a number of replicas"}
			}
		}
		s.show(about, fact, why...)
	}
}

func budgetSetting(b *cluster.Budget) (setting, field string) {
	spell := func(name string, amount *intstr.IntOrString) (string, string) {
		return name + ": " + amount.String(), "spec." + name
	}
	switch {
	case b.Spec.MaxUnavailable != nil:
		return spell("maxUnavailable", b.Spec.MaxUnavailable)
	case b.Spec.MinAvailable != nil:
		return spell("minAvailable", b.Spec.MinAvailable)
	}
	return "a budget with neither minAvailable nor maxUnavailable", "spec"
}

// lacking is how many pods a workload wants and does not have.
func (s *survey) lacking(id cluster.WorkloadID) int {
	w := &s.st.Workloads[id]
	active := w.Active
	for _, child := range w.Children {
		active += s.st.Workloads[child].Active
	}
	return max(0, s.st.Wanted(id)-int(active))
}

// overlaps names each pair once: at the budget under test if only one is, and else at the later one.
func (s *survey) overlaps(index int) []string {
	all := s.covered()
	b := all.budgets[index]
	names := []string{}
	for _, t := range b.templates {
		for _, i := range all.over[t] {
			if other := all.budgets[i]; other.Live && !b.Live || other.Live == b.Live && i < index {
				names = append(names, other.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
