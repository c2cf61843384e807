package kubelet

import (
	"time"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Durations are how long a pod takes from placement to ready, from deletion to gone and, in a
// Job, from ready to success. Run is cluster.Never for a pod that runs until a step completes it.
type Durations struct{ Start, Stop, Run time.Duration }

// Timing gives a pod's durations.
type Timing func(st *cluster.State, p *cluster.Pod) Durations

// Pace sets how the kubelets work during one transition. When racing, each start and stop is left
// for the caller to Finish. When warm, they take no time.
func (l *Loop) Pace(racing, warm bool) cluster.Pace {
	// The pods that a race has left in transit are now the loop's to finish.
	l.anyDue = l.anyDue || l.racing && !racing && len(l.transit) > 0
	l.racing, l.warm = racing, warm
	return l
}

func (l *Loop) durations(p *cluster.Pod) Durations {
	if l.timing == nil || l.warm {
		return Durations{}
	}
	return l.timing(l.st, p)
}

func (l *Loop) delay(d time.Duration) time.Duration {
	if d == 0 && !l.racing {
		return cluster.AtOnce
	}
	return d
}

// StartDelay implements cluster.Pace.
func (l *Loop) StartDelay(p *cluster.Pod) time.Duration { return l.delay(l.durations(p).Start) }

// StopDelay implements cluster.Pace. With no grace period the API server does not wait for the
// kubelet: see BeforeDelete in k8s.io/apiserver/pkg/registry/rest/delete.go.
func (l *Loop) StopDelay(p *cluster.Pod) time.Duration {
	if grace := p.Template.Pod.Spec.TerminationGracePeriodSeconds; grace != nil && *grace == 0 {
		return cluster.AtOnce
	}
	return l.delay(l.durations(p).Stop)
}

// InTransit lists the pods that are starting or stopping on a healthy node. The list lasts until the next change.
func (l *Loop) InTransit() []cluster.PodID {
	l.transit = l.keep(l.transit, l.st.InTransit)
	return l.transit
}

// Due lists the pods that have taken their time to start or stop.
func (l *Loop) Due() (pods []cluster.PodID) {
	for _, pod := range l.InTransit() {
		if l.st.Pods[pod].Due <= l.st.Now {
			pods = append(pods, pod)
		}
	}
	return pods
}

// Finish ends the start or the stop of a pod that is Due.
func (l *Loop) Finish(pod cluster.PodID) {
	if l.st.Pods[pod].Terminating {
		l.st.RemovePod(pod, cluster.Deleted)
	} else {
		l.st.SetReady(pod, true)
	}
}

// succeedsAt is when a Job's pod has done its work. A snapshot's pods count from the start.
func (l *Loop) succeedsAt(p *cluster.Pod) time.Duration {
	if l.timing == nil || !p.Running() || !l.st.Workloads[p.Owner].Traits().Completes {
		return cluster.Never
	}
	if run := l.timing(l.st, p).Run; run != cluster.Never {
		return max(p.ReadySince, 0) + run
	}
	return cluster.Never
}
