package scheduler

import (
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

// frameworkCache keeps frameworks. Only the latest are active, and have memory for each node.
type frameworkCache struct {
	byKey map[frameworkKey]*framework
	// active is oldest first.
	active      []*framework
	last        *framework
	spareCounts spares[[]int32]
	spareGroups spares[*grouping]
}

// cacheLimit is how many things with an entry for each node are kept.
func cacheLimit(nodes int) int { return max(16, 1<<17/max(nodes, 32)) }

const mostFrameworks = 1 << 15

// findFramework gives nil if no profile has the pod's schedulerName.
func (s *Scheduler) findFramework(pod *cluster.Pod) *framework {
	c := &s.frameworks
	s.fitting = nil
	key := frameworkKey{template: s.sharedTemplate(pod.Template.Unbound), pinned: pod.Pinned != cluster.NoNode, pin: cluster.NoNode}
	f := c.last
	if f == nil || f.key != key {
		if f = c.byKey[key]; f == nil && key.pinned {
			f = c.byKey[frameworkKey{key.template, true, pod.Pinned}]
		}
	}
	if f != nil && !f.suits(s.st.Workloads[pod.Owner].WorkloadSpec) {
		delete(c.byKey, f.key)
		f = nil
	}
	if f == nil {
		profile := s.config.profile(key.template.Pod.Spec.SchedulerName)
		if profile == nil {
			return nil
		}
		f = s.newFramework(key, profile, pod)
		c.add(f)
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

func (c *frameworkCache) add(f *framework) {
	if len(c.byKey) >= mostFrameworks {
		c.clear()
	}
	if c.byKey == nil {
		c.byKey = map[frameworkKey]*framework{}
	}
	c.byKey[f.key] = f
}

func (c *frameworkCache) activate(f *framework, limit int) {
	if f.active {
		return
	}
	for ; len(c.active) >= limit; c.active = c.active[1:] {
		c.deactivate(c.active[0])
	}
	f.active, c.active = true, append(c.active, f)
}

// deactivate takes back what a framework has for each node. If a plugin has some too, the framework goes.
func (c *frameworkCache) deactivate(f *framework) {
	for _, t := range f.counts {
		t.release(&c.spareCounts)
	}
	if f.groups != nil {
		c.spareGroups = append(c.spareGroups, f.groups)
	}
	f.active, f.stale, f.groups, f.classes, f.candidates = false, true, nil, nil, candidateCache{}
	if (f.bulky || f.readsAnything) && c.byKey[f.key] == f {
		delete(c.byKey, f.key)
	}
}

func (c *frameworkCache) clear() {
	for _, f := range c.active {
		c.deactivate(f)
	}
	c.byKey, c.active, c.last = nil, nil, nil
}

type spares[T any] []T

// take gives the zero value if there is none.
func (s *spares[T]) take() (spare T) {
	if last := len(*s) - 1; last >= 0 {
		spare, *s = (*s)[last], (*s)[:last]
	}
	return spare
}
