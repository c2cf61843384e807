package script

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
)

const (
	gpuDriver = "gpu.example.com"
	nicDriver = "nic.example.com"
	// mostDeviceNodes keeps the real allocator's time down.
	mostDeviceNodes = 45
)

// deviceGenerator weaves devices into a finished script.
type deviceGenerator struct {
	*generator
	// cards has the devices of each pool of nodes. They never change, since kube-scheduler caches
	// by a device's name whether it matches a selector.
	cards    map[string][]resourcev1.Device
	slices   []*resourcev1.ResourceSlice
	families map[string]*deviceUse
	// faulty lets a selector fail, and partitioned gives the cards of a node one counter.
	faulty, tainted, partitioned bool
}

// deviceUse is what the pods of one app ask for.
type deviceUse struct {
	claims   []corev1.PodResourceClaim
	resource corev1.ResourceName
	// amounts is by container, init containers first.
	amounts []int64
}

// GenerateWithDevices returns a script with dynamic resource allocation.
func GenerateWithDevices(seed uint64) Script {
	g := &deviceGenerator{generator: &generator{dice: newDice(^seed)}, cards: map[string][]resourcev1.Device{}, families: map[string]*deviceUse{}}
	plain := Generate(g.Uint64())
	for countNodes(plain) > mostDeviceNodes {
		plain = Generate(g.Uint64())
	}
	g.Name, g.Scheduler = fmt.Sprintf("devices-%d", seed), plain.Scheduler
	g.tainted, g.partitioned = g.chance(40), g.chance(20)
	// An error in a dry run of preemption is worded by whichever node came first.
	g.faulty = g.chance(30) && !slices.ContainsFunc(plain.Steps, func(s Step) bool {
		pod, ok := s.Object.(*corev1.Pod)
		return ok && *pod.Spec.Priority != 0
	})
	g.putClasses()
	g.putSharedSlices()
	for _, step := range plain.Steps {
		switch object := step.Object.(type) {
		case *corev1.Node:
			if step.Action == Put && !slices.ContainsFunc(g.nodes, func(n *corev1.Node) bool { return n.Name == object.Name }) {
				g.nodes = append(g.nodes, object)
				g.putSlices(object.Name)
			}
		case *corev1.Pod:
			if step.Action == Put {
				step.Object = g.withDevices(object)
				g.disturbDevices()
			}
		}
		g.add(step)
	}
	return g.Script
}

func countNodes(s Script) int {
	names := map[string]bool{}
	for _, step := range s.Steps {
		if node, ok := step.Object.(*corev1.Node); ok {
			names[node.Name] = true
		}
	}
	return len(names)
}

func selectors(expressions ...string) (list []resourcev1.DeviceSelector) {
	for _, expression := range expressions {
		list = append(list, resourcev1.DeviceSelector{CEL: &resourcev1.CELDeviceSelector{Expression: expression}})
	}
	return list
}

func (g *deviceGenerator) putClasses() {
	isGPU := `device.driver == "` + gpuDriver + `"`
	class := &resourcev1.DeviceClass{ObjectMeta: named("", "gpu"), Spec: resourcev1.DeviceClassSpec{Selectors: selectors(isGPU)}}
	if g.chance(60) && !g.balances(gpu) {
		class.Spec.ExtendedResourceName = new(string(gpu))
	}
	g.put(class)
	g.put(&resourcev1.DeviceClass{ObjectMeta: named("", "large"), Spec: resourcev1.DeviceClassSpec{
		Selectors: selectors(isGPU, `device.capacity["gpu.example.com"].memory.compareTo(quantity("40Gi")) >= 0`),
	}})
	g.put(&resourcev1.DeviceClass{ObjectMeta: named("", "nic"), Spec: resourcev1.DeviceClassSpec{Selectors: selectors(`device.driver == "` + nicDriver + `"`)}})
}

