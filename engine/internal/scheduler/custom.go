package scheduler

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Plugin is a user's scheduler plugin. It sees one node and the pods on it, in name order.
type Plugin interface {
	Evaluate(pod *corev1.Pod, node *corev1.Node, pods []*corev1.Pod) (reject []string, score int64, err error)
	Filters() bool
	Scores() bool
}

func customRegistration(name string, plugin Plugin) registration {
	r := registration{name: name, factory: factoryFunc(func(f *framework) extensions {
		pl := &customPlugin{f, name, plugin, map[cluster.NodeID]answer{}}
		return extensions{preFilter: pl, filter: pl, score: pl}
	})}
	if plugin.Filters() {
		r.extends |= atFilter
	}
	if plugin.Scores() {
		r.extends |= atScore
	}
	return r
}

// customPlugin runs a user's Plugin. That sees the pod's name, so its answers last for one cycle.
type customPlugin struct {
	f       *framework
	name    string
	plugin  Plugin
	answers map[cluster.NodeID]answer
}

type answer struct {
	reject []string
	score  int64
}

// customWork is about how many visits to a node one evaluation of Rego costs.
const customWork = 500

func (c *customPlugin) PreFilter(*cluster.Pod) preFilterResult {
	clear(c.answers)
	return preFilterResult{}
}

func (c *customPlugin) ask(n *nodeInfo) answer {
	if known, found := c.answers[n.id]; found && n.modified == nil {
		return known
	}
	s := c.f.s
	s.work += customWork
	ids := n.appendPods(s.st, nil)
	s.st.SortPods(ids)
	pods := make([]*corev1.Pod, len(ids))
	for i, id := range ids {
		pods[i] = s.st.PodObject(id)
	}
	reject, score, err := c.plugin.Evaluate(s.st.PodObject(c.f.pod), n.node.Object, pods)
	if err == nil && (score < 0 || score > maxScore) {
		err = fmt.Errorf("the score %d is not between 0 and %d", score, maxScore)
	}
	if err != nil {
		err = fmt.Errorf("the plugin %s, for pod %s on node %s: %w", c.name, s.st.Pods[c.f.pod].FullName(), n.node.Name, err)
		if s.err == nil {
			s.err = err
		}
		reject, score = []string{err.Error()}, 0
	}
	if n.modified == nil {
		c.answers[n.id] = answer{reject, score}
	}
	return answer{reject, score}
}

func (c *customPlugin) Filter(n *nodeInfo) code {
	result := success
	for _, reason := range c.ask(n).reject {
		result = n.reject(unschedulable, reason)
	}
	return result
}

func (c *customPlugin) Score(n *nodeInfo) int64 { return c.ask(n).score }
