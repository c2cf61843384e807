package input

import (
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/vpa"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// scalerIndex finds the autoscalers of a workload.
type scalerIndex struct {
	hasHPA map[cluster.WorkloadID]bool
	vpas   map[cluster.WorkloadID][]*vpaFacts
}

func (s *Step) scaled() *scalerIndex {
	if s.scalers == nil {
		s.scalers = &scalerIndex{map[cluster.WorkloadID]bool{}, map[cluster.WorkloadID][]*vpaFacts{}}
		for _, o := range s.st.Objects(cluster.HPAs) {
			s.scalers.hasHPA[s.st.WorkloadAt(targetKey(o, &hpaSpec(o).ScaleTargetRef))] = true
		}
		for _, o := range s.st.Objects(cluster.VPAs) {
			if v := s.vpa(o); v != nil && v.target != nil {
				s.scalers.vpas[v.target.id] = append(s.scalers.vpas[v.target.id], v)
			}
		}
	}
	return s.scalers
}

func hpaSpec(o *api.Object) *autoscalingv2.HorizontalPodAutoscalerSpec {
	return &o.Typed.(*autoscalingv2.HorizontalPodAutoscaler).Spec
}

func targetKey(scaler *api.Object, ref *autoscalingv2.CrossVersionObjectReference) api.Key {
	return cluster.KeyOf(schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind(), scaler.Namespace, ref.Name)
}

// hpaFacts is input.hpa. Its target may be nil.
type hpaFacts struct {
	stored
	spec   *autoscalingv2.HorizontalPodAutoscalerSpec
	target *workload
}

func (*hpaFacts) facts() table { return hpaTable }

var hpaTable = storedTable[*hpaFacts](table{
	"spec":   define(func(h *hpaFacts) *autoscalingv2.HorizontalPodAutoscalerSpec { return h.spec }),
	"target": define(func(h *hpaFacts) *workload { return h.target }),
	"vpas":   define((*hpaFacts).vpaSummaries),
	"missing_references": define(func(h *hpaFacts) []missingReference {
		return h.missingTarget("spec.scaleTargetRef", &h.spec.ScaleTargetRef)
	}),
})

func (s *Step) listHPAs(add func(member, bool)) {
	for _, o := range s.st.Objects(cluster.HPAs) {
		h := &hpaFacts{stored{s, o}, hpaSpec(o), s.workload(s.st.WorkloadAt(targetKey(o, &hpaSpec(o).ScaleTargetRef)))}
		add(h, h.subject(readsAll).Live)
	}
}

func readsAll(...string) bool { return true }

// subject blames a live HPA's target or VPA only for a rule that looks at them, and so not for the HPA's own settings.
func (h *hpaFacts) subject(reads func(...string) bool) Subject {
	about := ObjectSubject(h.object)
	if h.target == nil || !reads("hpa", "target") && !reads("hpa", "vpas") && !reads("what_if") {
		return about
	}
	about = about.becauseOfTarget(h.target.Workload)
	if reads("hpa", "vpas") {
		for _, v := range h.step.scaled().vpas[h.target.id] {
			about = about.because(ObjectSubject(v.object))
		}
	}
	return about
}

// becauseOfTarget is because for an autoscaler, which its target's annotation exempts too.
func (s Subject) becauseOfTarget(target *cluster.Workload) Subject {
	s = s.because(workloadSubject(target))
	s.annotations[1] = target.Typed.GetAnnotations()
	return s
}

type vpaSummary struct {
	Name     string                `json:"name"`
	Mode     string                `json:"mode"`
	Controls []corev1.ResourceName `json:"controls"`
}

func (h *hpaFacts) vpaSummaries() (all []vpaSummary) {
	if h.target != nil {
		for _, v := range h.step.scaled().vpas[h.target.id] {
			all = append(all, vpaSummary{v.object.Name, v.spec.Mode(), v.controls()})
		}
	}
	return all
}

// vpaFacts is input.vpa. Its target may be nil.
type vpaFacts struct {
	stored
	spec   *vpa.Spec
	target *workload
}

func (*vpaFacts) facts() table { return vpaTable }

var vpaTable = storedTable[*vpaFacts](table{
	"mode":               define(func(v *vpaFacts) string { return v.spec.Mode() }),
	"controls":           define((*vpaFacts).controls),
	"ceilings":           define((*vpaFacts).ceilings),
	"target":             define(func(v *vpaFacts) *workload { return v.target }),
	"missing_references": define((*vpaFacts).missingReferences),
})

// vpa is nil for one that is not valid.
func (s *Step) vpa(o *api.Object) *vpaFacts {
	spec, _ := vpa.Parse(o)
	if spec == nil {
		return nil
	}
	target, _ := s.world.Autoscalers.Target(s.st, o)
	return &vpaFacts{stored{s, o}, spec, s.workload(target)}
}

func (s *Step) listVPAs(add func(member, bool)) {
	for _, o := range s.st.Objects(cluster.VPAs) {
		if v := s.vpa(o); v != nil {
			add(v, v.subject(readsAll).Live)
		}
	}
}

func (v *vpaFacts) subject(reads func(...string) bool) Subject {
	if v.target != nil && reads("vpa", "target") {
		return ObjectSubject(v.object).becauseOfTarget(v.target.Workload)
	}
	return ObjectSubject(v.object)
}

// controls lists the resources that it sets in some container.
func (v *vpaFacts) controls() []corev1.ResourceName {
	names := []corev1.ResourceName{}
	for _, name := range computeResources {
		controlled := func(c corev1.Container) bool { return v.spec.Controls(c.Name, name) }
		if v.target != nil && slices.ContainsFunc(v.target.admitted().Spec.Containers, controlled) {
			names = append(names, name)
		}
	}
	return names
}

// ceiling is the most that a VPA could have one pod request of a resource that it sets.
type ceiling struct {
	Resource corev1.ResourceName `json:"resource"`
	// Uncapped names the containers that nothing bounds. Amount sums the others, in millicores or mebibytes.
	Uncapped []string `json:"uncapped"`
	Amount   int64    `json:"amount"`
	// LargestNode is the most that any node has, or that an autoscaler is known to be able to add.
	LargestNode int64 `json:"largest_node"`
	// UnknownNodeMayFit means that a NodePool might have an instance type with that amount, which is not known here.
	UnknownNodeMayFit bool `json:"unknown_node_may_fit"`
}

func (v *vpaFacts) ceilings() (all []ceiling) {
	for _, name := range v.controls() {
		most := ceiling{Resource: name, Uncapped: []string{}}
		total := int64(0)
		for _, c := range v.target.admitted().Spec.Containers {
			if amount, capped := v.containerCap(&c, name); capped {
				most.Amount, total = most.Amount+inUnits(name, amount), total+amount
			} else {
				most.Uncapped = append(most.Uncapped, c.Name)
			}
		}
		largestNew, unknown := v.step.world.LargestNewNode(name, total)
		most.LargestNode = inUnits(name, max(v.step.nodes().largest.Of(name), largestNew))
		most.UnknownNodeMayFit = unknown || (&clusterFacts{v.step}).hasUnknownPool()
		all = append(all, most)
	}
	return all
}

func (v *vpaFacts) containerCap(c *corev1.Container, name corev1.ResourceName) (amount int64, capped bool) {
	if !v.spec.Controls(c.Name, name) {
		requests := cluster.NewResources(c.Resources.Requests)
		return requests.Of(name), true
	}
	caps := []corev1.ResourceList{v.spec.MaxAllowed(c.Name)}
	if v.spec.KeepsLimits(c.Name) {
		caps = append(caps, c.Resources.Limits)
	}
	for _, o := range v.step.st.ObjectsIn(cluster.LimitRanges, v.object.Namespace) {
		for _, item := range o.Typed.(*corev1.LimitRange).Spec.Limits {
			caps = append(caps, item.Max)
		}
	}
	for _, list := range caps {
		if amounts := cluster.NewResources(list); amounts.Of(name) > 0 && (!capped || amounts.Of(name) < amount) {
			amount, capped = amounts.Of(name), true
		}
	}
	return amount, capped
}
