package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"time"

	corev1 "k8s.io/api/core/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/format"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/steps"
	"github.com/schedtest/sched-test/engine/oracle/kube"
)

// samplingProfile scores only a share of the nodes, as kube-scheduler does by default.
const samplingProfile = "sampling"

// estimate is how long kube-scheduler would take over a whole workload.
type estimate struct{ allNodes, sampling time.Duration }

// timeScheduler times kube-scheduler on cycles picked at random from the whole of our run. Its cost
// grows as the cluster fills, so the first pods alone would be no fair slice.
func timeScheduler(file string, samples int) (estimate, error) {
	scenarios, problems := format.Load(file)
	if len(problems) > 0 {
		return estimate{}, fmt.Errorf("%v", problems)
	}
	program, problems := steps.Compile(scenarios[0], nil)
	if len(problems) > 0 {
		return estimate{}, fmt.Errorf("%v", problems)
	}
	theirs, err := kube.New(kube.Options{Config: &configv1.KubeSchedulerConfiguration{Profiles: []configv1.KubeSchedulerProfile{
		{SchedulerName: new(corev1.DefaultSchedulerName)},
		{SchedulerName: new(samplingProfile), PercentageOfNodesToScore: new(int32(0))},
	}}})
	if err != nil {
		return estimate{}, err
	}
	defer theirs.Close()

	cycles := eachCycle(program, func(int, *cluster.State, cluster.PodID, scheduler.Outcome) {})
	picked := map[int]bool{}
	for _, cycle := range rand.New(rand.NewPCG(1, 1)).Perm(cycles)[:min(samples, cycles)] {
		picked[cycle] = true
	}
	if len(picked) == 0 {
		return estimate{}, errors.New("no pod was scheduled")
	}
	m, whole := &mirror{Cluster: theirs}, estimate{}
	eachCycle(program, func(cycle int, st *cluster.State, pod cluster.PodID, ours scheduler.Outcome) {
		if !picked[cycle] || err != nil {
			return
		}
		m.copy(st)
		// Collecting the garbage of following our run is not kube-scheduler's work.
		defer debug.SetGCPercent(debug.SetGCPercent(-1))
		allNodes, err1 := timeCycle(theirs, podObject(st, pod), corev1.DefaultSchedulerName, ours)
		sampling, err2 := timeCycle(theirs, podObject(st, pod), samplingProfile, ours)
		whole.allNodes += allNodes * time.Duration(cycles) / time.Duration(len(picked))
		whole.sampling += sampling * time.Duration(cycles) / time.Duration(len(picked))
		err = errors.Join(err1, err2)
	})
	return whole, err
}

// eachCycle leaves out the cycles that come to nothing, so kube-scheduler is not charged for them.
func eachCycle(program *sim.Program, see func(cycle int, st *cluster.State, pod cluster.PodID, ours scheduler.Outcome)) (cycles int) {
	world := program.Start(sim.Options{OnAttempt: func(st *cluster.State, pod cluster.PodID, outcome scheduler.Outcome, _ *scheduler.Scheduler) {
		if outcome.Node != cluster.NoNode || outcome.Nominated != cluster.NoNode {
			see(cycles, st, pod, outcome)
			cycles++
		}
	}})
	for world.RunStep(choice.First{}) {
	}
	return cycles
}

// timeCycle fails unless kube-scheduler has the same work to do: it places the pod, or it preempts.
func timeCycle(theirs *kube.Cluster, pod *corev1.Pod, profile string, ours scheduler.Outcome) (time.Duration, error) {
	pod.Spec.SchedulerName = profile
	start := time.Now()
	_, victims, err := theirs.Decide(pod)
	took := time.Since(start)
	if err == nil && (len(victims) == 0) != (len(ours.Victims) == 0) {
		err = fmt.Errorf("kube-scheduler preempts %d pods, and sched-test %d", len(victims), len(ours.Victims))
	}
	if err != nil {
		return 0, fmt.Errorf("pod %s: %w", pod.Name, err)
	}
	return took, nil
}
