package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/runner"
)

func scaledObject(name, spec string) string {
	return fmt.Sprintf("---\n{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: %s}, spec: {scaleTargetRef: {name: web}, %s}}\n", name, spec)
}

func prometheus(spec string) string {
	return "---\n{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, metadata: {name: k8s}, spec: {" + spec + "}}\n"
}

func rayHead(cpu int) string {
	return fmt.Sprintf("---\n{apiVersion: ray.io/v1, kind: RayCluster, metadata: {name: ml}, spec: {headGroupSpec: {template: "+
		"{spec: {containers: [{name: ray, image: ray, resources: {requests: {cpu: %d}}}]}}}}}\n", cpu)
}

const (
	onQueue = "triggers: [{type: kafka, metadata: {}}]"
	onCPU   = "triggers: [{type: cpu, metricType: Utilization, metadata: {value: '60'}}]"
)

func TestOperators(t *testing.T) {
	const tooMuch = "resources: {requests: {cpu: 9}}"
	runCases(t, []checkCase{
		{name: "does not fit", cluster: oneNode, manifests: prometheus(tooMuch), want: runner.Fail, says: []string{"manifests.yaml:2: statefulset/prometheus-k8s"}},
		{name: "outgrows", cluster: oneNode, base: prometheus(""), manifests: prometheus(tooMuch), want: runner.Fail, says: []string{"Insufficient cpu"}},
		{name: "as bad as before", cluster: oneNode, base: prometheus(tooMuch), manifests: prometheus(tooMuch) + small, want: runner.Pass},
		{name: "is pruned", cluster: oneNode, base: prometheus("resources: {requests: {cpu: 3}}"), manifests: small, want: runner.Pass, says: []string{"statefulset/prometheus-k8s is pruned"}},
		{name: "in a described cluster", cluster: oneNode + prometheus("resources: {requests: {cpu: 3}}"), manifests: small, want: runner.Fail},
		{name: "a template that nothing rolls out", cluster: oneNode, base: rayHead(1), manifests: rayHead(9), want: runner.Fail, says: []string{"ml-head"}},
		{name: "in part not checked", cluster: oneNode, base: prometheus(""), manifests: prometheus("paused: true"), Request: Request{FailOnWarn: true}, want: runner.Fail, says: []string{"spec.paused"}},
		{name: "a typo", cluster: oneNode, manifests: prometheus("resource: {requests: {cpu: 9}}"), want: runner.Pass, says: []string{"unchecked: ", `spec.resource is not a known field, and is not simulated; did you mean "resources"?`}},
		{name: "a typo in a list", cluster: oneNode, manifests: strings.Replace(rayHead(1), "headGroupSpec:", "workerGroupSpecs: [{replica: 9}], headGroupSpec:", 1), want: runner.Pass, says: []string{"spec.workerGroupSpecs[0].replica is not"}},
		{name: "a count in quotes", cluster: oneNode, manifests: prometheus("shards: '2'"), want: runner.Error, says: []string{"spec.shards takes a number"}},
		{name: "a ResourceSet", cluster: oneNode, manifests: "{apiVersion: fluxcd.controlplane.io/v1, kind: ResourceSet, metadata: {name: apps}}", want: runner.Pass, says: []string{"unchecked: resourceset/apps"}},
		{name: "conftest denies", cluster: oneNode, manifests: small, policy: "package main\ndeny contains `no` if input.kind == `Deployment`", want: runner.Fail, says: []string{"manifests.yaml:2: no [main]"}},
		{name: "conftest denied before", cluster: oneNode, base: small, manifests: newImage(small), policy: "package main\ndeny contains `no`", want: runner.Pass},
		{name: "conftest spares the cluster", cluster: oneNode + small, manifests: prometheus(""), policy: "package main\ndeny contains `no` if input.kind == `Deployment`", want: runner.Pass},
	})
}

