package policy

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/kinds"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// foreignFact is an object of a kind that the engine does not read, or a sentence on a Feature of one that it does.
type foreignFact struct {
	Feature string `json:"feature,omitempty"`
	Group   string `json:"group"`
	Kind    string `json:"kind"`
	// Fields are the keys in its spec that belong to pods.
	Fields []string `json:"fields,omitempty"`
	// Intercepts are the resources that it admits, if it is a webhook or an admission policy.
	Intercepts []string `json:"intercepts,omitempty"`

	field string
}

func feature(field, format string, args ...any) foreignFact {
	return foreignFact{Feature: fmt.Sprintf(format+" is not simulated", args...), field: field}
}

func isBuiltIn(kind schema.GroupKind) bool {
	_, builtIn := kinds.Find(kind.Group, kind.Kind)
	return builtIn
}

func (s *survey) foreign() {
	var inCluster []string
	show := func(about subject, fact foreignFact) {
		if !s.outOfScope(&about) {
			s.show(about, fact)
			return
		}
		data, _ := json.Marshal(fact)
		if rule := s.rules[0]; !about.ignores(rule.name) && len(rule.judge(string(data)).messages) > 0 {
			inCluster = append(inCluster, about.String())
		}
	}
	if config := s.program.Scenario.Scheduler; config != nil {
		for _, part := range s.program.Config.Unsimulated() {
			show(subject{kind: "the scheduler", place: place{pos: config.Pos}, live: config.Live, annotations: [3]map[string]string{config.Typed.GetAnnotations()}}, feature("", "%s", part))
		}
	}
	for _, v := range s.workloads() {
		s.podFeatures(v)
	}
	for _, w := range s.st.AllWorkloads() {
		if w.Parent == cluster.NoWorkload {
			for _, sentence := range s.world.Autoscalers.Unsimulated(s.st, w.Object) {
				show(workloadSubject(w), foreignFact{Feature: sentence})
			}
		}
	}
	for _, kind := range s.st.ObjectKinds() {
		read := foreignReader(kind)
		for _, o := range s.st.Objects(kind) {
			for _, fact := range s.foreignFacts(o, read) {
				show(objectSubject(o).at(fact.field), fact)
			}
			for _, sentence := range s.world.Autoscalers.Unsimulated(s.st, o) {
				show(objectSubject(o), foreignFact{Feature: sentence})
			}
		}
	}
	if inCluster = slices.Compact(inCluster); len(inCluster) > 0 {
		s.note("the cluster holds what is not simulated: " + words.Some(inCluster, linesOfDetail))
	}
}

func (s *survey) foreignFacts(o *api.Object, read func(*api.Object) []foreignFact) []foreignFact {
	facts, known := s.cache.foreign[o]
	if !known && read != nil {
		if s.cache.foreign == nil {
			s.cache.foreign = map[*api.Object][]foreignFact{}
		}
		facts = read(o)
		s.cache.foreign[o] = facts
	}
	return facts
}

// foreignReader is nil for the kinds of Kubernetes that are simulated in full, or have no bearing on scheduling.
func foreignReader(kind schema.GroupKind) func(*api.Object) []foreignFact {
	switch {
	case kind == cluster.Quotas:
		return quotaFeatures
	case kind == cluster.Namespaces:
		return namespaceFeatures
	case kind == cluster.PriorityClasses, kind == cluster.VPAs:
		return nil
	case slices.Contains([]string{admissionv1.GroupName, "resource.k8s.io", "scheduling.k8s.io"}, kind.Group), kind.Kind == "Binding", !isBuiltIn(kind):
		return describeForeign
	}
	return nil
}

func describeForeign(o *api.Object) []foreignFact {
	fact := foreignFact{Group: o.Group, Kind: o.Kind}
	if o.Group == admissionv1.GroupName {
		fact.Intercepts = intercepted(o.Raw)
		return []foreignFact{fact}
	}
	var object struct{ Spec map[string]any }
	// An object whose spec is no map has no fields to find.
	_ = json.Unmarshal(o.Raw, &object)
	found := map[string]bool{}
	findPodFields(object.Spec, found)
	fact.Fields = slices.Sorted(maps.Keys(found))
	return []foreignFact{fact}
}

// findPodFields looks through a custom resource for the marks of a pod, with the types that they have there.
func findPodFields(value any, found map[string]bool) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			findPodFields(item, found)
		}
	case map[string]any:
		for key, field := range value {
			_, isList := field.([]any)
			_, isNumber := field.(float64)
			if isList && slices.Contains([]string{"containers", "tolerations", "topologySpreadConstraints"}, key) ||
				isNumber && key == "replicas" || key == "podAntiAffinity" || key == "priorityClassName" {
				found[key] = true
			}
			findPodFields(field, found)
		}
	}
}

