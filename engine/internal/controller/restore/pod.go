package restore

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/controller/daemonset"
)

func (r *restorer) pod(o *api.Object) {
	shown, at := o.Typed.(*corev1.Pod), o.Placement()
	node := r.State.NodeNamed(at.NodeName)
	failed := node != cluster.NoNode && r.State.Nodes[node].Failed
	if shown.Status.Phase == corev1.PodSucceeded || shown.Status.Phase == corev1.PodFailed || shown.DeletionTimestamp != nil && !failed {
		return
	}
	owner := r.owner(o)
	if owner == cluster.NoWorkload {
		bare, own := *o, replicaOf(shown)
		own.Name, own.Spec.NodeName = o.Name, at.NodeName
		bare.Typed, bare.Replica = own, nil
		owner = r.Register(&bare, nil, cluster.NoWorkload)
		w := &r.State.Workloads[owner]
		w.Status.Done = w.Controller == ""
	}
	if node == cluster.NoNode && at.NodeName != "" {
		r.Host.Eventf("dropped %s/%s: its node %s is not in the cluster", o.Namespace, o.Name, at.NodeName)
		if w := &r.State.Workloads[owner]; w.Traits().Bare {
			w.Refusal = controller.NoSuchNode(at.NodeName)
		}
		return
	}
	w := &r.State.Workloads[owner]
	pinned := cluster.NoNode
	if w.OwnerTraits().PerNode {
		pinned = r.State.NodeNamed(cmp.Or(at.NodeName, pinnedName(shown)))
	}
	pod := r.State.NewPod(o.Name, r.template(o), owner)
	pod.Origin, pod.Node, pod.Pinned, pod.Revision = o, node, pinned, shownRevision(w, shown)
	if w.Traits().Ordinals {
		ordinal, _ := strconv.ParseInt(strings.TrimPrefix(o.Name, w.Name+"-"), 10, 32)
		pod.Ordinal = int32(ordinal)
	}
	pod.Created, pod.Started = r.instant(at.Created), r.instant(at.Started)
	pod.Ready, pod.ReadySince = !failed, pod.Started
	for _, c := range shown.Status.Conditions {
		if c.Type == corev1.PodReady && c.Status != corev1.ConditionTrue {
			pod.Ready = false
		}
	}
	if id := r.State.AddPod(pod); shown.DeletionTimestamp != nil {
		r.State.DeletePod(id, cluster.Deleted)
	}
}

// template is worked out once for the pods that are known to be replicas.
func (r *restorer) template(o *api.Object) *cluster.Template {
	first := o.FirstReplica()
	t := r.templates[first]
	if t == nil {
		t = r.State.Intern(admission.AdmitExisting(r.State, replicaOf(o.Typed.(*corev1.Pod))))
		r.templates[first] = t
	}
	return t
}

// replicaOf is a shown pod without what sets it apart from its fellow replicas, so that they share a template.
func replicaOf(shown *corev1.Pod) *corev1.Pod {
	pod := &corev1.Pod{Spec: shown.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: shown.Namespace, Labels: shown.Labels, Annotations: shown.Annotations, OwnerReferences: shown.OwnerReferences,
	}}
	pod.Spec.NodeName = ""
	const token = "kube-api-access-"
	isToken := func(v corev1.Volume) bool { return strings.HasPrefix(v.Name, token) }
	mountsToken := func(v corev1.VolumeMount) bool { return strings.HasPrefix(v.Name, token) }
	pod.Spec.Volumes = slices.DeleteFunc(slices.Clone(pod.Spec.Volumes), isToken)
	for _, containers := range []*[]corev1.Container{&pod.Spec.InitContainers, &pod.Spec.Containers} {
		if !slices.ContainsFunc(*containers, func(c corev1.Container) bool { return slices.ContainsFunc(c.VolumeMounts, mountsToken) }) {
			continue
		}
		*containers = slices.Clone(*containers)
		for i := range *containers {
			c := &(*containers)[i]
			c.VolumeMounts = slices.DeleteFunc(slices.Clone(c.VolumeMounts), mountsToken)
		}
	}
	if owner := metav1.GetControllerOfNoCopy(shown); owner != nil && owner.Kind == string(cluster.DaemonSet) && (shown.Spec.NodeName != "" || pinnedName(shown) != "") {
		daemonset.Unpin(&pod.Spec)
	}
	return pod
}

// pinnedName is the node that a DaemonSet's pod is meant for.
func pinnedName(pod *corev1.Pod) string {
	node := ptr.Deref(ptr.Deref(pod.Spec.Affinity, corev1.Affinity{}).NodeAffinity, corev1.NodeAffinity{})
	for _, term := range ptr.Deref(node.RequiredDuringSchedulingIgnoredDuringExecution, corev1.NodeSelector{}).NodeSelectorTerms {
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

// blockVolumeWaiters takes a pod that is not ready to wait for a volume that another node has.
func (r *restorer) blockVolumeWaiters() {
	var unready []cluster.PodID
	for id, p := range r.State.AllPods() {
		if !p.Pending() && !p.Ready && !r.State.Nodes[p.Node].Failed {
			unready, p.Blocked = append(unready, id), cluster.VolumeInUse
		}
	}
	r.State.SortPods(unready)
	for _, id := range unready {
		p := &r.State.Pods[id]
		if _, holder := r.State.VolumeHolder(p.Template, p.Node); holder == cluster.NoPod {
			p.Blocked = cluster.NotBlocked
		}
	}
}
