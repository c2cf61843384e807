package cluster

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Quantity spells an amount in the units that it was most likely written in.
func Quantity(name corev1.ResourceName, amount int64) *resource.Quantity {
	switch {
	case name == corev1.ResourceCPU:
		return resource.NewMilliQuantity(amount, resource.DecimalSI)
	case amount%1000 == 0 && amount%(1<<20) != 0:
		return resource.NewQuantity(amount, resource.DecimalSI)
	default:
		return resource.NewQuantity(amount, resource.BinarySI)
	}
}
