package admission

import (
	"cmp"
	"encoding/json"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/api/argo"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

// actsAs gives Deployment for Argo's Rollout unasked.
func actsAs(o *api.Object, customKinds map[schema.GroupKind]string) string {
	if kind := customKinds[o.GroupKind()]; kind != "" || o.GroupKind() != argo.Kind {
		return kind
	}
	return "Deployment"
}

type customWorkload struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     CustomSpec        `json:"spec"`
}

// CustomSpec is all that is read of a custom workload: what it borrows from the built-in kinds.
type CustomSpec struct {
	Replicas             *int32                         `json:"replicas,omitempty"`
	Parallelism          *int32                         `json:"parallelism,omitempty"`
	Completions          *int32                         `json:"completions,omitempty"`
	Selector             *metav1.LabelSelector          `json:"selector,omitempty"`
	Template             *corev1.PodTemplateSpec        `json:"template,omitempty"`
	JobTemplate          *batchv1.JobTemplateSpec       `json:"jobTemplate,omitempty"`
	WorkloadRef          workloadRef                    `json:"workloadRef,omitzero"`
	MinReadySeconds      int32                          `json:"minReadySeconds,omitempty"`
	Paused               bool                           `json:"paused,omitempty"`
	Suspend              *bool                          `json:"suspend,omitempty"`
	Schedule             string                         `json:"schedule,omitempty"`
	ServiceName          string                         `json:"serviceName,omitempty"`
	PodManagementPolicy  appsv1.PodManagementPolicyType `json:"podManagementPolicy,omitempty"`
	VolumeClaimTemplates []corev1.PersistentVolumeClaim `json:"volumeClaimTemplates,omitempty"`
	Strategy             customStrategy                 `json:"strategy,omitzero"`
	UpdateStrategy       customStrategy                 `json:"updateStrategy,omitzero"`
}

type workloadRef struct {
	Name string `json:"name"`
}

// customStrategy covers the spellings of Kubernetes, Argo Rollouts and OpenKruise.
type customStrategy struct {
	pace
	Type          string    `json:"type,omitempty"`
	RollingUpdate *pace     `json:"rollingUpdate,omitempty"`
	BlueGreen     *struct{} `json:"blueGreen,omitempty"`
	Canary        *canary   `json:"canary,omitempty"`
}

type canary struct {
	pace
	TrafficRouting     *struct{} `json:"trafficRouting,omitempty"`
	DynamicStableScale bool      `json:"dynamicStableScale,omitempty"`
}

