package policy

import (
	"context"
	"math"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/zeebo/xxh3"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/policy/memo"
	"github.com/schedtest/sched-test/engine/internal/policy/term"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
)

const (
	highestScore  = 100
	cachedObjects = 20_000
)

// pluginCode is a package under schedtest.plugins. One of reject and score may be nil.
type pluginCode struct {
	metadata
	name          string
	reject, score *query
	reads         *readTree
}

// Plugins gives the scheduler plugins by name: as in the package, and with - for _. They remember
// the objects that they have seen, so each scenario should ask for its own.
func (s *Set) Plugins() map[string]scheduler.Plugin {
	plugins := map[string]scheduler.Plugin{}
	for _, code := range s.plugins {
		p := &plugin{pluginCode: code}
		p.pods.Limit, p.nodes.Limit, p.verdicts.Limit = cachedObjects, cachedObjects, cachedObjects
		plugins[code.name], plugins[dashed(code.name)] = p, p
	}
	return plugins
}

// plugin knows nodes by their address, since they never change, and pods by their content.
type plugin struct {
	*pluginCode
	pods     memo.Map[xxh3.Uint128, *ast.Term]
	nodes    memo.Map[*corev1.Node, *ast.Term]
	verdicts memo.Map[question, pluginVerdict]
}

// question is as much of an input as the plugin reads.
type question struct {
	pods xxh3.Uint128
	node *corev1.Node
}

// knownPod is a pod with a hash of its content.
type knownPod struct {
	*corev1.Pod
	hash xxh3.Uint128
}

type pluginVerdict struct {
	reasons []string
	score   int64
	err     *diag.Error
}

func (p *plugin) Filters() bool { return p.reject != nil }

func (p *plugin) Scores() bool { return p.score != nil }

// Evaluate fails with a *diag.Error that points into the plugin.
func (p *plugin) Evaluate(pod *corev1.Pod, node *corev1.Node, pods []*corev1.Pod) ([]string, int64, error) {
	var read []knownPod
	var hashes []byte
	know := func(pod *corev1.Pod) {
		content, _ := pod.Marshal()
		hash := xxh3.Hash128(content)
		bytes := hash.Bytes()
		read, hashes = append(read, knownPod{pod, hash}), append(hashes, bytes[:]...)
	}
	if p.reads.has("pod") {
		know(pod)
	}
	if p.reads.has("pods") {
		for _, neighbour := range pods {
			know(neighbour)
		}
	}
	verdict := p.verdicts.Get(question{xxh3.Hash128(hashes), node}, func() pluginVerdict { return p.decide(p.input(node, read)) })
	if verdict.err != nil {
		return nil, 0, diag.Errorf(verdict.err.Pos, "%s (for the pod %s on the node %s)", verdict.err.Message, pod.Name, node.Name)
	}
	return verdict.reasons, verdict.score, nil
}

// input takes the pod to place, if the plugin reads it, and then those on the node.
func (p *plugin) input(node *corev1.Node, read []knownPod) *ast.Term {
	pods := make([]*ast.Term, len(read))
	for i, pod := range read {
		pods[i] = p.pods.Get(pod.hash, func() *ast.Term { return term.FromObject(pod.Pod, "v1", "Pod") })
	}
	input := ast.NewObject()
	if p.reads.has("pod") {
		term.Set(input, "pod", pods[0])
		pods = pods[1:]
	}
	if p.reads.has("node") {
		term.Set(input, "node", p.nodes.Get(node, func() *ast.Term { return term.FromObject(node, "v1", "Node") }))
	}
	if p.reads.has("pods") {
		term.Set(input, "pods", ast.ArrayTerm(pods...))
	}
	return ast.NewTerm(input)
}

func (p *plugin) decide(input *ast.Term) (verdict pluginVerdict) {
	if p.reject != nil {
		verdict.reasons, verdict.err = p.reasons(input)
	}
	if p.score != nil && verdict.err == nil {
		verdict.score, verdict.err = p.points(input)
	}
	// A node that this plugin rejects is never scored by it, unless a profile enables only its score.
	if len(verdict.reasons) > 0 {
		verdict.err = nil
	}
	return verdict
}

func (p *plugin) reasons(input *ast.Term) ([]string, *diag.Error) {
	value, _, err := p.reject.evaluateGuarded(context.Background(), input, pluginSteps)
	if err != nil {
		return nil, err
	}
	items, err := p.reject.members(value)
	var reasons []string
	for _, item := range items {
		reason, ok := item.Value.(ast.String)
		if !ok {
			return nil, diag.Errorf(p.reject.pos, "%s must hold strings, not %s", p.reject.name, abridge(item.Value))
		}
		reasons = append(reasons, string(reason))
	}
	return reasons, err
}

// points gives 0 where the score is undefined, and drops a fraction.
func (p *plugin) points(input *ast.Term) (int64, *diag.Error) {
	value, _, err := p.score.evaluateGuarded(context.Background(), input, pluginSteps)
	if value == nil {
		return 0, err
	}
	written, _ := value.(ast.Number)
	score, ok := written.Float64()
	if !ok || score < 0 || score > highestScore {
		return 0, diag.Errorf(p.score.pos, "%s must be a number from 0 to %d, not %s", p.score.name, highestScore, abridge(value))
	}
	return int64(math.Floor(score)), nil
}
