package scheduler

import (
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

// Plugin is a user's scheduler plugin. One of its rules may be nil.
type Plugin struct{ Reject, Score Rule }

// Rule answers for one pod, one node, and the pods on that node in name order. It sees each of them
// as a view: a text that holds what it reads, and no more. Equal views get equal answers.
type Rule interface {
	// Reads reports whether it reads anything at a path, which starts with InputPod or InputPods.
	Reads(path ...string) bool
	// ViewPod is given InputPod or InputPods.
	ViewPod(input string, pod *corev1.Pod) string
	ViewNode(node *corev1.Node) string
	Evaluate(pod, node string, pods []string) Answer
}

// The pod to place, and those on the node.
const (
	InputPod  = "pod"
	InputPods = "pods"
)

// Answer has the Reasons of a Reject, or the Score of a Score.
type Answer struct {
	Reasons []string
	Score   int64
	Err     error
}

func customRegistration(name string, plugin Plugin) registration {
	r := registration{name: name, factory: factoryFunc(func(f *framework) extensions {
		pl := &customPlugin{f: f, name: name, reject: f.s.ruleCache(plugin.Reject), score: f.s.ruleCache(plugin.Score)}
		return extensions{preFilter: pl, filter: pl, score: pl, reads: onlyItsDistinctions, viewer: pl}
	})}
	if plugin.Reject != nil {
		r.extends |= atFilter
	}
	if plugin.Score != nil {
		r.extends |= atScore
	}
	return r
}

// customPlugin runs a user's Plugin.
type customPlugin struct {
	f             *framework
	name          string
	reject, score *ruleCache
}

func (c *customPlugin) PreFilter(*cluster.Pod) preFilterResult {
	c.reject.begin(c.f.pod)
	c.score.begin(c.f.pod)
	return preFilterResult{}
}

func (c *customPlugin) appendView(key []byte, n *nodeInfo) []byte {
	return c.score.appendView(c.reject.appendView(key, n), n)
}

func (c *customPlugin) ask(n *nodeInfo) (reasons []string, score int64) {
	rejection := c.reject.ask(n)
	if rejection.Err != nil {
		return c.fail(n, rejection.Err), 0
	}
	points := c.score.ask(n)
	if points.Err == nil && (points.Score < 0 || points.Score > maxScore) {
		points = Answer{Err: fmt.Errorf("the score %d is not between 0 and %d", points.Score, maxScore)}
	}
	// A node that the plugin rejects is never scored by it, unless a profile enables only its score.
	if points.Err != nil && len(rejection.Reasons) == 0 {
		return c.fail(n, points.Err), 0
	}
	return rejection.Reasons, points.Score
}

func (c *customPlugin) fail(n *nodeInfo, err error) (reasons []string) {
	s := c.f.s
	pod := &s.st.Pods[c.f.pod]
	if located, is := errors.AsType[*diag.Error](err); is {
		err = diag.Errorf(located.Pos, "%s (for the pod %s on the node %s)", located.Message, pod.Name, n.node.Name)
	}
	err = fmt.Errorf("the plugin %s, for pod %s on node %s: %w", c.name, pod.FullName(), n.node.Name, err)
	if s.err == nil {
		s.err = err
	}
	return []string{err.Error()}
}

func (c *customPlugin) Filter(n *nodeInfo) code {
	result := success
	reasons, _ := c.ask(n)
	for _, reason := range reasons {
		result = n.reject(unschedulable, reason)
	}
	return result
}

func (c *customPlugin) Score(n *nodeInfo) int64 {
	_, score := c.ask(n)
	return score
}
