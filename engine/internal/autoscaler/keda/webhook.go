package keda

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

const (
	longestName        = 63
	transferAnnotation = "scaledobject.keda.sh/transfer-hpa-ownership"
	ownershipOptOut    = "validations.keda.sh/hpa-ownership"
)

type refusals struct {
	object *api.Object
	errs   diag.List
}

func (r *refusals) addf(field, format string, args ...any) {
	r.errs.Addf(r.object.Locate(field), "KEDA refuses the %s %q: %s", r.object.Kind, r.object.Name, fmt.Sprintf(format, args...))
}

// Validate implements autoscaler.Validator. It is the part of apis/keda/v1alpha1/scaledobject_webhook.go
// that needs no cluster.
func (*Loop) Validate(o *api.Object) diag.List {
	if !isSimulated(o) || o.Live {
		return nil
	}
	r := refusals{object: o}
	s, err := decode(o)
	if err != nil {
		field, problem := api.Mistyped[document](o)
		r.addf(field, "%s: %s", field, problem)
		return r.errs
	}
	for _, field := range unknownFields(o) {
		r.unknown(field)
	}
	if len(r.errs) == 0 {
		r.counts(s)
		r.triggers(s)
		if o.GroupKind() == ScaledObjects {
			r.scaledObject(s)
		}
	}
	return r.errs
}

// counts refuses those below zero. Older definitions of the kinds allow a zero for each.
func (r *refusals) counts(s *Spec) {
	counts := map[string]*int32{
		"pollingInterval": s.PollingInterval, "cooldownPeriod": s.CooldownPeriod, "initialCooldownPeriod": &s.InitialCooldownPeriod,
		"minReplicaCount": s.MinReplicaCount, "maxReplicaCount": s.MaxReplicaCount,
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if n := counts[name]; n != nil && *n < 0 {
			r.addf("spec."+name, "%s cannot be negative", name)
		}
	}
}

// unknown refuses a typo, and any field that a type of Kubernetes lacks. Others may be of a newer KEDA.
func (r *refusals) unknown(field api.UnknownField) {
	if meant := diag.Misspelt(field.Name, field.Siblings); meant != "" {
		r.addf(field.Path, "unknown field %s; did you mean %q?", field.Path, meant)
	} else if strings.HasPrefix(field.Path, "spec.jobTargetRef.") || strings.Contains(field.Path, "Config.behavior.") {
		r.addf(field.Path, "unknown field %s", field.Path)
	}
}

// triggers is ValidateTriggers in scaletriggers_types.go.
func (r *refusals) triggers(s *Spec) {
	if len(s.Triggers) == 0 {
		r.addf("spec.triggers", "it has no triggers")
	}
	for i := range s.Triggers {
		t, field := &s.Triggers[i], fmt.Sprintf("spec.triggers[%d]", i)
		if t.UseCachedMetrics && (t.isResource() || t.Type == cronType) {
			r.addf(field+".useCachedMetrics", "a %s trigger cannot have useCachedMetrics", t.Type)
		}
		if t.Name != "" && slices.ContainsFunc(s.Triggers[:i], func(other trigger) bool { return other.Name == t.Name }) {
			r.addf(field+".name", "two triggers are named %q", t.Name)
		}
	}
}

func (r *refusals) scaledObject(s *Spec) {
	if s.ScaleTargetRef.Name == "" {
		r.addf("spec.scaleTargetRef", "scaleTargetRef has no name")
	}
	if len(s.object.Name) > longestName || len(s.hpaName()) > longestName {
		r.addf("metadata.name", "its name, and that of its HPA %s, may have at most %d characters", s.hpaName(), longestName)
	}
	// CheckReplicaCountBoundsAreValid takes a written 0 for the HPA's 1.
	least := int32(0)
	if s.MinReplicaCount != nil {
		least = max(1, *s.MinReplicaCount)
	}
	if least > s.maxReplicas() {
		r.addf("spec.minReplicaCount", "minReplicaCount %d is above maxReplicaCount %d", least, s.maxReplicas())
	}
	if idle := s.IdleReplicaCount; idle != nil && (*idle >= least || *idle < 0) {
		r.addf("spec.idleReplicaCount", "idleReplicaCount %d must be from 0 up, and less than minReplicaCount %d", *idle, least)
	}
	if text, fixed := s.pausedReplicas(); fixed {
		if _, err := strconv.ParseUint(text, 10, 31); err != nil {
			r.addf("metadata.annotations", "paused-replicas must be a count, not %q", text)
		}
	}
	if f := s.Fallback; f != nil && (min(f.FailureThreshold, f.Replicas) < 0 || s.onlyResources()) {
		r.addf("spec.fallback", "fallback needs counts from 0 up, and a trigger other than cpu and memory")
	}
	if s.onlyResources() && s.minReplicas() == 0 && s.targetIsBuiltIn() {
		r.addf("spec.minReplicaCount", "with only cpu and memory triggers it cannot scale from zero; set minReplicaCount to 1 or more")
	}
}

