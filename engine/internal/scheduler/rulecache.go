package scheduler

import (
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

const (
	// ruleWork is about how many visits to a node one evaluation of Rego costs, and viewWork one view.
	ruleWork, viewWork = 500, 100
	mostRemembered     = 1 << 17
)

// ruleCache keeps the views and answers of a Rule, for all frameworks. Nil stands for no rule.
type ruleCache struct {
	s                *Scheduler
	rule             Rule
	toPlace, onNodes podViews
	readsPods        bool
	// pod is the view of the pod in hand.
	pod view
	// nodes is by node, as of this far into the journal.
	nodes   []nodeView
	read    int
	answers map[question]Answer

	// These are scratch space.
	modified nodeView
	ids      []cluster.PodID
	keys     []podKey
	digests  []byte
}

type view struct {
	text   string
	digest xxh3.Uint128
}

func newView(text string) view { return view{text, xxh3.HashString128(text)} }

type question struct{ pod, node xxh3.Uint128 }

// nodeView is of a node and its pods together.
type nodeView struct {
	// switches is that of the scheduler while the view is known to hold, and otherwise zero.
	switches int64
	spec     *cluster.NodeSpec
	node     view
	// keys are in the order of the state, and pods in that of names.
	keys   []podKey
	pods   []string
	digest xxh3.Uint128
}

func (s *Scheduler) ruleCache(rule Rule) *ruleCache {
	if rule == nil {
		return nil
	}
	if i := slices.IndexFunc(s.rules, func(c *ruleCache) bool { return c.rule == rule }); i >= 0 {
		return s.rules[i]
	}
	c := &ruleCache{s: s, rule: rule, toPlace: newPodViews(rule, InputPod), onNodes: newPodViews(rule, InputPods), readsPods: rule.Reads(InputPods)}
	s.rules = append(s.rules, c)
	return c
}

// begin starts the cycle of a pod.
func (c *ruleCache) begin(pod cluster.PodID) {
	if c == nil {
		return
	}
	s := c.s
	c.nodes = extended(c.nodes, len(s.st.Nodes))
	// After a switch of state this marks too much or too little, but then no view is known to hold.
	for i := c.read; i < s.read; i++ {
		if node := s.st.Journal[i].Node; node != cluster.NoNode {
			c.nodes[node].switches = 0
		}
	}
	c.read, c.pod = s.read, c.toPlace.of(s, pod)
}

func (c *ruleCache) viewOf(n *nodeInfo) *nodeView {
	v := &c.nodes[n.id]
	if n.modified != nil && c.readsPods {
		c.modified.spec, c.modified.node = v.spec, v.node
		c.update(&c.modified, n, true)
		return &c.modified
	}
	if v.switches != c.s.switches {
		v.switches = c.s.switches
		c.update(v, n, false)
	}
	return v
}

func (c *ruleCache) update(v *nodeView, n *nodeInfo, changed bool) {
	s := c.s
	if v.spec != n.node.NodeSpec {
		s.work += viewWork
		v.spec, v.node, changed = n.node.NodeSpec, newView(c.rule.ViewNode(n.node.Object)), true
	}
	if c.ids, c.keys = c.ids[:0], c.keys[:0]; c.readsPods {
		c.ids = n.appendPods(s.st, c.ids)
	}
	for _, id := range c.ids {
		c.keys = append(c.keys, keyOfPod(s.st, id))
	}
	if !changed && slices.Equal(c.keys, v.keys) {
		return
	}
	s.work += int64(len(c.ids))
	s.st.SortPods(c.ids)
	v.keys, v.pods, c.digests = append(v.keys[:0], c.keys...), v.pods[:0], appendDigest(c.digests[:0], v.node.digest)
	for _, id := range c.ids {
		pod := c.onNodes.of(s, id)
		v.pods, c.digests = append(v.pods, pod.text), appendDigest(c.digests, pod.digest)
	}
	v.digest = xxh3.Hash128(c.digests)
}

func appendDigest(key []byte, digest xxh3.Uint128) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(key, digest.Hi), digest.Lo)
}

func (c *ruleCache) appendView(key []byte, n *nodeInfo) []byte {
	if c == nil {
		return key
	}
	return appendDigest(key, c.viewOf(n).digest)
}

func (c *ruleCache) ask(n *nodeInfo) Answer {
	if c == nil {
		return Answer{}
	}
	v := c.viewOf(n)
	return remember(&c.answers, question{c.pod.digest, v.digest}, func() Answer {
		c.s.work += ruleWork
		return c.rule.Evaluate(c.pod.text, v.node.text, v.pods)
	})
}

// remember looks a key up in a map that is emptied when it is full.
func remember[K comparable, V any](known *map[K]V, key K, compute func() V) V {
	value, found := (*known)[key]
	if !found {
		if *known == nil || len(*known) >= mostRemembered {
			*known = map[K]V{}
		}
		value = compute()
		(*known)[key] = value
	}
	return value
}

// podKey is all that State.PodObject goes by.
type podKey struct {
	template                *cluster.Template
	name                    string
	node, pinned, nominated *cluster.NodeSpec
	ready                   bool
}

func keyOfPod(st *cluster.State, id cluster.PodID) podKey {
	spec := func(node cluster.NodeID) *cluster.NodeSpec {
		if node == cluster.NoNode {
			return nil
		}
		return st.Nodes[node].NodeSpec
	}
	p := &st.Pods[id]
	return podKey{p.Template, p.Name, spec(p.Node), spec(p.Pinned), spec(p.Nominated), p.Ready}
}

// podViews keeps those of one input of a rule.
type podViews struct {
	rule  Rule
	input string
	// byTemplate means that the rule reads nothing in which the pods of a template differ.
	byTemplate bool
	known      map[podKey]view
}

func newPodViews(rule Rule, input string) podViews {
	own := [][]string{{"metadata", "name"}, {"spec", "nodeName"}, {"spec", "affinity"}, {"status"}}
	readsOwn := slices.ContainsFunc(own, func(path []string) bool { return rule.Reads(append([]string{input}, path...)...) })
	return podViews{rule: rule, input: input, byTemplate: !readsOwn}
}

func (p *podViews) of(s *Scheduler, id cluster.PodID) view {
	key := podKey{template: s.st.Pods[id].Template}
	if !p.byTemplate {
		key = keyOfPod(s.st, id)
	}
	return remember(&p.known, key, func() view {
		s.work += viewWork
		return newView(p.rule.ViewPod(p.input, s.st.PodObject(id)))
	})
}
