package search

import (
	"fmt"

	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// describeDelay is the first half of "web-3 is still starting when web-1 is evicted from node-1".
func describeDelay(st *cluster.State, m sim.Move) string {
	if m.Kind == sim.Sync {
		switch w, ref := &st.Workloads[m.Workload], st.Workloads[st.Top(m.Workload)].Ref(); {
		case len(w.Children) == 0 && w.Active < w.Replicas:
			return ref + " has yet to create a pod"
		case w.Active > w.Replicas:
			return ref + " has yet to delete a pod"
		default:
			return "the controller of " + ref + " has yet to act"
		}
	}
	switch p := &st.Pods[m.Pod]; m.Kind {
	case sim.Stop:
		return p.Name + " is still terminating on " + st.Nodes[p.Node].Name
	case sim.Start:
		return p.Name + " is still starting"
	case sim.Schedule:
		return p.Name + " is still waiting for the scheduler"
	default:
		return p.Name + " has yet to be evicted"
	}
}

// describeMove is the second half. It tells a move that has been made by its changes.
func describeMove(st *cluster.State, m sim.Move, changes []cluster.Change) string {
	if m.Kind == sim.Proceed {
		return "the upgrade goes on"
	}
	if len(changes) == 0 {
		return st.Workloads[st.Top(m.Workload)].Ref() + " decides its next step"
	}
	c := &changes[0]
	for i := range changes {
		// Claims and nominations may change before the pod does.
		if c.Kind == cluster.ObjectChanged || c.Kind == cluster.PodNominated && changes[i].Kind == cluster.PodBound {
			c = &changes[i]
		}
	}
	switch {
	case m.Kind == sim.Stop:
		return c.Name + " is gone"
	case m.Kind == sim.Start:
		return c.Name + " becomes ready"
	case m.Kind == sim.Evict:
		return c.Name + " is evicted from " + st.Nodes[c.Node].Name
	case m.Kind == sim.Schedule && c.Kind == cluster.PodBound:
		return c.Name + " is placed on " + st.Nodes[c.Node].Name
	case m.Kind == sim.Schedule && c.Cause == cluster.Preempted:
		return st.Pods[m.Pod].Name + " preempts " + c.Name
	case m.Kind == sim.Schedule:
		return "the scheduler tries " + st.Pods[m.Pod].Name
	case c.Kind == cluster.PodCreated:
		return c.Name + " is created"
	case c.Kind == cluster.PodTerminating || c.Kind == cluster.PodRemoved:
		return c.Name + " is deleted"
	default:
		return "the controller of " + st.Workloads[st.Top(m.Workload)].Ref() + " acts"
	}
}

// fixForDelay is what would keep one move from overtaking another, or make that harmless.
func fixForDelay(st *cluster.State, delayed, overtaker sim.Move) string {
	switch {
	case delayed.Kind == sim.Stop:
		return "a deleted pod keeps its resources, ports, disks and anti-affinity until it is gone; " +
			"leave room for its replacement beside it, or require the placement that you expect"
	case delayed.Kind != sim.Evict && overtaker.Kind == sim.Evict:
		victim := &st.Pods[overtaker.Pod]
		if budgets := st.BudgetsOver(victim.Template); len(budgets) > 0 {
			return fmt.Sprintf("the PodDisruptionBudget %s lets the drain go on before the new pod is ready; make it stricter", budgets[0].Name)
		}
		return "nothing makes a drain wait for a new pod to be ready; add a PodDisruptionBudget for " + st.Workloads[st.Top(victim.Owner)].Ref()
	case delayed.Kind == sim.Start && overtaker.Kind == sim.Proceed:
		return ""
	case delayed.Kind == sim.Start:
		return "a pod that is still starting does not count as available; lower maxUnavailable, or add replicas"
	case overtaker.Kind == sim.Schedule && outranks(st, delayed, &st.Pods[overtaker.Pod]):
		return "a pod of lower priority can be placed before one of higher priority exists, and is then preempted; " +
			"apply the more important workload first, or leave room for both"
	default:
		return "Kubernetes promises no order among pods that are made at about the same time; " +
			"give those that are hardest to place a higher priority, or leave room for any order"
	}
}

// outranks reports whether the pod that a move places, or would create, has a higher priority than another.
func outranks(st *cluster.State, m sim.Move, other *cluster.Pod) bool {
	if m.Kind != sim.Sync {
		return st.Pods[m.Pod].Template.Priority > other.Template.Priority
	}
	class := st.Object(cluster.KeyOf(cluster.PriorityClasses, "", st.Workloads[m.Workload].PodTemplate.Spec.PriorityClassName))
	return class != nil && class.Typed.(*schedulingv1.PriorityClass).Value > other.Template.Priority
}
