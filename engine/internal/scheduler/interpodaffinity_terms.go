package scheduler

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// affinityTerm is a parsed term of pod affinity or anti-affinity.
type affinityTerm struct {
	kind        termKind
	topologyKey string
	// weight is that of a preference, and negative for anti-affinity.
	weight            int32
	selector          labels.Selector
	namespaces        []string
	namespaceSelector labels.Selector // or nil
}

type termKind uint8

const (
	attracts termKind = iota
	repels
	prefers
)

func affinityTerms(pod *corev1.Pod) (terms []affinityTerm) {
	add := func(kind termKind, weight int32, written *corev1.PodAffinityTerm) {
		term := affinityTerm{kind, written.TopologyKey, weight, cluster.ParseSelector(written.LabelSelector), written.Namespaces, nil}
		if written.NamespaceSelector != nil {
			term.namespaceSelector = cluster.ParseSelector(written.NamespaceSelector)
		} else if len(term.namespaces) == 0 {
			term.namespaces = []string{pod.Namespace}
		}
		terms = append(terms, term)
	}
	addAll := func(kind termKind, sign int32, required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm) {
		for i := range required {
			add(kind, 0, &required[i])
		}
		for i := range preferred {
			add(prefers, sign*preferred[i].Weight, &preferred[i].PodAffinityTerm)
		}
	}
	if pod.Spec.Affinity == nil {
		return nil
	}
	if a := pod.Spec.Affinity.PodAffinity; a != nil {
		addAll(attracts, 1, a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if a := pod.Spec.Affinity.PodAntiAffinity; a != nil {
		addAll(repels, -1, a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	return terms
}

// withNamespaceRegression widens the selectors that match a namespace with no labels, since the
// scheduler holds them against that as well as against the real namespaces.
func withNamespaceRegression(terms []affinityTerm) []affinityTerm {
	terms = slices.Clone(terms)
	for i := range terms {
		if t := &terms[i]; t.namespaceSelector != nil && t.namespaceSelector.Matches(labels.Set{}) {
			t.namespaceSelector = labels.Everything()
		}
	}
	return terms
}

func (t *affinityTerm) covers(st *cluster.State, namespace string) bool {
	if slices.Contains(t.namespaces, namespace) {
		return true
	}
	if t.namespaceSelector == nil {
		return false
	}
	// A namespace exists as soon as something uses it, and always has its name as a label.
	set := labels.Set{corev1.LabelMetadataName: namespace}
	if o := st.Object(cluster.KeyOf(cluster.Namespaces, "", namespace)); o != nil {
		set = labels.Merge(o.Typed.GetLabels(), set)
	}
	return t.namespaceSelector.Matches(set)
}

func (t *affinityTerm) matches(st *cluster.State, pod *cluster.Template) bool {
	return t.selector.Matches(pod.Labels) && t.covers(st, pod.Namespace)
}

// affinityIndex has every template's terms, and finds those that may match a pod.
type affinityIndex struct {
	// terms is by template ID.
	terms        [][]affinityTerm
	namespaces   []string
	hasNamespace map[string]bool
	// byLabel has the templates with a term that needs this label, and others those with any other term.
	byLabel map[label][]*cluster.Template
	others  []*cluster.Template
	// readsIdentity means that some term reads one of the identityLabels.
	readsIdentity bool
}

type label struct{ key, value string }

func (x *affinityIndex) add(t *cluster.Template) {
	if x.byLabel == nil {
		x.byLabel, x.hasNamespace = map[label][]*cluster.Template{}, map[string]bool{}
	}
	if x.terms = extended(x.terms, int(t.ID)+1); t.Unbound == t {
		x.terms[t.ID] = affinityTerms(t.Pod)
	} else {
		x.terms[t.ID] = x.terms[t.Unbound.ID]
	}
	if !x.hasNamespace[t.Namespace] {
		x.hasNamespace[t.Namespace] = true
		x.namespaces = append(x.namespaces, t.Namespace)
	}
	for _, term := range x.terms[t.ID] {
		x.readsIdentity = x.readsIdentity || readsIdentity(term.selector)
		key, values := neededLabel(term.selector)
		if len(values) == 0 {
			x.others = append(x.others, t)
		}
		for _, value := range values {
			x.byLabel[label{key, value}] = append(x.byLabel[label{key, value}], t)
		}
	}
}

// neededLabel gives a key that every match has, with one of the values.
func neededLabel(selector labels.Selector) (key string, values []string) {
	requirements, _ := selector.Requirements()
	i := slices.IndexFunc(requirements, func(r labels.Requirement) bool {
		return r.Operator() == selection.Equals || r.Operator() == selection.In
	})
	if i < 0 {
		return "", nil
	}
	return requirements[i].Key(), requirements[i].ValuesUnsorted()
}
