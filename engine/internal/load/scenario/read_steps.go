package scenario

import (
	"cmp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

func (l *loader) steps(list *document.Node) (steps []Step) {
	if all := list.Each(); len(all) > limits.Steps {
		l.Errs.Addf(all[limits.Steps].Pos(), "there are more than the limit of %d steps", limits.Steps)
		return nil
	}
	var waited time.Duration
	for _, n := range list.Each() {
		step := l.step(n)
		if wait, is := step.Action.(*Wait); is {
			if waited += wait.Duration; waited > limits.VirtualTime {
				l.check(n.Get("wait").Pos(), selector.ErrTooLong)
				waited = 0
			}
		}
		steps = append(steps, step)
	}
	return steps
}

func (l *loader) step(n *document.Node) Step {
	step := Step{Pos: n.Pos(), Namespace: l.namespace(n, "")}
	var first *document.Node
	for _, field := range n.Items {
		if field.Key == "name" || field.Key == "namespace" || field.Key == "expect" {
			continue
		}
		if first != nil {
			l.Errs.Addf(field.KeyPos(), "a step takes one action, and this one has %s already; start another step with `- %s:`", first.Key, field.Key)
		}
		first, step.Action = cmp.Or(first, field), l.action(field, step.Namespace)
	}
	if first != nil {
		step.Name = cmp.Or(n.Get("name").Str(), document.Shorten(first.Key+" "+summary(first)))
	} else if !n.Incomplete {
		l.Errs.Addf(n.Pos(), "this step has no action, such as apply, drain or wait; an expect goes in the step that it checks")
	}
	step.Expect = l.expectations(n.Get("expect"), step.Namespace)
	return step
}

func (l *loader) action(n *document.Node, namespace string) Action {
	if verb := Verb(n.Key); n.Get("any") != nil && (verb == Drain || verb == Remove || verb == Fail) {
		return &OnNodes{Verb: verb, Any: new(l.topology(n.Get("any"))), Nodes: l.selector(n.Get("among"))}
	}
	l.needItems(n)
	switch verb := Verb(n.Key); verb {
	case "apply":
		var applied Scenario
		l.readSources(&applied, n, manifest.Options{Namespace: namespace})
		return &Apply{Items: applied.Start}
	case "pods":
		return &Apply{Items: l.workloads(n, manifest.Options{Namespace: namespace})}
	case "nodes":
		return &Apply{Items: l.nodeGroups(n, false)}
	case "patch":
		return l.patch(n)
	case "scale":
		return l.scale(n)
	case "label", "taint":
		return l.editNodes(n)
	case "usage":
		return l.usage(n)
	case "wait":
		return &Wait{Duration: l.duration(n)}
	case Delete, Restart, Trigger, Complete:
		return &OnObjects{Verb: verb, Targets: l.selector(n)}
	default:
		return &OnNodes{Verb: verb, Nodes: l.selector(n)}
	}
}

func (l *loader) patch(n *document.Node) *Patch {
	patch := &Patch{}
	for _, field := range n.Items {
		target := l.keyTerm(field)
		l.needItems(field)
		l.Errs = append(l.Errs, manifest.CheckPatch(target.Kind, field)...)
		patch.Targets = append(patch.Targets, PatchTarget{Target: target, Patch: field.JSON()})
	}
	return patch
}

func (l *loader) scale(n *document.Node) *Scale {
	scale := &Scale{}
	for _, field := range n.Items {
		scale.Targets = append(scale.Targets, ScaleTarget{Target: l.keyTerm(field), Replicas: int32(*l.whole(field, limits.Pods)), Max: field.Text == "max"})
	}
	return scale
}

func (l *loader) editNodes(n *document.Node) *EditNodes {
	edits := &EditNodes{}
	for _, field := range n.Items {
		edit := NodeEdit{Nodes: selector.Selector{l.keyTerm(field)}, SetLabels: map[string]string{}}
		l.needItems(field)
		for _, change := range field.Each() {
			if n.Key == "label" {
				l.editLabel(&edit, change)
			} else if taint, remove := l.taint(change); remove {
				edit.RemoveTaints = append(edit.RemoveTaints, taint)
			} else {
				edit.SetTaints = append(edit.SetTaints, taint)
			}
		}
		edits.Edits = append(edits.Edits, edit)
	}
	return edits
}

func (l *loader) editLabel(edit *NodeEdit, change *document.Node) {
	key, value, remove, err := selector.ParseLabel(change.Text)
	if l.check(change.Pos(), err); remove {
		edit.RemoveLabels = append(edit.RemoveLabels, key)
	} else {
		edit.SetLabels[key] = value
	}
}

func (l *loader) usage(n *document.Node) *Usage {
	usage := &Usage{}
	for _, field := range n.Items {
		target := UsageTarget{Target: l.keyTerm(field), Total: map[string]resource.Quantity{}, Each: map[string]resource.Quantity{}}
		l.needItems(field)
		for _, metric := range field.Items {
			switch {
			case metric.Key != "each":
				target.Total[metric.Key] = l.metric(metric)
			case metric.Kind != document.Map:
				l.Errs.Addf(metric.Pos(), "each: expected a map such as {memory: 200Mi}, found %s", metric.Describe())
			default:
				l.needItems(metric)
				for _, perPod := range metric.Items {
					target.Each[perPod.Key] = l.metric(perPod)
				}
			}
		}
		usage.Targets = append(usage.Targets, target)
	}
	return usage
}

// metric reads an amount of usage. Any key names a custom metric, so a typo in cpu or memory has to
// be caught by its likeness.
func (l *loader) metric(n *document.Node) resource.Quantity {
	if meant := diag.Misspelt(n.Key, []string{"cpu", "memory"}); meant != "" && !strings.EqualFold(n.Key[1:], "pu") || n.Key == "CPU" {
		l.Errs.Addf(n.KeyPos(), "%q would be a custom metric; did you mean %q?", n.Key, meant)
	}
	return l.quantity(n)
}
