package policy

import (
	"encoding/json"
	"fmt"
	"iter"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/vpa"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

type hpaFact struct {
	TargetKind string       `json:"target_kind"`
	Metrics    []metricFact `json:"metrics"`
	VPAs       []vpaFact    `json:"vpas"`
	// FixedReplicas is what the target's manifest says, if it is under test.
	FixedReplicas   *int32 `json:"fixed_replicas,omitempty"`
	ScaleDownWindow *int32 `json:"scale_down_window,omitempty"`
}

type metricFact struct {
	// Resource is empty for a custom or an external metric.
	Resource      corev1.ResourceName `json:"resource"`
	Utilization   bool                `json:"utilization"`
	UnrequestedBy []string            `json:"unrequested_by"`
}

type vpaFact struct {
	Name      string                `json:"name"`
	Mode      string                `json:"mode"`
	Resources []corev1.ResourceName `json:"resources"`
}

// hpaView is an HPA and its target, which may be NoWorkload.
type hpaView struct {
	*api.Object
	spec   *autoscalingv2.HorizontalPodAutoscalerSpec
	target cluster.WorkloadID
}

// subject is the HPA, which its target's annotation exempts too.
func (hpa hpaView) subject(target *cluster.Workload, field string) subject {
	about := objectSubject(hpa.Object).at(field).because(workloadSubject(target))
	about.annotations[1] = target.Typed.GetAnnotations()
	return about
}

func (s *survey) allHPAs() iter.Seq[hpaView] {
	return func(yield func(hpaView) bool) {
		for _, o := range s.st.Objects(cluster.HPAs) {
			spec := &o.Typed.(*autoscalingv2.HorizontalPodAutoscaler).Spec
			ref := spec.ScaleTargetRef
			if !yield(hpaView{o, spec, s.st.WorkloadAt(targetKey(o, ref.APIVersion, ref.Kind, ref.Name))}) {
				return
			}
		}
	}
}

type vpaView struct {
	*vpa.Spec
	object *api.Object
}

func (s *survey) vpasByTarget() map[cluster.WorkloadID][]vpaView {
	byTarget := map[cluster.WorkloadID][]vpaView{}
	for _, o := range s.st.Objects(cluster.VPAs) {
		if target, _ := s.world.Autoscalers.Target(s.st, o); target != cluster.NoWorkload {
			spec, _ := vpa.Parse(o)
			byTarget[target] = append(byTarget[target], vpaView{spec, o})
		}
	}
	return byTarget
}

// hpas shows each HPA in two parts, so that a change to its target or a VPA is not blamed for its own settings.
func (s *survey) hpas() {
	if len(s.st.Objects(cluster.HPAs)) == 0 {
		return
	}
	vpas := s.vpasByTarget()
	for hpa := range s.allHPAs() {
		about := objectSubject(hpa.Object)
		fact := hpaFact{TargetKind: hpa.spec.ScaleTargetRef.Kind, Metrics: metricFacts(hpa.spec, &corev1.PodSpec{}), VPAs: []vpaFact{}}
		if behavior := hpa.spec.Behavior; behavior != nil && behavior.ScaleDown != nil {
			fact.ScaleDownWindow = behavior.ScaleDown.StabilizationWindowSeconds
		}
		s.show(about, fact)
		if hpa.target == cluster.NoWorkload {
			continue
		}
		target := s.view(hpa.target)
		about = hpa.subject(target.Workload, "")
		fact = hpaFact{Metrics: metricFacts(hpa.spec, &target.admitted.Spec), VPAs: []vpaFact{}, FixedReplicas: writtenReplicas(target.Object)}
		for _, spec := range vpas[hpa.target] {
			about = about.because(objectSubject(spec.object))
			fact.VPAs = append(fact.VPAs, vpaFact{spec.object.Name, spec.Mode(), controlled(spec.Spec, &target.admitted.Spec)})
		}
		s.show(about, fact)
	}
}

func metricFacts(hpa *autoscalingv2.HorizontalPodAutoscalerSpec, pod *corev1.PodSpec) []metricFact {
	facts := []metricFact{}
	for _, metric := range hpa.Metrics {
		fact := metricFact{UnrequestedBy: []string{}}
		container := ""
		if m := metric.Resource; m != nil {
			fact.Resource, fact.Utilization = m.Name, m.Target.AverageUtilization != nil
		} else if m := metric.ContainerResource; m != nil {
			fact.Resource, fact.Utilization, container = m.Name, m.Target.AverageUtilization != nil, m.Container
		}
		for c := range lasting(pod) {
			measured := c.Name == container || container == "" && !requests(pod.Resources, fact.Resource)
			if fact.Utilization && measured && !requests(&c.Resources, fact.Resource) {
				fact.UnrequestedBy = append(fact.UnrequestedBy, c.Name)
			}
		}
		facts = append(facts, fact)
	}
	return facts
}

func controlled(spec *vpa.Spec, pod *corev1.PodSpec) []corev1.ResourceName {
	names := []corev1.ResourceName{}
	for _, name := range computeResources {
		for _, c := range pod.Containers {
			if spec.Controls(c.Name, name) {
				names = append(names, name)
				break
			}
		}
	}
	return names
}

// writtenReplicas is nil for a short form too, which cannot be a Deployment without them.
func writtenReplicas(o *api.Object) *int32 {
	var written struct{ Spec struct{ Replicas *int32 } }
	if o.Live || json.Unmarshal(o.Raw, &written) != nil {
		return nil
	}
	return written.Spec.Replicas
}

// usageFact is in millicores or mebibytes, for one pod's first container, to which usage is booked.
type usageFact struct {
	Resource corev1.ResourceName `json:"resource"`
	Request  int64               `json:"request"`
	P95      int64               `json:"p95"`
	P99      int64               `json:"p99"`
	HPA      bool                `json:"hpa"`
}

// usage speaks once, after the last step, unless the verdict of an earlier one depends on it.
func (s *survey) usage() {
	if !s.world.Over() && !s.decides(s.rules[0].name) {
		return
	}
	scaled := map[cluster.WorkloadID]bool{}
	for hpa := range s.allHPAs() {
		scaled[hpa.target] = true
	}
	for _, v := range s.workloads() {
		for _, name := range computeResources {
			seen, ok := s.world.Autoscalers.Observed(v.id, name)
			if !ok || len(v.admitted.Spec.Containers) == 0 {
				continue
			}
			requested := cluster.NewResources(v.admitted.Spec.Containers[0].Resources.Requests)
			if requests(v.admitted.Spec.Resources, name) {
				requested = cluster.NewResources(v.admitted.Spec.Resources.Requests)
			}
			fact := usageFact{name, requested.Of(name), seen.P95, seen.P99, scaled[v.id]}
			if name == corev1.ResourceMemory {
				fact.Request, fact.P95, fact.P99 = mebibytes(fact.Request), mebibytes(fact.P95), mebibytes(fact.P99)
			}
			s.show(v.field("containers[0].resources.requests[%s]", name), fact, fmt.Sprintf("usage per pod, over %v of virtual time", seen.Over))
		}
	}
}

func mebibytes(bytes int64) int64 { return bytes>>20 + min(1, bytes%(1<<20)) }
