package policy

import (
	"cmp"
	"fmt"
	"iter"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// workloadView is a workload that users wrote, summed up over its pods.
type workloadView struct {
	*cluster.Workload
	id    cluster.WorkloadID
	about subject
	// kind is what runs its pods, also where a snapshot lacks their controller.
	kind string
	// written is its pods' spec as in the manifest, and admitted is one of its pods.
	written  *corev1.PodSpec
	admitted *corev1.Pod
	pods     int
	running  int
	// onlyNode and onlyZone are set if every running pod is there.
	onlyNode, onlyZone string
}

// workloads lists those in scope, less the static pods that kubelets run.
func (s *survey) workloads() []*workloadView {
	if s.views == nil {
		s.views = []*workloadView{}
		for id, w := range s.st.AllWorkloads() {
			if w.Parent == cluster.NoWorkload && w.Controller != "Node" && (!w.Live || !s.options.OnlyUnderTest) {
				s.views = append(s.views, s.view(id))
			}
		}
	}
	return s.views
}

func (s *survey) view(id cluster.WorkloadID) *workloadView {
	w := &s.st.Workloads[id]
	v := &workloadView{Workload: w, id: id, about: workloadSubject(w), kind: cmp.Or(w.Controller, string(w.ControllerKind)), written: &w.PodTemplate.Spec}
	var sample *cluster.Pod
	for _, p := range s.st.PodsUnder(id) {
		if p.Terminating {
			continue
		}
		v.pods++
		if (p.Revision == w.Revision || w.ControllerKind == cluster.BarePod) && (sample == nil || p.Template != sample.Template && p.Name < sample.Name) {
			sample = p
		}
		if p.Running() {
			v.countRunning(s.st.Nodes[p.Node].NodeSpec)
		}
	}
	if sample != nil {
		v.admitted = sample.Template.Pod
	} else {
		v.admitted = s.admit(w)
	}
	return v
}

func (v *workloadView) countRunning(node *cluster.NodeSpec) {
	if v.running++; v.running == 1 {
		v.onlyNode, v.onlyZone = node.Name, node.Zone()
	}
	if v.onlyNode != node.Name {
		v.onlyNode = ""
	}
	if v.onlyZone != "" && v.onlyZone != node.Zone() {
		v.onlyZone = ""
	}
}

// admit gives the pod that a workload with none would get, or its template if that pod would be refused.
func (s *survey) admit(w *cluster.Workload) *corev1.Pod {
	written := &corev1.Pod{ObjectMeta: w.PodTemplate.ObjectMeta, Spec: w.PodTemplate.Spec}
	written.Namespace = w.Namespace
	if admitted, err := admission.AdmitPod(s.st, written.DeepCopy(), nil); err == nil {
		return admitted
	}
	return written
}

// field is the subject narrowed to a field of its pod spec.
func (v *workloadView) field(format string, args ...any) subject {
	prefix := "spec.template.spec."
	switch v.ControllerKind {
	case cluster.BarePod:
		prefix = "spec."
	case cluster.CronJob:
		prefix = "spec.jobTemplate.spec.template.spec."
	}
	return v.about.at(prefix + fmt.Sprintf(format, args...))
}

// lasting yields the containers that run as long as the pod does: its sidecars and its own.
func lasting(spec *corev1.PodSpec) iter.Seq[*corev1.Container] {
	return func(yield func(*corev1.Container) bool) {
		for i := range spec.InitContainers {
			c := &spec.InitContainers[i]
			if c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways && !yield(c) {
				return
			}
		}
		for i := range spec.Containers {
			if !yield(&spec.Containers[i]) {
				return
			}
		}
	}
}

// requests reports whether a resource is requested, or has a limit, which stands in for the request.
func requests(resources *corev1.ResourceRequirements, name corev1.ResourceName) bool {
	if resources == nil {
		return false
	}
	amount, written := resources.Requests[name]
	if !written {
		amount = resources.Limits[name]
	}
	return !amount.IsZero()
}

var computeResources = []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory}

type containersFact struct {
	Containers []containerFact `json:"containers"`
}

type containerFact struct {
	Name     string                `json:"name"`
	Requests []corev1.ResourceName `json:"requests"`
}

func (s *survey) containers() {
	for _, v := range s.workloads() {
		var fact containersFact
		complete := true
		for c := range lasting(&v.admitted.Spec) {
			requested := []corev1.ResourceName{}
			for _, name := range computeResources {
				if requests(&c.Resources, name) || requests(v.admitted.Spec.Resources, name) {
					requested = append(requested, name)
				}
			}
			complete = complete && len(requested) == len(computeResources)
			fact.Containers = append(fact.Containers, containerFact{c.Name, requested})
		}
		if !complete {
			s.show(v.field("containers"), fact)
		}
	}
}

type sizeFact struct {
	Resource corev1.ResourceName `json:"resource"`
	Field    string              `json:"field"`
	Bytes    float64             `json:"bytes"`
}

// sizes shows the amounts of memory and storage that are below a mebibyte.
func (s *survey) sizes() {
	for _, v := range s.workloads() {
		look := func(path string, resources *corev1.ResourceRequirements) {
			for _, name := range []corev1.ResourceName{corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
				for i, list := range []corev1.ResourceList{resources.Requests, resources.Limits} {
					if amount, written := list[name]; written && amount.CmpInt64(1<<20) < 0 {
						field := []string{"request", "limit"}[i]
						s.show(v.field("%sresources.%ss[%s]", path, field, name), sizeFact{name, field, float64(amount.MilliValue()) / 1000})
					}
				}
			}
		}
		if v.written.Resources != nil {
			look("", v.written.Resources)
		}
		for i := range v.written.InitContainers {
			look(fmt.Sprintf("initContainers[%d].", i), &v.written.InitContainers[i].Resources)
		}
		for i := range v.written.Containers {
			look(fmt.Sprintf("containers[%d].", i), &v.written.Containers[i].Resources)
		}
	}
}

type pinnedFact struct {
	Node string `json:"node"`
	// Observed means that a snapshot shows where the pod is, and not what its author wrote.
	Observed bool `json:"observed"`
}

func (s *survey) pinned() {
	for _, v := range s.workloads() {
		if v.written.NodeName != "" {
			s.show(v.field("nodeName"), pinnedFact{v.written.NodeName, v.Live && v.ControllerKind == cluster.BarePod})
		}
	}
}

type replicasFact struct {
	Wanted   int    `json:"wanted"`
	Running  int    `json:"running"`
	Budgeted bool   `json:"budgeted"`
	OnlyNode string `json:"only_node,omitempty"`
	OnlyZone string `json:"only_zone,omitempty"`
	// SeveralNodes and SeveralZones mean that another one, whose taints it tolerates, is open to it.
	SeveralNodes bool `json:"several_nodes"`
	SeveralZones bool `json:"several_zones"`
}

func (s *survey) replicas() {
	for _, v := range s.workloads() {
		if v.Traits().Scalable && v.Replicas > 1 && v.pods > 0 {
			s.show(v.about.at("spec.replicas"), replicasFact{
				Wanted: int(v.Replicas), Running: v.running, Budgeted: s.covered().workloads[v.id],
				OnlyNode: v.onlyNode, OnlyZone: v.onlyZone,
				SeveralNodes: v.onlyNode != "" && s.nodes().offers(v.admitted, func(n *nodeView) bool { return n.Name != v.onlyNode }),
				SeveralZones: v.onlyZone != "" && len(s.nodes().zones) > 1 && s.nodes().offers(v.admitted, func(n *nodeView) bool { return n.Zone() != "" && n.Zone() != v.onlyZone }),
			})
		}
	}
}
