package karpenter

import (
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

type termKind uint8

const (
	spread termKind = iota
	affinity
	antiAffinity
)

func (k termKind) String() string {
	return [...]string{spread: "topology spread", affinity: "pod affinity", antiAffinity: "pod anti-affinity"}[k]
}

// term is a topology spread constraint, or a term of pod affinity or anti-affinity. It is immutable.
type term struct {
	kind termKind
	key  string
	// selector is nil where none is written. That selects no new pod, yet counts all that run.
	selector labels.Selector
	// namespaces are joined by those that namespaceSelector matches, if it is set.
	namespaces        []string
	namespaceSelector labels.Selector
	required          bool

	maxSkew, minDomains int32
	// A spread counts only the nodes that meet one of nodes, if it is set, and whose taints are tolerated, with honorTaints.
	nodes       []requirements
	honorTaints bool
	tolerations []corev1.Toleration

	// identity is the same for terms that share their counts, given equal namespaces. Like Hash in
	// topologygroup.go, it leaves out minDomains and the values that nodes must have.
	identity string
}

// selectorOf is nil where none is written.
func selectorOf(written *metav1.LabelSelector) labels.Selector {
	if written == nil {
		return nil
	}
	return cluster.ParseSelector(written)
}

func spreadTerm(c *corev1.TopologySpreadConstraint, t *cluster.Template, nodes []requirements, tolerations []corev1.Toleration) *term {
	written := c.LabelSelector.DeepCopy()
	for _, key := range c.MatchLabelKeys {
		if value, has := t.Labels[key]; has && written != nil {
			written.MatchExpressions = append(written.MatchExpressions, metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{value}})
		}
	}
	s := &term{
		kind: spread, key: c.TopologyKey, selector: selectorOf(written), namespaces: []string{t.Namespace},
		maxSkew: c.MaxSkew, minDomains: ptr.Deref(c.MinDomains, 0),
		honorTaints: ptr.Deref(c.NodeTaintsPolicy, "") == corev1.NodeInclusionPolicyHonor, tolerations: tolerations,
	}
	if ptr.Deref(c.NodeAffinityPolicy, "") != corev1.NodeInclusionPolicyIgnore {
		s.nodes = nodes
	}
	tolerated, _ := json.Marshal(tolerations)
	s.identity = fmt.Sprint(s.kind, s.key, s.selector, s.maxSkew, s.honorTaints, s.nodes != nil, keySets(nodes), string(tolerated))
	return s
}

// keySets lists the keys of each alternative. Upstream's hash is an exclusive or, so equal ones cancel in pairs.
func keySets(alternatives []requirements) (sets []string) {
	for _, all := range alternatives {
		keys := "keys"
		for _, r := range all {
			keys += " " + r.key
		}
		if i, found := slices.BinarySearch(sets, keys); found {
			sets = slices.Delete(sets, i, i+1)
		} else {
			sets = slices.Insert(sets, i, keys)
		}
	}
	return sets
}

func affinityTerm(kind termKind, written *corev1.PodAffinityTerm, t *cluster.Template, required bool) *term {
	a := &term{
		kind: kind, key: written.TopologyKey, selector: selectorOf(written.LabelSelector), required: required,
		namespaces: written.Namespaces, namespaceSelector: selectorOf(written.NamespaceSelector),
	}
	if len(a.namespaces) == 0 && a.namespaceSelector == nil {
		a.namespaces = []string{t.Namespace}
	}
	a.identity = fmt.Sprint(a.kind, a.key, a.selector)
	return a
}

// counts tells whether the term counts pods on such a node: topologynodefilter.go.
func (t *term) counts(taints []corev1.Taint, node requirements) bool {
	if t.honorTaints && untolerated(taints, t.tolerations) != nil {
		return false
	}
	return t.nodes == nil || slices.ContainsFunc(t.nodes, func(wanted requirements) bool { return node.unmet(wanted, nil) == nil })
}

// scope is a term with its namespaces as they are now.
type scope struct {
	*term
	namespaces []string
	identity   string
}

func newScope(st *cluster.State, t *term) *scope {
	namespaces := slices.Clone(t.namespaces)
	if t.namespaceSelector != nil {
		// A namespace that only has pods in it exists too.
		all := map[string]labels.Set{}
		for _, w := range st.AllWorkloads() {
			if all[w.Namespace] == nil {
				all[w.Namespace] = labels.Set{corev1.LabelMetadataName: w.Namespace}
			}
		}
		for _, o := range st.Objects(cluster.Namespaces) {
			all[o.Name] = o.Typed.GetLabels()
		}
		for name, set := range all {
			if t.namespaceSelector.Matches(set) {
				namespaces = append(namespaces, name)
			}
		}
	}
	slices.Sort(namespaces)
	namespaces = slices.Compact(namespaces)
	return &scope{t, namespaces, t.identity + " " + strings.Join(namespaces, " ")}
}

func (s *scope) selects(t *cluster.Template) bool {
	return s.selector != nil && slices.Contains(s.namespaces, t.Namespace) && s.selector.Matches(t.Labels)
}

// selected yields the templates that it selects.
func (s *scope) selected(st *cluster.State) iter.Seq[*cluster.Template] {
	return func(yield func(*cluster.Template) bool) {
		for i := 0; s.selector != nil && i < len(s.namespaces); i++ {
			for t := range st.Matching(s.namespaces[i], s.selector) {
				if !yield(t) {
					return
				}
			}
		}
	}
}
