package input

import (
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

const (
	requiredTerms  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredTerms = "preferredDuringSchedulingIgnoredDuringExecution"
)

// podTerm is an affinity term or a spread constraint: pods to count, over a topology.
type podTerm struct {
	corev1.PodAffinityTerm
	use string
	// list is the field that has it at that index, and inside is where it is within that item.
	list, inside string
	index        int
}

func (t *podTerm) field() string { return t.list + "[" + strconv.Itoa(t.index) + "]" + t.inside }

func podTerms(spec *corev1.PodSpec) []podTerm {
	var terms []podTerm
	for i, c := range spec.TopologySpreadConstraints {
		term := corev1.PodAffinityTerm{LabelSelector: c.LabelSelector, TopologyKey: c.TopologyKey}
		terms = append(terms, podTerm{term, "spread constraint", "topologySpreadConstraints", "", i})
	}
	add := func(use, field string, required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm) {
		for i, term := range required {
			terms = append(terms, podTerm{term, use, field + requiredTerms, "", i})
		}
		for i, term := range preferred {
			terms = append(terms, podTerm{term.PodAffinityTerm, use, field + preferredTerms, ".podAffinityTerm", i})
		}
	}
	if spec.Affinity == nil {
		return terms
	}
	if a := spec.Affinity.PodAffinity; a != nil {
		add("pod affinity", "affinity.podAffinity.", a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if a := spec.Affinity.PodAntiAffinity; a != nil {
		add("pod anti-affinity", "affinity.podAntiAffinity.", a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	return terms
}

type unmatchedSelector struct {
	Use string `json:"use"`
	// Selector is empty if the term has none.
	Selector string `json:"selector"`
	Field    string `json:"field"`
}

// unmatchedSelectors are the terms that select no pod, and none that the scenario could make.
func (w *workload) unmatchedSelectors() (all []unmatchedSelector) {
	s := w.step
	for _, t := range podTerms(w.written()) {
		selector := cluster.ParseSelector(t.LabelSelector)
		namespaces := t.Namespaces
		if len(namespaces) == 0 {
			namespaces = []string{w.Namespace}
		}
		within := func(namespace string) bool {
			return t.NamespaceSelector != nil || slices.Contains(namespaces, namespace)
		}
		if within(w.Namespace) && selector.Matches(labels.Set(w.summed().labels)) {
			continue
		}
		if s.unmatched == nil {
			s.unmatched = map[string]bool{}
		}
		key := fmt.Sprint(namespaces, t.NamespaceSelector != nil, selector)
		if _, known := s.unmatched[key]; !known {
			s.unmatched[key] = !s.matchesPod(selector, namespaces, within)
		}
		if s.unmatched[key] {
			all = append(all, unmatchedSelector{t.use, selector.String(), w.field(t.field() + ".labelSelector")})
		}
	}
	return all
}

// matchesPod looks in the likely namespaces by index, and then at all that the scenario declares.
func (s *Step) matchesPod(selector labels.Selector, likely []string, within func(namespace string) bool) bool {
	for _, namespace := range likely {
		for t := range s.st.Matching(namespace, selector) {
			for range s.st.PodsWith(t) {
				return true
			}
		}
	}
	return slices.ContainsFunc(s.program.Items, func(item scenario.Item) bool {
		return item.Object != nil && within(item.Object.Namespace) && makesPodsLike(item.Object, selector)
	})
}

func makesPodsLike(o *api.Object, selector labels.Selector) bool {
	if pod, ok := o.Typed.(*corev1.Pod); ok {
		return selector.Matches(labels.Set(pod.Labels))
	}
	template := admission.PodTemplate(o.Typed)
	return template != nil && selector.Matches(labels.Set(template.Labels))
}
