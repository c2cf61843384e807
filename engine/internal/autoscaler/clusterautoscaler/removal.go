package clusterautoscaler

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// removalSimulator tries closing nodes and moving their pods to others, in a clone of the
// cluster: SimulateNodeRemoval in simulator/cluster.go.
type removalSimulator struct {
	host autoscaler.Host
	st   *cluster.State
	// hosts are the open nodes, in the order in which pods try them.
	hosts []cluster.NodeID
	// closed nodes have no pods. To remove one costs the scheduler its caches, so that waits for
	// a pod that would count it as a domain.
	closed []cluster.NodeID
}

// newRemovalSimulator closes the empty nodes. Pods try the fullest hosts first, and the candidates last.
func newRemovalSimulator(host autoscaler.Host, empty, candidates []cluster.NodeID) *removalSimulator {
	st := host.State().Clone()
	m := &removalSimulator{host: host, st: st, closed: slices.Clone(empty)}
	rank := make([]float64, len(st.Nodes))
	for id, n := range st.AllNodes() {
		closed := slices.Contains(empty, id)
		for pod, p := range st.PodsOn(id) {
			if closed || p.Template.Priority < expendablePriority {
				st.RemovePod(pod, cluster.Deleted)
			}
		}
		if !closed {
			m.hosts, rank[id] = append(m.hosts, id), share(&n.Requested, n.NodeSpec)
		}
	}
	for _, id := range candidates {
		rank[id] -= 3 // a share is at most 2
	}
	slices.SortStableFunc(m.hosts, func(a, b cluster.NodeID) int { return cmp.Compare(rank[b], rank[a]) })
	return m
}

func (m *removalSimulator) clone() *removalSimulator {
	return &removalSimulator{m.host, m.st.Clone(), slices.Clone(m.hosts), slices.Clone(m.closed)}
}

// close moves a node's pods until one finds no place, which it names. undo opens the node again.
func (m *removalSimulator) close(node cluster.NodeID) (unplaced string, undo func()) {
	st, spec := m.st, m.st.Nodes[node].NodeSpec
	var residents, leaving []cluster.Pod
	for _, id := range movablePods(st, node) {
		leaving = append(leaving, st.Pods[id])
	}
	for id, p := range st.PodsOn(node) {
		residents = append(residents, *p)
		st.RemovePod(id, cluster.Deleted)
	}
	place := slices.Index(m.hosts, node)
	m.hosts, m.closed = slices.Delete(m.hosts, place, place+1), append(m.closed, node)
	var moved []cluster.PodID
	for _, p := range leaving {
		id := st.AddPod(st.NewPod(p.Name, withoutNodeName(st, p.Template.Unbound), p.Owner))
		if moved = append(moved, id); !m.reschedule(id) {
			unplaced = autoscaler.ShortName(p.Template.Namespace, p.Name)
			break
		}
	}
	return unplaced, func() {
		for _, id := range moved {
			st.RemovePod(id, cluster.Deleted)
		}
		if st.Nodes[node].NodeSpec != spec {
			st.PutNode(spec)
		}
		m.closed = m.closed[:len(m.closed)-1]
		m.hosts = slices.Insert(m.hosts, place, node)
		for _, p := range residents {
			st.AddPod(p)
		}
	}
}

func (m *removalSimulator) reschedule(pod cluster.PodID) bool {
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
	return firstFit(m.host, m.st, pod, m.hosts)
}

func withoutNodeName(st *cluster.State, t *cluster.Template) *cluster.Template {
	if t.Pod.Spec.NodeName == "" {
		return t
	}
	pod := *t.Pod
	pod.Spec.NodeName = ""
	return st.Intern(&pod)
}
