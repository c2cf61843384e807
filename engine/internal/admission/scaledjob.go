package admission

import (
	"encoding/json"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/api"
)

var scaledJobs = schema.GroupKind{Group: "keda.sh", Kind: "ScaledJob"}

// IsScaledJob reports whether a prepared object is KEDA's ScaledJob, which acts as a CronJob with no schedule.
func IsScaledJob(o *api.Object) bool {
	typed, isCronJob := o.Typed.(*batchv1.CronJob)
	return isCronJob && o.GroupKind() == scaledJobs && typed.Spec.JobTemplate.Spec.Template.Labels[scaledJobLabel] != ""
}

const scaledJobLabel = "scaledjob.keda.sh/name"

// convertScaledJob follows generateJobs in KEDA's pkg/scaling/executor/scale_jobs.go. It gives nil
// for an object with a stand-in, and for one whose Job it cannot read.
func convertScaledJob(o *api.Object, meta *metav1.PartialObjectMetadata) *batchv1.CronJob {
	var written struct {
		Spec struct {
			Job *batchv1.JobSpec `json:"jobTargetRef"`
		}
	}
	if o.GroupKind() != scaledJobs || o.HasStandIn() || json.Unmarshal(o.Raw, &written) != nil || written.Spec.Job == nil {
		return nil
	}
	job := written.Spec.Job
	setIfZero(&job.Template.Spec.RestartPolicy, corev1.RestartPolicyOnFailure)
	metav1.SetMetaDataLabel(&job.Template.ObjectMeta, scaledJobLabel, o.Name)
	return &batchv1.CronJob{TypeMeta: meta.TypeMeta, ObjectMeta: meta.ObjectMeta, Spec: batchv1.CronJobSpec{
		Schedule: "@daily", JobTemplate: batchv1.JobTemplateSpec{Spec: *job},
	}}
}
