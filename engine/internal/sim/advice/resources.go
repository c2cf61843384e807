package advice

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedtest/sched-test/engine/internal/autoscaler/karpenter"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

func (a attempt) shortage(reason string) []obstacle {
	if reason == "Too many pods" {
		return one(costShortage+1, "raise its limit of %d pods", a.node.MaxPods)
	}
	text, found := strings.CutPrefix(reason, "Insufficient ")
	if !found {
		return nil
	}
	name := corev1.ResourceName(text)
	asked, size := a.pod.Template.Requests.Of(name), a.node.Allocatable.Of(name)
	free := max(0, size-a.node.Requested.Of(name))
	spell := func(amount int64) *resource.Quantity { return cluster.Quantity(name, amount) }
	const mebibyte = 1 << 20
	if name == corev1.ResourceMemory && free%1000 != 0 {
		free -= free % mebibyte
	}
	if free >= asked {
		// Only a nominated pod is in the way.
		return nil
	}
	missing := float64(asked-free) / float64(asked)
	switch {
	case size == 0 && karpenter.Owns(a.node.NodeSpec):
		return one(costHopeless, "let a NodePool launch an instance type that has %s of %s%s", spell(asked), name, a.resourceHint(name))
	case size == 0:
		return one(costHopeless, "add a node that has %s of %s%s", spell(asked), name, a.resourceHint(name))
	case asked > size && free == 0:
		return one(costNodeTooSmall+missing, "give the node %s more of %s", spell(asked), name)
	case asked > size:
		return one(costNodeTooSmall+missing, "lower the %s request from %s to %s (or use nodes with %s more)", name, spell(asked), spell(free), spell(asked-free))
	case free == 0:
		return one(costShortage+missing, "free %s of %s there", spell(asked), name)
	default:
		return one(costShortage+missing, "lower the %s request from %s to %s (or free %s there)", name, spell(asked), spell(free), spell(asked-free))
	}
}

func (a attempt) resourceHint(name corev1.ResourceName) string {
	var known []string
	for _, amount := range a.node.Allocatable.Other {
		known = append(known, string(amount.Name))
	}
	return diag.Suggest(string(name), known)
}
