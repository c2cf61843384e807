// Package cronjob starts the Jobs of a CronJob. It follows pkg/controller/cronjob/cronjob_controllerv2.go.
package cronjob

import (
	"fmt"
	"math"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/cron"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// instantiate marks a Job that kubectl made. The controller does not count it as active.
const instantiate = "cronjob.kubernetes.io/instantiate"

// Controller implements controller.Controller. It does nothing unless the scenario has a clock.
type Controller struct {
	controller.Defaults
	schedules map[*cluster.WorkloadSpec]cron.Schedule
}

// New makes the controller for one cluster and its clones.
func New() Controller { return Controller{schedules: map[*cluster.WorkloadSpec]cron.Schedule{}} }

// Kind implements controller.Controller.
func (Controller) Kind() cluster.Kind { return cluster.CronJob }

// runs is false for a custom kind that acts as a CronJob, since its own controller's rules are unknown.
func runs(st *cluster.State, w *cluster.WorkloadSpec) bool {
	return !st.Clock().IsZero() && w.Group == batchv1.GroupName
}

// schedule is nil for a CronJob that starts no Job by itself.
func (c Controller) schedule(st *cluster.State, w *cluster.WorkloadSpec) cron.Schedule {
	spec := &w.Typed.(*batchv1.CronJob).Spec
	if !runs(st, w) || ptr.Deref(spec.Suspend, false) {
		return nil
	}
	schedule, known := c.schedules[w]
	if !known {
		// Only a snapshot can hold a bad schedule, and the real controller skips it too.
		schedule, _ = cron.Parse(spec.Schedule, ptr.Deref(spec.TimeZone, ""))
		c.schedules[w] = schedule
	}
	return schedule
}

// HasTimers implements controller.Controller.
func (Controller) HasTimers(*cluster.WorkloadSpec) bool { return true }

// NextTimer implements controller.Controller.
func (c Controller) NextTimer(m *controller.Manager, id cluster.WorkloadID) time.Duration {
	st, w := m.State, &m.State.Workloads[id]
	schedule := c.schedule(st, w.WorkloadSpec)
	if schedule == nil {
		return cluster.Never
	}
	// An @every schedule counts from the last run.
	if next := st.Instant(schedule.Next(st.Clock().Add(min(w.Status.Since, st.Now)))); next > st.Now {
		return next
	}
	return st.Instant(schedule.Next(st.Date()))
}

// Sync follows syncCronJob. Status.Since is its lastScheduleTime, or else when it arrived.
func (c Controller) Sync(m *controller.Manager, id cluster.WorkloadID, _ choice.Chooser) {
	st, w := m.State, &m.State.Workloads[id]
	if !runs(st, w.WorkloadSpec) {
		return
	}
	w.Status.Since = min(w.Status.Since, st.Now)
	spec := &w.Typed.(*batchv1.CronJob).Spec
	deleteHistory(m, id, spec)
	schedule, active := c.schedule(st, w.WorkloadSpec), activeJobs(st, w)
	if schedule == nil || spec.ConcurrencyPolicy == batchv1.ForbidConcurrent && len(active) > 0 {
		return
	}
	earliest := w.Status.Since
	if seconds := spec.StartingDeadlineSeconds; seconds != nil {
		earliest = max(earliest, st.Now-loop.After(0, *seconds))
	}
	due := cron.Latest(schedule, st.Clock().Add(earliest), st.Date())
	if due.IsZero() {
		return
	}
	w.Status.Since = st.Instant(due)
	name := fmt.Sprintf("%s-%d", w.Name, due.Unix()/60)
	if st.WorkloadAt(jobKey(w.Namespace, name)) != cluster.NoWorkload || !countRun(m, w) {
		return
	}
	if spec.ConcurrencyPolicy == batchv1.ReplaceConcurrent {
		for _, job := range active {
			m.Remove(job)
		}
	}
	start(m, id, name, false, 1)
}

// countRun reports whether one more scheduled run is within the limit.
func countRun(m *controller.Manager, w *cluster.Workload) bool {
	w.Status.Runs++
	total := 0
	for _, id := range m.CronJobs() {
		total += int(m.State.Workloads[id].Status.Runs)
	}
	if total > limits.CronJobRuns {
		m.Host.Fail(diag.Errorf(w.Pos, "with the runs of %s, schedules start more than the limit of %d Jobs; wait less, or suspend some CronJobs", w.Ref(), limits.CronJobRuns))
	}
	return total <= limits.CronJobRuns
}

// finished waits for a Job's last pod, as the Job controller does before it sets Complete or Failed.
func finished(st *cluster.State, job cluster.WorkloadID) bool {
	if !st.Workloads[job].Status.Done {
		return false
	}
	for range st.PodsOf(job) {
		return false
	}
	return true
}

func activeJobs(st *cluster.State, w *cluster.Workload) (active []cluster.WorkloadID) {
	if w.Typed.(*batchv1.CronJob).Spec.ConcurrencyPolicy == batchv1.AllowConcurrent {
		return nil
	}
	for _, job := range w.Children {
		if !finished(st, job) && st.Workloads[job].Typed.GetAnnotations()[instantiate] != "manual" {
			active = append(active, job)
		}
	}
	return active
}

// deleteHistory follows cleanupFinishedJobs.
func deleteHistory(m *controller.Manager, id cluster.WorkloadID, spec *batchv1.CronJobSpec) {
	succeeded, failed := ptr.Deref(spec.SuccessfulJobsHistoryLimit, 3), ptr.Deref(spec.FailedJobsHistoryLimit, 1)
	for _, job := range slices.Backward(m.State.Workloads[id].Children) {
		if !finished(m.State, job) {
			continue
		}
		left := &succeeded
		if m.State.Workloads[job].Refusal != "" {
			left = &failed
		}
		if *left--; *left < 0 {
			m.Remove(job)
		}
	}
}

// Trigger starts one run of a CronJob, as kubectl create job --from does: whatever its concurrencyPolicy.
func Trigger(m *controller.Manager, id cluster.WorkloadID) {
	start(m, id, m.NewJobName(m.State.Workloads[id].WorkloadSpec), true, 1)
}

// TriggerAsOne starts one Job with the pods of several runs, unless pods could tell the difference.
// The Job outlasts any loss of pods, as runs do that are started again whenever they fail.
func TriggerAsOne(m *controller.Manager, id cluster.WorkloadID, runs int32) (started bool) {
	w := &m.State.Workloads[id]
	job, pod := &w.Typed.(*batchv1.CronJob).Spec.JobTemplate.Spec, &w.PodTemplate.Spec
	pods := ptr.Deref(job.Parallelism, 1)
	selectsPods := len(pod.TopologySpreadConstraints) > 0 || pod.Affinity != nil && (pod.Affinity.PodAffinity != nil || pod.Affinity.PodAntiAffinity != nil)
	if selectsPods || ptr.Deref(job.CompletionMode, "") == batchv1.IndexedCompletion || ptr.Deref(job.Completions, pods) != pods || int64(runs)*int64(pods) > limits.Pods {
		return false
	}
	start(m, id, fmt.Sprintf("%s-x%d", m.NewJobName(w.WorkloadSpec), runs), true, runs)
	return true
}

func jobKey(namespace, name string) api.Key {
	return api.Key{Group: batchv1.GroupName, Kind: string(cluster.Job), Namespace: namespace, Name: name}
}

func start(m *controller.Manager, id cluster.WorkloadID, name string, manual bool, runs int32) {
	parent := m.State.Workloads[id].WorkloadSpec
	run := m.Derive(controller.Derivation{From: parent, Name: name}, func() *cluster.WorkloadSpec {
		template := &parent.Typed.(*batchv1.CronJob).Spec.JobTemplate
		job := &batchv1.Job{ObjectMeta: *template.ObjectMeta.DeepCopy(), Spec: template.Spec}
		job.APIVersion, job.Kind = batchv1.SchemeGroupVersion.String(), string(cluster.Job)
		job.Namespace, job.Name, job.OwnerReferences = parent.Namespace, name, []metav1.OwnerReference{controller.OwnerReference(parent)}
		if runs > 1 {
			pods := runs * ptr.Deref(job.Spec.Parallelism, 1)
			job.Spec.Parallelism, job.Spec.Completions = &pods, &pods
			job.Spec.BackoffLimit, job.Spec.PodFailurePolicy = new(int32(math.MaxInt32)), nil
		}
		if manual {
			metav1.SetMetaDataAnnotation(&job.ObjectMeta, instantiate, "manual")
		}
		return m.SpecOf(&api.Object{Key: jobKey(parent.Namespace, name), Version: "v1", Pos: parent.Pos, Live: parent.Live, Typed: job})
	})
	m.Wake(m.Register(run.Object, nil, id))
}
