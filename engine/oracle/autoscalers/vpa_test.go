package autoscalers

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/autoscaler/vertical-pod-autoscaler/pkg/admission-controller/resource/pod/recommendation"
	vpav1 "k8s.io/autoscaler/vertical-pod-autoscaler/pkg/apis/autoscaling.k8s.io/v1"
	"k8s.io/autoscaler/vertical-pod-autoscaler/pkg/recommender/logic"
	"k8s.io/autoscaler/vertical-pod-autoscaler/pkg/recommender/model"
	"k8s.io/autoscaler/vertical-pod-autoscaler/pkg/updater/priority"
	"k8s.io/autoscaler/vertical-pod-autoscaler/pkg/updater/restriction"
	vpautil "k8s.io/autoscaler/vertical-pod-autoscaler/pkg/utils/vpa"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes/fake"
	k8stesting "k8s.io/client-go/testing"
	eventrecord "k8s.io/client-go/tools/record"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/testing/scaling"
)

var epoch = time.Date(2026, time.January, 5, 0, 0, 0, 0, time.UTC)

// phase is a steady usage of each pod.
type phase struct {
	minutes     int
	cpu, memory int64
}

// resize lets a workload run with no VPA, and then gives it one for a single pass of the updater.
func resize(t *testing.T, d dice) (string, func(*sim.World) []string) {
	t.Helper()
	replicas := d.between(1, 6)
	history := make([]phase, d.between(1, 4))
	for i := range history {
		history[i] = phase{d.between(1, pick(d, 5, 90, 900, 2000)), int64(5 * math.Pow(1000, d.Float64())), int64(5e7 * math.Pow(200, d.Float64()))}
	}
	if d.oneIn(2) {
		// A short peak lies between two of the percentiles, and so tells them apart.
		// The pods stay younger than 12 hours, past which they are updated within the bounds too.
		base := phase{d.between(100, 600), history[0].cpu, history[0].memory}
		history = []phase{base, {base.minutes * d.between(4, 12) / 100, 3 * base.cpu, 3 * base.memory}}
	}
	vpa := randomVPA(d)
	written := inline(t, map[string]any{"apiVersion": "autoscaling.k8s.io/v1", "kind": "VerticalPodAutoscaler", "metadata": vpa.ObjectMeta, "spec": vpa.Spec})
	now := recommend(t, vpa, replicas, history)
	resources := nearBounds(d, &vpa.Status.Recommendation.ContainerRecommendations[0])

	var text strings.Builder
	fmt.Fprintf(&text, "nodes: {name: n, cpu: 1000000, memory: 1000Ti}\npods: {name: app, kind: StatefulSet, replicas: %d, containers: [{name: main, image: app, resources: %s}]}\nsteps:\n", replicas, inline(t, resources))
	for i, p := range history {
		fmt.Fprintf(&text, "- usage: {statefulset/app: {each: {cpu: %dm, memory: %d}}}\n", p.cpu, p.memory)
		// The last minute passes once the VPA is there.
		if i == len(history)-1 {
			p.minutes--
		}
		if p.minutes > 0 {
			fmt.Fprintf(&text, "- wait: %dm\n", p.minutes)
		}
	}
	fmt.Fprintf(&text, "- apply: %s\n- wait: 1m\n", written)
	return text.String(), func(w *sim.World) []string { return []string{update(t, w.State, vpa, now)} }
}

func amounts(cpu, memory int64) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: *resource.NewMilliQuantity(cpu, resource.DecimalSI), corev1.ResourceMemory: *resource.NewQuantity(memory, resource.DecimalSI)}
}

func randomVPA(d dice) *vpav1.VerticalPodAutoscaler {
	policy := vpav1.ContainerResourcePolicy{ContainerName: pick(d, "*", "main")}
	if d.oneIn(4) {
		policy.MinAllowed = amounts(int64(d.between(10, 300)), int64(d.between(100, 900))<<20)
	}
	if d.oneIn(4) {
		policy.MaxAllowed = amounts(int64(d.between(300, 2000)), int64(d.between(900, 4000))<<20)
	}
	if d.oneIn(3) {
		policy.ControlledResources = &[]corev1.ResourceName{pick(d, corev1.ResourceCPU, corev1.ResourceMemory)}
	}
	if d.oneIn(4) {
		policy.ControlledValues = new(vpav1.ContainerControlledValuesRequestsOnly)
	}
	updates := &vpav1.PodUpdatePolicy{UpdateMode: new(vpav1.UpdateModeRecreate)}
	if d.oneIn(3) {
		updates.MinReplicas = new(int32(d.between(1, 3)))
	}
	if d.oneIn(5) {
		updates.EvictionRequirements = []*vpav1.EvictionRequirement{{
			Resources:         []corev1.ResourceName{pick(d, corev1.ResourceCPU, corev1.ResourceMemory)},
			ChangeRequirement: pick(d, vpav1.TargetHigherThanRequests, vpav1.TargetLowerThanRequests),
		}}
	}
	return &vpav1.VerticalPodAutoscaler{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "app"}, Spec: vpav1.VerticalPodAutoscalerSpec{
		TargetRef:    &autoscalingv1.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "StatefulSet", Name: "app"},
		UpdatePolicy: updates, ResourcePolicy: &vpav1.PodResourcePolicy{ContainerPolicies: []vpav1.ContainerResourcePolicy{policy}},
	}}
}