func TestKEDA(t *testing.T) {
	const job = "---\n{apiVersion: keda.sh/v1alpha1, kind: ScaledJob, metadata: {name: encode}, spec: {maxReplicaCount: 5, " + onQueue +
		", jobTargetRef: {template: {spec: {containers: [{name: c, image: i, resources: {%s}}]}}}}}\n"
	refused := func(name, manifests, says string) checkCase {
		return checkCase{name: name, cluster: oneNode, manifests: manifests, want: runner.Error, says: []string{"KEDA refuses", says}}
	}
	runCases(t, []checkCase{
		{name: "fits", cluster: oneNode, manifests: scaledObject("web", "maxReplicaCount: 3, "+onQueue) + small, want: runner.Pass, omits: "unsimulated"},
		{name: "its minimum", cluster: oneNode + small, manifests: scaledObject("web", "minReplicaCount: 5, "+onQueue), want: runner.Fail, says: []string{"1 of 5 pods"}},
		{name: "its maximum warns", cluster: oneNode, manifests: small + scaledObject("web", onQueue), want: runner.Pass, says: []string{"its maximum of 100 replicas does not fit"}},
		{name: "at its maximum", cluster: oneNode + small, manifests: scaledObject("web", "maxReplicaCount: 5, "+onQueue), Request: Request{AtMax: true}, want: runner.Fail},
		{name: "Jobs fit", cluster: oneNode, manifests: fmt.Sprintf(job, "requests: {cpu: 1}"), want: runner.Pass},
		{name: "Jobs at their maximum", cluster: oneNode, manifests: fmt.Sprintf(job, "requests: {cpu: 1}"), Request: Request{AtMax: true}, want: runner.Fail},
		{name: "a Job fits nowhere", cluster: oneNode, manifests: fmt.Sprintf(job, "requests: {cpu: 9}"), want: runner.Fail},
		{name: "an unknown scaler", cluster: oneNode, manifests: small + scaledObject("web", "triggers: [{type: external}]"), want: runner.Pass, says: []string{`the scaler "external" is not known`}},
		{name: "an unknown field", cluster: oneNode, manifests: small + scaledObject("web", "advanced: {maxReplicaCount: 3}, "+onQueue), want: runner.Pass, says: []string{"the unknown field spec.advanced.maxReplicaCount"}},
		{name: "a queue's utilization", cluster: oneNode, manifests: small + scaledObject("web", "triggers: [{type: kafka, metricType: Utilization}]"), want: runner.Pass, says: []string{"unchecked: ", "must be AverageValue or Value"}},
		{name: "an unknown strategy", cluster: oneNode, manifests: strings.Replace(fmt.Sprintf(job, ""), "spec: {", "spec: {scalingStrategy: {strategy: exact}, ", 1), want: runner.Pass, says: []string{"unchecked: ", `strategy "exact"`}},
		{name: "fields with no bearing", cluster: oneNode, want: runner.Pass, omits: "unknown field", manifests: small +
			scaledObject("web", "fallback: {failureThreshold: 3, replicas: 1, behavior: static}, triggers: [{type: kafka, metadata: {}, authenticationRef: {name: a}}]")},
		refused("bounds", small+scaledObject("web", "minReplicaCount: 5, maxReplicaCount: 3, "+onQueue), "is above maxReplicaCount 3"),
		refused("idle", small+scaledObject("web", "idleReplicaCount: 0, "+onQueue), "less than minReplicaCount"),
		refused("no triggers", small+scaledObject("web", "triggers: []"), "no triggers"),
		refused("cpu from zero", small+scaledObject("web", onCPU), "cannot scale from zero"),
		refused("no request", deployment("web", 1, "0", "")+scaledObject("web", "minReplicaCount: 1, "+onCPU), "requests no cpu"),
		refused("a second one", small+scaledObject("a", onQueue)+scaledObject("b", onQueue), `"a" already manages`),
		refused("beside an HPA", small+hpaOf("web", 1, 2)+scaledObject("web", onQueue), `the HPA "web" already manages`),
		refused("a typo", small+scaledObject("web", "maxReplicasCount: 3, "+onQueue), `did you mean "maxReplicaCount"?`),
		refused("a typo in the Job", fmt.Sprintf(job, "request: {cpu: 1}"), "unknown field spec.jobTargetRef"),
		refused("a number", small+scaledObject("web", "triggers: [{type: kafka, metadata: {lagThreshold: 5}}]"), "spec.triggers[0].metadata[lagThreshold]: expected text, found 5; put it in quotes"),
		refused("a negative count", small+scaledObject("web", "minReplicaCount: -1, "+onQueue), "minReplicaCount cannot be negative"),
	})
}
