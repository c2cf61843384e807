package input

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/autoscaler/karpenter"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

// labelValues is the values that each label key has on some node.
type labelValues map[string]map[string]bool

// anyValue stands for the values that only a cloud knows. No label can have it.
const anyValue = "*"

func (l labelValues) add(labels map[string]string) {
	for key, value := range labels {
		if l[key] == nil {
			l[key] = map[string]bool{}
		}
		l[key][value] = true
	}
}

// has reports whether the key has one of the values, or any value if none is given.
func (l labelValues) has(key string, values []string) bool {
	return l[key] != nil && (len(values) == 0 || l[key][anyValue] || slices.ContainsFunc(values, func(value string) bool { return l[key][value] }))
}

func (index *nodeIndex) labelValues() labelValues {
	if index.labels == nil {
		index.labels = labelValues{}
		for _, n := range index.all {
			if n.NodeSpec != nil {
				index.labels.add(n.Object.Labels)
			}
		}
	}
	return index.labels
}

// declaredLabels are those of the scenario's nodes at any time, of its pools that start empty, and of its NodePools.
func (s *Step) declaredLabels() labelValues {
	if s.declared != nil {
		return s.declared
	}
	declared := labelValues{}
	for _, footprint := range s.program.Scenario.Footprints() {
		for _, edit := range footprint.LabelEdits {
			declared.add(edit.Set)
		}
	}
	for _, item := range s.program.Items {
		if group := item.Nodes; group != nil {
			for i := range max(1, len(group.Zones)) {
				declared.add(group.Node(group.Name, i, nil).Labels)
			}
		} else if node, ok := item.Object.Typed.(*corev1.Node); ok {
			declared.add(node.Labels)
		}
		for key, values := range karpenter.PossibleLabels(item.Object, s.program.Scenario.InstanceTypes) {
			if values == nil {
				values = []string{anyValue}
			}
			for _, value := range values {
				declared.add(map[string]string{key: value})
			}
		}
	}
	s.declared = declared
	return declared
}

// labelUse is a place where a pod spec names a node label.
type labelUse struct {
	// Use is "nodeSelector", "required", "preferred" or "topologyKey".
	Use      string                      `json:"use"`
	Key      string                      `json:"key"`
	Operator corev1.NodeSelectorOperator `json:"operator"`
	// Alternative marks one of several required terms.
	Alternative bool   `json:"alternative"`
	Field       string `json:"field"`

	values []string
}

func (w *workload) nodeLabels() []labelUse {
	if w.labelUses == nil {
		w.labelUses = w.appendLabelUses([]labelUse{})
	}
	return w.labelUses
}

func (w *workload) appendLabelUses(uses []labelUse) []labelUse {
	spec := w.written()
	for key, value := range spec.NodeSelector {
		uses = append(uses, labelUse{"nodeSelector", key, corev1.NodeSelectorOpIn, false, w.field("nodeSelector[" + key + "]"), []string{value}})
	}
	slices.SortFunc(uses, func(a, b labelUse) int { return strings.Compare(a.Key, b.Key) })
	addTerm := func(t *corev1.NodeSelectorTerm, use string, alternative bool, path string) {
		for i, r := range t.MatchExpressions {
			u := labelUse{use, r.Key, r.Operator, alternative, w.field(fmt.Sprintf("affinity.nodeAffinity.%s.matchExpressions[%d]", path, i)), nil}
			if r.Operator == corev1.NodeSelectorOpIn || r.Operator == corev1.NodeSelectorOpNotIn {
				u.values = r.Values
			}
			uses = append(uses, u)
		}
	}
	affinity := nodeAffinity(spec)
	if required := affinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		for i := range required.NodeSelectorTerms {
			addTerm(&required.NodeSelectorTerms[i], "required", len(required.NodeSelectorTerms) > 1, fmt.Sprintf("%s.nodeSelectorTerms[%d]", requiredTerms, i))
		}
	}
	for i := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
		addTerm(&affinity.PreferredDuringSchedulingIgnoredDuringExecution[i].Preference, "preferred", false, fmt.Sprintf("%s[%d].preference", preferredTerms, i))
	}
	for _, t := range podTerms(spec) {
		uses = append(uses, labelUse{Use: "topologyKey", Key: t.TopologyKey, Operator: corev1.NodeSelectorOpExists, Field: w.field(t.field() + ".topologyKey")})
	}
	return uses
}

// unknownLabel is a label that no node has at any step.
type unknownLabel struct {
	labelUse
	// Label is the key, with the values if the key alone exists.
	Label      string `json:"label"`
	Suggestion string `json:"suggestion"`
	// NearMiss means that a typo of one or two letters would explain it.
	NearMiss bool `json:"near_miss"`
}

func (w *workload) unknownLabels() []unknownLabel {
	if s := w.step; w.unknown == nil && s.st.NodeCount() > 0 {
		w.unknown = []unknownLabel{}
		for _, u := range w.nodeLabels() {
			if !s.declaredLabels().has(u.Key, u.values) && !s.nodes().labelValues().has(u.Key, u.values) {
				w.unknown = append(w.unknown, s.nearestLabel(u))
			}
		}
	}
	return w.unknown
}

// mostValuesListed is how many values of a label a suggestion spells out.
const mostValuesListed = 3

func (s *Step) nearestLabel(u labelUse) unknownLabel {
	found := unknownLabel{labelUse: u, Label: u.Key}
	present, declared := s.nodes().labelValues(), s.declaredLabels()
	word, candidates := u.Key, slices.AppendSeq(slices.Collect(maps.Keys(present)), maps.Keys(declared))
	keyExists := slices.Contains(candidates, u.Key)
	if keyExists {
		found.Label += "=" + strings.Join(u.values, " or ")
		word, candidates = u.values[0], slices.AppendSeq(slices.Collect(maps.Keys(present[u.Key])), maps.Keys(declared[u.Key]))
	}
	found.Suggestion = diag.Suggest(word, candidates)
	for _, near := range diag.Nearest(word, candidates) {
		// Among short values, as amd64 and arm64 are, two letters make another word.
		found.NearMiss = found.NearMiss || levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(near)) <= min(2, len(word)/6)
	}
	slices.Sort(candidates)
	if candidates = slices.Compact(candidates); keyExists && found.Suggestion == "" && len(candidates) <= mostValuesListed {
		found.Suggestion = fmt.Sprintf("; it is only ever %q", candidates[0])
		for _, other := range candidates[1:] {
			found.Suggestion += fmt.Sprintf(" or %q", other)
		}
	}
	return found
}