func intercepted(raw []byte) []string {
	var object struct {
		Webhooks []struct {
			Rules []admissionv1.RuleWithOperations
		}
		Spec struct {
			MatchConstraints struct {
				ResourceRules []admissionv1.RuleWithOperations
			}
		}
	}
	if err := json.Unmarshal(raw, &object); err != nil {
		return []string{"*"}
	}
	rules := object.Spec.MatchConstraints.ResourceRules
	for _, webhook := range object.Webhooks {
		rules = append(rules, webhook.Rules...)
	}
	var resources []string
	for _, rule := range rules {
		if slices.ContainsFunc(rule.APIGroups, func(group string) bool { return slices.Contains([]string{"", "*", "apps", "batch"}, group) }) {
			resources = append(resources, rule.Resources...)
		}
	}
	return resources
}

// quotaFeatures names the counts that would keep a workload, and so its pods, from being made.
func quotaFeatures(o *api.Object) []foreignFact {
	var facts []foreignFact
	for _, name := range slices.Sorted(maps.Keys(o.Typed.(*corev1.ResourceQuota).Spec.Hard)) {
		if text := string(name); strings.HasSuffix(text, ".apps") || strings.HasSuffix(text, ".batch") || strings.HasSuffix(text, "replicationcontrollers") {
			facts = append(facts, feature("spec.hard["+text+"]", "its limit on %s", name))
		}
	}
	return facts
}

func namespaceFeatures(o *api.Object) []foreignFact {
	var facts []foreignFact
	for _, key := range []string{"scheduler.alpha.kubernetes.io/node-selector", "scheduler.alpha.kubernetes.io/defaultTolerations", "openshift.io/node-selector"} {
		if o.Typed.GetAnnotations()[key] != "" {
			facts = append(facts, feature("metadata.annotations["+key+"]", "the annotation %s", key))
		}
	}
	if injectsSidecar(o.Typed.GetLabels()) || injectsSidecar(o.Typed.GetAnnotations()) {
		facts = append(facts, feature("metadata", sidecarInjection))
	}
	return facts
}

const sidecarInjection = "the injection of a service mesh's sidecar"

func injectsSidecar(metadata map[string]string) bool {
	return metadata["istio-injection"] == "enabled" || metadata["sidecar.istio.io/inject"] == "true" || metadata["linkerd.io/inject"] == "enabled"
}

// groupKeys are the labels and annotations that put a pod or a Job in a gang or a queue.
var groupKeys = []string{"scheduling.x-k8s.io/pod-group", "scheduling.k8s.io/group-name", "kueue.x-k8s.io/queue-name"}

func (s *survey) podFeatures(v *workloadView) {
	show := func(field, format string, args ...any) { s.show(v.field("%s", field), feature("", format, args...)) }
	spec := &v.admitted.Spec
	if !s.program.Config.Handles(spec.SchedulerName) {
		show("schedulerName", "the scheduler %q, which no profile names,", spec.SchedulerName)
	}
	if len(spec.ResourceClaims) > 0 {
		show("resourceClaims", "dynamic resource allocation (resourceClaims)")
	}
	if spec.SchedulingGroup != nil {
		show("schedulingGroup", "its pod group (schedulingGroup)")
	}
	for _, key := range groupKeys {
		if v.admitted.Labels[key]+v.admitted.Annotations[key]+v.Typed.GetLabels()[key] != "" {
			s.show(v.about, feature("", "its pod group or queue (%s)", key))
		}
	}
	if !v.Live && len(s.program.Scenario.Mutations) == 0 && (injectsSidecar(v.admitted.Labels) || injectsSidecar(v.admitted.Annotations)) {
		s.show(v.about, feature("", sidecarInjection))
	}
	if job, ok := v.Typed.(*batchv1.Job); ok && job.Spec.BackoffLimitPerIndex != nil {
		s.show(v.about.at("spec.backoffLimitPerIndex"), feature("", "the failure of one index (backoffLimitPerIndex)"))
	}
	if job, ok := v.Typed.(*batchv1.Job); ok && ptr.Deref(job.Spec.ManagedBy, batchv1.JobControllerName) != batchv1.JobControllerName {
		s.show(v.about.at("spec.managedBy"), feature("", "the Job controller %q", *job.Spec.ManagedBy))
	}
}
