package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

// labelValues is the values that each label key has on some node.
type labelValues map[string]map[string]bool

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
	return l[key] != nil && (len(values) == 0 || slices.ContainsFunc(values, func(value string) bool { return l[key][value] }))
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

// declaredLabels are those of the scenario's nodes at any time, and of its pools that start empty.
func (s *survey) declaredLabels() labelValues {
	if s.cache.declared != nil {
		return s.cache.declared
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
	}
	s.cache.declared = declared
	return declared
}

// How a pod uses a node label.
const (
	useSelect = "select"
	// useOptional is an exclusion, one alternative of several, or a DaemonSet's choice of nodes.
	useOptional = "optional"
	useTopology = "topology"
)

type labelFact struct {
	Use string `json:"use"`
	Key string `json:"key"`
	// Label is the key, with the values if the key alone exists.
	Label      string `json:"label"`
	Found      bool   `json:"found"`
	Suggestion string `json:"suggestion"`
	// NearMiss means that a slip of one or two letters would explain it.
	NearMiss bool `json:"near_miss"`
	// Alongside has the other keys that the pod uses.
	Alongside []string `json:"alongside"`
}

// labelUse is a place where a pod spec names a node label.
type labelUse struct {
	use, key string
	values   []string
	field    string
}

func (s *survey) nodeLabels() {
	if s.st.NodeCount() == 0 {
		return
	}
	for _, v := range s.workloads() {
		uses := labelUses(v)
		var keys []string
		for _, u := range uses {
			keys = append(keys, u.key)
		}
		for _, u := range uses {
			fact := labelFact{Use: u.use, Key: u.key, Label: u.key, Alongside: keys}
			fact.Found = s.declaredLabels().has(u.key, u.values) || s.nodes().labelValues().has(u.key, u.values)
			if !fact.Found {
				s.suggest(&fact, u.values)
			}
			// The labels that nearly every pod uses are left out, so that most runs compile none of these rules.
			if !fact.Found || u.key != corev1.LabelHostname && u.key != corev1.LabelTopologyZone && u.key != corev1.LabelOSStable {
				s.show(v.field("%s", u.field), fact)
			}
		}
	}
}

func (s *survey) suggest(fact *labelFact, values []string) {
	present, declared := s.nodes().labelValues(), s.declaredLabels()
	word, candidates := fact.Key, slices.AppendSeq(slices.Collect(maps.Keys(present)), maps.Keys(declared))
	keyExists := slices.Contains(candidates, fact.Key)
	if keyExists {
		fact.Label += "=" + strings.Join(values, " or ")
		word, candidates = values[0], slices.AppendSeq(slices.Collect(maps.Keys(present[fact.Key])), maps.Keys(declared[fact.Key]))
	}
	fact.Suggestion = diag.Suggest(word, candidates)
	for _, near := range diag.Nearest(word, candidates) {
		// Among short values, as amd64 and arm64 are, two letters make another word.
		fact.NearMiss = fact.NearMiss || levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(near)) <= min(2, len(word)/6)
	}
	slices.Sort(candidates)
	if candidates = slices.Compact(candidates); keyExists && fact.Suggestion == "" && len(candidates) <= namesInMessage {
		fact.Suggestion = fmt.Sprintf("; it is only ever %q", candidates[0])
		for _, other := range candidates[1:] {
			fact.Suggestion += fmt.Sprintf(" or %q", other)
		}
	}
}

func labelUses(v *workloadView) []labelUse {
	var uses []labelUse
	selecting := useSelect
	if v.kind == string(cluster.DaemonSet) {
		selecting = useOptional
	}
	for _, key := range slices.Sorted(maps.Keys(v.written.NodeSelector)) {
		uses = append(uses, labelUse{selecting, key, []string{v.written.NodeSelector[key]}, "nodeSelector[" + key + "]"})
	}
	addTerm := func(term *corev1.NodeSelectorTerm, use, path string) {
		for i, r := range term.MatchExpressions {
			u := labelUse{use: use, key: r.Key, field: fmt.Sprintf("affinity.nodeAffinity.%s.matchExpressions[%d]", path, i)}
			if r.Operator == corev1.NodeSelectorOpIn || r.Operator == corev1.NodeSelectorOpNotIn {
				u.values = r.Values
			}
			if r.Operator == corev1.NodeSelectorOpNotIn || r.Operator == corev1.NodeSelectorOpDoesNotExist {
				u.use = useOptional
			}
			uses = append(uses, u)
		}
	}
	affinity := nodeAffinity(v.written)
	if required := affinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		use := selecting
		if len(required.NodeSelectorTerms) > 1 && v.running > 0 {
			use = useOptional
		}
		for i := range required.NodeSelectorTerms {
			addTerm(&required.NodeSelectorTerms[i], use, fmt.Sprintf("%s.nodeSelectorTerms[%d]", requiredTerms, i))
		}
	}
	for i := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
		addTerm(&affinity.PreferredDuringSchedulingIgnoredDuringExecution[i].Preference, selecting, fmt.Sprintf("%s[%d].preference", preferredTerms, i))
	}
	for _, term := range podTerms(v.written) {
		uses = append(uses, labelUse{use: useTopology, key: term.TopologyKey, field: term.field + ".topologyKey"})
	}
	return uses
}
