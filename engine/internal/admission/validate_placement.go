package admission

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/schedtest/sched-test/engine/internal/diag"
)

const (
	requiredTerms  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredTerms = "preferredDuringSchedulingIgnoredDuringExecution"
)

func (v *validator) taintEffect(effect corev1.TaintEffect, path *fieldPath) {
	if effect != "" {
		oneOf(v, &effect, path, corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute)
	}
}

func (v *validator) tolerations(tolerations []corev1.Toleration, path *fieldPath) {
	for i, t := range tolerations {
		at := path.Index(i)
		if t.Key != "" {
			v.format(t.Key, at.Child("key"), isLabelKey)
		}
		v.invalidIf(t.Key == "" && t.Operator != corev1.TolerationOpExists, at.Child("operator"), t.Operator,
			"operator must be Exists when `key` is empty, which means \"match all values and all keys\"")
		v.invalidIf(t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute, at.Child("effect"), t.Effect,
			"effect must be 'NoExecute' when `tolerationSeconds` is set")
		switch t.Operator {
		case corev1.TolerationOpEqual, "":
			v.format(t.Value, at.Child("value"), isLabelValue)
		case corev1.TolerationOpExists:
			v.invalidIf(t.Value != "", at.Child("operator"), t.Value, "value must be empty when `operator` is 'Exists'")
		default:
			oneOf(v, &t.Operator, at.Child("operator"), corev1.TolerationOpEqual, corev1.TolerationOpExists)
		}
		v.taintEffect(t.Effect, at.Child("effect"))
	}
}

func (v *validator) affinity(affinity *corev1.Affinity, path *fieldPath) {
	if affinity == nil {
		return
	}
	if nodes := affinity.NodeAffinity; nodes != nil {
		v.nodeSelector(nodes.RequiredDuringSchedulingIgnoredDuringExecution, path.Child("nodeAffinity").Child(requiredTerms))
		for i, term := range nodes.PreferredDuringSchedulingIgnoredDuringExecution {
			at := path.Child("nodeAffinity").Child(preferredTerms).Index(i)
			v.weight(term.Weight, at)
			v.nodeSelectorTerm(term.Preference, at.Child("preference"), false)
		}
	}
	v.podAffinity(affinity.PodAffinity, path.Child("podAffinity"))
	v.podAffinity((*corev1.PodAffinity)(affinity.PodAntiAffinity), path.Child("podAntiAffinity"))
}

func (v *validator) weight(weight int32, term *fieldPath) {
	v.invalidIf(weight < 1 || weight > 100, term.Child("weight"), weight, "must be in the range 1-100")
}

func (v *validator) nodeSelector(selector *corev1.NodeSelector, path *fieldPath) {
	if selector == nil {
		return
	}
	path = path.Child("nodeSelectorTerms")
	v.requiredIf(len(selector.NodeSelectorTerms) == 0, path, "must have at least one node selector term")
	for i, term := range selector.NodeSelectorTerms {
		v.nodeSelectorTerm(term, path.Index(i), true)
	}
}

var nodeOperators = []string{"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"}

func (v *validator) nodeSelectorTerm(term corev1.NodeSelectorTerm, path *fieldPath, checkValues bool) {
	for i, r := range term.MatchExpressions {
		at := path.Child("matchExpressions").Index(i)
		values := at.Child("values")
		switch r.Operator {
		case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
			v.requiredIf(len(r.Values) == 0, values, "must be specified when `operator` is 'In' or 'NotIn'")
		case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
			v.forbiddenIf(len(r.Values) > 0, values, "may not be specified when `operator` is 'Exists' or 'DoesNotExist'")
		case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
			v.requiredIf(len(r.Values) != 1, values, "must be specified single value when `operator` is 'Lt' or 'Gt'")
		default:
			v.add(field.Invalid(at.Child("operator").field(), r.Operator, "not a valid selector operator"+diag.Suggest(string(r.Operator), nodeOperators)))
		}
		v.format(r.Key, at.Child("key"), isLabelKey)
		for j, value := range r.Values {
			if checkValues {
				v.format(value, values.Index(j), isLabelValue)
			}
		}
	}
	for i, r := range term.MatchFields {
		at := path.Child("matchFields").Index(i)
		v.invalidIf(r.Key != metav1.ObjectNameField, at.Child("key"), r.Key, "not a valid field selector key")
		v.invalidIf(r.Operator != corev1.NodeSelectorOpIn && r.Operator != corev1.NodeSelectorOpNotIn, at.Child("operator"), r.Operator, "not a valid selector operator")
		v.requiredIf(len(r.Values) != 1, at.Child("values"), "must be only one value when `operator` is 'In' or 'NotIn' for node field selector")
		for j, value := range r.Values {
			v.format(value, at.Child("values").Index(j), isDNSSubdomain)
		}
	}
}