// nearBounds puts requests just inside or outside the real bounds, so that the updater's decision tests ours.
func nearBounds(d dice, r *vpav1.RecommendedContainerResources) corev1.ResourceRequirements {
	// One resource at a time, or the other would often decide.
	near := func(tested bool, lower, target, upper, most int64) int64 {
		if !tested {
			return max(1, pick(d, target, target, target*106/100))
		}
		return min(max(1, pick(d, lower-1, lower, upper, upper, upper+1, target*106/100)), most)
	}
	onCPU := !d.oneIn(3)
	cpu := near(onCPU, r.LowerBound.Cpu().MilliValue(), r.Target.Cpu().MilliValue(), r.UpperBound.Cpu().MilliValue(), 1e8)
	memory := near(!onCPU, r.LowerBound.Memory().Value(), r.Target.Memory().Value(), r.UpperBound.Memory().Value(), 1e14)
	resources := corev1.ResourceRequirements{Requests: amounts(cpu, memory)}
	if d.oneIn(2) {
		resources.Limits = amounts(cpu*int64(d.between(10, 30))/10, memory*int64(d.between(10, 30))/10)
	}
	return resources
}

// recommend has the real recommender sample a history once a minute, with its default flags. It gives the time after that.
func recommend(t *testing.T, vpa *vpav1.VerticalPodAutoscaler, replicas int, history []phase) time.Time {
	t.Helper()
	aggregate := model.NewAggregateContainerState()
	aggregate.UpdateFromPolicy(&vpa.Spec.ResourcePolicy.ContainerPolicies[0])
	containers := make([]*model.ContainerState, replicas)
	for i := range containers {
		containers[i] = model.NewContainerState(nil, aggregate)
	}
	now := epoch
	for _, p := range history {
		for range p.minutes {
			now = now.Add(time.Minute)
			for _, c := range containers {
				c.AddSample(&model.ContainerUsageSample{MeasureStart: now, Usage: model.ResourceAmount(p.cpu), Resource: model.ResourceCPU})
				c.AddSample(&model.ContainerUsageSample{MeasureStart: now, Usage: model.ResourceAmount(p.memory), Resource: model.ResourceMemory})
			}
		}
	}
	resources := logic.CreatePodResourceRecommender(logic.RecommendationConfig{
		SafetyMarginFraction: 0.15, PodMinCPUMillicores: 25, PodMinMemoryMb: 250,
		LowerBoundCPUPercentile: 0.5, TargetCPUPercentile: 0.9, UpperBoundCPUPercentile: 0.95, ConfidenceIntervalCPU: 24 * time.Hour,
		LowerBoundMemoryPercentile: 0.5, TargetMemoryPercentile: 0.9, UpperBoundMemoryPercentile: 0.95, ConfidenceIntervalMemory: 24 * time.Hour,
	}).GetRecommendedPodResources(model.ContainerNameToAggregateStateMap{"main": aggregate})
	uncapped := logic.MapToListOfRecommendedContainerResources(resources, logic.RecommendationFormat{RoundCPUMillicores: 1, RoundMemoryBytes: 1})
	var err error
	if vpa.Status.Recommendation, err = vpautil.ApplyVPAPolicy(uncapped, vpa.Spec.ResourcePolicy, nil); err != nil {
		t.Fatal(err)
	}
	return now
}

// noLimitRanges is a namespace that has none.
type noLimitRanges struct{}

func (noLimitRanges) GetContainerLimitRangeItem(string) (*corev1.LimitRangeItem, error) {
	return nil, nil
}

func (noLimitRanges) GetPodLimitRangeItem(string) (*corev1.LimitRangeItem, error) { return nil, nil }

// update is one pass of the real updater, with its default flags, and then the real admission of a new pod.
func update(t *testing.T, st *cluster.State, vpa *vpav1.VerticalPodAutoscaler, now time.Time) string {
	t.Helper()
	client := &fake.Clientset{}
	client.AddReactor("create", "pods", func(k8stesting.Action) (bool, runtime.Object, error) { return true, nil, nil })
	factory := informers.NewSharedInformerFactory(client, 0)
	if err := factory.Apps().V1().StatefulSets().Informer().GetStore().Add(st.Workloads[0].Typed.(*appsv1.StatefulSet)); err != nil {
		t.Fatal(err)
	}
	pods, _ := podsOf(st)
	restrictions := restriction.NewPodsRestrictionFactory(client, factory, 2, 0.5, nil, false)
	groups, creators, err := restrictions.GetCreatorMaps(pods, vpa)
	if err != nil {
		t.Fatal(err)
	}
	limiter, capping := restrictions.NewPodsEvictionRestriction(groups, creators), vpautil.NewCappingRecommendationProcessor(noLimitRanges{})
	calculator := priority.NewUpdatePriorityCalculator(vpa, priority.UpdateConfig{MinChangePriority: 0.1, PodLifetimeUpdateThreshold: 12 * time.Hour}, capping, priority.NewProcessor())
	for _, pod := range pods {
		calculator.AddPod(pod, now, nil)
	}
	direction := priority.NewScalingDirectionPodEvictionAdmission()
	direction.LoopInit(pods, map[*vpav1.VerticalPodAutoscaler][]*corev1.Pod{vpa: pods})
	evicted := 0
	for _, pod := range calculator.GetSortedPods(direction) {
		if limiter.Evict(pod, vpa, &eventrecord.FakeRecorder{}) == nil {
			evicted++
		}
	}
	patches, _, err := recommendation.NewProvider(noLimitRanges{}, capping).GetContainersResourcesForPod(pods[0], vpa)
	if err != nil {
		t.Fatal(err)
	}
	successor := pods[0].Spec.Containers[0].Resources.DeepCopy()
	for name, amount := range patches[0].Requests {
		successor.Requests[name] = amount
	}
	for name, amount := range patches[0].Limits {
		successor.Limits[name] = amount
	}
	return scaling.ResizeAnswer(vpa.Status.Recommendation.ContainerRecommendations[0].Target, evicted, *successor)
}