func (s *Spec) onlyResources() bool {
	return len(s.Triggers) > 0 && !slices.ContainsFunc(s.Triggers, func(t trigger) bool { return !t.isResource() })
}

// targetIsBuiltIn reports whether the webhook knows how to read the target's pods.
func (s *Spec) targetIsBuiltIn() bool {
	return s.ScaleTargetRef.APIVersion == "apps/v1" && (s.ScaleTargetRef.Kind == "Deployment" || s.ScaleTargetRef.Kind == "StatefulSet")
}

// Admit implements autoscaler.Admitter. It is the rest of the webhook.
func (l *Loop) Admit(o *api.Object) diag.List {
	s, st := l.parse(o), l.host.State()
	if s == nil || o.Live || o.GroupKind() != ScaledObjects {
		return nil
	}
	r := refusals{object: o}
	for _, other := range st.ObjectsIn(ScaledObjects, o.Namespace) {
		switch rival := l.parse(other); {
		case rival == nil || other.Name == o.Name:
		case rival.ScaleTargetRef == s.ScaleTargetRef:
			r.addf("spec.scaleTargetRef", "the ScaledObject %q already manages its target", other.Name)
		case rival.hpaName() == s.hpaName():
			r.addf("spec.advanced", "the ScaledObject %q already manages the HPA %s", other.Name, s.hpaName())
		}
	}
	for _, hpa := range st.ObjectsIn(cluster.HPAs, o.Namespace) {
		if s.clashesWith(hpa) {
			r.addf("spec.scaleTargetRef", "the HPA %q already manages its target; delete that in an earlier change, or take it over with the annotation %s", hpa.Name, transferAnnotation)
		}
	}
	if target, _ := autoscaler.ScaleTarget(st, o.Namespace, &s.ScaleTargetRef); target != cluster.NoWorkload && s.targetIsBuiltIn() {
		r.requests(st, s, &st.Workloads[target].PodTemplate.Spec)
	}
	return r.errs
}

// clashesWith is verifyHpas. The HPAs of other ScaledObjects are left to the check of those.
func (s *Spec) clashesWith(hpa *api.Object) bool {
	ref := hpa.Typed.(*autoscalingv2.HorizontalPodAutoscaler).Spec.ScaleTargetRef
	owner, _ := hpa.Controller()
	return ref.Kind == s.ScaleTargetRef.Kind && ref.Name == s.ScaleTargetRef.Name &&
		hpa.Typed.GetLabels()[managedByLabel] != operatorName && owner != s.object.Key &&
		hpa.Typed.GetAnnotations()[ownershipOptOut] != "false" &&
		(s.object.Typed.GetAnnotations()[transferAnnotation] != "true" || s.Advanced.HPA.Name != hpa.Name)
}

// requests is verifyCPUMemoryScalers.
func (r *refusals) requests(st *cluster.State, s *Spec, pod *corev1.PodSpec) {
	for i := range s.Triggers {
		t, name := &s.Triggers[i], corev1.ResourceName(s.Triggers[i].Type)
		if !t.isResource() || hasDefault(st, s.object.Namespace, name) {
			continue
		}
		for j := range pod.Containers {
			c := &pod.Containers[j]
			if cmp.Or(t.Metadata["containerName"], c.Name) == c.Name && !hasAmount(name, c.Resources.Requests, c.Resources.Limits) {
				r.addf(fmt.Sprintf("spec.triggers[%d]", i), "it has a %s trigger, but the container %s requests no %[1]s", name, c.Name)
			}
		}
	}
}

func hasDefault(st *cluster.State, namespace string, name corev1.ResourceName) bool {
	return slices.ContainsFunc(st.ObjectsIn(cluster.LimitRanges, namespace), func(o *api.Object) bool {
		return slices.ContainsFunc(o.Typed.(*corev1.LimitRange).Spec.Limits, func(item corev1.LimitRangeItem) bool {
			return item.Type == corev1.LimitTypeContainer && hasAmount(name, item.DefaultRequest, item.Default)
		})
	})
}

func hasAmount(name corev1.ResourceName, lists ...corev1.ResourceList) bool {
	return slices.ContainsFunc(lists, func(list corev1.ResourceList) bool { return !list.Name(name, resource.DecimalSI).IsZero() })
}
