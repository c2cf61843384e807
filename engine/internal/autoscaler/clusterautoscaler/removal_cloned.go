package clusterautoscaler

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// clonedRemovals is the removalSimulator for any pods. It works on a clone of the cluster.
type clonedRemovals struct {
	host autoscaler.Host
	st   *cluster.State
	// hosts are the open nodes.
	hosts nodeList
	// closed nodes have no pods. To remove one costs the scheduler its caches, so that waits for
	// a pod that would count it as a domain.
	closed []cluster.NodeID
	reopen func()
}

func newClonedRemovals(host autoscaler.Host, hosts nodeList, closed []cluster.NodeID, gone []cluster.PodID) *clonedRemovals {
	st := host.State().Clone()
	for _, pod := range gone {
		node := st.Pods[pod].Node
		st.RemovePod(pod, cluster.Deleted)
		hosts.setFree(node, st.Nodes[node].Free())
	}
	for _, node := range closed {
		for pod := range st.PodsOn(node) {
			st.RemovePod(pod, cluster.Deleted)
		}
	}
	return &clonedRemovals{host: host, st: st, hosts: hosts, closed: slices.Clone(closed)}
}

func (m *clonedRemovals) clone() removalSimulator {
	return &clonedRemovals{host: m.host, st: m.st.Clone(), hosts: m.hosts.clone(), closed: slices.Clone(m.closed)}
}

func (m *clonedRemovals) close(node cluster.NodeID) (unplaced *cluster.Pod) {
	st, spec := m.st, m.st.Nodes[node].NodeSpec
	var residents, leaving []cluster.Pod
	for _, pod := range movablePods(st, node) {
		leaving = append(leaving, st.Pods[pod.id])
	}
	for id, p := range st.PodsOn(node) {
		residents = append(residents, *p)
		st.RemovePod(id, cluster.Deleted)
	}
	m.hosts.close(node)
	m.closed = append(m.closed, node)
	var moved []cluster.PodID
	for _, p := range leaving {
		id := st.AddPod(st.NewPod(p.Name, withoutNodeName(st, p.Template.Unbound), p.Owner))
		if moved = append(moved, id); !m.reschedule(id) {
			unplaced = &p
			break
		}
	}
	m.reopen = func() {
		for _, id := range moved {
			host := st.Pods[id].Node
			if st.RemovePod(id, cluster.Deleted); host != cluster.NoNode {
				m.hosts.setFree(host, st.Nodes[host].Free())
			}
		}
		if st.Nodes[node].NodeSpec != spec {
			st.PutNode(spec)
		}
		m.closed = m.closed[:len(m.closed)-1]
		for _, p := range residents {
			st.AddPod(p)
		}
		m.hosts.setFree(node, st.Nodes[node].Free())
	}
	return unplaced
}

func (m *clonedRemovals) undo() { m.reopen() }

func (m *clonedRemovals) reschedule(pod cluster.PodID) bool {
	if slices.ContainsFunc(m.st.Pods[pod].Template.Pod.Spec.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool {
		return c.WhenUnsatisfiable == corev1.DoNotSchedule
	}) {
		// The node in hand stays, empty and tainted, as it does in a real drain: replaceWithTaintedGhostNode.
		last := len(m.closed) - 1
		for _, node := range m.closed[:last] {
			m.st.RemoveNode(node)
		}
		m.closed = m.closed[last:]
		if ghost := m.st.Nodes[m.closed[0]].NodeSpec; !slices.ContainsFunc(ghost.Object.Spec.Taints, isDrainTaint) {
			m.st.PutNode(withDrainTaint(ghost, true))
		}
	}
	return m.hosts.place(binder{m.host, m.st}, pod) != cluster.NoNode
}

func withoutNodeName(st *cluster.State, t *cluster.Template) *cluster.Template {
	if t.Pod.Spec.NodeName == "" {
		return t
	}
	pod := *t.Pod
	pod.Spec.NodeName = ""
	return st.Intern(&pod)
}
