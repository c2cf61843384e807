package karpenter

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	strictjson "sigs.k8s.io/json"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/words"
)

const (
	nodePoolLabel     = "karpenter.sh/nodepool"
	capacityTypeLabel = "karpenter.sh/capacity-type"
	spot, onDemand    = "spot", "on-demand"
	// nodeCount is the name under which a NodePool limits its number of nodes.
	nodeCount = corev1.ResourceName("nodes")
)

// The policies of consolidation.
const (
	whenEmpty         = "WhenEmpty"
	whenUnderutilized = "WhenEmptyOrUnderutilized"
	balanced          = "Balanced"
)

type nodePoolDocument struct {
	Spec nodePoolSpec `json:"spec"`
}

// nodePoolSpec is as written: pkg/apis/v1/nodepool.go.
type nodePoolSpec struct {
	Template *struct {
		Metadata struct {
			Labels      map[string]string `json:"labels,omitzero"`
			Annotations map[string]string `json:"annotations,omitzero"`
		} `json:"metadata,omitzero"`
		Spec struct {
			Taints        []corev1.Taint `json:"taints,omitzero"`
			StartupTaints []corev1.Taint `json:"startupTaints,omitzero"`
			Requirements  []struct {
				corev1.NodeSelectorRequirement `json:",inline"`
				MinValues                      *int `json:"minValues,omitzero"`
			} `json:"requirements,omitzero"`
			NodeClassRef           nodeClassRef `json:"nodeClassRef,omitzero"`
			TerminationGracePeriod string       `json:"terminationGracePeriod,omitzero"`
			ExpireAfter            string       `json:"expireAfter,omitzero"`
		} `json:"spec,omitzero"`
	} `json:"template,omitzero"`
	Disruption *struct {
		ConsolidateAfter    string       `json:"consolidateAfter,omitzero"`
		ConsolidationPolicy string       `json:"consolidationPolicy,omitzero"`
		Budgets             []budgetSpec `json:"budgets,omitzero"`
	} `json:"disruption,omitzero"`
	Limits   corev1.ResourceList `json:"limits,omitzero"`
	Weight   *int32              `json:"weight,omitzero"`
	Replicas *int64              `json:"replicas,omitzero"`
}

type nodeClassRef struct {
	Group string `json:"group,omitzero"`
	Kind  string `json:"kind,omitzero"`
	Name  string `json:"name,omitzero"`
}

func (r nodeClassRef) key() api.Key { return api.Key{Group: r.Group, Kind: r.Kind, Name: r.Name} }

// nodePool is a valid NodePool with its defaults. A duration of "Never" is cluster.Never.
type nodePool struct {
	object *api.Object
	name   string
	weight int32
	// static means that it has replicas, which is not simulated.
	static bool
	// limits is sorted.
	limits              []cluster.Amount
	labels, annotations map[string]string
	taints              []corev1.Taint
	classRef            nodeClassRef
	// written has the requirements as written.
	written                                    requirements
	expireAfter, gracePeriod, consolidateAfter time.Duration
	policy                                     string
	budgets                                    []budget
	// hash covers the fields whose change makes nodes drift.
	hash int64
	// unsimulated has a sentence for each setting that is not followed.
	unsimulated []string
}

// parseNodePool gives nil, and no errors, for one that is not simulated at all: of an older API,
// with a stand-in, or from a snapshot that holds only its name.
func parseNodePool(o *api.Object) (*nodePool, diag.List) {
	if o.Version != "v1" || o.HasStandIn() {
		return nil, nil
	}
	var document nodePoolDocument
	r := &poolReader{nodePool: &nodePool{object: o, name: o.Name}}
	err := strictjson.UnmarshalCaseSensitivePreserveInts(o.Raw, &document)
	spec := &document.Spec
	switch {
	case err != nil:
		field, problem := api.Mistyped[nodePoolDocument](o)
		r.refuse(field, "%s", problem)
	case spec.Template == nil:
		return nil, nil
	default:
		r.static = spec.Replicas != nil
		r.readTemplate(spec)
		r.readLimits(spec)
		r.readDisruption(spec)
	}
	switch {
	case r.errs == nil:
		return r.nodePool, nil
	case o.Live:
		// The cluster has taken it, so its Karpenter knows something that this model does not.
		return nil, nil
	}
	return nil, r.errs
}

