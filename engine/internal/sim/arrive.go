package sim

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

// planArrival orders items as the format says: nodes and other objects, a snapshot's pods and
// DaemonSets at once, then the other workloads one by one.
func planArrival(items []scenario.Item, prune []api.Key) []task {
	var setting []scenario.Item
	var claims, live, daemons []*api.Object
	var later []task
	for _, item := range items {
		o := item.Object
		switch {
		case o != nil && o.GroupKind() == cluster.Claims:
			claims = append(claims, o)
		case o == nil || controller.KindOf(o) == "":
			setting = append(setting, item)
		case controller.Shown(o):
			live = append(live, o)
		default:
			if o.Live {
				live = append(live, o)
			}
			if controller.KindOf(o) == cluster.DaemonSet {
				daemons = append(daemons, o)
			} else {
				later = append(later, once(func(w *World, _ choice.Chooser) { w.apply(o) }))
			}
		}
	}
	first := once(func(w *World, _ choice.Chooser) {
		for _, item := range setting {
			if item.Nodes != nil {
				w.applyNodes(item.Nodes)
			} else {
				w.apply(item.Object)
			}
		}
		for _, o := range claims {
			w.apply(o)
		}
		w.Controllers.Restore(live)
		for _, o := range daemons {
			w.apply(o)
		}
	})
	last := once(func(w *World, _ choice.Chooser) {
		for _, key := range prune {
			w.deleteObject(key)
		}
	})
	return slices.Concat([]task{first}, later, []task{last})
}

// apply creates an object or updates it, as kubectl apply does.
func (w *World) apply(o *api.Object) {
	switch id := w.State.WorkloadAt(o.Key); {
	case id == cluster.NoWorkload:
	case o.Live && w.State.Workloads[id].Object == o:
		// It came with the snapshot's pods.
		w.Controllers.Wake(id)
		return
	case madeAnew(&w.State.Workloads[id], o):
		w.Controllers.Remove(id)
	}
	replicas := controller.WrittenReplicas(o)
	if old := w.stored(o.Key); old != nil {
		var errs diag.List
		if o, errs = w.Program.reapplied(old, o); len(errs) > 0 {
			w.Errors = append(w.Errors, errs...)
			return
		}
	}
	w.put(o, replicas)
}

// stored is the workload or the object of the catalog with that key, or nil.
func (w *World) stored(key api.Key) *api.Object {
	if id := w.State.WorkloadAt(key); id != cluster.NoWorkload {
		return w.State.Workloads[id].Object
	}
	return w.State.Object(key)
}

func (w *World) put(o *api.Object, replicas *int32) {
	old := w.stored(o.Key)
	if old != nil && !o.Live {
		if errs := admission.ValidateUpdate(old, o); len(errs) > 0 {
			w.Errors = append(w.Errors, errs...)
			return
		}
	}
	if class, ok := o.Typed.(*schedulingv1.PriorityClass); ok && !o.Live {
		if err := admission.CheckPriorityClass(w.State, class); err != nil {
			w.Errors.Addf(o.Locate("globalDefault"), "priorityclasses.scheduling.k8s.io %q is forbidden: %v", o.Name, err)
			return
		}
	}
	switch typed := o.Typed.(type) {
	case *corev1.Node:
		w.applyNodeObject(o, typed)
	case *corev1.PersistentVolumeClaim:
		w.putClaim(o, old != nil)
	case *corev1.Pod:
		w.putPod(o)
	default:
		if kind := controller.KindOf(o); kind == "" {
			w.State.PutObject(o)
			if o.GroupKind() == cluster.StorageClasses {
				w.defaultClaims()
			}
		} else if replicas == nil || w.WithinLimit(kind, *replicas, o.Pos) {
			w.Controllers.Put(o, replicas)
		}
	}
}

// madeAnew reports whether a manifest replaces a workload, and does not update it: a bare pod that
// is gone, or a hook that has ended or changed.
func madeAnew(workload *cluster.Workload, o *api.Object) bool {
	if workload.ControllerKind != cluster.BarePod && workload.ControllerKind != cluster.Job {
		return false
	}
	ended := workload.Status.Done && workload.Active == 0
	if !admission.Recreated(o) {
		return ended && workload.ControllerKind == cluster.BarePod
	}
	return ended || workload.ControllerKind == cluster.Job && workload.Revision != cluster.Revision(admission.TemplateDigest(admission.PodTemplate(o.Typed)))
}

func (w *World) WithinLimit(kind cluster.Kind, replicas int32, pos diag.Pos) bool {
	most := int32(limits.Pods)
	if kind == cluster.StatefulSet {
		most = limits.StatefulSetReplicas
	}
	if replicas > most {
		w.Errors.Addf(pos, "%d replicas are more than the limit of %d for a %s", replicas, most, kind)
	}
	return replicas <= most
}

func (w *World) putPod(o *api.Object) {
	id := w.State.WorkloadAt(o.Key)
	if id == cluster.NoWorkload {
		w.Controllers.Put(o, nil)
		return
	}
	was := w.State.Workloads[id].WorkloadSpec
	if err := w.Controllers.UpdateBarePod(w.Controllers.Put(o, nil), was); err != nil {
		w.Errors.Addf(o.Pos, "cannot merge this with the live Pod %s: %v", o.Name, err)
	}
}

func (w *World) putClaim(o *api.Object, exists bool) {
	if !exists && (!o.Live || o.Typed.(*corev1.PersistentVolumeClaim).Status.Phase == "") {
		admitted, err := admission.AdmitClaim(w.State, o)
		if err != nil {
			w.Errors.Addf(o.Pos, "persistentvolumeclaims %q is forbidden: %v", o.Name, err)
			return
		}
		o = admitted
	}
	w.State.PutObject(o)
}

// defaultClaims gives a new default StorageClass to the unbound claims that have none.
func (w *World) defaultClaims() {
	for _, o := range slices.Clone(w.State.Objects(cluster.Claims)) {
		claim := o.Typed.(*corev1.PersistentVolumeClaim)
		if claim.Spec.StorageClassName != nil || claim.Spec.VolumeName != "" || metav1.HasAnnotation(claim.ObjectMeta, corev1.BetaStorageClassAnnotation) {
			continue
		}
		w.State.RemoveObject(o.Key)
		if admitted, err := admission.AdmitClaim(w.State, o); err == nil {
			o = admitted
		}
		w.State.PutObject(o)
	}
}
