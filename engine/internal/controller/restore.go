package controller

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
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
	*Manager
	workloads map[api.Key]*api.Object
	epoch     time.Time
}

// Restore takes the workloads and pods of `cluster`. It sets up the pods that are Shown and all
// that owns them.
func (m *Manager) Restore(live []*api.Object) {
	r := restorer{Manager: m, workloads: map[api.Key]*api.Object{}}
	var owned, pods []*api.Object
	for _, o := range live {
		switch {
		case Shown(o):
			pods = append(pods, o)
			r.epoch = slices.MaxFunc([]time.Time{r.epoch, o.Typed.GetCreationTimestamp().Time, started(o.Typed.(*corev1.Pod))}, time.Time.Compare)
		case KindOf(o) != cluster.BarePod:
			if r.workloads[o.Key] = o; metav1.GetControllerOfNoCopy(o.Typed) != nil {
				owned = append(owned, o)
			}
		}
	}
	slices.SortStableFunc(owned, func(a, b *api.Object) int {
		return a.Typed.GetCreationTimestamp().Compare(b.Typed.GetCreationTimestamp().Time)
	})
	for _, o := range owned {
		r.workload(o)
	}
	for _, o := range live {
		if job, ok := o.Typed.(*batchv1.Job); ok && jobEnded(job) {
			id := r.workload(o)
			m.st.Workloads[id].Status.Done = true
		}
	}
	// Where a pod is listed twice, the later entry stands.
	last := make(map[api.Key]*api.Object, len(pods))
	for _, o := range pods {
		last[o.Key] = o
	}
	for _, o := range pods {
		if last[o.Key] == o {
			r.pod(o)
		}
	}
}

func jobEnded(job *batchv1.Job) bool {
	return slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
		return (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed) && c.Status == corev1.ConditionTrue
	})
}

func started(pod *corev1.Pod) time.Time {
	return valueOr(pod.Status.StartTime, pod.CreationTimestamp).Time
}

func (r *restorer) instant(t time.Time) time.Duration {
	if t.IsZero() {
		return -snapshotAge
	}
	return min(max(t.Sub(r.epoch), -50*366*24*time.Hour), 0) - snapshotAge
}

func ownerKey(o *api.Object) (api.Key, bool) {
	owner := metav1.GetControllerOfNoCopy(o.Typed)
	if owner == nil {
		return api.Key{}, false
	}
	group := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).Group
	return api.Key{Group: group, Kind: owner.Kind, Namespace: o.Namespace, Name: owner.Name}, true
}

func (r *restorer) workload(o *api.Object) cluster.WorkloadID {
	if id := r.st.WorkloadAt(o.Key); id != cluster.NoWorkload {
		return id
	}
	parent := cluster.NoWorkload
	key, _ := ownerKey(o)
	if p := r.workloads[key]; p != nil && (KindOf(p) == cluster.Deployment && KindOf(o) == cluster.ReplicaSet || KindOf(p) == cluster.CronJob && KindOf(o) == cluster.Job) {
		if referred := r.workloads[referredKey(p)]; referred != nil && admission.WorkloadRef(referred) == "" {
			r.workload(referred)
		}
		parent = r.workload(p)
	}
	id := r.register(o, WrittenReplicas(o), parent)
	if w := &r.st.Workloads[id]; parent != cluster.NoWorkload && w.ControllerKind == cluster.ReplicaSet {
		d := r.deployment(parent)
		w.Status.Desired, w.Status.Max = d.replicas, d.replicas+d.surge
	}
	return id
}

// owner finds the workload that controls a pod, or gives NoWorkload.
func (r *restorer) owner(o *api.Object) cluster.WorkloadID {
	key, owned := ownerKey(o)
	if !owned {
		return cluster.NoWorkload
	}
	if direct := r.workloads[key]; direct != nil {
		if kind := KindOf(direct); kind == cluster.Deployment {
			return r.impliedSet(direct, revisionHash(r.specOf(direct).Revision))
		} else if kind != cluster.CronJob {
			return r.workload(direct)
		}
	}
	hash := o.Typed.GetLabels()[appsv1.DefaultDeploymentUniqueLabelKey]
	key.Kind, key.Name = string(cluster.Deployment), strings.TrimSuffix(key.Name, "-"+hash)
	if deployment := r.workloads[key]; deployment != nil && hash != "" {
		return r.impliedSet(deployment, hash)
	}
	return cluster.NoWorkload
}

// impliedSet stands in for a ReplicaSet that the snapshot lacks, between a Deployment and its
// pod. Without it the Deployment would make all its pods a second time.
func (r *restorer) impliedSet(deployment *api.Object, hash string) cluster.WorkloadID {
	parent := r.workload(deployment)
	id := r.st.PutWorkload(r.replicaSetFor(r.st.Workloads[parent].WorkloadSpec, hash), parent)
	d := r.deployment(parent)
	w := &r.st.Workloads[id]
	w.Replicas, w.Status.Desired, w.Status.Max = w.Replicas+1, d.replicas, d.replicas+d.surge
	return id
}