// balances reports whether a profile's BalancedAllocation names a resource. If devices back that one,
// kube-scheduler 1.37.2 crashes, since NewBalancedAllocation makes no cache of CEL expressions.
func (g *deviceGenerator) balances(name corev1.ResourceName) bool {
	return g.Scheduler != nil && slices.ContainsFunc(g.Scheduler.Profiles, func(profile configv1.KubeSchedulerProfile) bool {
		return slices.ContainsFunc(profile.PluginConfig, func(c configv1.PluginConfig) bool {
			return c.Name == names.NodeResourcesBalancedAllocation && strings.Contains(string(c.Args.Raw), string(name))
		})
	})
}

func (g *deviceGenerator) device(name string) resourcev1.Device {
	return resourcev1.Device{
		Name: name,
		Attributes: map[resourcev1.QualifiedName]resourcev1.DeviceAttribute{
			"model": {StringValue: new(pick(g.dice, "a", "a", "b"))}, "example.com/numa": {IntValue: new(int64(g.IntN(2)))},
		},
		Capacity: map[resourcev1.QualifiedName]resourcev1.DeviceCapacity{"memory": {Value: g.quantity("16Gi", "80Gi")}},
	}
}

func (g *deviceGenerator) putSlice(name string, spec resourcev1.ResourceSliceSpec) {
	slice := &resourcev1.ResourceSlice{ObjectMeta: named("", name), Spec: spec}
	g.slices = append(g.slices, slice)
	g.put(slice)
}

// putSharedSlices adds network devices, which several nodes reach.
func (g *deviceGenerator) putSharedSlices() {
	for i := 0; i < 2 && g.chance(30); i++ {
		name := fmt.Sprint("fabric", i)
		spec := resourcev1.ResourceSliceSpec{Driver: nicDriver, Pool: resourcev1.ResourcePool{Name: name, ResourceSliceCount: 1}}
		for j := range g.between(1, 4) {
			nic := g.device(fmt.Sprint("nic", j))
			nic.AllowMultipleAllocations = pick(g.dice, nil, new(true))
			spec.Devices = append(spec.Devices, nic)
		}
		inZone := func() *corev1.NodeSelector {
			return VolumeAffinity(corev1.LabelTopologyZone, pick(g.dice, zones...)).Required
		}
		switch g.IntN(3) {
		case 0:
			spec.AllNodes = new(true)
		case 1:
			spec.NodeSelector = inZone()
		default:
			spec.PerDeviceNodeSelection = new(true)
			for j := range spec.Devices {
				spec.Devices[j].NodeSelector = inZone()
			}
		}
		g.putSlice(name, spec)
	}
}

func (g *deviceGenerator) putSlices(node string) {
	pool, _, _ := strings.Cut(node, "-")
	cards, known := g.cards[pool]
	if !known {
		for i := range pick(g.dice, 0, 1, 2, 4, 4, 6) {
			card := g.device(fmt.Sprint("card", i))
			if g.chance(12) {
				card.AllowMultipleAllocations = new(true)
			}
			if g.partitioned {
				card.ConsumesCounters = []resourcev1.DeviceCounterConsumption{{CounterSet: "board", Counters: map[string]resourcev1.Counter{"power": {Value: g.quantity("1", "2")}}}}
			}
			cards = append(cards, card)
		}
		g.cards[pool] = cards
	}
	if len(cards) == 0 || g.chance(8) {
		return
	}
	parts := []resourcev1.ResourceSliceSpec{{Devices: cards}}
	if len(cards) > 2 && g.chance(25) {
		// Now and then a device is listed twice, which makes the pool invalid.
		parts = []resourcev1.ResourceSliceSpec{{Devices: cards[:pick(g.dice, 2, 2, 2, 3)]}, {Devices: cards[2:]}}
	}
	if g.partitioned {
		parts = append(parts, resourcev1.ResourceSliceSpec{SharedCounters: []resourcev1.CounterSet{{Name: "board", Counters: map[string]resourcev1.Counter{"power": {Value: g.quantity("3", "5")}}}}})
	}
	for i, spec := range parts {
		spec.Driver, spec.NodeName, spec.Pool = gpuDriver, &node, resourcev1.ResourcePool{Name: node, ResourceSliceCount: int64(len(parts))}
		g.putSlice(fmt.Sprint(node, "-", i), spec)
	}
}

