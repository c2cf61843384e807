// Package cronjob starts the Jobs of a CronJob.
package cronjob

import (
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
)

// Controller implements controller.Controller.
type Controller struct{ controller.Defaults }

// Kind implements controller.Controller.
func (Controller) Kind() cluster.Kind { return cluster.CronJob }

// Sync implements controller.Controller.
func (Controller) Sync(*controller.Manager, cluster.WorkloadID, choice.Chooser) {}

// Trigger starts one run of a CronJob, as kubectl create job --from does: whatever its concurrencyPolicy.
func Trigger(m *controller.Manager, id cluster.WorkloadID) {
	cron := m.State.Workloads[id].WorkloadSpec
	spec := &cron.Typed.(*batchv1.CronJob).Spec
	name := m.NewJobName(cron)
	run := m.Derive(controller.Derivation{From: cron, Name: name}, func() *cluster.WorkloadSpec {
		job := &batchv1.Job{ObjectMeta: spec.JobTemplate.ObjectMeta, Spec: spec.JobTemplate.Spec}
		job.APIVersion, job.Kind = batchv1.SchemeGroupVersion.String(), string(cluster.Job)
		job.Namespace, job.Name, job.OwnerReferences = cron.Namespace, name, []metav1.OwnerReference{controller.OwnerReference(cron)}
		key := api.Key{Group: batchv1.GroupName, Kind: job.Kind, Namespace: cron.Namespace, Name: name}
		return m.SpecOf(&api.Object{Key: key, Version: "v1", Pos: cron.Pos, Live: cron.Live, Typed: job})
	})
	m.Wake(m.Register(run.Object, nil, id))
}
