package cluster

import corev1 "k8s.io/api/core/v1"

// poolLabels name a node's pool. Karpenter's come first, since on AKS its nodes have both.
var poolLabels = []string{
	"karpenter.sh/nodepool",
	"karpenter.sh/provisioner-name",
	"eks.amazonaws.com/nodegroup",
	"alpha.eksctl.io/nodegroup-name",
	"cloud.google.com/gke-nodepool",
	"kubernetes.azure.com/agentpool",
	"agentpool",
}

// PoolOf is the pool that a node's labels put it in, or empty.
func PoolOf(node *corev1.Node) string {
	for _, key := range poolLabels {
		if pool := node.Labels[key]; pool != "" {
			return pool
		}
	}
	return ""
}
