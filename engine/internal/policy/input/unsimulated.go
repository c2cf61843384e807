package input

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/api/argo"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/dra"
	"github.com/schedtest/sched-test/engine/internal/kinds"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

// feature is a setting of a simulated kind that the simulator does not follow.
type feature struct {
	Message string `json:"msg"`
	Field   string `json:"field"`
}

type features []feature

func (f *features) addf(field, format string, args ...any) {
	*f = append(*f, feature{fmt.Sprintf(format+" is not simulated", args...), field})
}

// isOpaque is false for the kinds that are simulated, and for those of Kubernetes that have no bearing on scheduling.
func isOpaque(kind schema.GroupKind) bool {
	if kind == cluster.PriorityClasses || kind == cluster.VPAs {
		return false
	}
	return !kinds.BuiltIn(kind.Group, kind.Kind) || kind.Kind == "Binding" || slices.Contains([]string{admissionv1.GroupName, "resource.k8s.io", "scheduling.k8s.io"}, kind.Group)
}

func (s *Step) autoscalerFeatures(o *api.Object) (found features) {
	for _, sentence := range s.world.Autoscalers.Unsimulated(s.st, o) {
		found = append(found, feature{Message: sentence})
	}
	return found
}

func (f *schedulerFacts) unsimulated() (found features) {
	for _, part := range f.step.program.Config.Unsimulated() {
		found.addf("", "%s", part)
	}
	return found
}

func (r *resourceFacts) unsimulated() features {
	found := r.step.autoscalerFeatures(r.object)
	if part, field := dra.Unsimulated(r.step.st, r.object); part != "" {
		found.addf(field, "%s", part)
	}
	expansions := r.step.program.Expansions
	for _, sentence := range expansions.Of(r.object).Unsimulated {
		found = append(found, feature{Message: sentence})
	}
	switch typed := r.object.Typed.(type) {
	case *autoscalingv2.HorizontalPodAutoscaler:
		if target := r.step.st.Object(targetKey(r.object, &typed.Spec.ScaleTargetRef)); expansions.Of(target).Applies {
			found.addf("spec.scaleTargetRef", "scaling a %s through its operator", target.Kind)
		}
	case *corev1.ResourceQuota:
		// These counts would keep a workload, and so its pods, from being made.
		for _, name := range slices.Sorted(maps.Keys(typed.Spec.Hard)) {
			if text := string(name); strings.HasSuffix(text, ".apps") || strings.HasSuffix(text, ".batch") || strings.HasSuffix(text, "replicationcontrollers") {
				found.addf("spec.hard["+text+"]", "its limit on %s", name)
			}
		}
	case *corev1.Namespace:
		for _, key := range []string{"scheduler.alpha.kubernetes.io/node-selector", "scheduler.alpha.kubernetes.io/defaultTolerations", "openshift.io/node-selector"} {
			if typed.Annotations[key] != "" {
				found.addf("metadata.annotations["+key+"]", "the annotation %s", key)
			}
		}
		if injectsSidecar(typed.Labels) || injectsSidecar(typed.Annotations) || namesIstioRevision(typed.Labels) {
			found.addf("metadata", sidecarInjection)
		}
	}
	return found
}

const sidecarInjection = "the injection of a service mesh's sidecar"

func injectsSidecar(metadata map[string]string) bool {
	return metadata["istio-injection"] == "enabled" || metadata["sidecar.istio.io/inject"] == "true" || metadata["linkerd.io/inject"] == "enabled"
}

// namesIstioRevision follows the namespaceSelector of Istio's webhook rev.namespace.sidecar-injector.istio.io.
func namesIstioRevision(namespaceLabels map[string]string) bool {
	_, overridden := namespaceLabels["istio-injection"]
	return namespaceLabels["istio.io/rev"] != "" && !overridden
}

// groupKeys are the labels and annotations that put a pod or a Job in a gang or a queue.
var groupKeys = []string{"scheduling.x-k8s.io/pod-group", "scheduling.k8s.io/group-name", "kueue.x-k8s.io/queue-name"}

func (w *workload) unsimulated() features {
	program := w.step.program
	found := w.step.autoscalerFeatures(w.Object)
	// A check leaves the cluster's own pods where they are, however they got there.
	if w.Live && w.step.onlyUnderTest {
		return found
	}
	pod := w.admitted()
	if !program.Config.Handles(pod.Spec.SchedulerName) {
		found.addf(w.field("schedulerName"), "the scheduler %q, which no profile names,", pod.Spec.SchedulerName)
	}
	if part := dra.UnsimulatedUse(w.step.st, pod); part != "" {
		found.addf(w.field("resourceClaims"), "%s", part)
	}
	if pod.Spec.SchedulingGroup != nil {
		found.addf(w.field("schedulingGroup"), "its pod group (schedulingGroup)")
	}
	for _, key := range groupKeys {
		if pod.Labels[key]+pod.Annotations[key]+w.Typed.GetLabels()[key] != "" {
			found.addf("", "its pod group or queue (%s)", key)
		}
	}
	if !w.Live && len(program.Scenario.Mutations) == 0 && (injectsSidecar(pod.Labels) || injectsSidecar(pod.Annotations)) {
		found.addf("", sidecarInjection)
	}
	for _, part := range argo.Unsimulated(w.Object) {
		found = append(found, feature(part))
	}
	// A check fails a rollout that passes its deadline, whatever comes after.
	if w.Argo != nil && w.Argo.Spec.ProgressDeadlineAbort && !w.step.onlyUnderTest && mayRollFor(program.Scenario, w.Argo.Spec.ProgressDeadline()) {
		found.addf("spec.progressDeadlineAbort", "the abort at its progress deadline")
	}
	if job, ok := w.Typed.(*batchv1.Job); ok {
		if job.Spec.BackoffLimitPerIndex != nil {
			found.addf("spec.backoffLimitPerIndex", "the failure of one index (backoffLimitPerIndex)")
		}
		if manager := ptr.Deref(job.Spec.ManagedBy, batchv1.JobControllerName); manager != batchv1.JobControllerName {
			found.addf("spec.managedBy", "the Job controller %q", manager)
		}
	}
	return found
}

// mayRollFor reports whether more than some time may pass after a step that may begin a rollout.
func mayRollFor(sc *scenario.Scenario, d time.Duration) bool {
	rolls := false
	for _, f := range sc.Footprints() {
		if rolls = rolls || f.MayRoll; rolls {
			if d -= f.Duration; d < 0 || f.Drains && len(sc.Timing) > 0 {
				return true
			}
		}
	}
	return false
}
