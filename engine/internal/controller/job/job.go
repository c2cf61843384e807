// Package job runs the pods of a Job. It follows pkg/controller/job/job_controller.go.
package job

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

const (
	defaultBackoffLimit = 6
	backoffExceeded     = "Job has reached the specified backoff limit"
	deadlineExceeded    = "Job was active longer than specified deadline"
)

// Controller implements controller.Controller.
type Controller struct{ controller.Defaults }

// Kind implements controller.Controller.
func (Controller) Kind() cluster.Kind { return cluster.Job }

// Sync implements controller.Controller.
func (Controller) Sync(m *controller.Manager, id cluster.WorkloadID, ch choice.Chooser) {
	w := &m.State.Workloads[id]
	if w.Status.Done {
		return
	}
	job := w.Typed.(*batchv1.Job)
	w.Replicas = ptr.Deref(job.Spec.Parallelism, 1)
	if job.Spec.Completions != nil {
		w.Replicas = max(min(w.Replicas, *job.Spec.Completions-job.Status.Succeeded-w.Status.Succeeded), 0)
	} else if w.Status.Succeeded > 0 {
		// With no count to reach, the first success ends the work, and the other pods run out.
		w.Replicas = min(w.Replicas, w.Active)
	}
	if w.Status.Succeeded > 0 && w.Replicas == 0 && ptr.Deref(job.Spec.Parallelism, 1) > 0 {
		Complete(m, id)
		return
	}
	if ptr.Deref(job.Spec.Suspend, false) {
		w.Replicas, w.Status.Since = 0, cluster.Never
	} else if w.Status.Since == cluster.Never {
		w.Status.Since = m.State.Now
	}
	switch {
	case w.Status.Failed > ptr.Deref(job.Spec.BackoffLimit, defaultBackoffLimit):
		fail(m, id, backoffExceeded)
	case deadline(w) <= m.State.Now:
		fail(m, id, deadlineExceeded)
	case w.Active > w.Replicas:
		m.DeleteLowest(id, int(w.Active-w.Replicas), rank, ch)
	default:
		createMissing(m, id, job)
	}
}

func createMissing(m *controller.Manager, id cluster.WorkloadID, job *batchv1.Job) {
	w := &m.State.Workloads[id]
	missing := w.Replicas - w.Active
	if job.Spec.PodFailurePolicy != nil || ptr.Deref(job.Spec.PodReplacementPolicy, "") == batchv1.Failed {
		for _, p := range m.State.PodsOf(id) {
			if p.Terminating {
				missing--
			}
		}
	}
	for range missing {
		if m.CreateNumbered(id) {
			continue
		}
		if w.Status.Rejected {
			fail(m, id, backoffExceeded+": "+w.Refusal)
		}
		return
	}
}

// rank deletes unplaced pods first, then those that are not ready, then the newest.
func rank(p *cluster.Pod) controller.Rank {
	r := controller.Rank{controller.Progress(p), 0, -int64(p.Created)}
	if p.Ready {
		r[1] = -int64(p.ReadySince)
	}
	return r
}

// HasTimers implements controller.Controller.
func (Controller) HasTimers(spec *cluster.WorkloadSpec) bool {
	return spec.Typed.(*batchv1.Job).Spec.ActiveDeadlineSeconds != nil
}

// NextTimer implements controller.Controller.
func (Controller) NextTimer(m *controller.Manager, id cluster.WorkloadID) time.Duration {
	return deadline(&m.State.Workloads[id])
}

func deadline(w *cluster.Workload) time.Duration {
	seconds := w.Typed.(*batchv1.Job).Spec.ActiveDeadlineSeconds
	if seconds == nil || w.Status.Done || w.Status.Since == cluster.Never {
		return cluster.Never
	}
	return loop.After(w.Status.Since, *seconds)
}

// PodDeleted counts a lost pod against its Job, unless the Job's failure policy says
// otherwise. Those that the Job deletes itself leave it with no fewer than it wants.
func (Controller) PodDeleted(m *controller.Manager, c *cluster.Change) {
	w := &m.State.Workloads[c.Owner]
	job := w.Typed.(*batchv1.Job)
	if c.Cause == cluster.Succeeded {
		w.Status.Succeeded++
		return
	}
	if w.Gone || w.Status.Done || c.Terminating || c.Cause == cluster.Deleted && w.Active >= w.Replicas {
		return
	}
	disrupted := c.Cause != cluster.Deleted || c.Node != cluster.NoNode && m.State.Nodes[c.Node].Gone
	for _, rule := range ptr.Deref(job.Spec.PodFailurePolicy, batchv1.PodFailurePolicy{}).Rules {
		disruption := slices.ContainsFunc(rule.OnPodConditions, func(p batchv1.PodFailurePolicyOnPodConditionsPattern) bool {
			return p.Type == corev1.DisruptionTarget && p.Status != corev1.ConditionFalse
		})
		if !disruption || !disrupted {
			continue
		}
		if rule.Action == batchv1.PodFailurePolicyActionIgnore {
			return
		}
		if rule.Action == batchv1.PodFailurePolicyActionFailJob {
			w.Status.Failed = max(w.Status.Failed, ptr.Deref(job.Spec.BackoffLimit, defaultBackoffLimit))
		}
		break
	}
	w.Status.Failed++
}

// fail keeps the Job's replicas, so that nobody takes its missing pods for a success.
func fail(m *controller.Manager, id cluster.WorkloadID, reason string) {
	w := &m.State.Workloads[id]
	m.Host.Eventf("%s failed: %s", w.Ref(), reason)
	w.Status.Done, w.Refusal = true, reason
	deleteAll(m, id)
}

// Complete ends a Job with success.
func Complete(m *controller.Manager, id cluster.WorkloadID) {
	w := &m.State.Workloads[id]
	w.Status.Done, w.Replicas, w.Refusal = true, 0, ""
	m.Wake(id)
	for pod, p := range m.State.PodsOf(id) {
		// A pod that has succeeded holds no room, so it has no time of termination.
		if !p.Pending() && !m.State.Nodes[p.Node].Failed && !p.Terminating {
			m.State.RemovePod(pod, cluster.Deleted)
		}
	}
	deleteAll(m, id)
}

func deleteAll(m *controller.Manager, id cluster.WorkloadID) {
	for pod := range m.State.PodsOf(id) {
		m.State.DeletePod(pod, cluster.Deleted)
	}
}

// PreparePod adds the labels that the API server generates for a Job.
func (Controller) PreparePod(pod *corev1.Pod, r controller.PodRequest) {
	spec := r.Spec
	if !ptr.Deref(spec.Typed.(*batchv1.Job).Spec.ManualSelector, false) {
		// The name serves as the UID, which selectors only compare.
		for _, key := range []string{batchv1.JobNameLabel, batchv1.ControllerUidLabel, "job-name", "controller-uid"} {
			if _, set := pod.Labels[key]; !set {
				metav1.SetMetaDataLabel(&pod.ObjectMeta, key, spec.Name)
			}
		}
	}
}
