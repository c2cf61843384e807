package scenario

import (
	"github.com/schedtest/sched-test/engine/internal/api/argo"
	"github.com/schedtest/sched-test/engine/internal/limits"
)

// checkWhole finds the errors that show only once a scenario and its cluster are put together.
func (l *loader) checkWhole(s *Scenario) {
	l.checkItems(s, s.Start)
	for _, step := range s.Steps {
		if step.Action != nil {
			l.checkItems(s, step.Action.Footprint().Items)
		}
	}
}

func (l *loader) checkItems(s *Scenario, items []Item) {
	nodes := 0
	for _, item := range items {
		switch o := item.Object; {
		case o == nil:
			before := nodes
			if nodes += item.Nodes.size(); before <= limits.Nodes && nodes > limits.Nodes {
				l.Errs = append(l.Errs, limits.TooManyNodes(item.Nodes.Pos))
			}
		case o.IsSchedulerConfiguration():
			l.Errs.Addf(o.Pos, "a KubeSchedulerConfiguration cannot be applied to a cluster; name it under the key scheduler")
		case s.Workloads[o.GroupKind()] != "" || o.GroupKind() == argo.Kind:
			l.Errs = append(l.Errs, o.CheckTemplate()...)
		}
	}
}
