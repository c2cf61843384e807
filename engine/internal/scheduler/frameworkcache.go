package scheduler

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// frameworkKey is what pods that share a framework have in common.
type frameworkKey struct {
	template *cluster.Template
	// pinned pods are a DaemonSet's, each made for one node.
	pinned bool
	// pin is that node, if a plugin has called dedicateToPin.
	pin cluster.NodeID
}

// frameworkCache keeps the latest frameworks, and the memory of those it drops.
type frameworkCache struct {
	byKey map[frameworkKey]*framework
	// queue is oldest first.
	queue       []*framework
	last        *framework
	spareCounts spares[[]int32]
	spareGroups spares[*grouping]
}

// cacheLimit is how many things with an entry for each node are kept.
func cacheLimit(nodes int) int { return max(16, 1<<17/max(nodes, 32)) }

// maxUnexamined is how many new templates make it quicker to start again than to examine them.
const maxUnexamined = 512

func (s *Scheduler) frameworkFor(pod *cluster.Pod) *framework {
	c := &s.frameworks
	key := frameworkKey{template: s.sharedTemplate(pod.Template.Unbound), pinned: pod.Pinned != cluster.NoNode, pin: cluster.NoNode}
	f := c.last
	if f == nil || f.key != key {
		if f = c.byKey[key]; f == nil && key.pinned {
			f = c.byKey[frameworkKey{key.template, true, pod.Pinned}]
		}
	}
	if f == nil {
		profile := s.config.profile(key.template.Pod.Spec.SchedulerName)
		if profile == nil {
			return nil
		}
		f = s.newFramework(key, profile, pod)
		c.add(f, cacheLimit(len(s.st.Nodes)))
	}
	if !f.suits(s.st.Workloads[pod.Owner].WorkloadSpec) || len(s.st.Templates())-f.examined > maxUnexamined {
		c.drop(slices.Index(c.queue, f))
		return s.frameworkFor(pod)
	}
	c.last = f
	return f
}

// dedicateToPin is for a factory that needs the node of a pinned pod. The framework then serves no other node's.
func (f *framework) dedicateToPin() cluster.NodeID {
	f.key.pin = f.pinnedTo
	return f.pinnedTo
}

// ownerSelector is what an owner adds to the selector of default spread constraints (helper/spread.go, DefaultSelector).
func ownerSelector(owner *cluster.WorkloadSpec) labels.Selector {
	if owner.Selector != nil && owner.Traits().SpreadByDefault {
		return owner.Selector
	}
	return labels.Everything()
}

func ownerSelectorText(owner *cluster.WorkloadSpec) string { return ownerSelector(owner).String() }

func (f *framework) suits(owner *cluster.WorkloadSpec) bool {
	if owner != f.owner && ownerSelectorText(owner) != f.ownerSelector {
		return false
	}
	f.owner = owner
	return true
}

func (c *frameworkCache) add(f *framework, limit int) {
	for len(c.queue) >= limit {
		c.drop(0)
	}
	if c.byKey == nil {
		c.byKey = map[frameworkKey]*framework{}
	}
	c.byKey[f.key] = f
	c.queue = append(c.queue, f)
}

func (c *frameworkCache) drop(i int) {
	f := c.queue[i]
	c.queue, c.last = slices.Delete(c.queue, i, i+1), nil
	delete(c.byKey, f.key)
	for _, t := range f.counts {
		c.spareCounts = append(c.spareCounts, t.byDomain)
	}
	if f.groups != nil {
		c.spareGroups = append(c.spareGroups, f.groups)
	}
}

func (c *frameworkCache) clear() {
	for len(c.queue) > 0 {
		c.drop(len(c.queue) - 1)
	}
}

type spares[T any] []T

// take gives the zero value if there is none.
func (s *spares[T]) take() (spare T) {
	if last := len(*s) - 1; last >= 0 {
		spare, *s = (*s)[last], (*s)[:last]
	}
	return spare
}
