// Package instancetype describes the machines that Karpenter may launch.
package instancetype

import (
	"maps"
	"math"
	"regexp"

	corev1 "k8s.io/api/core/v1"
)

// Type is an instance type. It is not changed once made.
type Type struct {
	Name                  string
	Capacity, Allocatable corev1.ResourceList
	Labels                map[string]string
	// Zones is empty for all of the cluster's.
	Zones []string
	// OnDemand and Spot are nil where it cannot be had that way.
	OnDemand, Spot *Price
	// Machine, if set, is the hardware from which a NodeClass gives other amounts.
	Machine *Machine
}

// Price is per hour.
type Price struct {
	PerHour float64
	Basis   Basis
}

// Basis is where a price comes from.
type Basis uint8

// A price that is Guessed from the amounts only ranks types. It is never reported.
const (
	Written Basis = iota
	Estimated
	Guessed
)

// spotShare is about what spot capacity costs, as a share of the price on demand.
const spotShare = 0.35

// SetPrice offers a type both on demand and as spot capacity.
func (t *Type) SetPrice(onDemand Price) {
	t.OnDemand, t.Spot = &onDemand, &Price{rounded(onDemand.PerHour * spotShare), onDemand.Basis}
}

// Guess prices some amounts at about what AWS asks for a core, a GiB and a GPU.
func Guess(amounts corev1.ResourceList) Price {
	gpus := amounts[nvidiaGPU]
	microdollars := 35*amounts.Cpu().MilliValue() + 4*(amounts.Memory().Value()>>20) + 500_000*gpus.Value()
	return Price{float64(microdollars) / 1e6, Guessed}
}

func rounded(price float64) float64 { return math.Round(price*1e5) / 1e5 }

// AWSPrefix begins the labels that Karpenter's AWS provider derives from an instance type.
const AWSPrefix = "karpenter.k8s.aws/instance-"

var awsName = regexp.MustCompile(`^(([a-z]+)(?:-[0-9]+tb)?([0-9]+)[a-z0-9-]*)\.([a-z0-9-]+)$`)

// LabelsOf gives the labels that follow from a type's name: the built-in table's, if it is there.
func LabelsOf(name string) map[string]string {
	if known := Known(name); known != nil {
		return maps.Clone(known.Labels)
	}
	return labelsFromName(name)
}

func labelsFromName(name string) map[string]string {
	labels := map[string]string{corev1.LabelInstanceTypeStable: name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64"}
	if parts := awsName.FindStringSubmatch(name); parts != nil {
		for i, key := range []string{"family", "category", "generation", "size"} {
			labels[AWSPrefix+key] = parts[i+1]
		}
	}
	return labels
}
