package input

import (
	"cmp"
	"encoding/json"

	"github.com/open-policy-agent/opa/v1/ast"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// workload is input.workload: one that users wrote, summed up over its pods.
type workload struct {
	*cluster.Workload
	step *Step
	id   cluster.WorkloadID

	// These are built on first use.
	summary   *podSummary
	labelUses []labelUse
	unknown   []unknownLabel
}

type podSummary struct {
	// admitted is one of the pods. labels are its own, and those that binding has added.
	admitted      *corev1.Pod
	labels        map[string]string
	pods, running int
	// onlyNode and onlyZone are set if every running pod is there.
	onlyNode, onlyZone string
}

func (*workload) facts() table { return workloadTable }

var workloadTable = withIdentity(
	func(w *workload) *api.Object { return w.Object },
	func(w *workload) *ast.Term { return w.step.workloadTerm(w.Workload) },
	table{
		"controller":       define(func(w *workload) string { return cmp.Or(w.Controller, string(w.ControllerKind)) }),
		"bare":             define(func(w *workload) bool { return w.Traits().Bare }),
		"scalable":         define(func(w *workload) bool { return w.Traits().Scalable }),
		"spec":             define((*workload).written),
		"spec_path":        define((*workload).specPath),
		"pod":              define((*workload).labelledPod),
		"replicas":         define(func(w *workload) int { return int(w.Replicas) }),
		"written_replicas": define((*workload).writtenReplicas),
		"max_jobs":         optional((*workload).maxJobs),
		"rolling_update":   define((*workload).rollingUpdate),

		"pods":            define(func(w *workload) int { return w.summed().pods }),
		"running":         define(func(w *workload) int { return w.summed().running }),
		"only_node":       optional(func(w *workload) string { return w.summed().onlyNode }),
		"only_zone":       optional(func(w *workload) string { return w.summed().onlyZone }),
		"other_node_open": define((*workload).otherNodeOpen),
		"other_zone_open": define((*workload).otherZoneOpen),
		"has_budget":      define(func(w *workload) bool { return w.step.covered().workloads[w.id] }),
		"has_hpa":         define(func(w *workload) bool { return w.step.scaled().hasHPA[w.id] }),

		"containers":    define((*workload).containers),
		"pod_requested": define(func(w *workload) []corev1.ResourceName { return requested(w.admitted().Spec.Resources) }),
		"tiny_amounts":  define((*workload).tinyAmounts),
		"unit_prices":   define((*workload).unitPrices),
		"usage":         define((*workload).usage),

		"node_labels":         define((*workload).nodeLabels),
		"unknown_node_labels": define((*workload).unknownLabels),
		"unmatched_selectors": define((*workload).unmatchedSelectors),
		"tolerated_taints":    define((*workload).toleratedTaints),
		"fits_untainted_node": define((*workload).fitsUntainted),
		"on_accelerator_node": define((*workload).onAcceleratorNode),
		"on_control_plane":    define((*workload).onControlPlane),
		"immediate_volumes":   define((*workload).immediateVolumes),
		"missing_references":  define((*workload).missingReferences),
		"unsimulated":         define((*workload).unsimulated),
	})

// listWorkloads leaves out the static pods that kubelets run.
func (s *Step) listWorkloads(add func(member, bool)) {
	for id, w := range s.st.AllWorkloads() {
		if w.Parent == cluster.NoWorkload && !w.OwnerTraits().Static {
			add(s.workload(id), w.Live)
		}
	}
}

func (s *Step) workload(id cluster.WorkloadID) *workload {
	if id == cluster.NoWorkload {
		return nil
	}
	return &workload{Workload: &s.st.Workloads[id], step: s, id: id}
}

func (w *workload) subject(func(...string) bool) Subject { return workloadSubject(w.Workload) }

func (w *workload) written() *corev1.PodSpec { return &w.PodTemplate.Spec }

func (w *workload) admitted() *corev1.Pod { return w.summed().admitted }

func (w *workload) labelledPod() *corev1.Pod {
	pod := *w.admitted()
	pod.Labels = w.summed().labels
	return &pod
}

func (w *workload) summed() *podSummary {
	if w.summary != nil {
		return w.summary
	}
	w.summary = &podSummary{}
	st, bare := w.step.st, w.Traits().Bare
	var sample *cluster.Pod
	for _, p := range st.PodsUnder(w.id) {
		if p.Terminating {
			continue
		}
		w.summary.pods++
		if (p.Revision == w.Revision || bare) && (sample == nil || p.Template != sample.Template && p.Name < sample.Name) {
			sample = p
		}
		if p.Running() {
			w.summary.countRunning(st.Nodes[p.Node].NodeSpec)
		}
	}
	if sample != nil {
		w.summary.admitted, w.summary.labels = sample.Template.Pod, sample.Template.Labels
	} else {
		w.summary.admitted = w.admit()
		w.summary.labels = w.summary.admitted.Labels
	}
	return w.summary
}

func (s *podSummary) countRunning(node *cluster.NodeSpec) {
	if s.running++; s.running == 1 {
		s.onlyNode, s.onlyZone = node.Name, node.Zone()
	}
	if s.onlyNode == node.Name {
		return
	}
	if s.onlyNode = ""; s.onlyZone != "" && s.onlyZone != node.Zone() {
		s.onlyZone = ""
	}
}

// admit gives the pod that a workload with none would get, or its template if that pod would be refused.
func (w *workload) admit() *corev1.Pod {
	written := &corev1.Pod{ObjectMeta: w.PodTemplate.ObjectMeta, Spec: w.PodTemplate.Spec}
	written.Namespace = w.Namespace
	if admitted, err := admission.AdmitPod(w.step.st, written.DeepCopy(), nil); err == nil {
		return admitted
	}
	return written
}

func (w *workload) specPath() string { return admission.PodSpecPath(w.Object) }

func (w *workload) field(inSpec string) string { return w.specPath() + "." + inSpec }

// writtenReplicas is nil for a short form too, which cannot be a Deployment without them.
func (w *workload) writtenReplicas() *int32 {
	var written struct{ Spec struct{ Replicas *int32 } }
	if w.Live || json.Unmarshal(w.Raw, &written) != nil {
		return nil
	}
	return written.Spec.Replicas
}

// rollingUpdate is in pods, with percentages rounded as the controller does.
type rollingUpdate struct {
	MaxSurge       int `json:"max_surge"`
	MaxUnavailable int `json:"max_unavailable"`
}

func (w *workload) rollingUpdate() *rollingUpdate {
	pods := int(w.Replicas)
	switch typed := w.Typed.(type) {
	case *appsv1.Deployment:
		if r := typed.Spec.Strategy.RollingUpdate; r != nil {
			return &rollingUpdate{cluster.Share(r.MaxSurge, pods, true), cluster.Share(r.MaxUnavailable, pods, false)}
		}
	case *appsv1.DaemonSet:
		if r := typed.Spec.UpdateStrategy.RollingUpdate; r != nil {
			return &rollingUpdate{cluster.Share(r.MaxSurge, pods, true), cluster.Share(r.MaxUnavailable, pods, true)}
		}
	}
	return nil
}
