package search

import (
	"fmt"
	"testing"
	"time"
)

func TestBoundsHoldOnlyWhileKarpenterRests(t *testing.T) {
	t.Parallel()
	const scenario = `
instanceTypes: {name: small, cpu: 4, memory: 16Gi, price: 1}
nodes: {name: node, count: 4, zones: [a], labels: {karpenter.sh/nodepool: main, karpenter.sh/capacity-type: on-demand, node.kubernetes.io/instance-type: small}}
manifests: {apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: main}, spec: {template: {spec: {nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}, %s}}}}
pods: {name: web, replicas: 2}
%s
steps: [{scale: {web: 3}}, {wait: 10m, expect: {pods: web}}]`
	for name, c := range map[string]struct {
		template, timing string
		consolidates     bool
		want             Obstacle
	}{
		"at rest":                   {},
		"slow pods":                 {timing: "timing: {pods: web, start: 5s}"},
		"consolidation":             {consolidates: true, want: resizers},
		"drift":                     {template: "requirements: [{key: karpenter.sh/capacity-type, operator: In, values: [spot]}]", want: resizers},
		"expiry":                    {template: "expireAfter: 6m", want: poolResizes},
		"a later expiry":            {template: "expireAfter: 1h"},
		"which a slow run may meet": {template: "expireAfter: 1h", timing: "timing: {pods: web, start: 5s}", want: resizers},
	} {
		t.Run(name, func(t *testing.T) {
			r := newSubject(t, t.TempDir(), fmt.Sprintf(scenario, c.template, c.timing))
			// A check sets these two.
			sc := r.program.Scenario
			sc.ConsolidatesOnlyAtLimits = !c.consolidates
			for i := range sc.Steps {
				sc.Steps[i].WaitUntilStable = time.Minute
			}
			proof := r.prove(r.breaks, r.plan, "")
			if proof.Obstacle != c.want || proof.Ties && r.someRunBreaks(r.breaks, proof.Races) {
				t.Errorf("got %+v, want the obstacle %q", proof, c.want)
			}
		})
	}
}

func TestBoundsHoldOnlyWhileNoVPAResizes(t *testing.T) {
	t.Parallel()
	const (
		scenario = `
nodes: {name: node, count: 4}
cluster: {apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: web}, spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, updatePolicy: {updateMode: '%s'}}, %s}
pods: {name: web, replicas: 2, requests: {cpu: 1}}
steps: [%s{wait: 5m, expect: {pods: web}}]`
		published = "status: {recommendation: {containerRecommendations: [{containerName: main, target: {cpu: 2}}]}}"
		usage     = "{usage: {web: {cpu: 2}}}, "
	)
	for name, c := range map[string]struct {
		mode, status, step string
		want               Obstacle
	}{
		"off":               {mode: "Off", status: published, step: usage},
		"no recommendation": {mode: "Recreate"},
		"a published one":   {mode: "Initial", status: published, want: resizers},
		"usage":             {mode: "Recreate", step: usage, want: resizers},
		"a patch":           {mode: "Off", status: published, step: "{patch: {verticalpodautoscaler/web: {spec: {updatePolicy: {updateMode: Recreate}}}}}, ", want: resizers},
	} {
		t.Run(name, func(t *testing.T) {
			r := newSubject(t, t.TempDir(), fmt.Sprintf(scenario, c.mode, c.status, c.step))
			if proof := r.prove(r.breaks, r.plan, ""); proof.Obstacle != c.want || proof.Ties && r.someRunBreaks(r.breaks, proof.Races) {
				t.Errorf("got %+v, want the obstacle %q", proof, c.want)
			}
		})
	}
}
