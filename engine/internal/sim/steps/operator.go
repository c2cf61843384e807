package steps

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/natural"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/expansion"
)

// expand lists all that operators would make of an item, for the checks that read a scenario before it runs.
func (c *compiler) expand(custom *api.Object) (made []scenario.Item, applies bool) {
	if c.Expansions.Shown(custom) {
		return nil, false
	}
	e := c.Expansions.Of(custom)
	c.errs = append(c.errs, e.Errors...)
	for _, o := range e.Objects {
		nested, _ := c.expand(o)
		made = append(append(made, scenario.Item{Object: o, Expanded: true}), nested...)
	}
	return made, e.Applies
}

// reconcile does an operator's work after its custom object was stored. old is nil if that is new.
func reconcile(w *sim.World, old, custom *api.Object) {
	expansions := w.Program.Expansions
	if expansions.Shown(custom) {
		return
	}
	before, after := expansions.Of(old), expansions.Of(custom)
	if w.Errors = append(w.Errors, after.Errors...); len(after.Errors) > 0 {
		return
	}
	// What a snapshot shows stays until the object changes, and also if it is not expanded any more.
	if before.Equal(after) || !after.Applies && expansions.Shown(old) {
		return
	}
	if expansions.Snapshot && !custom.Live {
		takeOver(w, custom.Key, after)
	}
	for _, o := range before.Objects {
		if !after.Has(o.Key) {
			deleteObject(w, o.Key)
		}
	}
	for _, o := range after.Objects {
		putOwned(w, o)
	}
}

// putOwned replaces what is stored, and makes it anew where an update would be refused, as operators do.
func putOwned(w *sim.World, o *api.Object) {
	if o.GroupKind() == cluster.Claims {
		apply(w, o)
		return
	}
	if old := stored(w, o.Key); old != nil && len(admission.AdmitUpdate(w.State, old, o)) > 0 {
		deleteObject(w, o.Key)
	}
	put(w, o, controller.WrittenReplicas(o))
}

// deleteOwned is the garbage collection that follows the deletion of a custom object.
func deleteOwned(w *sim.World, custom *api.Object) {
	made := w.Program.Expansions.Of(custom).Objects
	if len(made) > 0 && w.Program.Expansions.Snapshot {
		made = slices.Concat(made, shownAsOwned(w, custom.Key))
	}
	for _, o := range made {
		deleteObject(w, o.Key)
	}
}

// shownAsOwned lists the workloads, pods, budgets and HPAs of a snapshot that a custom object controls.
func shownAsOwned(w *sim.World, custom api.Key) []*api.Object {
	all := slices.Concat(w.State.ObjectsIn(cluster.DisruptionBudgets, custom.Namespace), w.State.ObjectsIn(cluster.HPAs, custom.Namespace))
	for _, workload := range w.State.AllWorkloads() {
		all = append(all, workload.Object)
	}
	return slices.DeleteFunc(all, func(o *api.Object) bool {
		owner, owned := o.Controller()
		return !o.Live || !owned || owner != custom
	})
}

// takeOver removes what a snapshot shows of an operator's work and its expansion has under another
// name, so that no pod counts twice.
func takeOver(w *sim.World, custom api.Key, e *expansion.Expansion) {
	replaced := slices.DeleteFunc(shownAsOwned(w, custom), func(o *api.Object) bool { return e.Has(o.Key) })
	var pods []*corev1.Pod
	for _, o := range replaced {
		if pod, isPod := o.Typed.(*corev1.Pod); isPod {
			pods = append(pods, pod)
		}
		deleteObject(w, o.Key)
	}
	slices.SortFunc(pods, func(a, b *corev1.Pod) int { return natural.Compare(a.Name, b.Name) })
	for _, o := range e.Objects {
		if set, isSet := o.Typed.(*appsv1.StatefulSet); isSet {
			inheritClaims(w.State, set, pods)
		}
	}
}

// inheritClaims gives a StatefulSet the disks of the pods that it replaces, and with them their zones.
// A pod's volume goes to the claim template of the same name.
func inheritClaims(st *cluster.State, set *appsv1.StatefulSet, pods []*corev1.Pod) {
	for _, template := range set.Spec.VolumeClaimTemplates {
		ordinal := controller.FirstOrdinal(set)
		for _, pod := range pods {
			for _, volume := range pod.Spec.Volumes {
				if volume.Name == template.Name && volume.PersistentVolumeClaim != nil {
					claim := st.Object(cluster.KeyOf(cluster.Claims, set.Namespace, volume.PersistentVolumeClaim.ClaimName))
					renameClaim(st, claim, fmt.Sprintf("%s-%s-%d", template.Name, set.Name, ordinal))
					ordinal++
				}
			}
		}
	}
}

func renameClaim(st *cluster.State, old *api.Object, name string) {
	if old == nil {
		return
	}
	claim := old.Typed.(*corev1.PersistentVolumeClaim).DeepCopy()
	claim.Name = name
	st.RemoveObject(old.Key)
	st.PutObject(old.With(claim))
	if o := st.Object(cluster.KeyOf(cluster.Volumes, "", claim.Spec.VolumeName)); o != nil {
		volume := o.Typed.(*corev1.PersistentVolume).DeepCopy()
		volume.Spec.ClaimRef = &corev1.ObjectReference{Namespace: claim.Namespace, Name: name}
		st.PutObject(o.With(volume))
	}
}
