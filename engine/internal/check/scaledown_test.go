package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/runner"
)

// halfUsed is a snapshot of Karpenter's nodes of 4 CPUs, each with one pod of the Deployment old.
func halfUsed(nodes int, limits string) string {
	var text strings.Builder
	text.WriteString(nodePoolOf(limits) + deployment("old", nodes, "1500m", ""))
	for i := range nodes {
		fmt.Fprintf(&text, `---
{apiVersion: v1, kind: Node, metadata: {name: n%d, labels: {karpenter.sh/nodepool: main, karpenter.sh/capacity-type: on-demand, kubernetes.io/hostname: n%[1]d,
  node.kubernetes.io/instance-type: small, topology.kubernetes.io/zone: a}}, status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: old-5d8f7-x%[1]d, labels: {app: old, pod-template-hash: 5d8f7},
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: old-5d8f7, uid: '1', controller: true}]},
  spec: {nodeName: n%[1]d, containers: [{name: c, image: i, resources: {requests: {cpu: 1500m}}}]}}
`, i)
	}
	return text.String()
}

func TestACheckConsolidatesOnlyAtALimit(t *testing.T) {
	const emptyNode = `---
{apiVersion: v1, kind: Node, metadata: {name: empty, labels: {karpenter.sh/nodepool: main}}, status: {capacity: {cpu: 4}, allocatable: {cpu: 2, memory: 16Gi, pods: 110}}}
`
	large := deployment("web", 1, "3500m", "")
	runCases(t, []checkCase{
		{name: "a limit", cluster: halfUsed(1, "cpu: 8") + emptyNode, manifests: large, want: runner.Pass},
		{name: "a limit that it cannot get round", cluster: halfUsed(1, "cpu: 4"), manifests: large, want: runner.Fail},
		{name: "no limit", cluster: halfUsed(6, ""), base: small, manifests: newImage(small), want: runner.Pass, omits: "deployment/old"},
		{name: "the impact", cluster: halfUsed(6, ""), manifests: small, want: runner.Pass, says: []string{"is rough, since autoscalers would remove 3 nodes"}},
		{name: "too many nodes for that", cluster: halfUsed(mostConsolidated+1, ""), manifests: small, want: runner.Pass, says: []string{"takes too long to simulate"}},
	})
}

func TestANewImageOnKarpentersNodesIsProvedAndCostsNothing(t *testing.T) {
	request, options := checkCase{cluster: halfUsed(30, ""), base: small, manifests: newImage(small)}.save(t)
	result := Run(t.Context(), request, options)
	if impact := result.Impact; !result.Ties.Exhaustive || !result.Races.Exhaustive || result.Races.States != 1 || impact.Nodes != 0 || *impact.CostPerMonth != 0 {
		t.Errorf("%+v, %+v, %+v\n%s", result.Ties, result.Races, impact, checkReport(result))
	}
}
