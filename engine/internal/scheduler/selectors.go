package scheduler

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// parseSelector matches nothing for a selector that is missing, or that admission would refuse.
func parseSelector(written *metav1.LabelSelector) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(written)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}

func narrowed(selector, by labels.Selector) labels.Selector {
	if requirements, _ := by.Requirements(); len(requirements) > 0 {
		return selector.Add(requirements...)
	}
	return selector
}
