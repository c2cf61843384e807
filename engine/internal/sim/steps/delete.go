package steps

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/claims"
	"github.com/schedtest/sched-test/engine/internal/controller/resourceclaim"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// deletion is kubectl delete.
type deletion struct{ objects }

func readDelete(r scenario.Reader, n *document.Node, namespace string) action {
	return deletion{objects{r.Selector(n), namespace}}
}

func (a deletion) Footprint() scenario.Footprint {
	f := a.objects.Footprint()
	f.Reconfigures = true
	return f
}

func (a deletion) tasks() []sim.Task { return []sim.Task{once(a.run)} }

func (a deletion) run(w *sim.World) {
	st, keys := w.State, slices.Concat(a.find(w)...)
	pods, done := podsAt(w, keys), map[api.Key]bool{}
	for _, key := range keys {
		if done[key] {
			continue
		}
		done[key] = true
		id := st.WorkloadAt(key)
		if pod, isPod := pods[key]; !isPod || id != cluster.NoWorkload && st.Workloads[id].Controller == "" {
			deleteObject(w, key)
		} else if st.Pods[pod].Template != nil {
			st.DeletePod(pod, cluster.Deleted)
		}
	}
}

func deleteObject(w *sim.World, key api.Key) {
	st := w.State
	switch id := st.WorkloadAt(key); {
	case id != cluster.NoWorkload:
		w.Controllers.Remove(id)
	case isCore(key, nodeKind):
		if node := st.NodeNamed(key.Name); node != cluster.NoNode {
			st.RemoveNode(node)
		}
	case key.GroupKind() == cluster.Claims:
		claims.Of(w.Loops).Delete(key)
	case key.GroupKind() == cluster.ResourceClaims && st.Object(key) != nil:
		resourceclaim.Delete(st, st.Object(key))
	case key.GroupKind() == cluster.Volumes:
		claims.DeleteVolume(w.State, key)
	case key.GroupKind() == cluster.Namespaces:
		emptyNamespace(w, key.Name)
		st.RemoveObject(key)
	default:
		deleteOwned(w, st.Object(key))
		st.RemoveObject(key)
	}
}

func emptyNamespace(w *sim.World, namespace string) {
	for id, workload := range w.State.AllWorkloads() {
		if workload.Namespace == namespace {
			w.Controllers.Remove(id)
		}
	}
	for _, kind := range w.State.ObjectKinds() {
		for _, o := range slices.Clone(w.State.ObjectsIn(kind, namespace)) {
			deleteObject(w, o.Key)
		}
	}
}
