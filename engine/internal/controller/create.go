package controller

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
)

// order is a controller's request for one pod.
type order struct {
	owner cluster.WorkloadID
	// spec is the owner's, or an earlier one of it.
	spec    *cluster.WorkloadSpec
	name    string
	ordinal int32
	pinned  cluster.NodeID
}

// podRecipe is all that decides what admission makes of a pod.
type podRecipe struct {
	spec             *cluster.WorkloadSpec
	ordinal          int32
	admissionVersion int64
	// mutations is from mutationsNaming.
	mutations string
}

type admitted struct {
	template *cluster.Template
	err      error
}

// createNumbered makes the next pod of a ReplicaSet or a Job.
func (m *Manager) createNumbered(id cluster.WorkloadID, stem string) bool {
	w := &m.st.Workloads[id]
	names := series{namespace: w.Namespace, name: stem}
	name, number := m.nextName(names)
	created := m.create(order{owner: id, spec: w.WorkloadSpec, name: name, pinned: cluster.NoNode})
	if created {
		m.takeName(names, number)
	}
	return created
}

// create makes a pod, or notes on its owner why it cannot.
func (m *Manager) create(o order) bool {
	t, err := m.admit(o)
	if err == nil {
		t = m.host.Adjust(o.owner, t)
		err = admission.CheckPodQuota(m.st, t)
	}
	if err == nil && m.st.PodCount() >= limits.Pods {
		top := &m.st.Workloads[m.st.Top(o.owner)]
		err = diag.Errorf(top.Pos, "with the pods of %s, this makes more than the limit of %d pods", top.Ref(), limits.Pods)
	}
	if fault, inInput := errors.AsType[*diag.Error](err); inInput {
		m.host.Fail(fault)
	}
	if err != nil {
		m.refuse(o.owner, admission.Refusal(m.nameInRefusal(o), err))
		return false
	}
	pod := m.st.NewPod(o.name, t, o.owner)
	pod.Revision, pod.Ordinal, pod.Pinned = o.spec.Revision, o.ordinal, o.pinned
	node := cluster.NoNode
	if name := t.Pod.Spec.NodeName; name != "" {
		if node = m.st.NodeNamed(name); node == cluster.NoNode {
			m.refuse(o.owner, noSuchNode(name))
			return false
		}
		if reason := kubeletRejects(m.st, t, node); reason != "" {
			m.refuse(o.owner, fmt.Sprintf("Pod was rejected by the kubelet of %s: %s", name, reason))
			m.st.Workloads[o.owner].Status.Rejected = true
			return false
		}
	}
	if err := m.createEphemeralClaims(t, o.name); err != nil {
		m.refuse(o.owner, err.Error())
		return false
	}
	id := m.st.AddPod(pod)
	if node != cluster.NoNode {
		m.host.Bind(id, node)
	}
	return true
}

func noSuchNode(name string) string {
	return fmt.Sprintf("its nodeName is %q, and there is no such node", name)
}

// nameInRefusal leaves out the part of a name that Kubernetes draws at random.
func (m *Manager) nameInRefusal(o order) string {
	switch o.spec.ControllerKind {
	case cluster.BarePod, cluster.StatefulSet:
		return o.name
	case cluster.ReplicaSet:
		return m.st.Workloads[m.st.Top(o.owner)].Name + "-"
	default:
		return o.spec.Name + "-"
	}
}

func (m *Manager) refuse(id cluster.WorkloadID, refusal string) {
	m.st.Workloads[id].Refusal = refusal
	if i, found := slices.BinarySearch(m.refused, id); !found {
		m.refused = slices.Insert(m.refused, i, id)
	}
}

// Rejected finds a controller whose pods a kubelet keeps rejecting, or gives NoWorkload. Such a
// controller makes new ones for ever.
func (m *Manager) Rejected() cluster.WorkloadID {
	for _, id := range m.refused {
		if w := &m.st.Workloads[id]; !w.Gone && w.Status.Rejected && !w.Status.Done {
			return id
		}
	}
	return cluster.NoWorkload
}

func (m *Manager) admit(o order) (*cluster.Template, error) {
	recipe := podRecipe{o.spec, o.ordinal, m.admissionVersion, m.mutationsNaming(o)}
	a, known := m.shared.admitted[recipe]
	if !known {
		var mutate func(*corev1.Pod) (*corev1.Pod, error)
		if recipe.mutations != "" {
			mutate = func(pod *corev1.Pod) (*corev1.Pod, error) { return m.mutate(pod, recipe.mutations) }
		}
		var pod *corev1.Pod
		if o.spec.ControllerKind == cluster.BarePod && o.spec.Live && o.spec.PodTemplate.Spec.Priority != nil {
			// A snapshot's pod has been through admission.
			a.template = m.st.Intern(blankPod(o))
		} else if pod, a.err = admission.AdmitPod(m.st, blankPod(o), mutate); a.err == nil {
			a.template = m.st.Intern(pod)
		}
		m.shared.admitted[recipe] = a
	}
	return a.template, a.err
}

// blankPod is the pod that a controller sends to the API server.
func blankPod(o order) *corev1.Pod {
	template := o.spec.PodTemplate.DeepCopy()
	pod := &corev1.Pod{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		Name: o.name, Namespace: o.spec.Namespace, Labels: template.Labels, Annotations: template.Annotations,
		OwnerReferences: []metav1.OwnerReference{controllerReference(o.spec)},
	}}
	switch o.spec.ControllerKind {
	case cluster.BarePod:
		pod.OwnerReferences = template.OwnerReferences
	case cluster.StatefulSet:
		addSetIdentity(pod, o)
	case cluster.DaemonSet:
		addDaemonFields(pod, o.spec)
	case cluster.Job:
		addJobLabels(pod, o.spec)
	default:
	}
	return pod
}

func controllerReference(spec *cluster.WorkloadSpec) metav1.OwnerReference {
	return metav1.OwnerReference{
		APIVersion: schema.GroupVersion{Group: spec.Group, Version: spec.Version}.String(),
		Kind:       spec.Kind, Name: spec.Name, Controller: new(true),
	}
}

// revisionHash stands in for the hashes that Kubernetes puts in names and labels.
func revisionHash(r cluster.Revision) string { return strconv.FormatUint(uint64(r)>>24|1<<39, 16) }
