package admission

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

func (u *update) statefulSet(was, now *appsv1.StatefulSetSpec) {
	u.immutable(was.Selector, now.Selector, selectorPath)
	u.immutable(was.ServiceName, now.ServiceName, specPath.Child("serviceName"))
	u.immutable(was.PodManagementPolicy, now.PodManagementPolicy, specPath.Child("podManagementPolicy"))
	u.immutable(u.claimTemplates(was), u.claimTemplates(now), specPath.Child("volumeClaimTemplates"))
}

// claimTemplates leaves out what the server fills in, and what a snapshot drops.
func (u *update) claimTemplates(set *appsv1.StatefulSetSpec) (claims []corev1.PersistentVolumeClaimTemplate) {
	for _, claim := range set.VolumeClaimTemplates {
		meta := metav1.ObjectMeta{Name: claim.Name, Labels: claim.Labels}
		if !u.partial {
			meta.Annotations = claim.Annotations
		}
		claims = append(claims, corev1.PersistentVolumeClaimTemplate{ObjectMeta: meta, Spec: claim.Spec})
	}
	return claims
}

func (u *update) job(version kubeversion.Version, was, now *batchv1.JobSpec) {
	if *now.CompletionMode == batchv1.IndexedCompletion {
		u.invalidIf(!same(was.Completions, now.Completions) && !same(now.Completions, now.Parallelism),
			specPath.Child("completions"), now.Completions, "can only be modified in tandem with spec.parallelism")
	} else {
		u.immutableIf(now.Completions != nil, was.Completions, now.Completions, specPath.Child("completions"))
	}
	u.immutableIf(now.Selector != nil, was.Selector, now.Selector, selectorPath)
	u.immutable(was.CompletionMode, now.CompletionMode, specPath.Child("completionMode"))
	u.immutable(was.PodFailurePolicy, now.PodFailurePolicy, specPath.Child("podFailurePolicy"))
	u.immutable(was.BackoffLimitPerIndex, now.BackoffLimitPerIndex, specPath.Child("backoffLimitPerIndex"))
	u.immutable(was.SuccessPolicy, now.SuccessPolicy, specPath.Child("successPolicy"))
	u.immutableIf(!u.keeps(was.ManagedBy, now.ManagedBy), was.ManagedBy, now.ManagedBy, specPath.Child("managedBy"))
	switch {
	case !*was.Suspend:
		u.immutable(TemplateDigest(&was.Template), TemplateDigest(&now.Template), templatePath)
	case !u.partial:
		u.immutable(fixedWhileSuspended(version, &was.Template.Spec), fixedWhileSuspended(version, &now.Template.Spec), templatePath.Child("spec"))
	}
}

// fixedWhileSuspended is a Job's pod without the resources and the placement, which a queue may set.
func fixedWhileSuspended(version kubeversion.Version, spec *corev1.PodSpec) *corev1.PodSpec {
	spec = withoutNodeSelection(spec)
	spec.Tolerations, spec.SchedulingGates = nil, nil
	if version.Has(kubeversion.MutableSuspendedJobs) {
		for c := range Containers(spec) {
			c.Resources = corev1.ResourceRequirements{}
		}
	}
	return spec
}

func withoutNodeSelection(spec *corev1.PodSpec) *corev1.PodSpec {
	spec = spec.DeepCopy()
	spec.NodeSelector = nil
	setIfNil(&spec.Affinity, corev1.Affinity{}).NodeAffinity = nil
	return spec
}