type pace struct {
	MaxSurge       *intstr.IntOrString `json:"maxSurge,omitempty"`
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`
	Partition      *intstr.IntOrString `json:"partition,omitempty"`
}

func (s customStrategy) effectivePace() pace {
	switch {
	case s.BlueGreen != nil, s.Canary != nil && s.Canary.TrafficRouting != nil && !s.Canary.DynamicStableScale:
		// These bring up a whole new set beside the old one.
		return pace{MaxSurge: new(intstr.FromString("100%")), MaxUnavailable: new(intstr.FromInt32(0))}
	case s.Canary != nil:
		return s.Canary.pace
	case s.RollingUpdate != nil:
		return *s.RollingUpdate
	}
	return s.pace
}

// WorkloadRef names the Deployment whose template a Rollout borrows, or is empty.
func WorkloadRef(o *api.Object) string {
	if o.GroupKind() != argo.Kind {
		return ""
	}
	var rollout struct {
		Spec struct{ WorkloadRef workloadRef }
	}
	// Prepare has reported whatever cannot be read.
	_ = json.Unmarshal(o.Raw, &rollout)
	return rollout.Spec.WorkloadRef.Name
}

func convertCustom(o *api.Object, kind string) (metav1.Object, diag.List) {
	if errs := o.CheckTemplate(); len(errs) > 0 {
		return nil, errs
	}
	if _, errs := argo.Parse(o); len(errs) > 0 && !o.Live {
		return nil, errs
	}
	var w customWorkload
	if json.Unmarshal(o.Raw, &w) != nil {
		field, problem := api.Mistyped[customWorkload](o)
		return nil, diag.List{diag.Errorf(o.Locate(field), "%s %q cannot act as a %s: %s: %s", o.Kind, o.Name, kind, field, problem)}
	}
	w.Metadata.Namespace = o.Namespace
	spec := &w.Spec
	if spec.JobTemplate != nil && spec.Template == nil {
		spec.Template = &spec.JobTemplate.Spec.Template
	}
	switch {
	case spec.Template == nil && WorkloadRef(o) == "":
		return nil, diag.List{diag.Errorf(o.Locate("spec"), "%s %q cannot act as a %s: it has no spec.template", o.Kind, o.Name, kind)}
	case spec.Template == nil:
		spec.Template = &corev1.PodTemplateSpec{}
	case spec.Selector == nil:
		if len(spec.Template.Labels) == 0 {
			spec.Template.Labels = map[string]string{"sched-test/workload": o.Name}
		}
		spec.Selector = &metav1.LabelSelector{MatchLabels: spec.Template.Labels}
	}
	switch kind {
	case "Deployment":
		return w.deployment(), nil
	case "StatefulSet":
		return w.statefulSet(), nil
	case "DaemonSet":
		return w.daemonSet(), nil
	case "ReplicaSet":
		return &appsv1.ReplicaSet{TypeMeta: w.TypeMeta, ObjectMeta: w.Metadata, Spec: appsv1.ReplicaSetSpec{
			Replicas: spec.Replicas, Selector: spec.Selector, Template: *spec.Template, MinReadySeconds: spec.MinReadySeconds,
		}}, nil
	case "Job":
		return &batchv1.Job{TypeMeta: w.TypeMeta, ObjectMeta: w.Metadata, Spec: w.jobSpec()}, nil
	case "CronJob":
		return &batchv1.CronJob{TypeMeta: w.TypeMeta, ObjectMeta: w.Metadata, Spec: batchv1.CronJobSpec{
			Schedule: "@daily", JobTemplate: batchv1.JobTemplateSpec{Spec: w.jobSpec()},
		}}, nil
	}
	return nil, diag.List{diag.Errorf(o.Pos, "%s %q cannot act as a %s, which has no pod template", o.Kind, o.Name, kind)}
}

func (w *customWorkload) strategy() customStrategy {
	return cmp.Or(w.Spec.Strategy, w.Spec.UpdateStrategy)
}

func (w *customWorkload) deployment() *appsv1.Deployment {
	d := &appsv1.Deployment{TypeMeta: w.TypeMeta, ObjectMeta: w.Metadata, Spec: appsv1.DeploymentSpec{
		Replicas: w.Spec.Replicas, Selector: w.Spec.Selector, Template: *w.Spec.Template,
		MinReadySeconds: w.Spec.MinReadySeconds, Paused: w.Spec.Paused,
		ProgressDeadlineSeconds: new(max(600, w.Spec.MinReadySeconds+1)),
	}}
	if w.strategy().Type == string(appsv1.RecreateDeploymentStrategyType) {
		d.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
	} else {
		p := w.strategy().effectivePace()
		d.Spec.Strategy.RollingUpdate = &appsv1.RollingUpdateDeployment{MaxSurge: p.MaxSurge, MaxUnavailable: p.MaxUnavailable}
	}
	return d
}

func (w *customWorkload) statefulSet() *appsv1.StatefulSet {
	s := &appsv1.StatefulSet{TypeMeta: w.TypeMeta, ObjectMeta: w.Metadata, Spec: appsv1.StatefulSetSpec{
		Replicas: w.Spec.Replicas, Selector: w.Spec.Selector, Template: *w.Spec.Template, MinReadySeconds: w.Spec.MinReadySeconds,
		ServiceName: w.Spec.ServiceName, PodManagementPolicy: w.Spec.PodManagementPolicy, VolumeClaimTemplates: w.Spec.VolumeClaimTemplates,
	}}
	if w.strategy().Type == string(appsv1.OnDeleteStatefulSetStrategyType) {
		s.Spec.UpdateStrategy.Type = appsv1.OnDeleteStatefulSetStrategyType
		return s
	}
	p := w.strategy().effectivePace()
	s.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{MaxUnavailable: p.MaxUnavailable}
	if p.Partition != nil {
		s.Spec.UpdateStrategy.RollingUpdate.Partition = &p.Partition.IntVal
	}
	return s
}

func (w *customWorkload) daemonSet() *appsv1.DaemonSet {
	d := &appsv1.DaemonSet{TypeMeta: w.TypeMeta, ObjectMeta: w.Metadata, Spec: appsv1.DaemonSetSpec{
		Selector: w.Spec.Selector, Template: *w.Spec.Template, MinReadySeconds: w.Spec.MinReadySeconds,
	}}
	if w.strategy().Type == string(appsv1.OnDeleteDaemonSetStrategyType) {
		d.Spec.UpdateStrategy.Type = appsv1.OnDeleteDaemonSetStrategyType
	} else {
		p := w.strategy().effectivePace()
		d.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateDaemonSet{MaxSurge: p.MaxSurge, MaxUnavailable: p.MaxUnavailable}
	}
	return d
}

func (w *customWorkload) jobSpec() batchv1.JobSpec {
	job := batchv1.JobSpec{Parallelism: cmp.Or(w.Spec.Parallelism, w.Spec.Replicas), Completions: w.Spec.Completions, Suspend: w.Spec.Suspend}
	if w.Spec.JobTemplate != nil {
		job = w.Spec.JobTemplate.Spec
	}
	job.Template = *w.Spec.Template
	setIfZero(&job.Template.Spec.RestartPolicy, corev1.RestartPolicyNever)
	return job
}
