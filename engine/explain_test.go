package engine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine"
)

const explained = `nodes: [{name: node, cpu: 2}, {name: walled, taints: "a=b:NoSchedule"}]
manifests: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 10}
pods:
  - {name: batch, replicas: 1, requests: {cpu: 2}}
  - {name: pinned, nodeName: walled}
  - {name: twin}
  - {name: twin, namespace: shop}
  - {name: refused, priorityClassName: absent}
steps:
  - pods: {name: urgent, priorityClassName: high, requests: {cpu: 1}}
  - nodes: {name: spare}
`

func TestExplain(t *testing.T) {
	s := scenarioOf(t, explained)
	explain := func(query engine.Query) engine.Explanation {
		t.Helper()
		e, problems := engine.Explain(t.Context(), s, query, engine.Options{})
		if problems != nil {
			t.Fatal(tell(problems))
		}
		return e
	}
	if e := explain(engine.Query{Pod: "batch-0"}); e.Node != "node" || e.Nodes[0].Total == 0 || e.Nodes[1].Filter != "TaintToleration" {
		t.Errorf("a pod that is gone: %+v", e)
	}
	if e := explain(engine.Query{Pod: "urgent"}); e.Node != "node" || e.Message != "" || !slices.Equal(e.Victims, []string{"default/batch-0"}) {
		t.Errorf("a pod that preempted: %+v", e)
	}
	if e := explain(engine.Query{Pod: "batch-1", Step: new(1)}); e.Node != "" || !strings.Contains(e.Message, "Insufficient cpu") {
		t.Errorf("a pending pod: %+v", e)
	}
	if e := explain(engine.Query{Pod: "batch-1"}); e.Node != "spare" || len(e.Nodes) != 3 {
		t.Errorf("the same pod later: %+v", e)
	}
	if e := explain(engine.Query{Pod: "pinned"}); e.Node != "walled" || !strings.Contains(e.Message, "nodeName") {
		t.Errorf("a pod with a nodeName: %+v", e)
	}
	if e := explain(engine.Query{Pod: "shop/twin"}); e.Pod != "shop/twin" {
		t.Errorf("a pod in a namespace: %+v", e)
	}
}

func TestExplainSaysWhyKarpenterLaunchesNoNode(t *testing.T) {
	s := scenarioOf(t, `
instanceTypes: {name: small, cpu: 2, memory: 8Gi, price: 1}
manifests: {apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: general}, spec: {limits: {cpu: 1}, template: {spec: {nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}}}}}
pods: {name: web}
steps: {wait: 5m}
`)
	e, problems := engine.Explain(t.Context(), s, engine.Query{Pod: "web"}, engine.Options{})
	if problems != nil || len(e.Why) != 1 || !strings.Contains(e.Why[0], "limit") {
		t.Errorf("%+v %s", e, tell(problems))
	}
}

func TestExplainRefusesBadQueries(t *testing.T) {
	s := scenarioOf(t, explained)
	for want, query := range map[string]engine.Query{
		`did you mean "urgent"?`:   {Pod: "urgnet"},
		"such as default/batch-1":  {Pod: "batch"},
		"default/twin, shop/twin":  {Pod: "twin"},
		"in another namespace":     {Pod: "shop/urgent"},
		"never reached":            {Pod: "refused"},
		"the last is 2":            {Pod: "urgent", Step: new(3)},
		`there is no pod "urgent"`: {Pod: "urgent", Step: new(0)},
		"no clusters":              {Pod: "urgent", Cluster: "prod"},
	} {
		if _, problems := engine.Explain(t.Context(), s, query, engine.Options{}); !strings.Contains(tell(problems), want) {
			t.Errorf("want %q, got %q", want, tell(problems))
		}
	}
}
