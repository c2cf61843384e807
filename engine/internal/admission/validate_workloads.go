package admission

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

var (
	templatePath       = specPath.Child("template")
	updateStrategyPath = specPath.Child("updateStrategy")
)

// longRunning checks the selector and template of a workload whose pods never finish.
func (v *validator) longRunning(selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	at := selectorPath
	v.requiredIf(selector == nil, at, "")
	if selector != nil {
		before := len(v.errs)
		v.selector(selector, at)
		wellFormed := len(v.errs) == before
		v.invalidIf(len(selector.MatchLabels)+len(selector.MatchExpressions) == 0, at, selector, "empty selector is invalid")
		if wellFormed {
			v.invalidIf(!cluster.ParseSelector(selector).Matches(labels.Set(template.Labels)), templatePath.Child("metadata.labels"), template.Labels,
				"`selector` does not match template `labels`")
		}
	}
	v.podTemplate(template, templatePath)
	oneOf(v, &template.Spec.RestartPolicy, templatePath.Child("spec.restartPolicy"), corev1.RestartPolicyAlways)
	v.forbiddenIf(template.Spec.ActiveDeadlineSeconds != nil, templatePath.Child("spec.activeDeadlineSeconds"),
		"activeDeadlineSeconds is not supported for pods that keep running")
}

func (v *validator) counts(replicas *int32, minReadySeconds int32) {
	v.nonNegative(replicas, specPath.Child("replicas"))
	v.nonNegative(&minReadySeconds, specPath.Child("minReadySeconds"))
}

func (v *validator) replicaSet(rs *appsv1.ReplicaSet) {
	v.counts(rs.Spec.Replicas, rs.Spec.MinReadySeconds)
	v.longRunning(rs.Spec.Selector, &rs.Spec.Template)
}

func (v *validator) deployment(d *appsv1.Deployment, ownsTemplate bool) {
	spec, path := &d.Spec, specPath.Child("strategy")
	v.counts(spec.Replicas, spec.MinReadySeconds)
	if ownsTemplate {
		v.longRunning(spec.Selector, &spec.Template)
	}
	v.nonNegative(spec.RevisionHistoryLimit, specPath.Child("revisionHistoryLimit"))
	v.invalidIf(*spec.ProgressDeadlineSeconds <= spec.MinReadySeconds, specPath.Child("progressDeadlineSeconds"),
		*spec.ProgressDeadlineSeconds, "must be greater than minReadySeconds")
	oneOf(v, &spec.Strategy.Type, path.Child("type"), appsv1.RecreateDeploymentStrategyType, appsv1.RollingUpdateDeploymentStrategyType)
	if rolling := spec.Strategy.RollingUpdate; rolling != nil {
		path = path.Child("rollingUpdate")
		if spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType {
			v.add(field.Forbidden(path.field(), "may not be specified when strategy `type` is 'Recreate'"))
			return
		}
		noSurge := v.countOrPercent(rolling.MaxSurge, path.Child("maxSurge"), false)
		noneUnavailable := v.countOrPercent(rolling.MaxUnavailable, path.Child("maxUnavailable"), true)
		v.invalidIf(noSurge && noneUnavailable, path.Child("maxUnavailable"), rolling.MaxUnavailable, "may not be 0 when `maxSurge` is 0")
	}
}

func (v *validator) statefulSet(s *appsv1.StatefulSet) {
	spec := &s.Spec
	v.counts(spec.Replicas, spec.MinReadySeconds)
	v.longRunning(spec.Selector, &spec.Template)
	oneOf(v, &spec.PodManagementPolicy, specPath.Child("podManagementPolicy"), appsv1.OrderedReadyPodManagement, appsv1.ParallelPodManagement)
	oneOf(v, &spec.UpdateStrategy.Type, updateStrategyPath.Child("type"), appsv1.RollingUpdateStatefulSetStrategyType, appsv1.OnDeleteStatefulSetStrategyType)
	if rolling := spec.UpdateStrategy.RollingUpdate; rolling != nil {
		at := updateStrategyPath.Child("rollingUpdate")
		v.forbiddenIf(spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType, at, "only allowed for updateStrategy 'RollingUpdate'")
		v.nonNegative(rolling.Partition, at.Child("partition"))
		if most := rolling.MaxUnavailable; most != nil {
			v.invalidIf(v.countOrPercent(most, at.Child("maxUnavailable"), true), at.Child("maxUnavailable"), most, "cannot be 0")
		}
	}
	if spec.Ordinals != nil {
		v.nonNegative(&spec.Ordinals.Start, specPath.Child("ordinals.start"))
	}
	retention, at := spec.PersistentVolumeClaimRetentionPolicy, specPath.Child("persistentVolumeClaimRetentionPolicy")
	oneOf(v, &retention.WhenDeleted, at.Child("whenDeleted"), "Retain", "Delete")
	oneOf(v, &retention.WhenScaled, at.Child("whenScaled"), "Retain", "Delete")
	for i := range spec.VolumeClaimTemplates {
		v.claim(&spec.VolumeClaimTemplates[i].Spec, specPath.Child("volumeClaimTemplates").Index(i).Child("spec"))
	}
}

