package controller

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

const (
	defaultBackoffLimit = 6
	backoffExceeded     = "Job has reached the specified backoff limit"
	deadlineExceeded    = "Job was active longer than specified deadline"
)

func (m *Manager) syncJob(id cluster.WorkloadID, ch choice.Chooser) {
	w := &m.st.Workloads[id]
	if w.Status.Done {
		return
	}
	job := w.Typed.(*batchv1.Job)
	w.Replicas = valueOr(job.Spec.Parallelism, 1)
	if job.Spec.Completions != nil {
		w.Replicas = max(min(w.Replicas, *job.Spec.Completions-job.Status.Succeeded), 0)
	}
	if valueOr(job.Spec.Suspend, false) {
		w.Replicas, w.Status.Since = 0, cluster.Never
	} else if w.Status.Since == cluster.Never {
		w.Status.Since = m.st.Now
	}
	switch {
	case w.Status.Failed > valueOr(job.Spec.BackoffLimit, defaultBackoffLimit):
		m.failJob(id, backoffExceeded)
	case jobDeadline(w) <= m.st.Now:
		m.failJob(id, deadlineExceeded)
	case w.Active > w.Replicas:
		m.deleteLowest(id, int(w.Active-w.Replicas), jobRank, ch)
	default:
		m.fillJob(id, job)
	}
}

func (m *Manager) fillJob(id cluster.WorkloadID, job *batchv1.Job) {
	w := &m.st.Workloads[id]
	missing := w.Replicas - w.Active
	if job.Spec.PodFailurePolicy != nil || valueOr(job.Spec.PodReplacementPolicy, "") == batchv1.Failed {
		for _, p := range m.st.PodsOf(id) {
			if p.Terminating {
				missing--
			}
		}
	}
	for range missing {
		if m.createNumbered(id, w.Name) {
			continue
		}
		if w.Status.Rejected {
			m.failJob(id, backoffExceeded+": "+w.Refusal)
		}
		return
	}
}

// jobRank deletes unplaced pods first, then those that are not ready, then the newest.
func jobRank(p *cluster.Pod) rank {
	r := rank{progress(p), 0, -int64(p.Created)}
	if p.Ready {
		r[1] = -int64(p.ReadySince)
	}
	return r
}

func jobDeadline(w *cluster.Workload) time.Duration {
	seconds := w.Typed.(*batchv1.Job).Spec.ActiveDeadlineSeconds
	if seconds == nil || w.Status.Done || w.Status.Since == cluster.Never {
		return cluster.Never
	}
	return after(w.Status.Since, *seconds)
}

// countJobFailure counts a lost pod against its Job, unless the Job's failure policy says
// otherwise. Those that the Job deletes itself leave it with no fewer than it wants.
func (m *Manager) countJobFailure(c *cluster.Change) {
	w := &m.st.Workloads[c.Owner]
	job, isJob := w.Typed.(*batchv1.Job)
	if !isJob || w.Gone || w.Status.Done || c.Terminating || c.Cause == cluster.Deleted && w.Active >= w.Replicas {
		return
	}
	disrupted := c.Cause != cluster.Deleted || c.Node != cluster.NoNode && m.st.Nodes[c.Node].Gone
	for _, rule := range valueOr(job.Spec.PodFailurePolicy, batchv1.PodFailurePolicy{}).Rules {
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
			w.Status.Failed = max(w.Status.Failed, valueOr(job.Spec.BackoffLimit, defaultBackoffLimit))
		}
		break
	}
	w.Status.Failed++
}

// failJob keeps the Job's replicas, so that nobody takes its missing pods for a success.
func (m *Manager) failJob(id cluster.WorkloadID, reason string) {
	w := &m.st.Workloads[id]
	m.host.Eventf("%s failed: %s", w.Ref(), reason)
	w.Status.Done, w.Refusal = true, reason
	m.deleteAll(id)
}

// Complete ends a Job with success.
func (m *Manager) Complete(id cluster.WorkloadID) {
	w := &m.st.Workloads[id]
	w.Status.Done, w.Replicas, w.Refusal = true, 0, ""
	m.deleteAll(id)
}

func (m *Manager) deleteAll(id cluster.WorkloadID) {
	for pod := range m.st.PodsOf(id) {
		m.st.DeletePod(pod, cluster.Deleted)
	}
}

// Trigger starts one run of a CronJob, as kubectl create job --from does: whatever its concurrencyPolicy.
func (m *Manager) Trigger(id cluster.WorkloadID) {
	cron := m.st.Workloads[id].WorkloadSpec
	spec := &cron.Typed.(*batchv1.CronJob).Spec
	names := series{cron.Namespace, cron.Name, true}
	name, number := m.nextName(names)
	m.takeName(names, number)
	run := m.derive(derivation{from: cron, name: name}, func() *cluster.WorkloadSpec {
		job := &batchv1.Job{ObjectMeta: spec.JobTemplate.ObjectMeta, Spec: spec.JobTemplate.Spec}
		job.APIVersion, job.Kind = batchv1.SchemeGroupVersion.String(), string(cluster.Job)
		job.Namespace, job.Name, job.OwnerReferences = cron.Namespace, name, []metav1.OwnerReference{controllerReference(cron)}
		key := api.Key{Group: batchv1.GroupName, Kind: job.Kind, Namespace: cron.Namespace, Name: name}
		return m.specOf(&api.Object{Key: key, Version: "v1", Pos: cron.Pos, Live: cron.Live, Typed: job})
	})
	m.Wake(m.register(run.Object, nil, id))
}

func addJobLabels(pod *corev1.Pod, spec *cluster.WorkloadSpec) {
	if !valueOr(spec.Typed.(*batchv1.Job).Spec.ManualSelector, false) {
		// The name serves as the UID, which selectors only compare.
		for _, key := range []string{batchv1.JobNameLabel, batchv1.ControllerUidLabel, "job-name", "controller-uid"} {
			if _, set := pod.Labels[key]; !set {
				metav1.SetMetaDataLabel(&pod.ObjectMeta, key, spec.Name)
			}
		}
	}
}
