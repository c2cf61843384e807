package controller

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/claims"
	"github.com/schedtest/sched-test/engine/internal/controller/kubelet"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
)

// PodRequest is a controller's request for one pod.
type PodRequest struct {
	Owner cluster.WorkloadID
	// Spec is the owner's, or an earlier one of it.
	Spec    *cluster.WorkloadSpec
	Name    string
	Ordinal int32
	Pinned  cluster.NodeID
}

// NewRequest asks for a pod from a workload's present template.
func (m *Manager) NewRequest(owner cluster.WorkloadID, name string) PodRequest {
	return PodRequest{Owner: owner, Spec: m.State.Workloads[owner].WorkloadSpec, Name: name, Pinned: cluster.NoNode}
}

// admissionKey is all that decides what admission makes of a pod.
type admissionKey struct {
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

// CreateNumbered is Create for the next pod of a ReplicaSet or a Job.
func (m *Manager) CreateNumbered(id cluster.WorkloadID) bool {
	names := m.podSeries(id)
	name, number := m.nextName(names)
	created := m.Create(m.NewRequest(id, name))
	if created {
		*m.counter(names) = number + 1
	}
	return created
}

// Create makes a pod, or notes on its owner why it cannot.
func (m *Manager) Create(r PodRequest) bool {
	t, err := m.Admit(r)
	if err == nil {
		t = m.Host.Adjust(r.Owner, t)
		err = admission.CheckPodQuota(m.State, t)
	}
	if err == nil && m.State.PodCount() >= limits.Pods {
		top := &m.State.Workloads[m.State.Top(r.Owner)]
		err = diag.Errorf(top.Pos, "with the pods of %s, this makes more than the limit of %d pods", top.Ref(), limits.Pods)
	}
	if inputError, inInput := errors.AsType[*diag.Error](err); inInput {
		m.Host.Fail(inputError)
	}
	if err != nil {
		m.Refuse(r.Owner, admission.Refusal(m.nameInRefusal(r), err))
		return false
	}
	pod := m.State.NewPod(r.Name, t, r.Owner)
	pod.Revision, pod.Ordinal, pod.Pinned = r.Spec.Revision, r.Ordinal, r.Pinned
	node := cluster.NoNode
	if name := t.Pod.Spec.NodeName; name != "" {
		if node = m.State.NodeNamed(name); node == cluster.NoNode {
			m.Refuse(r.Owner, NoSuchNode(name))
			return false
		}
		if reason := kubelet.Rejects(m.State, t, node); reason != "" {
			m.Refuse(r.Owner, fmt.Sprintf("Pod was rejected by the kubelet of %s: %s", name, reason))
			m.State.Workloads[r.Owner].Status.Rejected = true
			return false
		}
	}
	if err := claims.CreateEphemeral(m.State, t, r.Name); err != nil {
		m.Refuse(r.Owner, err.Error())
		return false
	}
	id := m.State.AddPod(pod)
	if node != cluster.NoNode {
		m.Host.Bind(id, node)
	}
	return true
}

// NoSuchNode says why a pod with a wrong nodeName does not run.
func NoSuchNode(name string) string {
	return fmt.Sprintf("its nodeName is %q, and there is no such node", name)
}

// nameInRefusal leaves out the part of a name that Kubernetes draws at random.
func (m *Manager) nameInRefusal(r PodRequest) string {
	if traits := r.Spec.Traits(); traits.Bare || traits.Ordinals {
		return r.Name
	}
	return m.podSeries(r.Owner).name + "-"
}

// Refuse notes why a workload lacks a pod. It is synced again after the next change.
func (m *Manager) Refuse(id cluster.WorkloadID, refusal string) {
	m.State.Workloads[id].Refusal = refusal
	if i, found := slices.BinarySearch(m.refused, id); !found {
		m.refused = slices.Insert(m.refused, i, id)
	}
}

// Rejected finds a controller whose pods a kubelet keeps rejecting, or gives NoWorkload. Such a
// controller makes new ones for ever.
func (m *Manager) Rejected() cluster.WorkloadID {
	for _, id := range m.refused {
		if w := &m.State.Workloads[id]; !w.Gone && w.Status.Rejected && !w.Status.Done {
			return id
		}
	}
	return cluster.NoWorkload
}

// Admit is what admission makes of a request, before VPAs and quotas.
func (m *Manager) Admit(r PodRequest) (*cluster.Template, error) {
	key := admissionKey{r.Spec, r.Ordinal, m.admissionVersion, m.mutationsNaming(r)}
	a, known := m.shared.admitted[key]
	if !known {
		var mutate func(*corev1.Pod) (*corev1.Pod, error)
		if key.mutations != "" {
			mutate = func(pod *corev1.Pod) (*corev1.Pod, error) { return m.mutate(pod, key.mutations) }
		}
		var pod *corev1.Pod
		if r.Spec.Admitted {
			a.template = m.State.Intern(m.newPod(r))
		} else if pod, a.err = admission.AdmitPod(m.State, m.newPod(r), mutate); a.err == nil {
			m.injectSidecars(pod, r)
			pod.Name = "" // which spares Intern a copy
			a.template = m.State.Intern(pod)
		}
		m.shared.admitted[key] = a
	}
	return a.template, a.err
}

// newPod is the pod that a controller sends to the API server.
func (m *Manager) newPod(r PodRequest) *corev1.Pod {
	template := r.Spec.PodTemplate
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Name: r.Name, Namespace: r.Spec.Namespace, Labels: maps.Clone(template.Labels), Annotations: maps.Clone(template.Annotations),
		OwnerReferences: []metav1.OwnerReference{OwnerReference(r.Spec)},
	}}
	admission.CopyPodSpec(&template.Spec, &pod.Spec)
	m.controllerOf(r.Spec).PreparePod(pod, r)
	return pod
}

// OwnerReference is what a workload puts on all that it makes.
func OwnerReference(spec *cluster.WorkloadSpec) metav1.OwnerReference {
	return metav1.OwnerReference{
		APIVersion: schema.GroupVersion{Group: spec.Group, Version: spec.Version}.String(),
		Kind:       spec.Kind, Name: spec.Name, Controller: new(true),
	}
}

// RevisionHash stands in for the hashes that Kubernetes puts in names and labels.
func RevisionHash(r cluster.Revision) string { return strconv.FormatUint(uint64(r)>>24|1<<39, 16) }