// poolReader refuses what the NodePool's definition or its validation controller would.
type poolReader struct {
	*nodePool
	errs diag.List
}

func (r *poolReader) refuse(field, format string, args ...any) {
	r.errs.Addf(r.object.Locate(field), "NodePool %s: %s: %s", r.name, field, fmt.Sprintf(format, args...))
}

var durationPattern = regexp.MustCompile(`^([0-9]+(s|m|h))+$`)

func (r *poolReader) duration(field, text string, otherwise time.Duration) time.Duration {
	switch text {
	case "":
		return otherwise
	case "Never":
		return cluster.Never
	}
	d, err := time.ParseDuration(text)
	if err != nil || !durationPattern.MatchString(text) {
		r.refuse(field, "%q is no duration in h, m and s, such as 1h30m", text)
	}
	return d
}

func (r *poolReader) readTemplate(spec *nodePoolSpec) {
	const at = "spec.template.spec."
	meta, t := &spec.Template.Metadata, &spec.Template.Spec
	r.labels, r.annotations, r.taints, r.classRef = meta.Labels, meta.Annotations, t.Taints, t.NodeClassRef
	for _, key := range slices.Sorted(maps.Keys(r.labels)) {
		reason := requirementError(corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{r.labels[key]}}, 0)
		if key == nodePoolLabel || reason != "" {
			r.refuse("spec.template.metadata.labels["+key+"]", "%s", cmp.Or(reason, "Karpenter sets this label"))
		}
	}
	for i, written := range t.Requirements {
		field, minValues := fmt.Sprintf("%srequirements[%d]", at, i), ptr.Deref(written.MinValues, 0)
		if reason := requirementError(written.NodeSelectorRequirement, minValues); reason != "" {
			r.refuse(field, "%s", reason)
		} else if written.MinValues != nil && (minValues < 1 || minValues > 50) {
			r.refuse(field+".minValues", "must be from 1 to 50")
		}
		one := newRequirement(written.Key, written.Operator, written.Values)
		one.minValues = minValues
		r.written = r.written.with(one)
	}
	var taints []string
	for field, list := range map[string][]corev1.Taint{"taints": t.Taints, "startupTaints": t.StartupTaints} {
		for i, taint := range list {
			effects := []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute}
			if len(content.IsLabelKey(taint.Key)) > 0 || !slices.Contains(effects, taint.Effect) {
				r.refuse(fmt.Sprintf("%s%s[%d]", at, field, i), "a taint needs a valid key, and the effect NoSchedule, PreferNoSchedule or NoExecute")
			}
			taints = append(taints, field+taint.ToString())
		}
	}
	r.errs = r.errs.Sorted()
	slices.Sort(taints)
	if ref := r.classRef; ref.Group == "" || ref.Kind == "" || ref.Name == "" {
		r.unsimulated = append(r.unsimulated, "its node class is not simulated: Karpenter requires the group, kind and name of nodeClassRef")
	}
	r.expireAfter = r.duration(at+"expireAfter", t.ExpireAfter, 720*time.Hour)
	r.gracePeriod = r.duration(at+"terminationGracePeriod", t.TerminationGracePeriod, cluster.Never)
	r.hash = hashOf(r.labels, digested(r.annotations), taints, r.classRef, r.expireAfter, r.gracePeriod)
}

func hashOf(parts ...any) int64 { return int64(xxh3.HashString(fmt.Sprintf("%q", parts)) | 1) }

func (r *poolReader) readLimits(spec *nodePoolSpec) {
	for _, name := range slices.Sorted(maps.Keys(spec.Limits)) {
		r.limits = append(r.limits, cluster.Amount{Name: name, Value: amountOf(name, spec.Limits[name])})
		if why := whyNoLimit(name); why != "" {
			r.unsimulated = append(r.unsimulated, why)
		}
	}
	if r.weight = ptr.Deref(spec.Weight, 0); spec.Weight != nil && (r.weight < 1 || r.weight > 100) {
		r.refuse("spec.weight", "must be from 1 to 100")
	}
}

