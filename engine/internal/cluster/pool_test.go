package cluster

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestPoolOf(t *testing.T) {
	for want, labels := range map[string]map[string]string{
		"eks":  {"eks.amazonaws.com/nodegroup": "eks"},
		"gke":  {"cloud.google.com/gke-nodepool": "gke"},
		"aks":  {"kubernetes.azure.com/agentpool": "aks"},
		"spot": {"karpenter.sh/nodepool": "spot", "kubernetes.azure.com/agentpool": "aks"},
		"":     {"pool": "other"},
	} {
		if got := PoolOf(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: labels}}); got != want {
			t.Errorf("PoolOf(%v) = %q", labels, got)
		}
	}
}
