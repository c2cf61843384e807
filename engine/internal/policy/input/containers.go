package input

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// container names the resources that it requests and leaves out the amounts, so that most workloads look alike.
type container struct {
	Name      string                `json:"name"`
	Requested []corev1.ResourceName `json:"requested"`
}

// containers are those that run as long as the pod does: its sidecars and its own.
func (w *workload) containers() []container {
	spec := &w.admitted().Spec
	var all []container
	for i := range spec.InitContainers {
		if c := &spec.InitContainers[i]; ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways {
			all = append(all, container{c.Name, requested(&c.Resources)})
		}
	}
	for i := range spec.Containers {
		all = append(all, container{spec.Containers[i].Name, requested(&spec.Containers[i].Resources)})
	}
	return all
}

// requested counts a limit too, which stands in for a request that is not written.
func requested(resources *corev1.ResourceRequirements) []corev1.ResourceName {
	names := []corev1.ResourceName{}
	if resources == nil {
		return names
	}
	for name, amount := range resources.Requests {
		if !amount.IsZero() {
			names = append(names, name)
		}
	}
	for name, amount := range resources.Limits {
		if _, written := resources.Requests[name]; !written && !amount.IsZero() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

type amount struct {
	Resource corev1.ResourceName `json:"resource"`
	// Bound is "request" or "limit".
	Bound string  `json:"bound"`
	Bytes float64 `json:"bytes"`
	Field string  `json:"field"`
}

// tinyAmounts are those of memory and storage that are below a mebibyte.
func (w *workload) tinyAmounts() (tiny []amount) {
	look := func(resources *corev1.ResourceRequirements, containers string, index int) {
		for _, name := range []corev1.ResourceName{corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
			for i, list := range []corev1.ResourceList{resources.Requests, resources.Limits} {
				if size, written := list[name]; written && size.CmpInt64(1<<20) < 0 {
					bound := []string{"request", "limit"}[i]
					field := fmt.Sprintf("resources.%ss[%s]", bound, name)
					if containers != "" {
						field = fmt.Sprintf("%s[%d].%s", containers, index, field)
					}
					tiny = append(tiny, amount{name, bound, float64(size.MilliValue()) / 1000, w.field(field)})
				}
			}
		}
	}
	spec := w.written()
	if spec.Resources != nil {
		look(spec.Resources, "", 0)
	}
	for i := range spec.InitContainers {
		look(&spec.InitContainers[i].Resources, "initContainers", i)
	}
	for i := range spec.Containers {
		look(&spec.Containers[i].Resources, "containers", i)
	}
	return tiny
}

var computeResources = []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory}

// usage is in millicores or mebibytes, for one pod's first container, to which usage is booked.
type usage struct {
	Resource corev1.ResourceName `json:"resource"`
	Request  int64               `json:"request"`
	P95      int64               `json:"p95"`
	P99      int64               `json:"p99"`
	Over     string              `json:"over"`
}

func (w *workload) usage() (all []usage) {
	for _, name := range computeResources {
		seen, ok := w.step.world.Autoscalers.Observed(w.id, name)
		if !ok || len(w.admitted().Spec.Containers) == 0 {
			continue
		}
		spec := &w.admitted().Spec
		requests := cluster.NewResources(spec.Containers[0].Resources.Requests)
		if slices.Contains(requested(spec.Resources), name) {
			requests = cluster.NewResources(spec.Resources.Requests)
		}
		all = append(all, usage{name, inUnits(name, requests.Of(name)), inUnits(name, seen.P95), inUnits(name, seen.P99), seen.Over.String()})
	}
	return all
}

// inUnits leaves millicores as they are, and rounds bytes up to mebibytes.
func inUnits(name corev1.ResourceName, amount int64) int64 {
	if name == corev1.ResourceMemory {
		return amount>>20 + min(1, amount%(1<<20))
	}
	return amount
}

// unitPrices is what the workload's running pods cost together, per month, for each millicore and
// each mebibyte that one requests. A node's price is split evenly between its CPU and its memory.
type unitPrices struct {
	CPU    float64 `json:"cpu"`
	Memory float64 `json:"memory"`
}

// unitPrices is nil unless every node that it runs on has a price.
func (w *workload) unitPrices() *unitPrices {
	st := w.step.st
	var sum *unitPrices
	var cpu, memory cluster.Price
	for _, p := range st.PodsUnder(w.id) {
		if !p.Running() {
			continue
		}
		n := st.Nodes[p.Node].NodeSpec
		price, _, known := w.step.world.Price(n)
		if !known || n.Allocatable.CPU == 0 || n.Allocatable.Memory == 0 {
			return nil
		}
		// Whole numbers, in millionths of the usual unit, add up alike in any order.
		cpu += price * priceScale / 2 / cluster.Price(n.Allocatable.CPU)
		memory += price * priceScale / 2 / cluster.Price(inUnits(corev1.ResourceMemory, n.Allocatable.Memory))
		sum = &unitPrices{cpu.PerMonth() / priceScale, memory.PerMonth() / priceScale}
	}
	return sum
}

const priceScale = 1_000_000