func (g *deviceGenerator) deviceTaint() resourcev1.DeviceTaint {
	return resourcev1.DeviceTaint{Key: pick(g.dice, "worn", "hot"), Effect: pick(g.dice, resourcev1.DeviceTaintEffectNoSchedule, resourcev1.DeviceTaintEffectNoExecute, resourcev1.DeviceTaintEffectNone)}
}

func (g *deviceGenerator) disturbDevices() {
	if len(g.slices) == 0 || !g.chance(6) {
		return
	}
	slice := pick(g.dice, g.slices...).DeepCopy()
	switch roll := g.IntN(4); {
	case roll == 0 || !g.tainted:
		g.add(Step{Action: pick(g.dice, Put, Delete), Object: slice})
	case roll == 1 && len(slice.Spec.Devices) > 0:
		slice.Spec.Devices[0].Taints = []resourcev1.DeviceTaint{g.deviceTaint()}
		g.put(slice)
	default:
		selector := &resourcev1.DeviceTaintSelector{Driver: pick(g.dice, nil, new(gpuDriver)), Pool: pick(g.dice, nil, &slice.Spec.Pool.Name), Device: pick(g.dice, nil, new("card0"))}
		rule := &resourcev1.DeviceTaintRule{ObjectMeta: named("", pick(g.dice, "rule0", "rule1")), Spec: resourcev1.DeviceTaintRuleSpec{DeviceSelector: selector, Taint: g.deviceTaint()}}
		g.add(Step{Action: pick(g.dice, Put, Put, Delete), Object: rule})
	}
}

// withDevices gives a pod what its app asks for. One that names its node asks for nothing, since no scheduler would serve it.
func (g *deviceGenerator) withDevices(pod *corev1.Pod) *corev1.Pod {
	family, _, _ := strings.Cut(pod.Name, "-")
	if g.families[family] == nil {
		g.families[family] = g.newUse(pod, family)
	}
	use := g.families[family]
	pod = pod.DeepCopy()
	if pod.Spec.NodeName == "" {
		pod.Spec.ResourceClaims = use.claims
	}
	for i, amount := range use.amounts {
		c := &pod.Spec.Containers[max(0, i-len(pod.Spec.InitContainers))]
		if i < len(pod.Spec.InitContainers) {
			c = &pod.Spec.InitContainers[i]
		}
		c.Resources.Requests[use.resource] = *resource.NewQuantity(amount, resource.DecimalSI)
	}
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if pod.Spec.NodeName != "" {
			delete(c.Resources.Requests, gpu)
			delete(c.Resources.Requests, use.resource)
		}
	}
	return pod
}

