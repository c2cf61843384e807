package policy

import (
	"context"
	"math"

	"github.com/open-policy-agent/opa/v1/ast"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/policy/memo"
	"github.com/schedtest/sched-test/engine/internal/policy/term"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
)

const (
	highestScore  = 100
	cachedObjects = 20_000
	inputNode     = "node"
)

// pluginCode is a package under schedtest.plugins. One of reject and score may be nil.
type pluginCode struct {
	metadata
	name          string
	reject, score *query
}

// Plugins gives the scheduler plugins by name: as in the package, and with - for _. They remember
// the objects that they have seen, so each scenario should ask for its own.
func (s *Set) Plugins() map[string]scheduler.Plugin {
	plugins := map[string]scheduler.Plugin{}
	for _, code := range s.plugins {
		p := scheduler.Plugin{Reject: newPluginRule(code.reject, reasonsOf), Score: newPluginRule(code.score, pointsOf)}
		plugins[code.name], plugins[dashed(code.name)] = p, p
	}
	return plugins
}

// pluginRule is a plugin's reject or its score. Its views are JSON.
type pluginRule struct {
	query *query
	read  func(*query, ast.Value) (scheduler.Answer, *diag.Error)
	// inputs has what it reads of the pod, of the node, and of each of the pods. It lacks what it does not read at all.
	inputs map[string]*projection
	terms  memo.Map[string, *ast.Term]
}

func newPluginRule(q *query, read func(*query, ast.Value) (scheduler.Answer, *diag.Error)) scheduler.Rule {
	if q == nil {
		return nil
	}
	r, input := &pluginRule{query: q, read: read, inputs: map[string]*projection{}}, projectionOf(q)
	r.terms.Limit = cachedObjects
	for _, key := range pluginInputs {
		if p := input.at(key); p != nil && key == scheduler.InputPods {
			r.inputs[key] = p.items()
		} else if p != nil {
			r.inputs[key] = p
		}
	}
	return r
}

func (r *pluginRule) Reads(path ...string) bool { return r.inputs[path[0]].at(path[1:]...) != nil }

func (r *pluginRule) ViewPod(input string, pod *corev1.Pod) string {
	// Converting is dear, so the large parts go beforehand.
	part := *pod
	if !r.Reads(input, "spec") {
		part.Spec = corev1.PodSpec{}
	}
	return viewOf(r.inputs[input], &part, "Pod")
}

func (r *pluginRule) ViewNode(node *corev1.Node) string {
	part := *node
	if !r.Reads(inputNode, "status") {
		part.Status = corev1.NodeStatus{}
	}
	return viewOf(r.inputs[inputNode], &part, "Node")
}

func viewOf(p *projection, object metav1.Object, kind string) string {
	if p.readsNoPart() {
		return "{}"
	}
	return term.ToJSON(p.apply(term.FromObject(object, "v1", kind)))
}

// Evaluate fails with a *diag.Error that points into the plugin.
func (r *pluginRule) Evaluate(pod, node string, pods []string) scheduler.Answer {
	parse := func(view string) *ast.Term {
		return r.terms.Get(view, func() *ast.Term { return term.FromJSON([]byte(view)) })
	}
	neighbours := make([]*ast.Term, len(pods))
	for i, view := range pods {
		neighbours[i] = parse(view)
	}
	input := ast.NewObject()
	term.Set(input, scheduler.InputPod, parse(pod))
	term.Set(input, inputNode, parse(node))
	term.Set(input, scheduler.InputPods, ast.ArrayTerm(neighbours...))
	var result scheduler.Answer
	value, _, err := r.query.evaluateGuarded(context.Background(), ast.NewTerm(input), pluginSteps)
	if err == nil {
		result, err = r.read(r.query, value)
	}
	if err != nil {
		return scheduler.Answer{Err: err}
	}
	return result
}

func reasonsOf(reject *query, value ast.Value) (result scheduler.Answer, _ *diag.Error) {
	items, err := reject.members(value)
	for _, item := range items {
		reason, ok := item.Value.(ast.String)
		if !ok {
			return result, diag.Errorf(reject.pos, "%s must hold strings, not %s", reject.name, abridge(item.Value))
		}
		result.Reasons = append(result.Reasons, string(reason))
	}
	return result, err
}

// pointsOf gives 0 where the score is undefined, and drops a fraction.
func pointsOf(score *query, value ast.Value) (result scheduler.Answer, _ *diag.Error) {
	if value == nil {
		return result, nil
	}
	written, _ := value.(ast.Number)
	points, ok := written.Float64()
	if !ok || points < 0 || points > highestScore {
		return result, diag.Errorf(score.pos, "%s must be a number from 0 to %d, not %s", score.name, highestScore, abridge(value))
	}
	return scheduler.Answer{Score: int64(math.Floor(points))}, nil
}
