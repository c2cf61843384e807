package check

import (
	"testing"

	"github.com/schedtest/sched-test/engine/internal/runner"
)

const (
	gpuClass     = "---\n{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: any}, spec: {}}\n"
	oneGPU       = "{devices: {requests: [{name: gpu, exactly: {deviceClassName: any}}]}}"
	gpuTemplate  = "---\n{apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: one}, spec: {spec: " + oneGPU + "}}\n"
	gpuClaim     = "---\n{apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: shared}, spec: " + oneGPU + "}\n"
	usesTemplate = "resourceClaims: [{name: card, resourceClaimTemplateName: one}]"
)

func TestDeletingWhatAClaimNeeds(t *testing.T) {
	nodes := clusterFile("nodes: {name: n, count: 2, devices: {driver: gpu.example.com, count: 2}}")
	own, sharing := deployment("web", 1, "1", usesTemplate), deployment("web", 1, "1", "resourceClaims: [{name: card, resourceClaimName: shared}]")
	runCases(t, []checkCase{
		{name: "the template", cluster: nodes, base: gpuClass + gpuTemplate + own, manifests: gpuClass + own,
			want: runner.Fail, says: []string{`deployment/web: its new pods could not start without the ResourceClaimTemplate "one"`}},
		{name: "the claim", cluster: nodes, base: gpuClass + gpuClaim + sharing, manifests: gpuClass + sharing,
			want: runner.Fail, says: []string{`without the ResourceClaim "shared"`}},
		{name: "the class", cluster: nodes, base: gpuClass + gpuTemplate + own, manifests: gpuTemplate + own,
			want: runner.Fail, says: []string{`without the DeviceClass "any"`}},
		{name: "a claim that nothing uses", cluster: nodes, base: gpuClass + gpuTemplate + gpuClaim + own, manifests: gpuClass + gpuTemplate + own, want: runner.Pass},
	})
}
