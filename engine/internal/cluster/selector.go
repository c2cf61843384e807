package cluster

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// ParseSelector matches nothing for a selector that is missing, or whose expressions admission would refuse.
func ParseSelector(written *metav1.LabelSelector) labels.Selector {
	if written != nil && len(written.MatchExpressions) == 0 {
		// Validating the labels again would cost more than all the rest of reading a workload.
		return labels.SelectorFromValidatedSet(written.MatchLabels)
	}
	selector, err := metav1.LabelSelectorAsSelector(written)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}