func (r *restorer) pod(o *api.Object) {
	shown := o.Typed.(*corev1.Pod)
	node := r.st.NodeNamed(shown.Spec.NodeName)
	failed := node != cluster.NoNode && r.st.Nodes[node].Failed
	if shown.Status.Phase == corev1.PodSucceeded || shown.Status.Phase == corev1.PodFailed || shown.DeletionTimestamp != nil && !failed {
		return
	}
	owner := r.owner(o)
	if owner == cluster.NoWorkload {
		bare := *o
		bare.Typed = essence(shown)
		bare.Typed.(*corev1.Pod).Name, bare.Typed.(*corev1.Pod).Spec.NodeName = shown.Name, shown.Spec.NodeName
		owner = r.register(&bare, nil, cluster.NoWorkload)
		w := &r.st.Workloads[owner]
		w.Status.Done = w.Controller == ""
	}
	if node == cluster.NoNode && shown.Spec.NodeName != "" {
		r.host.Eventf("dropped %s/%s: its node %s is not in the cluster", o.Namespace, o.Name, shown.Spec.NodeName)
		if w := &r.st.Workloads[owner]; w.ControllerKind == cluster.BarePod {
			w.Refusal = noSuchNode(shown.Spec.NodeName)
		}
		return
	}
	w := &r.st.Workloads[owner]
	alike := essence(shown)
	pinned := cluster.NoNode
	if w.ControllerKind == cluster.DaemonSet || w.Controller == string(cluster.DaemonSet) {
		pinned = r.st.NodeNamed(cmp.Or(shown.Spec.NodeName, pinnedName(shown)))
	}
	pod := r.st.NewPod(o.Name, r.st.Intern(admission.AdmitExisting(r.st, alike)), owner)
	pod.Origin, pod.Node, pod.Pinned, pod.Revision = o, node, pinned, shownRevision(w, shown)
	if w.ControllerKind == cluster.StatefulSet {
		ordinal, _ := strconv.ParseInt(strings.TrimPrefix(o.Name, w.Name+"-"), 10, 32)
		pod.Ordinal = int32(ordinal)
	}
	pod.Created, pod.Started = r.instant(shown.CreationTimestamp.Time), r.instant(started(shown))
	pod.Ready, pod.ReadySince = !failed, pod.Started
	for _, c := range shown.Status.Conditions {
		if c.Type == corev1.PodReady && c.Status != corev1.ConditionTrue {
			pod.Ready = false
		}
	}
	if id := r.st.AddPod(pod); shown.DeletionTimestamp != nil {
		r.st.DeletePod(id, cluster.Deleted)
	}
}

// essence is a shown pod without what sets it apart from its fellow replicas, so that they share a template.
func essence(shown *corev1.Pod) *corev1.Pod {
	pod := &corev1.Pod{Spec: shown.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: shown.Namespace, Labels: shown.Labels, Annotations: shown.Annotations, OwnerReferences: shown.OwnerReferences,
	}}
	pod.Spec.NodeName = ""
	const token = "kube-api-access-"
	pod.Spec.Volumes = slices.DeleteFunc(slices.Clone(pod.Spec.Volumes), func(v corev1.Volume) bool { return strings.HasPrefix(v.Name, token) })
	for _, containers := range []*[]corev1.Container{&pod.Spec.InitContainers, &pod.Spec.Containers} {
		*containers = slices.Clone(*containers)
		for i := range *containers {
			c := &(*containers)[i]
			c.VolumeMounts = slices.DeleteFunc(slices.Clone(c.VolumeMounts), func(v corev1.VolumeMount) bool { return strings.HasPrefix(v.Name, token) })
		}
	}
	if owner := metav1.GetControllerOfNoCopy(shown); owner != nil && owner.Kind == string(cluster.DaemonSet) && (shown.Spec.NodeName != "" || pinnedName(shown) != "") {
		unpin(&pod.Spec)
	}
	return pod
}

// pinnedName is the node that a DaemonSet's pod is meant for.
func pinnedName(pod *corev1.Pod) string {
	node := valueOr(valueOr(pod.Spec.Affinity, corev1.Affinity{}).NodeAffinity, corev1.NodeAffinity{})
	for _, term := range valueOr(node.RequiredDuringSchedulingIgnoredDuringExecution, corev1.NodeSelector{}).NodeSelectorTerms {
		for _, field := range term.MatchFields {
			if field.Operator == corev1.NodeSelectorOpIn && len(field.Values) == 1 {
				return field.Values[0]
			}
		}
	}
	return ""
}

// shownRevision takes a pod to be up to date unless its labels and its owner's status say otherwise.
func shownRevision(w *cluster.Workload, pod *corev1.Pod) cluster.Revision {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	switch owner := w.Typed.(type) {
	case *appsv1.StatefulSet:
		if differ(pod.Labels[appsv1.StatefulSetRevisionLabel], owner.Status.UpdateRevision) {
			return staleRevision
		}
	case *appsv1.DaemonSet:
		if owner.Status.UpdatedNumberScheduled < owner.Status.CurrentNumberScheduled &&
			differ(pod.Labels["pod-template-generation"], owner.Annotations[appsv1.DeprecatedTemplateGeneration]) {
			return staleRevision
		}
	}
	return w.Revision
}
