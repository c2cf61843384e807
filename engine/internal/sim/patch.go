package sim

import (
	"cmp"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/kinds"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

func (w *World) patchAll(target *scenario.PatchTarget, namespace string) {
	st, pos := w.State, target.Target.Pos
	keys := w.targets(target.Target, namespace)
	pods := w.podsAt(keys)
	var written struct{ Status map[string]json.RawMessage }
	setsStatus := json.Unmarshal(target.Patch, &written) == nil && len(written.Status) > 0
	for _, key := range keys {
		// The status of a node is its size and health, and rules may read that of a custom kind.
		if _, builtIn := kinds.Find(key.Group, key.Kind); setsStatus && !isCore(key, nodeKind) && (builtIn || st.WorkloadAt(key) != cluster.NoWorkload) {
			w.Errors.Addf(pos, "a patch cannot set the status of %s %s, which follows from the run; use a step such as fail, scale or complete", key.Kind, key.Name)
			return
		}
		if pod, isPod := pods[key]; isPod {
			old := &api.Object{Key: key, Version: "v1", Pos: pos, Typed: st.PodObject(pod)}
			o, errs := w.Program.patched(old, target.Patch, pos)
			if len(errs) == 0 {
				errs = admission.ValidateUpdate(old, o)
			}
			if w.Errors = append(w.Errors, errs...); len(errs) == 0 {
				w.Controllers.UpdatePod(pod, o)
			}
		} else if isCore(key, nodeKind) {
			n := st.Nodes[st.NodeNamed(key.Name)].NodeSpec
			o, errs := w.Program.patched(&api.Object{Key: key, Version: "v1", Live: true, Typed: n.Object}, target.Patch, pos)
			if w.Errors = append(w.Errors, errs...); len(errs) == 0 {
				w.putNode(n.With(o.Typed.(*corev1.Node)))
			}
		} else {
			// A namespace exists even if no object declares it.
			w.patchStored(cmp.Or(w.stored(key), &api.Object{Key: key, Version: "v1", Live: true, Typed: namespaceNamed(key.Name)}), target.Patch, pos)
		}
	}
}

func namespaceNamed(name string) *corev1.Namespace {
	namespace := &corev1.Namespace{}
	namespace.Name = name
	return namespace
}

func (w *World) patchStored(old *api.Object, patch []byte, pos diag.Pos) {
	o, errs := w.Program.patched(old, patch, pos)
	if w.Errors = append(w.Errors, errs...); len(errs) > 0 {
		return
	}
	// The stored count may be stale, so it counts only if the patch itself has one.
	var written struct{ Spec struct{ Replicas *int32 } }
	if controller.WrittenReplicas(o) == nil || json.Unmarshal(patch, &written) != nil {
		written.Spec.Replicas = nil
	}
	w.put(o, written.Spec.Replicas)
}