func (v *validator) daemonSet(d *appsv1.DaemonSet) {
	strategy := &d.Spec.UpdateStrategy
	v.counts(nil, d.Spec.MinReadySeconds)
	v.longRunning(d.Spec.Selector, &d.Spec.Template)
	oneOf(v, &strategy.Type, updateStrategyPath.Child("type"), appsv1.RollingUpdateDaemonSetStrategyType, appsv1.OnDeleteDaemonSetStrategyType)
	if strategy.Type == appsv1.RollingUpdateDaemonSetStrategyType {
		rolling, at := strategy.RollingUpdate, updateStrategyPath.Child("rollingUpdate")
		noSurge := v.countOrPercent(rolling.MaxSurge, at.Child("maxSurge"), true)
		noneUnavailable := v.countOrPercent(rolling.MaxUnavailable, at.Child("maxUnavailable"), true)
		v.invalidIf(!noSurge && !noneUnavailable, at.Child("maxSurge"), rolling.MaxSurge, "may not be set when maxUnavailable is non-zero")
		v.requiredIf(noSurge && noneUnavailable, at.Child("maxUnavailable"), "cannot be 0 when maxSurge is 0")
	}
}

func (v *validator) job(spec *batchv1.JobSpec, path *fieldPath) {
	v.nonNegative(spec.Parallelism, path.Child("parallelism"))
	v.nonNegative(spec.Completions, path.Child("completions"))
	v.nonNegative(spec.BackoffLimit, path.Child("backoffLimit"))
	if seconds := spec.ActiveDeadlineSeconds; seconds != nil {
		v.invalidIf(*seconds < 0, path.Child("activeDeadlineSeconds"), *seconds, "must be greater than or equal to 0")
	}
	oneOf(v, spec.CompletionMode, path.Child("completionMode"), batchv1.NonIndexedCompletion, batchv1.IndexedCompletion)
	oneOf(v, spec.PodReplacementPolicy, path.Child("podReplacementPolicy"), batchv1.Failed, batchv1.TerminatingOrFailed)
	v.requiredIf(*spec.CompletionMode == batchv1.IndexedCompletion && spec.Completions == nil, path.Child("completions"), "when completion mode is Indexed")
	v.podTemplate(&spec.Template, path.Child("template"))
	v.requiredIf(spec.Template.Spec.RestartPolicy == corev1.RestartPolicyAlways, path.Child("template.spec.restartPolicy"),
		`valid values: "OnFailure", "Never"`)
}

func (v *validator) cronJob(c *batchv1.CronJob) {
	v.requiredIf(c.Spec.Schedule == "", specPath.Child("schedule"), "")
	v.schedule(&c.Spec)
	v.invalidIf(len(c.Name) > 52 && c.Kind != scaledJobs.Kind, metadataPath.Child("name"), c.Name, "must be no more than 52 characters")
	oneOf(v, &c.Spec.ConcurrencyPolicy, specPath.Child("concurrencyPolicy"), batchv1.AllowConcurrent, batchv1.ForbidConcurrent, batchv1.ReplaceConcurrent)
	path := specPath.Child("jobTemplate.spec")
	if c.Kind == scaledJobs.Kind {
		path = specPath.Child("jobTargetRef")
	}
	v.job(&c.Spec.JobTemplate.Spec, path)
}
