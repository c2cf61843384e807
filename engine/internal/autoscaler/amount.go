package autoscaler

import (
	"math"
	"math/bits"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// resourceIndex is one of the two resources that have a history. Their amounts are millicores and bytes.
type resourceIndex int

const (
	cpu resourceIndex = iota
	memory
	resourceCount
)

var resourceNames = [resourceCount]corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory}

// huge is where arithmetic on users' amounts stops, so that a sum of two cannot overflow.
const huge = math.MaxInt64 / 2

func (r resourceIndex) in(list corev1.ResourceList) (amount int64, ok bool) {
	q, ok := list[resourceNames[r]]
	if r == cpu {
		return milli(q), ok
	}
	if q.AsApproximateFloat64() >= huge {
		return huge, ok
	}
	return q.Value(), ok
}

func (r resourceIndex) quantity(amount int64) resource.Quantity {
	if r == cpu {
		return *resource.NewMilliQuantity(amount, resource.DecimalSI)
	}
	return *resource.NewQuantity(amount, resource.BinarySI)
}

func milli(q resource.Quantity) int64 {
	if q.AsApproximateFloat64() >= huge/1000 {
		return huge
	}
	return max(0, q.MilliValue())
}

func plus(a, b int64) int64 { return min(a+b, huge) }

// mulDiv is a × b ÷ c, rounded down, for a and b of zero or more and a positive c.
func mulDiv(a, b, c int64) int64 {
	high, low := bits.Mul64(uint64(a), uint64(b))
	if high >= uint64(c) {
		return huge
	}
	quotient, _ := bits.Div64(high, low, uint64(c))
	return int64(min(quotient, huge))
}

func scaled(amount int64, factor float64) int64 { return int64(min(float64(amount)*factor, huge)) }

func ceilReplicas(x float64) int32 { return int32(min(math.Ceil(x), math.MaxInt32)) }

// roundUp is the first multiple of period at or after t.
func roundUp(t, period time.Duration) time.Duration {
	if t > cluster.Never-period {
		return cluster.Never
	}
	return (max(t, 0) + period - 1) / period * period
}

func seconds(n int32) time.Duration { return time.Duration(n) * time.Second }
