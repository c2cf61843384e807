package keda

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/controller/cronjob"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// jobHistory is the default of successfulJobsHistoryLimit and failedJobsHistoryLimit together.
const jobHistory = 200

// scaledJob is what KEDA remembers of one ScaledJob.
type scaledJob struct {
	poller `state:"keyed"`
	id     cluster.WorkloadID `state:"derived"`
}

// followJobs takes note of the ScaledJobs, which are workloads and so not in the catalog.
func (l *Loop) followJobs() {
	st, before := l.host.State(), l.jobs
	l.jobs = nil
	for _, id := range l.controllers().CronJobs() {
		w := &st.Workloads[id]
		spec := l.parse(w.Object)
		if spec == nil || w.Gone {
			continue
		}
		job := scaledJob{poller{created: st.Now}, id}
		if i := slices.IndexFunc(before, func(j scaledJob) bool { return j.id == id }); i >= 0 {
			job = before[i]
		}
		if job.spec != spec {
			job.spec, job.due, job.window = spec, st.Now, spec.nextWindow(st)
		}
		l.jobs = append(l.jobs, job)
	}
}

// pollJob is RequestJobScale in pkg/scaling/executor/scale_jobs.go.
func (l *Loop) pollJob(j *scaledJob) (changed bool) {
	j.due = cluster.Never
	if j.spec.paused() {
		return false
	}
	changed = l.deleteOldJobs(j)
	running, pending := countJobs(l.host.State(), j.id)
	wanted := j.spec.jobsToStart(l.demand(j), running, pending)
	if wanted <= 0 {
		return changed
	}
	if runs := int64(len(l.host.State().Workloads)) + wanted; runs > mostWorkloads {
		l.host.Fail(diag.Errorf(j.spec.object.Pos, "with the Jobs of %s, the run has more than the limit of %d workloads; wait less, or lower maxReplicaCount", title(j.spec), mostWorkloads))
		return true
	}
	autoscaler.Announce(l.host, "%s starts %s beside %d that have not finished", title(j.spec), autoscaler.Count(int(wanted), "Job"), running)
	for range wanted {
		cronjob.Trigger(l.controllers(), j.id)
	}
	return true
}

// mostWorkloads bounds the Jobs that polls start, since each keeps its slot in the state.
const mostWorkloads = 50_000

func (l *Loop) controllers() *controller.Manager {
	return loop.Find[*controller.Manager](l.host.Loops())
}

// deleteOldJobs deletes what is past the history and, unless the rollout is gradual, the Jobs of an earlier template.
func (l *Loop) deleteOldJobs(j *scaledJob) (deleted bool) {
	st := l.host.State()
	gradual := cmp.Or(j.spec.RolloutStrategy, j.spec.Rollout.Strategy) == "gradual"
	finished, revision := 0, st.Workloads[j.id].Revision
	for _, id := range slices.Backward(st.Workloads[j.id].Children) {
		job := &st.Workloads[id]
		if job.Status.Done {
			finished++
		}
		// A snapshot does not show which template made a Job.
		outdated := job.Revision != revision && !gradual && !j.spec.object.Live
		if job.Status.Done && finished > jobHistory || !job.Status.Done && outdated {
			l.controllers().Remove(id)
			deleted = true
		}
	}
	return deleted
}

// countJobs gives the unfinished Jobs, and those of them with no running pod.
func countJobs(st *cluster.State, id cluster.WorkloadID) (running, pending int64) {
	for _, child := range st.Workloads[id].Children {
		if job := &st.Workloads[child]; !job.Status.Done {
			running++
			pending += int64(1 - min(1, job.Running))
		}
	}
	return running, pending
}

// demand is what an active trigger asks for: its queue, and that over its target.
type demand struct{ queue, jobs float64 }

// demand is IsScaledJobActive in pkg/scaling/scaledjob/metrics.go. It is zero if no trigger is active.
func (l *Loop) demand(j *scaledJob) (total demand) {
	var all []demand
	for i := range j.spec.Triggers {
		t := &j.spec.Triggers[i]
		if value, known := t.read(l.host, j.id); known && value > t.activation && !t.isResource() {
			all = append(all, demand{float64(value) / 1000, min(float64(value)/float64(t.target), float64(j.spec.spareJobs()))})
		}
	}
	if len(all) == 0 {
		return total
	}
	byQueue := func(a, b demand) int { return cmp.Compare(a.queue, b.queue) }
	switch how := j.spec.ScalingStrategy.MultipleScalersCalculation; how {
	case "min":
		return slices.MinFunc(all, byQueue)
	case "avg", "sum":
		for _, d := range all {
			total = demand{total.queue + d.queue, total.jobs + d.jobs}
		}
		if n := float64(len(all)); how == "avg" {
			total = demand{total.queue / n, total.jobs / n}
		}
		return total
	}
	return slices.MaxFunc(all, byQueue)
}

// leastJobs and spareJobs are MinReplicaCount and MaxReplicaCount in scaledjob_types.go.
func (s *Spec) leastJobs() int64 {
	return int64(min(s.minReplicas(), ptr.Deref(s.MaxReplicaCount, math.MaxInt32)))
}

func (s *Spec) spareJobs() int64 {
	if s.MaxReplicaCount == nil || s.minReplicas() > s.maxReplicas() {
		return int64(s.maxReplicas())
	}
	return int64(s.maxReplicas()) - s.leastJobs()
}

// jobsToStart is getScalingDecision, with the cap of createJobs.
func (s *Spec) jobsToStart(d demand, running, pending int64) int64 {
	if running < s.leastJobs() {
		return s.leastJobs() - running
	}
	if d.queue == 0 {
		return 0
	}
	running -= s.leastJobs()
	most, strategy := s.spareJobs(), &s.ScalingStrategy
	queue, jobs := int64(math.Ceil(d.queue)), min(int64(math.Ceil(d.jobs)), most)
	share, err := strconv.ParseFloat(strategy.CustomScalingRunningJobPercentage, 64)
	switch {
	case strategy.Strategy == "eager":
		return min(most-running-pending, jobs)
	case strategy.Strategy == "accurate" && jobs+running-pending > most:
		return min(queue, most-running)
	case strategy.Strategy == "accurate":
		return min(queue, jobs-pending)
	case strategy.Strategy == "custom" && err == nil:
		return min(queue, most, jobs-int64(strategy.CustomScalingQueueLengthDeduction)-int64(float64(running)*share))
	}
	return min(queue, jobs-running)
}

// MaxJobs is how many Jobs a ScaledJob runs at most. It is zero for one that is paused, and for any other workload.
func MaxJobs(o *api.Object) int32 {
	if s := Parse(o); s != nil && !s.paused() {
		return s.maxReplicas()
	}
	return 0
}

// MissingJobs is how many more Jobs a workload would run at its MaxJobs.
func MissingJobs(st *cluster.State, id cluster.WorkloadID) int32 {
	running, _ := countJobs(st, id)
	return int32(max(0, int64(MaxJobs(st.Workloads[id].Object))-running))
}

// Metrics names those that the triggers of a ScaledObject or a ScaledJob read from `usage`.
func Metrics(o *api.Object) (names []string) {
	if s := Parse(o); s != nil {
		for i := range s.Triggers {
			names = append(names, s.Triggers[i].metric())
		}
	}
	return names
}
