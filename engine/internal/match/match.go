// Package match applies a scenario's selectors to a cluster.
package match

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// Scope is a cluster, with the nodes that the last `any` picked.
type Scope struct {
	*cluster.State
	// Picked is sorted.
	Picked []string
}

// Node reports whether a selector takes in a node.
func (s Scope) Node(sel selector.Selector, n *cluster.NodeSpec) bool {
	for _, t := range sel {
		if t.Labels != nil {
			if t.Labels.Matches(labels.Set(n.Object.Labels)) {
				return true
			}
			continue
		}
		if t.Names("Node", n.Name) || n.Pool != "" && t.Names("Node", n.Pool) {
			return true
		}
		if t.Name == selector.Picked {
			if _, picked := slices.BinarySearch(s.Picked, n.Name); picked {
				return true
			}
		}
	}
	return false
}

// SelectNodes lists the nodes that a selector takes in, by name.
func (s Scope) SelectNodes(sel selector.Selector) []cluster.NodeID {
	var ids []cluster.NodeID
	for id, n := range s.AllNodes() {
		if s.Node(sel, n.NodeSpec) {
			ids = append(ids, id)
		}
	}
	s.SortNodes(ids)
	return ids
}

// Pod reports whether a selector takes in a pod, given by parts since it may be gone.
// An empty namespace means all.
func (s Scope) Pod(sel selector.Selector, namespace, name string, template *cluster.Template, owner cluster.WorkloadID) bool {
	if namespace != "" && namespace != template.Namespace {
		return false
	}
	for _, t := range sel {
		if t.Labels != nil && t.Labels.Matches(template.Labels) || t.Names("Pod", name) || s.namesOwner(t, owner) {
			return true
		}
	}
	return false
}

// namesOwner reports whether a term names a workload or its parent. The ReplicaSets of a
// Deployment count only where the term has a kind, or `web-*` would take in all of web by a hash.
func (s Scope) namesOwner(t selector.Term, id cluster.WorkloadID) bool {
	w := &s.Workloads[id]
	if w.Parent == cluster.NoWorkload {
		return t.Names(w.Kind, w.Name)
	}
	parent := &s.Workloads[w.Parent]
	return t.Names(parent.Kind, parent.Name) || (t.Kind != "" || w.Traits().Completes) && t.Names(w.Kind, w.Name)
}

// SelectPods lists the pods that a selector takes in, terminating ones too, in no meaningful order.
func (s Scope) SelectPods(sel selector.Selector, namespace string) []cluster.PodID {
	var ids []cluster.PodID
	for id, p := range s.AllPods() {
		if s.Pod(sel, namespace, p.Name, p.Template, p.Owner) {
			ids = append(ids, id)
		}
	}
	return ids
}

// Workload reports whether a pod selector takes in a workload as a whole: by its name, or by
// the labels of its template.
func (s Scope) Workload(sel selector.Selector, namespace string, id cluster.WorkloadID) bool {
	w := &s.Workloads[id]
	if namespace != "" && namespace != w.Namespace {
		return false
	}
	for _, t := range sel {
		if t.Labels != nil && t.Labels.Matches(labels.Set(w.PodTemplate.Labels)) || s.namesOwner(t, id) {
			return true
		}
	}
	return false
}

// SelectWorkloads lists the workloads that a pod selector takes in as a whole, in the order of
// their arrival. A child is listed only if its parent is not.
func (s Scope) SelectWorkloads(sel selector.Selector, namespace string) []cluster.WorkloadID {
	var ids []cluster.WorkloadID
	for id, w := range s.AllWorkloads() {
		if s.Workload(sel, namespace, id) && (w.Parent == cluster.NoWorkload || !s.Workload(sel, namespace, w.Parent)) {
			ids = append(ids, id)
		}
	}
	return ids
}
