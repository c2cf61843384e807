package policy

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

const (
	requiredTerms  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredTerms = "preferredDuringSchedulingIgnoredDuringExecution"
)

// podTerm is an affinity term or a spread constraint: pods to count, over a topology.
type podTerm struct {
	corev1.PodAffinityTerm
	use, field string
}

func podTerms(spec *corev1.PodSpec) []podTerm {
	var terms []podTerm
	for i, c := range spec.TopologySpreadConstraints {
		term := corev1.PodAffinityTerm{LabelSelector: c.LabelSelector, TopologyKey: c.TopologyKey}
		terms = append(terms, podTerm{term, "spread constraint", fmt.Sprintf("topologySpreadConstraints[%d]", i)})
	}
	add := func(use, field string, required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm) {
		for i, term := range required {
			terms = append(terms, podTerm{term, use, fmt.Sprintf("affinity.%s.%s[%d]", field, requiredTerms, i)})
		}
		for i, term := range preferred {
			terms = append(terms, podTerm{term.PodAffinityTerm, use, fmt.Sprintf("affinity.%s.%s[%d].podAffinityTerm", field, preferredTerms, i)})
		}
	}
	if spec.Affinity == nil {
		return terms
	}
	if a := spec.Affinity.PodAffinity; a != nil {
		add("pod affinity", "podAffinity", a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if a := spec.Affinity.PodAntiAffinity; a != nil {
		add("pod anti-affinity", "podAntiAffinity", a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	return terms
}

type selectorFact struct {
	Use string `json:"use"`
	// Selector is empty if the term has none.
	Selector string `json:"selector"`
}

// idleSelectors shows the terms that select no pod, and none that the scenario could make.
func (s *survey) idleSelectors() {
	idle := map[string]bool{}
	for _, v := range s.workloads() {
		for _, term := range podTerms(v.written) {
			selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
			namespaces := term.Namespaces
			if len(namespaces) == 0 {
				namespaces = []string{v.Namespace}
			}
			within := func(namespace string) bool {
				return term.NamespaceSelector != nil || slices.Contains(namespaces, namespace)
			}
			if err != nil || within(v.Namespace) && selector.Matches(labels.Set(v.admitted.Labels)) {
				continue
			}
			key := fmt.Sprint(namespaces, term.NamespaceSelector != nil, selector)
			if _, known := idle[key]; !known {
				idle[key] = !s.matchesPod(selector, namespaces, within)
			}
			if idle[key] {
				s.show(v.field("%s.labelSelector", term.field), selectorFact{term.use, selector.String()})
			}
		}
	}
}

// matchesPod looks in the likely namespaces by index, and then at all that the scenario declares.
func (s *survey) matchesPod(selector labels.Selector, likely []string, within func(namespace string) bool) bool {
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
