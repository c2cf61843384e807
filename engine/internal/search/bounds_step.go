package search

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/loop"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// stepProof holds one step of one run to the bounds.
type stepProof struct {
	*prover
	*demand
	// before is the world as the step began, or the base. w runs the step, and st is its state.
	before, w *sim.World
	st        *cluster.State

	created []creation
	deleted []deletion
	// changedNodes may list a node twice.
	changedNodes []cluster.NodeID
	// added counts the new nodes, and staticPods the static pods that they start with.
	added, staticPods int
}

type creation struct {
	pod cluster.Pod
	at  time.Duration
}

type deletion struct {
	cluster.Change
	at time.Duration
}

// observe takes in the changes of one transition.
func (s *stepProof) observe(changes []cluster.Change) {
	binds := slices.ContainsFunc(changes, func(c cluster.Change) bool { return c.Kind == cluster.PodBound })
	for i := range changes {
		switch c := &changes[i]; c.Kind {
		case cluster.PodCreated:
			p := s.st.Pods[c.Pod]
			if s.meets(podsDisplaced, p.Template == nil || p.Name != c.Name); s.obstacle != "" {
				break
			}
			if s.st.Workloads[p.Owner].OwnerTraits().Static {
				// A successor starts with those of the node that it replaces, in every run.
				s.staticPods++
				s.meets(unknownNeeds, !s.w.Footprint().ReplacesNodes)
			} else {
				s.created = append(s.created, creation{p, s.st.Now})
			}
		case cluster.PodBound, cluster.PodTerminating, cluster.PodReadinessChanged:
			due := s.st.Pods[c.Pod].Due
			s.timed = s.timed || due != cluster.Never && due > s.st.Now
		case cluster.PodTemplateChanged, cluster.PodNominated:
			s.meets(podsDisplaced, true)
		case cluster.NodeChanged:
			if s.changedNodes = append(s.changedNodes, c.Node); s.st.Nodes[c.Node].Failed {
				s.lastTaint = s.st.Now
			}
		case cluster.ObjectChanged:
			s.observeObject(c.Object, binds)
		case cluster.PodRemoved:
		}
		if c := &changes[i]; !c.Terminating && (c.Kind == cluster.PodTerminating || c.Kind == cluster.PodRemoved) {
			s.deleted = append(s.deleted, deletion{*c, s.st.Now})
		}
	}
}

// conclude is for when the step has settled.
func (s *stepProof) conclude() {
	waits, varied := s.w.Footprint().Duration > 0, len(s.workloads)
	for i := range s.batches {
		b := &s.batches[i]
		b.due, b.pins = b.due && waits, nil
	}
	if !waits {
		s.loss = noLoss
	}
	s.readPending()
	s.readRejections()
	s.readNodes()
	if s.loss == noLoss {
		s.readRollouts()
	} else {
		s.readReplacements()
	}
	for i := range s.workloads {
		top := &s.st.Workloads[s.workloads[i].Top]
		s.timed = s.timed || !top.Gone && (top.MinReady > 0 || top.Argo != nil)
	}
	for i := range s.workloads {
		s.readVerdict(&s.workloads[i], i >= varied)
	}
	// Time is shared by all, so no workload is independent of one that takes some.
	s.meets(discerned, s.searched && s.takesTime())
	for i := range s.workloads {
		s.judge(&s.workloads[i])
	}
	s.meets(resizers, !s.w.Karpenter().Rests(s.latestEnd()))
	if s.meets(poolResizes, !s.w.ClusterAutoscaler().Rests(s.timed)); s.obstacle == "" {
		s.checkRoom()
	}
}

// latestEnd is when the step has ended in every run. A drain may wait for each pod in turn, each
// time for less than this run has taken.
func (s *stepProof) latestEnd() time.Duration {
	if !s.timed {
		return s.st.Now
	}
	turns := int64(1)
	for i := 0; s.loss == drain && i < len(s.batches); i++ {
		turns += s.batches[i].count
	}
	return loop.After(sim.MaxWait, turns*(int64(s.st.Now/time.Second)+1))
}

// readPending takes in the pods that had no node as the step began.
func (s *stepProof) readPending() {
	for _, p := range s.before.State.AllPods() {
		if !p.Pending() {
			continue
		}
		if s.meets(podsDisplaced, p.Nominated != cluster.NoNode); s.before == s.room.base {
			s.create(creation{*p, s.before.State.Now})
		} else if b := s.batchWith(p.Template, p.Owner); b != nil {
			b.due = true
		}
	}
}

// batchWith is the batch that a pod would belong to, or nil.
func (s *stepProof) batchWith(t *cluster.Template, owner cluster.WorkloadID) *batch {
	if i, known := s.batchOf[batchKey{t.Unbound, s.st.Top(owner)}]; known {
		return &s.batches[i]
	}
	return nil
}

