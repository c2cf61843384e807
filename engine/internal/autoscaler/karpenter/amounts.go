package karpenter

import (
	"math"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	klog "k8s.io/klog/v2"

	"github.com/schedtest/sched-test/engine/internal/autoscaler/quantity"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// amounts are resources and a number of pods.
type amounts struct {
	cluster.Resources
	pods int64
}

func newAmounts(list corev1.ResourceList) amounts {
	return amounts{cluster.NewResources(list), list.Pods().Value()}
}

func requestsOf(t *cluster.Template) amounts { return amounts{t.Requests, 1} }

func (a *amounts) add(other *amounts, times int64) {
	a.Add(&other.Resources, times)
	a.pods += times * other.pods
}

func (a *amounts) of(name corev1.ResourceName) int64 {
	if name == corev1.ResourcePods {
		return a.pods
	}
	return a.Of(name)
}

func (a *amounts) fitsIn(room *amounts) bool {
	if a.CPU > room.CPU || a.Memory > room.Memory || a.pods > room.pods || a.Storage > room.Storage {
		return false
	}
	for _, other := range a.Other {
		if other.Value > room.Of(other.Name) {
			return false
		}
	}
	return true
}

// overdrawn tells whether some amount is negative. Nothing fits in such room: Fits in pkg/utils/resources.
func (a *amounts) overdrawn() bool {
	return min(a.CPU, a.Memory, a.Storage, a.pods) < 0 || slices.ContainsFunc(a.Other, func(other cluster.Amount) bool { return other.Value < 0 })
}

// positive is the amounts with zero for any that is negative.
func (a amounts) positive() amounts {
	a.CPU, a.Memory, a.Storage, a.pods = max(a.CPU, 0), max(a.Memory, 0), max(a.Storage, 0), max(a.pods, 0)
	a.Other = slices.DeleteFunc(slices.Clone(a.Other), func(other cluster.Amount) bool { return other.Value < 0 })
	return a
}

// names lists the resources of which there is some.
func (a *amounts) names() []corev1.ResourceName {
	names := []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage, corev1.ResourcePods}
	for _, other := range a.Other {
		names = append(names, other.Name)
	}
	return slices.DeleteFunc(names, func(name corev1.ResourceName) bool { return a.of(name) == 0 })
}

// amountOf is a quantity in the unit of amounts.
func amountOf(name corev1.ResourceName, q resource.Quantity) int64 {
	if name == corev1.ResourceCPU {
		return quantity.Milli(q)
	}
	return int64(min(math.Ceil(q.AsApproximateFloat64()), quantity.Max))
}

func showAmount(name corev1.ResourceName, amount int64) string {
	switch name {
	case corev1.ResourceCPU:
		return quantity.CPU.Reading(amount).String()
	case corev1.ResourceMemory, corev1.ResourceEphemeralStorage:
		return quantity.Memory.Reading(max(amount, 0)).String()
	default:
		return strconv.FormatInt(amount, 10)
	}
}

// hostPort is as in pkg/scheduling/hostportusage.go, which reads no init containers.
type hostPort struct {
	// ip is empty for all addresses.
	ip       string
	port     int32
	protocol corev1.Protocol
}

func hostPortsOf(spec *corev1.PodSpec) (ports []hostPort) {
	for i := range spec.Containers {
		for _, p := range spec.Containers[i].Ports {
			if p.HostIP == "0.0.0.0" || p.HostIP == "::" {
				p.HostIP = ""
			}
			if p.HostPort != 0 {
				ports = append(ports, hostPort{p.HostIP, p.HostPort, p.Protocol})
			}
		}
	}
	return ports
}

func portsClash(wanted, used []hostPort) bool {
	for _, a := range wanted {
		for _, b := range used {
			if a.port == b.port && a.protocol == b.protocol && (a.ip == b.ip || a.ip == "" || b.ip == "") {
				return true
			}
		}
	}
	return false
}

// untolerated finds a taint that is not tolerated, whatever its effect: pkg/scheduling/taints.go.
func untolerated(taints []corev1.Taint, tolerations []corev1.Toleration) *corev1.Taint {
	for i := range taints {
		if !slices.ContainsFunc(tolerations, func(t corev1.Toleration) bool { return t.ToleratesTaint(klog.Logger{}, &taints[i], true) }) {
			return &taints[i]
		}
	}
	return nil
}
