package daemonset

import (
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
)

// StartOn puts on a node of a clone of the state the pods that DaemonSets would run there,
// with no scheduling. It shows what room a node that does not exist yet would have.
func StartOn(m *controller.Manager, clone *cluster.State, node cluster.NodeID) {
	for _, id := range m.PerNode() {
		w := &m.State.Workloads[id]
		if w.Gone || eligibilityOf(w.WorkloadSpec)(clone.Nodes[node].NodeSpec) != mayStart {
			continue
		}
		name := w.Name + "-" + clone.Nodes[node].Name
		if t, err := m.Admit(controller.PodRequest{Owner: id, Spec: w.WorkloadSpec, Name: name, Pinned: node}); err == nil {
			clone.Bind(clone.AddPod(clone.NewPod(name, m.Host.Adjust(id, t), id)), node)
		}
	}
}
