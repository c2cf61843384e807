package steps

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/controller/barepod"
	"github.com/schedtest/sched-test/engine/internal/controller/resourceclaim"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// stored is the workload or the object of the catalog with that key, or nil.
func stored(w *sim.World, key api.Key) *api.Object {
	if id := w.State.WorkloadAt(key); id != cluster.NoWorkload {
		return w.State.Workloads[id].Object
	}
	return w.State.Object(key)
}

// put stores any object but a Node. A workload keeps its count if replicas is nil.
func put(w *sim.World, o *api.Object, replicas *int32) {
	old := stored(w, o.Key)
	if old != nil && !o.Live {
		if errs := admission.AdmitUpdate(w.State, old, o); len(errs) > 0 {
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
	if errs := admission.CheckAdminAccess(w.State, o); old == nil && len(errs) > 0 {
		w.Errors = append(w.Errors, errs...)
		return
	}
	switch o.Typed.(type) {
	case *corev1.PersistentVolumeClaim:
		putClaim(w, o, old != nil)
	case *resourcev1.ResourceClaim:
		resourceclaim.Put(w.State, o)
	case *corev1.Pod:
		putPod(w, o)
	default:
		if kind := controller.KindOf(o); kind == "" {
			if errs := w.Autoscalers.Admit(o); len(errs) > 0 {
				w.Errors = append(w.Errors, errs...)
				return
			}
			w.State.PutObject(o)
			reconcile(w, old, o)
			if o.GroupKind() == cluster.StorageClasses {
				defaultClaims(w)
			}
		} else if replicas == nil || w.WithinLimit(kind, *replicas, o.Pos) {
			w.Controllers.Put(o, replicas)
		}
	}
}

func putPod(w *sim.World, o *api.Object) {
	id := w.State.WorkloadAt(o.Key)
	if id == cluster.NoWorkload {
		w.Controllers.Put(o, nil)
		return
	}
	was := w.State.Workloads[id].WorkloadSpec
	if err := barepod.Update(w.Controllers, w.Controllers.Put(o, nil), was); err != nil {
		w.Errors.Addf(o.Pos, "cannot merge this with the live Pod %s: %v", o.Name, err)
	}
}

func putClaim(w *sim.World, o *api.Object, exists bool) {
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
func defaultClaims(w *sim.World) {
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