// readRejections finds the pods with a nodeName that this run has no room for, and so has not made.
func (s *stepProof) readRejections() {
	was := s.before.State.Workloads
	s.work += int64(len(was)) / 8
	for id, workload := range s.st.AllWorkloads() {
		s.meets(unknownNeeds, workload.Status.Rejected && (int(id) >= len(was) || !was[id].Status.Rejected || was[id].WorkloadSpec != workload.WorkloadSpec))
	}
}

func (s *stepProof) create(c creation) {
	top := s.st.Top(c.pod.Owner)
	s.meets(adoption, s.st.Workloads[top].ControllerKind == cluster.ReplicaSet)
	b := s.add(s.room.base.State, c.pod, top)
	b.created, b.createdAt = b.created+1, c.at
}

// warmUp is the longest that an HPA leaves out the usage of a new pod.
const warmUp = 5 * time.Minute

// readRollouts takes in a step that loses no node.
func (s *stepProof) readRollouts() {
	for _, c := range s.created {
		s.create(c)
	}
	hasMetrics := s.hasMetrics()
	for _, c := range s.deleted {
		s.meets(podsDisplaced, c.Cause == cluster.Evicted || c.Cause == cluster.Preempted)
		v := s.vary(s.room.base.State, s.st.Top(c.Owner))
		v.deletesPods = true
		if owner := &s.st.Workloads[c.Owner]; owner.Traits().PerNode {
			s.meets(unlikeSurvivors, !owner.Gone && (owner.Active > owner.Replicas || s.wasMisscheduled(c.Change)))
		} else if owner.Active > 0 && !owner.Traits().Ordinals {
			b := s.batchWith(c.Template, c.Owner)
			young := b != nil && hasMetrics && b.createdAt > max(c.at-warmUp, 0)
			s.meets(unlikeSurvivors, young || s.hasOtherThan(c.Owner, c.Template.Unbound) || !v.thinned && slices.ContainsFunc(v.Pods, isUnsteady))
			v.thinned = true
		}
	}
}

// wasMisscheduled reports whether a DaemonSet's deleted pod could have stayed on its node, but is not
// made again. It matters when a rollout comes to such a pod.
func (s *stepProof) wasMisscheduled(c cluster.Change) bool {
	if c.Node == cluster.NoNode {
		return false
	}
	for _, p := range s.st.PodsOn(c.Node) {
		if p.Owner == c.Owner && !p.Terminating {
			return false
		}
	}
	wanted := &corev1.Pod{Spec: s.st.Workloads[c.Owner].PodTemplate.Spec}
	return reach{affinity: nodeaffinity.GetRequiredNodeAffinity(wanted)}.selects(s.st.Nodes[c.Node].NodeSpec)
}

// isUnsteady reports whether a pod has a node, and does not run there or not for long.
func isUnsteady(p cluster.Pod) bool {
	return !p.Pending() && (!p.Running() || p.EvictAt != cluster.Never)
}

func (s *stepProof) hasOtherThan(owner cluster.WorkloadID, t *cluster.Template) bool {
	for _, p := range s.st.PodsOf(owner) {
		if s.work++; p.Template.Unbound != t {
			return true
		}
	}
	return false
}

// onlyWaitsFollow reports whether no later step acts.
func (s *stepProof) onlyWaitsFollow() bool {
	return !slices.ContainsFunc(s.w.Program.Scenario.Steps[s.w.Step:], func(step scenario.Step) bool { return step.Action.Footprint().Duration == 0 })
}

// matters reports whether a workload has to have as many pods running in every run. Where it does
// not, its pods still take room from the others.
func (s *stepProof) matters(v *varying) bool {
	return s.loss == noLoss || v.guarded || v.counted || s.searched || !s.onlyWaitsFollow()
}

// judge requires that a workload has the same counts in all runs in which its pods find a node.
func (s *stepProof) judge(v *varying) {
	workload := &s.st.Workloads[v.Top]
	if workload.Gone {
		return
	}
	// Halfway, how far a workload is could depend on which pods went first.
	s.meets(unfinished, workload.Status.Rolling)
	if !s.matters(v) {
		return
	}
	waitsOut := s.w.Step == 0 || s.w.Program.Scenario.Steps[s.w.Step-1].WaitUntilStable > 0
	pauses := workload.MinReady > 0 && (s.loss == noLoss || workload.Traits().Ordinals)
	s.meets(unfinished, !waitsOut && (pauses || len(s.w.Program.Scenario.Timing) > 0))
	s.meets(budgetBlocks, pauses && v.guarded)
	s.meets(notRemade, v.uncertain)
	s.meets(stillEvicting, s.loss == failure && !s.evictionsAreOver())
}
