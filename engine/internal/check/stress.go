package check

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/sim/steps"
)

// stress is what the manifests must bear once they have rolled out, in this order.
type stress struct {
	atMax bool
	// survive is one value of Request.Survive, or empty.
	survive string
}

// stresses has one stress for each thing to survive, so that a node and a zone are not lost together.
func stresses(request Request) (all []stress, errs diag.List) {
	for _, survive := range request.Survive {
		key, value, _ := strings.Cut(survive, "=")
		if len(content.IsLabelKey(key))+len(content.IsLabelValue(value)) > 0 {
			errs.Addf(diag.Pos{}, "--survive %s: want node, zone, drain, a node label's KEY, or KEY=VALUE", survive)
		}
		all = append(all, stress{request.AtMax, survive})
	}
	if all == nil {
		all = []stress{{atMax: request.AtMax}}
	}
	return all, errs
}

func (s *script) addStress(under stress) {
	pos := s.scenario.Pos
	if under.atMax {
		everything := selector.Term{Text: "*", Name: "*", Pos: pos}
		s.add(purpose{phase: atMax, condition: " with every HPA at its maximum"}, "scale every HPA to its maximum",
			&steps.Scale{Targets: []scenario.Scale{{Target: everything, Max: true}}, JobsAsOne: true})
	}
	key, value, hasValue := strings.Cut(under.survive, "=")
	topology := &selector.Topology{Text: key}
	switch {
	case under.survive == "":
	case under.survive == "drain":
		s.add(purpose{phase: settingUp}, "start a run of each CronJob", steps.TriggerAll{})
		s.add(purpose{phase: afterLoss, condition: " if a node is drained"}, "drain any node",
			steps.Replace{Nodes: steps.Nodes{Any: &selector.Topology{Text: "node"}}})
	case hasValue:
		term := selector.Term{Text: topology.Key() + "=" + value, Labels: labels.SelectorFromSet(labels.Set{topology.Key(): value})}
		s.add(purpose{phase: afterLoss, condition: " if the nodes with " + under.survive + " are lost"}, "lose the nodes with "+under.survive,
			steps.Remove{Nodes: steps.Nodes{Selector: selector.Selector{term}}, Outage: true})
	default:
		condition := " if a " + key + " is lost"
		if topology.Key() == key {
			condition = " if the nodes of one " + key + " are lost"
		}
		s.add(purpose{phase: afterLoss, condition: condition, onlyRemoves: true}, "lose any "+key, steps.Remove{Nodes: steps.Nodes{Any: topology}, Outage: true})
	}
}