func (g *deviceGenerator) newUse(pod *corev1.Pod, family string) *deviceUse {
	use := &deviceUse{}
	if g.chance(30) {
		use.resource = pick(g.dice, gpu, gpu, corev1.ResourceName(resourcev1.ResourceDeviceClassPrefix+"large"))
		for range len(pod.Spec.InitContainers) + len(pod.Spec.Containers) {
			use.amounts = append(use.amounts, pick[int64](g.dice, 0, 1, 1, 2))
		}
	}
	for i := range pick(g.dice, 0, 1, 1, 1, 2) {
		name := fmt.Sprint(family, "-t", i)
		if g.chance(97) {
			g.put(&resourcev1.ResourceClaimTemplate{ObjectMeta: named(pod.Namespace, name), Spec: resourcev1.ResourceClaimTemplateSpec{Spec: g.claimSpec()}})
		}
		use.claims = append(use.claims, corev1.PodResourceClaim{Name: fmt.Sprint("own", i), ResourceClaimTemplateName: &name})
	}
	// One shared claim at most: of several in the way, kube-scheduler frees any.
	if g.chance(30) {
		claim := &resourcev1.ResourceClaim{ObjectMeta: named(pod.Namespace, family+"-shared"), Spec: g.claimSpec()}
		if g.chance(30) {
			claim.Status.Allocation = &resourcev1.AllocationResult{NodeSelector: VolumeAffinity(corev1.LabelTopologyZone, pick(g.dice, "a", "z")).Required}
		} else if g.chance(5) {
			claim.DeletionTimestamp = new(metav1.Unix(1, 0))
		}
		if g.chance(97) {
			g.put(claim)
		}
		use.claims = slices.Insert(use.claims, g.IntN(len(use.claims)+1), corev1.PodResourceClaim{Name: "shared", ResourceClaimName: &claim.Name})
	}
	return use
}

func (g *deviceGenerator) claimSpec() (spec resourcev1.ResourceClaimSpec) {
	for i := range pick(g.dice, 1, 1, 1, 2) {
		request := resourcev1.DeviceRequest{Name: fmt.Sprint("r", i)}
		if g.chance(35) {
			for j := range g.between(2, 3) {
				request.FirstAvailable = append(request.FirstAvailable, g.request(fmt.Sprint("s", j)))
			}
		} else {
			r := g.request("")
			request.Exactly = &resourcev1.ExactDeviceRequest{
				DeviceClassName: r.DeviceClassName, Selectors: r.Selectors, AllocationMode: r.AllocationMode, Count: r.Count, Tolerations: r.Tolerations, Capacity: r.Capacity,
			}
			if g.chance(6) {
				request.Exactly.AdminAccess = new(true)
			}
		}
		spec.Devices.Requests = append(spec.Devices.Requests, request)
	}
	if numa := new(resourcev1.FullyQualifiedName("example.com/numa")); g.chance(20) {
		spec.Devices.Constraints = []resourcev1.DeviceConstraint{pick(g.dice, resourcev1.DeviceConstraint{MatchAttribute: numa}, resourcev1.DeviceConstraint{DistinctAttribute: numa})}
	}
	return spec
}

func (g *deviceGenerator) request(name string) resourcev1.DeviceSubRequest {
	r := resourcev1.DeviceSubRequest{Name: name, DeviceClassName: pick(g.dice, "gpu", "gpu", "gpu", "gpu", "large", "large", "nic"), AllocationMode: resourcev1.DeviceAllocationModeExactCount, Count: pick[int64](g.dice, 1, 1, 1, 2)}
	switch roll := g.IntN(100); {
	case roll < 2:
		r.DeviceClassName = "absent"
	case roll < 8 && !slices.ContainsFunc(g.slices, func(s *resourcev1.ResourceSlice) bool { return s.Spec.Pool.ResourceSliceCount > 1 }):
		// With a pool that is incomplete or invalid this is an error, in the words of whichever node came first.
		r.AllocationMode, r.Count = resourcev1.DeviceAllocationModeAll, 0
	case roll < 25:
		r.Selectors = selectors(`device.attributes[device.driver].model == "a"`)
	case roll < 35:
		r.Capacity = &resourcev1.CapacityRequirements{Requests: map[resourcev1.QualifiedName]resource.Quantity{"memory": g.quantity("8Gi", "30Gi")}}
	case roll < 50 && g.faulty:
		r.Selectors = selectors(`device.attributes[device.driver].absent`)
	}
	if g.tainted && g.chance(35) {
		r.Tolerations = []resourcev1.DeviceToleration{{Key: pick(g.dice, "", "worn"), Operator: resourcev1.DeviceTolerationOpExists}}
	}
	return r
}
