package steps

import (
	"cmp"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/controller/barepod"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/kinds"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// patch is kubectl patch, for each target in the order written.
type patch struct {
	targets   []scenario.Patch
	namespace string
}

func readPatch(r scenario.Reader, n *document.Node, namespace string) action {
	p := &patch{namespace: namespace}
	for _, field := range n.Items {
		target := r.KeyTerm(field)
		r.NeedItems(field)
		r.CheckPatch(target.Kind, field)
		p.targets = append(p.targets, scenario.Patch{Target: target, JSON: field.JSON()})
	}
	return p
}

func patchSummary(n *document.Node) string {
	return joinItems(n, ", ", func(field *document.Node) string { return field.Key })
}

func (p *patch) Footprint() scenario.Footprint {
	f := scenario.Footprint{Patches: p.targets, MayRoll: true, MayBlock: true, Reconfigures: true}
	for _, t := range p.targets {
		f.Objects = append(f.Objects, t.Target)
	}
	return f
}

func (p *patch) tasks() []sim.Task { return each(p.targets, p.run) }

func (p *patch) run(w *sim.World, target scenario.Patch) {
	st, pos := w.State, target.Target.Pos
	keys := selectObjects(w, target.Target, p.namespace)
	pods := podsAt(w, keys)
	var written struct{ Status map[string]json.RawMessage }
	setsStatus := json.Unmarshal(target.JSON, &written) == nil && len(written.Status) > 0
	for _, key := range keys {
		// The status of a node is its size and health, and rules may read that of a custom kind.
		if setsStatus && !isCore(key, nodeKind) && (kinds.BuiltIn(key.Group, key.Kind) || st.WorkloadAt(key) != cluster.NoWorkload) {
			w.Errors.Addf(pos, "a patch cannot set the status of %s %s, which follows from the run; use a step such as fail, scale or complete", key.Kind, key.Name)
			return
		}
		if pod, isPod := pods[key]; isPod {
			old := &api.Object{Key: key, Version: "v1", Pos: pos, Typed: st.PodObject(pod)}
			o, errs := w.Program.Revisions.Patched(old, target.JSON, pos)
			if len(errs) == 0 {
				errs = admission.AdmitUpdate(w.State, old, o)
			}
			if w.Errors = append(w.Errors, errs...); len(errs) == 0 {
				barepod.UpdatePod(w.Controllers, pod, o)
			}
		} else if isCore(key, nodeKind) {
			n := st.Nodes[st.NodeNamed(key.Name)].NodeSpec
			o, errs := w.Program.Revisions.Patched(&api.Object{Key: key, Version: "v1", Live: true, Typed: n.Object}, target.JSON, pos)
			if w.Errors = append(w.Errors, errs...); len(errs) == 0 {
				putNode(w, n.With(o.Typed.(*corev1.Node)))
			}
		} else {
			// A namespace exists even if no object declares it.
			patchStored(w, cmp.Or(stored(w, key), &api.Object{Key: key, Version: "v1", Live: true, Typed: namespaceNamed(key.Name)}), target.JSON, pos)
		}
	}
}

func namespaceNamed(name string) *corev1.Namespace {
	namespace := &corev1.Namespace{}
	namespace.Name = name
	return namespace
}

func patchStored(w *sim.World, old *api.Object, patch []byte, pos diag.Pos) {
	o, errs := w.Program.Revisions.Patched(old, patch, pos)
	if w.Errors = append(w.Errors, errs...); len(errs) > 0 {
		return
	}
	// The stored count may be stale, so it counts only if the patch itself has one.
	var written struct{ Spec struct{ Replicas *int32 } }
	if controller.WrittenReplicas(o) == nil || json.Unmarshal(patch, &written) != nil {
		written.Spec.Replicas = nil
	}
	put(w, o, written.Spec.Replicas)
}
