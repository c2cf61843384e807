// Package controlplane plays whole scenarios on the real kube-scheduler and the real controllers of
// Deployments, ReplicaSets, StatefulSets, DaemonSets, Jobs and disruption budgets.
//
// They run side by side in one process, on the virtual clock of testing/synctest. The API server's
// storage, the kubelets and kubectl are stand-ins. A seed fixes the scenario and how slow its pods
// may be, but not the run, which also depends on Go's scheduler and on kube-scheduler's own dice.
package controlplane

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	podutil "k8s.io/kubernetes/pkg/api/v1/pod"

	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/testing/realruns"
	"github.com/schedtest/sched-test/engine/oracle/apiserver"
)

// A cluster has settled once no pod has changed for a while. The short period is longer than a start
// or a stop. The long one also outlasts a Job's back-off, and the scheduler's last retry of a pod.
const shortQuiet, longQuiet = time.Minute, 6 * time.Minute

// cluster is a control plane at work.
type cluster struct {
	*server
	slowestStart, slowestStop, slowestRequest time.Duration

	randomLock sync.Mutex
	random     *rand.Rand
	// read is how much of the log settledSince has seen, and changed is when that last had news of a pod.
	read    int
	changed time.Time
}

// Play runs a scenario, and tells how its start and each of its steps went.
func Play(t *testing.T, sc *scenario.Scenario, seed uint64) (outcomes []realruns.Outcome) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		// The goroutines need some time to see that they are cancelled.
		defer time.Sleep(time.Minute)
		defer cancel()
		c, err := start(ctx, seed)
		for step := 0; err == nil && step <= len(sc.Steps); step++ {
			from := c.logLength()
			if step == 0 {
				err = c.arrive(sc.Start, sc.ArriveTogether)
			} else {
				err = c.act(&sc.Steps[step-1], sc.ArriveTogether)
			}
			c.settle()
			c.Lock()
			outcomes, err = append(outcomes, outcomeOf(c.log, from)), errors.Join(err, c.unsupported)
			c.Unlock()
		}
		if err != nil {
			t.Fatal(err)
		}
	})
	return outcomes
}

func start(ctx context.Context, seed uint64) (*cluster, error) {
	admission, err := apiserver.New()
	if err != nil {
		return nil, err
	}
	c := &cluster{server: &server{store: newStore(), ctx: ctx, admission: admission}, random: rand.New(rand.NewPCG(seed, 1))}
	c.slowestStart = pick(c.random, 2*time.Second, 20*time.Second)
	c.slowestStop = pick(c.random, time.Second, 10*time.Second, 30*time.Second)
	c.slowestRequest = pick(c.random, 2*time.Millisecond, 20*time.Millisecond)
	go c.runKubelets()
	return c, errors.Join(c.startControllers(), c.startScheduler())
}

// upTo is between a tenth of a duration and all of it.
func (c *cluster) upTo(most time.Duration) time.Duration {
	c.randomLock.Lock()
	defer c.randomLock.Unlock()
	return most/10 + time.Duration(c.random.Int64N(int64(most-most/10)))
}

func (c *cluster) latency() time.Duration { return c.upTo(c.slowestRequest) }

func (c *cluster) logLength() int {
	c.Lock()
	defer c.Unlock()
	return len(c.log)
}

// settledSince must be called often, since it dates a change by when it sees it.
func (c *cluster) settledSince(began time.Time) bool {
	c.Lock()
	defer c.Unlock()
	for ; c.read < len(c.log); c.read++ {
		if c.log[c.read].resource == pods {
			c.changed = time.Now()
		}
	}
	quiet := min(time.Since(began), time.Since(c.changed))
	if quiet < shortQuiet {
		return false
	}
	pending := slices.ContainsFunc(c.list(pods), func(o object) bool { return o.(*corev1.Pod).Spec.NodeName == "" })
	backingOff := slices.ContainsFunc(c.list("jobs"), func(o object) bool {
		job := o.(*batchv1.Job)
		return job.Status.Active < *job.Spec.Parallelism
	})
	return quiet >= longQuiet || !pending && !backingOff
}

func (c *cluster) settle() {
	for began := time.Now(); !c.settledSince(began); {
		time.Sleep(5 * time.Second)
	}
}

// outcomeOf sums up the step that began at a place in the log.
func outcomeOf(log []change, from int) realruns.Outcome {
	outcome := realruns.Outcome{Ending: map[string]int{}, Fewest: map[string]int{}}
	ready := map[string]int{}
	count := func(o object, sign int) {
		if pod, ok := o.(*corev1.Pod); ok && unfinished(pod) {
			app := pod.Labels[realruns.AppLabel]
			place := realruns.Place(app, pod.Spec.NodeName)
			if outcome.Ending[place] += sign; outcome.Ending[place] == 0 {
				delete(outcome.Ending, place)
			}
			if podutil.IsPodReady(pod) && pod.DeletionTimestamp == nil {
				ready[app] += sign
			}
		}
	}
	for _, c := range log[:from] {
		count(c.old, -1)
		count(c.new, 1)
	}
	lowest := maps.Clone(ready)
	for _, c := range log[from:] {
		count(c.old, -1)
		count(c.new, 1)
		for app, n := range lowest {
			if ready[app] < n {
				lowest[app], outcome.Fewest[app] = ready[app], ready[app]
			}
		}
	}
	return outcome
}
