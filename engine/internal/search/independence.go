package search

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Independence is what bounds show where the verdict reads more than counts: every pod finds a node,
// and the ties of some workloads reach nothing that the verdict reads.
type Independence struct {
	// dependent says of each workload whose pods vary whether its ties have to be searched.
	dependent map[api.Key]bool
	// anyDependent is set if some have to be, and anyLoss if some run loses nodes.
	anyDependent, anyLoss bool
}

// covers reports whether a decision is only about the pods of independent workloads.
func (in *Independence) covers(w *sim.World, d *decision) bool {
	subjects := d.subjects()
	return d.st == w.State && len(subjects) > 0 && !slices.ContainsFunc(subjects, func(id cluster.PodID) bool {
		dependent, known := in.dependent[d.st.Workloads[d.st.Top(d.st.Pods[id].Owner)].Key]
		return dependent || !known
	})
}

// ignoresNodes reports whether two states have the same verdicts ahead if they differ only in where pods are.
func (in *Independence) ignoresNodes() bool { return in != nil && !in.anyDependent && !in.anyLoss }

// mostDependents bounds the workloads that are worth finding. No budget covers the ties of more.
const mostDependents = 64

// separate takes in a finished run. Dependent are the workloads whose placement the verdict reads,
// and all that could share a node with a dependent one, or a selector or a claim.
func (p *prover) separate(d *demand, st *cluster.State) {
	p.independence.anyLoss = p.independence.anyLoss || d.anyLoss
	var dependent, others []*varying
	for i := range d.workloads {
		if v := &d.workloads[i]; v.read == choice.ReadsPlacement {
			dependent = append(dependent, v)
		} else {
			others = append(others, v)
		}
	}
	// A DaemonSet that makes no pod does the same on each node in every run.
	inert := func(v *varying) bool { return !v.makesPods && st.Workloads[v.Top].Traits().PerNode }
	reached, selectors := make([]bool, len(st.Nodes)), map[*varying][]labels.Selector{}
	selects := func(v, other *varying) bool {
		if _, known := selectors[v]; !known {
			selectors[v] = selectorsOf(st, v, d.formerly)
		}
		p.work += int64(len(other.Pods))
		return slices.ContainsFunc(other.Pods, func(pod cluster.Pod) bool {
			return slices.ContainsFunc(selectors[v], func(s labels.Selector) bool { return s.Matches(pod.Template.Labels) })
		})
	}
	for next := 0; next < len(dependent) && len(dependent) <= mostDependents; next++ {
		v := dependent[next]
		if inert(v) {
			continue
		}
		var fresh []cluster.NodeID
		for id := range reached {
			if node := cluster.NodeID(id); !reached[id] && p.mayUse(st, v, node) {
				reached[id], fresh = true, append(fresh, node)
			}
		}
		others = slices.DeleteFunc(others, func(other *varying) bool {
			if inert(other) {
				return false
			}
			linked := p.links(byNode, slices.ContainsFunc(fresh, func(id cluster.NodeID) bool { return p.mayUse(st, other, id) })) ||
				p.links(bySelector, selects(v, other) || selects(other, v)) || p.links(byClaim, p.shareClaim(v, other))
			if linked {
				dependent = append(dependent, other)
			}
			return linked
		})
	}
	hasTies := slices.ContainsFunc(others, func(v *varying) bool { return !inert(v) })
	p.meets(discerned, len(dependent) > mostDependents || len(dependent) > 0 && !hasTies)
	found := p.independence.dependent
	for _, v := range dependent {
		found[st.Workloads[v.Top].Key], p.independence.anyDependent = true, true
	}
	for _, v := range others {
		if key := st.Workloads[v.Top].Key; !found[key] {
			found[key] = false
		}
	}
}

// link is a way in which one workload's ties can reach another.
type link uint8

const (
	byNode link = iota + 1
	bySelector
	byClaim
)

func (p *prover) links(l link, present bool) bool { return present && l != p.overlookedLink }

// mayUse reports whether some run could have a pod of a workload on a node.
func (p *prover) mayUse(st *cluster.State, v *varying, id cluster.NodeID) bool {
	base := p.room.base.State
	p.work += int64(len(v.Pods))
	return slices.ContainsFunc(v.Pods, func(pod cluster.Pod) bool {
		switch home := pod.Home(); {
		case home != cluster.NoNode:
			return home == id
		case int(id) < len(base.Nodes):
			return p.room.needsOf(pod.Template).has(base.Nodes[id].NodeSpec)
		default:
			// It may have got its taints after the pod.
			return p.room.needsOf(pod.Template).selects(st.Nodes[id].NodeSpec)
		}
	})
}

// selectorsOf takes in, whatever their namespace, the pods that count in placing, removing or evicting a workload's.
// It looks for budgets and Services in some former states too, since a step may have changed them.
func selectorsOf(st *cluster.State, v *varying, formerly []*cluster.State) (all []labels.Selector) {
	if top := &st.Workloads[v.Top]; top.Controller != "" {
		// Its owner is not there to be read.
		return []labels.Selector{labels.Everything()}
	} else if top.Selector != nil {
		all = append(all, top.Selector)
	}
	seen := map[*cluster.Template]bool{}
	for i := range v.Pods {
		t := v.Pods[i].Template
		if seen[t] {
			continue
		}
		seen[t] = true
		for _, term := range affinityTerms(ptr.Deref(t.Pod.Spec.Affinity, corev1.Affinity{})) {
			all = append(all, atLeast(term.LabelSelector))
		}
		for _, c := range t.Pod.Spec.TopologySpreadConstraints {
			all = append(all, atLeast(c.LabelSelector))
		}
		for _, st := range append(slices.Clip(formerly), st) {
			all = append(all, selectorsOver(st, t)...)
		}
	}
	return all
}

// selectorsOver lists those of the budgets and Services that select a template's pods.
func selectorsOver(st *cluster.State, t *cluster.Template) (all []labels.Selector) {
	for _, b := range st.BudgetsOver(t) {
		all = append(all, b.Selector)
	}
	for _, o := range st.ObjectsIn(cluster.Services, t.Namespace) {
		if set := o.Typed.(*corev1.Service).Spec.Selector; len(set) > 0 && labels.ValidatedSetSelector(set).Matches(t.Labels) {
			all = append(all, labels.ValidatedSetSelector(set))
		}
	}
	return all
}

func affinityTerms(a corev1.Affinity) []corev1.PodAffinityTerm {
	to, from := ptr.Deref(a.PodAffinity, corev1.PodAffinity{}), ptr.Deref(a.PodAntiAffinity, corev1.PodAntiAffinity{})
	terms := slices.Concat(to.RequiredDuringSchedulingIgnoredDuringExecution, from.RequiredDuringSchedulingIgnoredDuringExecution)
	for _, weighted := range slices.Concat(to.PreferredDuringSchedulingIgnoredDuringExecution, from.PreferredDuringSchedulingIgnoredDuringExecution) {
		terms = append(terms, weighted.PodAffinityTerm)
	}
	return terms
}

func (p *prover) shareClaim(v, other *varying) bool {
	for i := range v.Pods {
		n := p.room.needsOf(v.Pods[i].Template)
		for _, claim := range n.claims {
			if slices.ContainsFunc(other.Pods, func(pod cluster.Pod) bool {
				return pod.Template.Namespace == n.Namespace && slices.Contains(p.room.needsOf(pod.Template).claims, claim)
			}) {
				return true
			}
		}
	}
	return false
}
