package steps

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/nodelifecycle"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// applyNodeObject applies the manifest of a Node. last is the one before it, or nil.
func applyNodeObject(w *sim.World, o *api.Object, last *corev1.Node) {
	node := o.Typed.(*corev1.Node)
	switch id := w.State.NodeNamed(o.Name); {
	case id == cluster.NoNode && w.State.NodeCount() >= limits.Nodes:
		w.Fail(limits.TooManyNodes(o.Pos))
	case id != cluster.NoNode && !o.Live:
		node = reappliedNode(w.State.Nodes[id].Object, cmp.Or(last, &corev1.Node{}), node)
	}
	putNode(w, cluster.NewNodeSpec(node, cluster.PoolOf(node), o.Pos, o.Live))
}

// reappliedNode is what kubectl apply leaves: what neither this manifest nor the last has, stays.
func reappliedNode(live, last, applied *corev1.Node) *corev1.Node {
	merged := *applied
	merged.Labels = map[string]string{}
	for key, value := range live.Labels {
		if _, written := last.Labels[key]; !written || key == corev1.LabelHostname {
			merged.Labels[key] = value
		}
	}
	maps.Copy(merged.Labels, applied.Labels)
	if len(applied.Spec.Taints) == 0 && len(last.Spec.Taints) == 0 {
		merged.Spec.Taints = live.Spec.Taints
	}
	merged.Spec.Unschedulable = applied.Spec.Unschedulable || live.Spec.Unschedulable && !last.Spec.Unschedulable
	if len(applied.Status.Allocatable) == 0 {
		merged.Status = live.Status
	}
	return &merged
}

// putNode keeps a node's pool and its failure across an update, and reads a failure from a snapshot.
func putNode(w *sim.World, spec *cluster.NodeSpec) {
	failing := slices.ContainsFunc(spec.Object.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status != corev1.ConditionTrue
	})
	if id := w.State.NodeNamed(spec.Name); id != cluster.NoNode {
		was := w.State.Nodes[id].NodeSpec
		if errs := admission.AdmitUpdate(w.State, nodeObject(was), nodeObject(spec)); len(errs) > 0 && !spec.Live {
			w.Errors = append(w.Errors, errs...)
			return
		}
		if spec.Pool == "" {
			spec.Pool = was.Pool
		}
		if was.Failed {
			nodelifecycle.PutNode(w.State, nodelifecycle.FailedLike(spec, was))
			return
		}
	}
	if id := nodelifecycle.PutNode(w.State, spec); failing {
		nodelifecycle.FailNode(w.State, id)
	}
}

func nodeObject(spec *cluster.NodeSpec) *api.Object {
	return &api.Object{Key: api.Key{Kind: nodeKind, Name: spec.Name}, Pos: spec.Pos, Live: spec.Live, Typed: spec.Object}
}
