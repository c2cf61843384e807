package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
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

// shadow keeps kube-scheduler's cluster equal to ours through a run, and times it on a random share
// of the cycles. Its cost grows as the cluster fills, so the first pods alone would be no fair slice.
type shadow struct {
	*kube.Cluster
	random        *rand.Rand
	share         float64
	cycles, timed int
	spent         estimate
	err           error
}

func timeScheduler(file string, share float64) (estimate, error) {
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

	s := &shadow{Cluster: theirs, random: rand.New(rand.NewPCG(1, 1)), share: share}
	for world := program.Start(sim.Options{OnAttempt: s.follow}); world.RunStep(choice.First{}); {
		if s.err != nil {
			return estimate{}, s.err
		}
	}
	if s.timed == 0 {
		return estimate{}, errors.New("no cycle was timed; raise -samples")
	}
	whole := func(spent time.Duration) time.Duration {
		return spent / time.Duration(s.timed) * time.Duration(s.cycles)
	}
	return estimate{allNodes: whole(s.spent.allNodes), sampling: whole(s.spent.sampling)}, s.err
}

// follow leaves out the cycles that come to nothing, so kube-scheduler is not charged for them.
func (s *shadow) follow(st *cluster.State, id cluster.PodID, outcome scheduler.Outcome, _ *scheduler.Scheduler) {
	if outcome.Node == cluster.NoNode && outcome.Nominated == cluster.NoNode {
		return
	}
	if s.cycles++; s.cycles == 1 {
		for _, node := range st.AllNodes() {
			s.Put(node.Object)
		}
	}
	s.Put(st.Workloads[st.Pods[id].Owner].Typed.(*appsv1.ReplicaSet))
	pod := podObject(st, id)
	if s.random.Float64() < s.share {
		s.timed++
		// Collecting the garbage of following our run is not kube-scheduler's work.
		percent := debug.SetGCPercent(-1)
		s.Refresh()
		s.spent.allNodes += s.time(*pod, corev1.DefaultSchedulerName, outcome)
		s.spent.sampling += s.time(*pod, samplingProfile, outcome)
		debug.SetGCPercent(percent)
	}

	for _, victim := range outcome.Victims {
		s.Delete(podObject(st, victim))
	}
	if outcome.Node != cluster.NoNode {
		pod.Spec.NodeName = st.Nodes[outcome.Node].Name
		pod.Status = corev1.PodStatus{StartTime: new(metav1.NewTime(time.Unix(0, 0).Add(st.Now)))}
	} else {
		pod.Status.NominatedNodeName = st.Nodes[outcome.Nominated].Name
	}
	s.Put(pod)
}

func (s *shadow) time(pod corev1.Pod, profile string, ours scheduler.Outcome) time.Duration {
	pod.Spec.SchedulerName = profile
	start := time.Now()
	_, victims, err := s.Decide(&pod)
	took := time.Since(start)
	if err == nil && len(victims) != len(ours.Victims) {
		err = fmt.Errorf("kube-scheduler preempts %d pods, and sched-test %d", len(victims), len(ours.Victims))
	}
	if err != nil && s.err == nil {
		s.err = fmt.Errorf("pod %s: %w", pod.Name, err)
	}
	return took
}

func podObject(st *cluster.State, id cluster.PodID) *corev1.Pod {
	p := &st.Pods[id]
	pod := *p.Template.Pod
	pod.Name, pod.UID = p.Name, types.UID(p.FullName())
	if p.Nominated != cluster.NoNode {
		pod.Status.NominatedNodeName = st.Nodes[p.Nominated].Name
	}
	return &pod
}