func (u *update) pod(old, updated *corev1.Pod) {
	was, now := &old.Spec, &updated.Spec
	fixed := func(name string, was, now any) {
		u.forbiddenIf(!u.keeps(was, now), specPath.Child(name), "pod updates may not change this field; delete the pod first")
	}
	before := len(u.errs)
	fixed("containers", resourcesByContainer(was), resourcesByContainer(now))
	fixed("resources", was.Resources, now.Resources)
	fixed("priorityClassName", was.PriorityClassName, now.PriorityClassName)
	fixed("schedulerName", was.SchedulerName, now.SchedulerName)
	fixed("topologySpreadConstraints", was.TopologySpreadConstraints, now.TopologySpreadConstraints)
	if len(was.SchedulingGates) == 0 {
		fixed("nodeSelector", was.NodeSelector, now.NodeSelector)
		fixed("affinity", was.Affinity, now.Affinity)
	}
	// A live pod has been through webhooks, so the rest of it may differ from any manifest.
	if u.live || len(u.errs) > before {
		return
	}
	u.podOnlyNarrows(was, now)
	u.forbiddenIf(!same(fixedInPod(was), fixedInPod(now)), specPath,
		"pod updates may not change fields other than images, activeDeadlineSeconds, tolerations and scheduling gates; delete the pod first")
}

func resourcesByContainer(spec *corev1.PodSpec) map[string]corev1.ResourceRequirements {
	byName := map[string]corev1.ResourceRequirements{}
	for c := range Containers(spec) {
		byName[c.Name] = c.Resources
	}
	return byName
}

// fixedInPod is a pod without the fields that an update may change.
func fixedInPod(spec *corev1.PodSpec) *corev1.PodSpec {
	spec = withoutNodeSelection(spec)
	spec.Tolerations, spec.SchedulingGates, spec.ActiveDeadlineSeconds = nil, nil, nil
	for c := range Containers(spec) {
		// The pull policy's default follows the image's tag, and an apply keeps the first default.
		if c.ImagePullPolicy == pullPolicy(c.Image) {
			c.ImagePullPolicy = ""
		}
		c.Image = ""
	}
	return spec
}

// podOnlyNarrows checks the fields that may change in one direction alone.
func (u *update) podOnlyNarrows(was, now *corev1.PodSpec) {
	if deadline := was.ActiveDeadlineSeconds; deadline != nil {
		u.forbiddenIf(now.ActiveDeadlineSeconds == nil || *now.ActiveDeadlineSeconds > *deadline,
			specPath.Child("activeDeadlineSeconds"), "must be less than or equal to previous value")
	}
	admitted := corev1.PodSpec{Tolerations: slices.Clone(now.Tolerations)}
	addDefaultTolerations(&admitted)
	for _, toleration := range was.Tolerations {
		kept := slices.ContainsFunc(admitted.Tolerations, func(t corev1.Toleration) bool { return t.MatchToleration(&toleration) })
		u.forbiddenIf(!kept, specPath.Child("tolerations"), "existing toleration can not be modified except its tolerationSeconds")
	}
	for _, gate := range now.SchedulingGates {
		u.forbiddenIf(!slices.Contains(was.SchedulingGates, gate), specPath.Child("schedulingGates"),
			"only deletion is allowed, but found new scheduling gate '"+gate.Name+"'")
	}
	for key, value := range was.NodeSelector {
		kept, has := now.NodeSelector[key]
		u.forbiddenIf(!has || kept != value, specPath.Child("nodeSelector"), "only additions to spec.nodeSelector are allowed (no mutations or deletions)")
	}
	if terms := requiredNodeTerms(was); len(terms) > 0 {
		narrows := func(old, updated corev1.NodeSelectorTerm) bool {
			return startsWith(updated.MatchExpressions, old.MatchExpressions) && startsWith(updated.MatchFields, old.MatchFields)
		}
		u.forbiddenIf(!slices.EqualFunc(terms, requiredNodeTerms(now), narrows), specPath.Child("affinity.nodeAffinity"),
			"only additions to the existing terms are allowed (no mutations or deletions)")
	}
}

func requiredNodeTerms(spec *corev1.PodSpec) []corev1.NodeSelectorTerm {
	if a := spec.Affinity; a != nil && a.NodeAffinity != nil && a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		return a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
	}
	return nil
}

func startsWith(all, prefix []corev1.NodeSelectorRequirement) bool {
	return len(all) >= len(prefix) && same(all[:len(prefix)], prefix)
}
