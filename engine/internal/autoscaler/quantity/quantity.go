// Package quantity is arithmetic on amounts of cpu, memory and metrics that cannot overflow.
package quantity

import (
	"math"
	"math/bits"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Resource is one of the two resources that have a history. Their amounts are millicores and bytes.
type Resource int

// Resources is how many there are.
const (
	CPU Resource = iota
	Memory
	Resources
)

// Names has the name of each Resource.
var Names = [Resources]corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory}

// Max is where arithmetic on users' amounts stops, so that a sum of two cannot overflow.
const Max = math.MaxInt64 / 2

// In reads the resource from a list.
func (r Resource) In(list corev1.ResourceList) (amount int64, ok bool) {
	q, ok := list[Names[r]]
	if r == CPU {
		return Milli(q), ok
	}
	if q.AsApproximateFloat64() >= Max {
		return Max, ok
	}
	return q.Value(), ok
}

// Quantity is an amount of the resource as the API writes it.
func (r Resource) Quantity(amount int64) resource.Quantity {
	if r == CPU {
		return *resource.NewMilliQuantity(amount, resource.DecimalSI)
	}
	return *resource.NewQuantity(amount, resource.BinarySI)
}

// Milli is a quantity in thousandths, from zero to Max.
func Milli(q resource.Quantity) int64 {
	if q.AsApproximateFloat64() >= Max/1000 {
		return Max
	}
	return max(0, q.MilliValue())
}

// Add is a + b.
func Add(a, b int64) int64 { return min(a+b, Max) }

// MulDiv is a × b ÷ c, rounded down, for a and b of zero or more and a positive c.
func MulDiv(a, b, c int64) int64 {
	high, low := bits.Mul64(uint64(a), uint64(b))
	if high >= uint64(c) {
		return Max
	}
	quotient, _ := bits.Div64(high, low, uint64(c))
	return int64(min(quotient, Max))
}

// Scale is amount × factor, rounded down.
func Scale(amount int64, factor float64) int64 { return int64(min(float64(amount)*factor, Max)) }

// Reading prints a metric, given in thousandths, in the unit that people use for it.
type Reading struct {
	Metric string
	Milli  int64
}

func (r Reading) String() string {
	switch {
	case r.Metric == string(corev1.ResourceCPU) && r.Milli%1000 != 0:
		return strconv.FormatInt(r.Milli, 10) + "m"
	case r.Metric == string(corev1.ResourceMemory) && r.Milli >= 1000<<20:
		mebibytes := (r.Milli/1000 + 1<<19) >> 20
		if mebibytes%1024 == 0 {
			return strconv.FormatInt(mebibytes/1024, 10) + "Gi"
		}
		return strconv.FormatInt(mebibytes, 10) + "Mi"
	}
	return strconv.FormatFloat(float64(r.Milli)/1000, 'f', -1, 64)
}

// Reading prints an amount of the resource.
func (r Resource) Reading(amount int64) Reading {
	if r == Memory {
		amount = MulDiv(amount, 1000, 1)
	}
	return Reading{string(Names[r]), amount}
}