func (v *validator) podAffinity(rules *corev1.PodAffinity, path *fieldPath) {
	if rules == nil {
		return
	}
	for i, term := range rules.RequiredDuringSchedulingIgnoredDuringExecution {
		v.podAffinityTerm(term, path.Child(requiredTerms).Index(i))
	}
	for i, term := range rules.PreferredDuringSchedulingIgnoredDuringExecution {
		at := path.Child(preferredTerms).Index(i)
		v.weight(term.Weight, at)
		v.podAffinityTerm(term.PodAffinityTerm, at.Child("podAffinityTerm"))
	}
}

func (v *validator) podAffinityTerm(term corev1.PodAffinityTerm, path *fieldPath) {
	v.selector(term.LabelSelector, path.Child("labelSelector"))
	v.selector(term.NamespaceSelector, path.Child("namespaceSelector"))
	for i, namespace := range term.Namespaces {
		v.format(namespace, path.Child("namespaces").Index(i), isDNSLabel)
	}
	v.labelKeys(term.MatchLabelKeys, term.MismatchLabelKeys, term.LabelSelector, path)
	v.requiredIf(term.TopologyKey == "", path.Child("topologyKey"), "can not be empty")
	if term.TopologyKey != "" {
		v.format(term.TopologyKey, path.Child("topologyKey"), isLabelKey)
	}
}

// labelKeys sees a pod's selector with its keys merged in, so one mention of a key is as it should be.
func (v *validator) labelKeys(match, mismatch []string, selector *metav1.LabelSelector, path *fieldPath) {
	wellFormed := func(keys []string, path *fieldPath) {
		v.forbiddenIf(len(keys) > 0 && selector == nil, path, "must not be specified when labelSelector is not set")
		for i, key := range keys {
			v.format(key, path.Index(i), isLabelKey)
		}
	}
	wellFormed(match, path.Child("matchLabelKeys"))
	wellFormed(mismatch, path.Child("mismatchLabelKeys"))
	for i, key := range match {
		at := path.Child("matchLabelKeys").Index(i)
		v.invalidIf(mentions(selector, key) > 1, at, key, "exists in both matchLabelKeys and labelSelector")
		v.invalidIf(slices.Contains(mismatch, key), at, key, "exists in both matchLabelKeys and mismatchLabelKeys")
	}
}

func mentions(selector *metav1.LabelSelector, key string) (count int) {
	if selector == nil {
		return 0
	}
	if _, found := selector.MatchLabels[key]; found {
		count++
	}
	for _, r := range selector.MatchExpressions {
		if r.Key == key {
			count++
		}
	}
	return count
}

func (v *validator) spreadConstraints(constraints []corev1.TopologySpreadConstraint, path *fieldPath) {
	seen := map[string]bool{}
	for i, c := range constraints {
		at := path.Index(i)
		v.positive(&c.MaxSkew, at.Child("maxSkew"))
		v.requiredIf(c.TopologyKey == "", at.Child("topologyKey"), "can not be empty")
		oneOf(v, &c.WhenUnsatisfiable, at.Child("whenUnsatisfiable"), corev1.DoNotSchedule, corev1.ScheduleAnyway)
		v.unique(seen, fmt.Sprintf("{%s, %s}", c.TopologyKey, c.WhenUnsatisfiable), at)
		if c.MinDomains != nil {
			v.positive(c.MinDomains, at.Child("minDomains"))
			v.invalidIf(c.WhenUnsatisfiable != corev1.DoNotSchedule, at.Child("minDomains"), *c.MinDomains,
				"can only use minDomains if whenUnsatisfiable=DoNotSchedule, not "+string(c.WhenUnsatisfiable))
		}
		oneOf(v, c.NodeAffinityPolicy, at.Child("nodeAffinityPolicy"), corev1.NodeInclusionPolicyHonor, corev1.NodeInclusionPolicyIgnore)
		oneOf(v, c.NodeTaintsPolicy, at.Child("nodeTaintsPolicy"), corev1.NodeInclusionPolicyHonor, corev1.NodeInclusionPolicyIgnore)
		v.labelKeys(c.MatchLabelKeys, nil, c.LabelSelector, at)
		v.selector(c.LabelSelector, at.Child("labelSelector"))
	}
}
