package check

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/argorollout"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/loop"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// deadlines holds each new or rolling Deployment or Argo Rollout to its progressDeadlineSeconds. It follows
// syncRolloutStatus in pkg/controller/deployment/progress.go.
type deadlines struct {
	// firstNew is the first workload that the step has added.
	firstNew cluster.WorkloadID `state:"derived"`
	// rollouts is sorted by id.
	rollouts []timedRollout `state:"keyed"`
}

type timedRollout struct {
	id cluster.WorkloadID `state:"keyed"`
	// progressed is when it last made progress, or cluster.Never once it is complete.
	progressed time.Duration `state:"keyed"`
	stall      stall         `state:"keyed"`
}

// stall is a rollout's first gap in progress that was too long, or zero.
type stall struct {
	gap time.Duration `state:"keyed"`
	// pod ended the gap by becoming ready, if one did, and starting is how much of the gap it had a node.
	pod      string        `state:"derived"`
	starting time.Duration `state:"derived"`
}

func (d *deadlines) find(id cluster.WorkloadID) (int, bool) {
	return slices.BinarySearchFunc(d.rollouts, id, func(r timedRollout, id cluster.WorkloadID) int { return cmp.Compare(r.id, id) })
}

// progressDeadline is cluster.Never for a kind that has none.
func progressDeadline(w *cluster.Workload) time.Duration {
	if w.Argo != nil {
		return w.Argo.Spec.ProgressDeadline()
	}
	if deployment, ok := w.Typed.(*appsv1.Deployment); ok && w.Kind == string(cluster.Deployment) && deployment.Spec.ProgressDeadlineSeconds != nil {
		return loop.After(0, int64(*deployment.Spec.ProgressDeadlineSeconds))
	}
	return cluster.Never
}

func (d *deadlines) observe(st *cluster.State, c *cluster.Change) {
	if c.Owner == cluster.NoWorkload {
		return
	}
	id := st.Top(c.Owner)
	w := &st.Workloads[id]
	// DeploymentProgressing in util/deployment_util.go: more new pods, fewer old ones, or more that are ready.
	old, deleted := st.Workloads[c.Owner].Revision != w.Revision, c.Kind == cluster.PodTerminating || c.Kind == cluster.PodRemoved && !c.Terminating
	if progress := c.Kind == cluster.PodCreated && !old || deleted && old || c.Running > 0; !progress || w.Live || progressDeadline(w) == cluster.Never {
		return
	}
	i, known := d.find(id)
	if !known && !w.Status.Rolling && id < d.firstNew {
		return
	}
	if !known {
		d.rollouts = slices.Insert(d.rollouts, i, timedRollout{id: id, progressed: st.Now})
	}
	r := &d.rollouts[i]
	if r.progressed == cluster.Never {
		return
	}
	if r.stall.gap == 0 && st.Now-r.progressed > progressDeadline(w) {
		if gap := st.Now - max(r.progressed, lastAvailable(st, id), argorollout.PausedUntil(w)); gap > progressDeadline(w) {
			if r.stall.gap = gap; c.Running > 0 {
				r.stall.pod, r.stall.starting = c.Name, min(st.Now-st.Pods[c.Pod].Started, gap)
			}
		}
	}
	if r.progressed = st.Now; !w.Status.Rolling && st.Workloads[c.Owner].Running >= w.Replicas {
		r.progressed = cluster.Never
	}
}

// lastAvailable is when a pod last sat out its minReadySeconds, which is progress with no change to the pod.
func lastAvailable(st *cluster.State, id cluster.WorkloadID) (last time.Duration) {
	for _, p := range st.PodsUnder(id) {
		if at := p.ReadySince + st.Workloads[id].MinReady; p.Running() && at < st.Now {
			last = max(last, at)
		}
	}
	return last
}

func (d *deadlines) appendKey(key []byte) []byte {
	for _, r := range d.rollouts {
		key = loop.AppendInts(key, time.Duration(r.id), r.progressed, r.stall.gap)
	}
	return key
}

// stalled is zero for a workload that the change does not edit.
func (g *gate) stalled(w *sim.World, id cluster.WorkloadID) stall {
	d := &watcherOf(w).deadlines
	if i, known := d.find(id); known && g.edited[w.State.Workloads[id].Key] != nil {
		return d.rollouts[i].stall
	}
	return stall{}
}

func describeStall(st *cluster.State, id cluster.WorkloadID, s stall) expect.Failure {
	w, object := &st.Workloads[id], expect.Object(st, id)
	effect := "Kubernetes then reports ProgressDeadlineExceeded, which fails kubectl rollout status"
	if w.Argo != nil {
		effect = "Argo Rollouts then reports ProgressDeadlineExceeded, and the Rollout is Degraded"
	}
	return expect.Failure{
		Pos: w.Pos, Object: object,
		Message: fmt.Sprintf("%s: the rollout would make no progress for %.0f seconds, and its progressDeadlineSeconds is %.0f", object, s.gap.Seconds(), progressDeadline(w).Seconds()),
		Why:     []string{s.cause(), effect},
		Fix:     fmt.Sprintf("raise progressDeadlineSeconds above %.0f, or shorten the wait", s.gap.Seconds()),
	}
}

func (s stall) cause() string {
	switch pending := s.gap - s.starting; {
	case s.pod == "":
		return "it waits that long for other pods to stop"
	case pending == 0:
		return fmt.Sprintf("%s has a node, and takes that long to become ready", s.pod)
	case s.starting == 0:
		return fmt.Sprintf("%s waits that long for a node", s.pod)
	default:
		return fmt.Sprintf("%s waits %.0f seconds for a node, and then takes %.0f to become ready", s.pod, pending.Seconds(), s.starting.Seconds())
	}
}
