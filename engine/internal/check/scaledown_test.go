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

var threeNodes = "---\n" + clusterFile("nodes: {name: node, count: 3, cpu: 4, memory: 16Gi, zones: [a], "+
	"labels: {karpenter.sh/nodepool: main, karpenter.sh/capacity-type: on-demand, node.kubernetes.io/instance-type: small}}")

func TestACheckConsolidatesOnlyAtALimit(t *testing.T) {
	const emptyNode = `---
{apiVersion: v1, kind: Node, metadata: {name: empty, labels: {karpenter.sh/nodepool: main}}, status: {capacity: {cpu: 4}, allocatable: {cpu: 2, memory: 16Gi, pods: 110}}}
`
	overLimit := strings.Replace(nodePoolOf("cpu: 8"), "spec: {limits", "spec: {disruption: {consolidateAfter: 0s}, limits", 1) + threeNodes
	large := deployment("web", 1, "3500m", "")
	runCases(t, []checkCase{
		{name: "a limit", cluster: halfUsed(1, "cpu: 8") + emptyNode, manifests: large, want: runner.Pass},
		{name: "a limit that it cannot get round", cluster: halfUsed(1, "cpu: 4"), manifests: large, want: runner.Fail},
		{
			name: "a pool over its limit", cluster: overLimit, manifests: large + hpaOf("web", 1, 3), Request: Request{AtMax: true},
			want: runner.Fail, says: []string{"the limit is reached"},
		},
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

func TestTheImpactCountsWhatAChangeLetsKarpenterConsolidate(t *testing.T) {
	const budget = "---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {maxUnavailable: 0, selector: {matchLabels: {app: web}}}}\n"
	web := func(podSpec string) string {
		return controllerOf("Deployment", "web", "1", "replicas: 3, strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}", podSpec)
	}
	protected := strings.Replace(web(""), "template: {metadata: {", "template: {metadata: {annotations: {karpenter.sh/do-not-disrupt: 'true'}, ", 1)
	nodes := nodePoolOf("") + threeNodes
	for name, c := range map[string]struct {
		base, manifests string
		nodes           int
	}{
		"anti-affinity": {web(onePerNode), web(""), -2},
		"an annotation": {protected, web(""), -2},
		"a budget":      {web("") + budget, web(""), -2},
		"an image":      {protected, newImage(protected), 0},
	} {
		request, options := checkCase{cluster: nodes, base: c.base, manifests: c.manifests}.save(t)
		if result := Run(t.Context(), request, options); result.Impact == nil || result.Impact.Nodes != c.nodes {
			t.Errorf("%s: got %+v, want %+d nodes\n%s", name, result.Impact, c.nodes, checkReport(result))
		}
	}
}