// whyNoLimit tells of a name that Karpenter accepts under limits, but that no node has any of.
func whyNoLimit(name corev1.ResourceName) string {
	known := []string{"cpu", "memory", "ephemeral-storage", "pods", string(nodeCount)}
	for _, extended := range slices.Concat(accelerators, networkResources) {
		known = append(known, string(extended))
	}
	text := string(name)
	bare := strings.TrimPrefix(strings.TrimPrefix(text, "requests."), "limits.")
	extended := bare == text && strings.Contains(text, "/") && diag.Misspelt(text, known) == ""
	if extended || slices.Contains(known, text) || strings.HasPrefix(text, corev1.ResourceHugePagesPrefix) {
		return ""
	}
	hint := diag.Suggest(bare, known)
	if slices.Contains(known, bare) {
		hint = fmt.Sprintf("; did you mean %q?", bare)
	}
	return fmt.Sprintf("spec.limits.%s sets no limit, since no node has such a resource%s", name, hint)
}

func (r *poolReader) readDisruption(spec *nodePoolSpec) {
	r.policy, r.budgets = whenUnderutilized, []budget{{nodes: intstr.FromString("10%")}}
	d := spec.Disruption
	if d == nil {
		return
	}
	if d.ConsolidateAfter == "" {
		r.unsimulated = append(r.unsimulated, "spec.disruption has no consolidateAfter, which Karpenter requires; it is taken as 0s")
	}
	r.consolidateAfter = r.duration("spec.disruption.consolidateAfter", d.ConsolidateAfter, 0)
	if r.policy = cmp.Or(d.ConsolidationPolicy, r.policy); !slices.Contains([]string{whenEmpty, whenUnderutilized, balanced}, r.policy) {
		r.refuse("spec.disruption.consolidationPolicy", "%q is not %s, %s or %s", r.policy, whenEmpty, whenUnderutilized, balanced)
	}
	if d.Budgets != nil {
		r.budgets = nil
	}
	for i := range d.Budgets {
		r.budgets = append(r.budgets, r.readBudget(fmt.Sprintf("spec.disruption.budgets[%d]", i), &d.Budgets[i]))
	}
}

// requirementError says why Karpenter refuses a requirement, if it does: ValidateRequirement in pkg/apis/v1.
func requirementError(e corev1.NodeSelectorRequirement, minValues int) string {
	key := normalized(e.Key)
	domain, _, _ := strings.Cut(key, "/")
	reserved := strings.Contains(key, "/") && slices.ContainsFunc([]string{".karpenter.sh", ".karpenter.k8s.aws"}, func(suffix string) bool {
		return strings.HasSuffix("."+domain, suffix)
	})
	switch {
	case key == corev1.LabelHostname || reserved && !wellKnown[key]:
		return "Karpenter does not allow the label " + e.Key + diag.Suggest(e.Key, slices.Sorted(maps.Keys(wellKnown)))
	case len(content.IsLabelKey(key)) > 0:
		return fmt.Sprintf("%q is no valid label", e.Key)
	}
	for _, value := range e.Values {
		if len(content.IsLabelValue(value)) > 0 {
			return fmt.Sprintf("%q is no valid value of a label", value)
		}
	}
	switch e.Operator {
	case corev1.NodeSelectorOpIn:
		if len(e.Values) < max(minValues, 1) {
			return fmt.Sprintf("%s needs at least %s", e.Key, words.Count(max(minValues, 1), "value"))
		}
		if key == capacityTypeLabel && !slices.ContainsFunc([]string{spot, onDemand, "reserved"}, in(key, e.Values...).has) {
			return capacityTypeLabel + " is on-demand, spot or reserved"
		}
	case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt, "Gte", "Lte":
		if n, err := strconv.Atoi(strings.Join(e.Values, " ")); err != nil || n < 0 {
			return fmt.Sprintf("%s needs one whole number, zero or more", e.Operator)
		}
	case corev1.NodeSelectorOpNotIn, corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
	default:
		return fmt.Sprintf("%q is not In, NotIn, Exists, DoesNotExist, Gt, Lt, Gte or Lte", e.Operator)
	}
	return ""
}

// digested hides the values of annotations, which may hold anything, yet shows a change of them.
func digested(annotations map[string]string) map[string]string {
	const prefix = "opaque-"
	hidden := maps.Clone(annotations)
	for key, value := range hidden {
		if key != doNotDisrupt && !strings.HasPrefix(key, "sched-test/") && !strings.HasPrefix(value, prefix) {
			hidden[key] = fmt.Sprintf("%s%x", prefix, xxh3.HashString(value))
		}
	}
	return hidden
}
