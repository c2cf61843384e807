package karpenter

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// pod is a pod that needs a node.
type pod struct {
	id cluster.PodID
	*podSpec
	storage
}

// podSpec is what Karpenter reads of a template.
type podSpec struct {
	template *cluster.Template
	requests amounts
	ports    []hostPort
	// stages begins with every preference as a hard rule. Each later one gives up one more.
	stages []*constraints
	// ignored says why Karpenter does not provision for such a pod, if so.
	ignored string
	// shape is the same for pods that ask the same of a node.
	shape string
}

// constraints is what a pod asks of a node, at one stage.
type constraints struct {
	// strict leaves out the preferred node affinity.
	requirements, strict requirements
	tolerations          []corev1.Toleration
	terms                []*term
	// lastResort marks the stage that tolerates PreferNoSchedule taints.
	lastResort bool
}

var toleratePreferences = corev1.Toleration{Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectPreferNoSchedule}

func newPodSpec(t *cluster.Template) *podSpec {
	p := &podSpec{template: t, requests: requestsOf(t), ports: hostPortsOf(&t.Pod.Spec)}
	s := newSteering(&t.Pod.Spec)
	shape, _ := json.Marshal(corev1.PodSpec{NodeSelector: s.selector, Affinity: t.Pod.Spec.Affinity, Tolerations: s.tolerations})
	p.shape = fmt.Sprint(string(shape), p.requests, p.ports, len(t.Pod.Spec.ResourceClaims))
	for more := true; more; more = s.relax() {
		p.stages = append(p.stages, s.constraints(t))
	}
	if !slices.ContainsFunc(s.tolerations, func(t corev1.Toleration) bool { return t.MatchToleration(&toleratePreferences) }) {
		s.tolerations = append(slices.Clip(s.tolerations), toleratePreferences)
		last := s.constraints(t)
		last.lastResort = true
		p.stages = append(p.stages, last)
	}
	p.ignored = whyIgnored(&t.Pod.Spec, p.stages[0].requirements)
	return p
}

// steering is the part of a pod's spec that relaxing changes. Preferences are heaviest first.
type steering struct {
	selector                        map[string]string
	tolerations                     []corev1.Toleration
	nodeTerms                       []corev1.NodeSelectorTerm
	preferredNodes                  []corev1.PreferredSchedulingTerm
	near, apart                     []corev1.PodAffinityTerm
	preferablyNear, preferablyApart []corev1.WeightedPodAffinityTerm
	spread                          []corev1.TopologySpreadConstraint
}

func newSteering(spec *corev1.PodSpec) *steering {
	s := &steering{selector: spec.NodeSelector, tolerations: spec.Tolerations, spread: slices.Clone(spec.TopologySpreadConstraints)}
	affinity := ptr.Deref(spec.Affinity, corev1.Affinity{})
	if a := affinity.NodeAffinity; a != nil {
		s.nodeTerms = ptr.Deref(a.RequiredDuringSchedulingIgnoredDuringExecution, corev1.NodeSelector{}).NodeSelectorTerms
		s.preferredNodes = slices.SortedStableFunc(slices.Values(a.PreferredDuringSchedulingIgnoredDuringExecution), func(a, b corev1.PreferredSchedulingTerm) int {
			return cmp.Compare(b.Weight, a.Weight)
		})
	}
	heaviestFirst := func(terms []corev1.WeightedPodAffinityTerm) []corev1.WeightedPodAffinityTerm {
		return slices.SortedStableFunc(slices.Values(terms), func(a, b corev1.WeightedPodAffinityTerm) int { return cmp.Compare(b.Weight, a.Weight) })
	}
	if a := affinity.PodAffinity; a != nil {
		s.near, s.preferablyNear = a.RequiredDuringSchedulingIgnoredDuringExecution, heaviestFirst(a.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if a := affinity.PodAntiAffinity; a != nil {
		s.apart, s.preferablyApart = a.RequiredDuringSchedulingIgnoredDuringExecution, heaviestFirst(a.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	return s
}

// relax gives up one thing, and reports whether there was any: Relax in preferences.go.
func (s *steering) relax() bool {
	soft := slices.IndexFunc(s.spread, func(c corev1.TopologySpreadConstraint) bool { return c.WhenUnsatisfiable == corev1.ScheduleAnyway })
	switch {
	case len(s.nodeTerms) > 1:
		s.nodeTerms = s.nodeTerms[1:]
	case len(s.preferablyNear) > 0:
		s.preferablyNear = s.preferablyNear[1:]
	case len(s.preferablyApart) > 0:
		s.preferablyApart = s.preferablyApart[1:]
	case len(s.preferredNodes) > 0:
		s.preferredNodes = s.preferredNodes[1:]
	case soft >= 0:
		last := len(s.spread) - 1
		s.spread[soft] = s.spread[last]
		s.spread = s.spread[:last]
	default:
		return false
	}
	return true
}

// alternatives has the node selector together with each required term.
func (s *steering) alternatives() []requirements {
	selector := labelRequirements(s.selector)
	if len(s.nodeTerms) == 0 {
		return []requirements{selector}
	}
	all := make([]requirements, len(s.nodeTerms))
	for i, term := range s.nodeTerms {
		all[i] = selector.with(selectorRequirements(term.MatchExpressions)...)
	}
	return all
}

// constraints takes only the first required term and the heaviest preferred one: newPodRequirements.
func (s *steering) constraints(t *cluster.Template) *constraints {
	alternatives := s.alternatives()
	c := &constraints{requirements: alternatives[0], strict: alternatives[0], tolerations: s.tolerations}
	if len(s.preferredNodes) > 0 {
		c.requirements = c.strict.with(selectorRequirements(s.preferredNodes[0].Preference.MatchExpressions)...)
	}
	for i := range s.spread {
		c.terms = append(c.terms, spreadTerm(&s.spread[i], t, alternatives, s.tolerations))
	}
	add := func(kind termKind, required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm) {
		for i := range required {
			c.terms = append(c.terms, affinityTerm(kind, &required[i], t, true))
		}
		for i := range preferred {
			c.terms = append(c.terms, affinityTerm(kind, &preferred[i].PodAffinityTerm, t, false))
		}
	}
	add(affinity, s.near, s.preferablyNear)
	add(antiAffinity, s.apart, s.preferablyApart)
	return c
}

// whyIgnored follows Validate in pkg/controllers/provisioning/provisioner.go.
func whyIgnored(spec *corev1.PodSpec, wanted requirements) string {
	if r := wanted.get(nodePoolLabel); r != nil && !r.complement && len(r.values) == 0 {
		return "it asks for a node without " + nodePoolLabel
	}
	var expressions []corev1.NodeSelectorRequirement
	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		expressions = append(expressions, corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{spec.NodeSelector[key]}})
	}
	for _, term := range newSteering(spec).nodeTerms {
		if term.MatchFields != nil {
			return "its node affinity has matchFields"
		}
		expressions = append(expressions, term.MatchExpressions...)
	}
	for _, e := range expressions {
		if reason := requirementError(e, 0); reason != "" {
			return reason
		}
	}
	return ""
}
