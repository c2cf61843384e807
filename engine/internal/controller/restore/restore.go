// Package restore sets up the workloads and pods that a snapshot shows.
package restore

import (
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/controller/argorollout"
	"github.com/schedtest/sched-test/engine/internal/controller/deployment"
)

// snapshotAge is how long before the start the newest thing in a snapshot is taken to have happened.
const snapshotAge = time.Hour

// staleRevision is that of a pod made from a template that the snapshot does not hold.
const staleRevision cluster.Revision = 1

// Shown reports whether an object of `cluster` is a pod as a snapshot shows it, and not one to create.
func Shown(o *api.Object) bool {
	pod, ok := o.Typed.(*corev1.Pod)
	return ok && o.Live && (pod.Spec.NodeName != "" || pod.Status.Phase != "" || len(pod.OwnerReferences) > 0)
}

// restorer puts the pods of a snapshot where it shows them, under their owners.
type restorer struct {
	*controller.Manager
	workloads map[api.Key]*api.Object
	templates map[*api.Object]*cluster.Template
	epoch     time.Time
}

// Snapshot takes the workloads and pods of `cluster`. It sets up the pods that are Shown and all
// that owns them.
func Snapshot(m *controller.Manager, live []*api.Object) {
	r := restorer{Manager: m}
	var workloads, owned []*api.Object
	pods := make([]*api.Object, 0, len(live))
	for _, o := range live {
		switch {
		case Shown(o):
			pods = append(pods, o)
			at := o.Placement()
			r.epoch = slices.MaxFunc([]time.Time{r.epoch, at.Created, at.Started}, time.Time.Compare)
		case !controller.KindOf(o).Traits().Bare:
			if workloads = append(workloads, o); metav1.GetControllerOfNoCopy(o.Typed) != nil {
				owned = append(owned, o)
			}
		}
	}
	r.workloads, r.templates = make(map[api.Key]*api.Object, len(workloads)), make(map[*api.Object]*cluster.Template, len(owned))
	for _, o := range workloads {
		r.workloads[o.Key] = o
	}
	m.State.Reserve(len(r.workloads), len(pods))
	slices.SortStableFunc(owned, func(a, b *api.Object) int {
		return a.Typed.GetCreationTimestamp().Compare(b.Typed.GetCreationTimestamp().Time)
	})
	for _, o := range owned {
		r.workload(o)
	}
	for _, o := range live {
		if job, ok := o.Typed.(*batchv1.Job); ok && jobEnded(job) {
			id := r.workload(o)
			m.State.Workloads[id].Status.Done = true
		}
	}
	for _, o := range lastOfEach(pods) {
		r.pod(o)
	}
	if len(live) == 0 {
		return
	}
	for id, w := range m.State.AllWorkloads() {
		if w.Argo != nil {
			argorollout.Restore(m, id)
		}
		if w.Parent == cluster.NoWorkload && !w.Traits().Bare {
			r.learnFromPods(id)
		}
	}
	r.blockVolumeWaiters()
}

// lastOfEach keeps the later entry of a pod that is listed twice.
func lastOfEach(pods []*api.Object) []*api.Object {
	last := make(map[types.NamespacedName]*api.Object, len(pods))
	for _, o := range pods {
		last[types.NamespacedName{Namespace: o.Namespace, Name: o.Name}] = o
	}
	if len(last) == len(pods) {
		return pods
	}
	return slices.DeleteFunc(pods, func(o *api.Object) bool { return last[types.NamespacedName{Namespace: o.Namespace, Name: o.Name}] != o })
}

func jobEnded(job *batchv1.Job) bool {
	return slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
		return (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed) && c.Status == corev1.ConditionTrue
	})
}

func (r *restorer) instant(t time.Time) time.Duration {
	if t.IsZero() {
		return -snapshotAge
	}
	return min(max(t.Sub(r.epoch), -50*366*24*time.Hour), 0) - snapshotAge
}

func (r *restorer) workload(o *api.Object) cluster.WorkloadID {
	if id := r.State.WorkloadAt(o.Key); id != cluster.NoWorkload {
		return id
	}
	parent := cluster.NoWorkload
	key, _ := o.Controller()
	if p := r.workloads[key]; p != nil && controller.KindOf(p).Traits().Child == controller.KindOf(o) {
		if referred := r.workloads[controller.ReferredKey(p)]; referred != nil && admission.WorkloadRef(referred) == "" {
			r.workload(referred)
		}
		parent = r.workload(p)
	}
	id := r.Register(o, controller.WrittenReplicas(o), parent)
	if parent != cluster.NoWorkload && controller.KindOf(o).Traits().Scalable {
		deployment.RestoreSize(r.Manager, id)
	}
	return id
}

// owner finds the workload that controls a pod, or gives NoWorkload.
func (r *restorer) owner(o *api.Object) cluster.WorkloadID {
	key, owned := o.Controller()
	if !owned {
		return cluster.NoWorkload
	}
	if direct := r.workloads[key]; direct != nil {
		if child := controller.KindOf(direct).Traits().Child; child == cluster.ReplicaSet {
			return r.impliedSet(direct, controller.RevisionHash(r.SpecOf(direct).Revision))
		} else if child == "" {
			return r.workload(direct)
		}
	}
	hash := o.Typed.GetLabels()[appsv1.DefaultDeploymentUniqueLabelKey]
	key.Kind, key.Name = string(cluster.Deployment), strings.TrimSuffix(key.Name, "-"+hash)
	if top := r.workloads[key]; top != nil && hash != "" {
		return r.impliedSet(top, hash)
	}
	return cluster.NoWorkload
}

// impliedSet stands in for a ReplicaSet that the snapshot lacks, between a Deployment and its
// pod. Without it the Deployment would make all its pods a second time.
func (r *restorer) impliedSet(top *api.Object, hash string) cluster.WorkloadID {
	parent := r.workload(top)
	id := r.State.PutWorkload(deployment.ReplicaSetFor(r.Manager, r.State.Workloads[parent].WorkloadSpec, hash), parent)
	r.State.Workloads[id].Replicas++
	deployment.RestoreSize(r.Manager, id)
	return id
}
