package admission

import (
	"testing"
)

const (
	oneGPU  = "requests: [{name: gpu, exactly: {deviceClassName: gpu}}]"
	sharing = "config: [{requests: [gpu], opaque: {driver: gpu.example.com, parameters: {sharing: time}}}]"
)

func gpuRequest(fields string) string {
	return "requests: [{name: gpu, exactly: {deviceClassName: gpu, " + fields + "}}]"
}

func deviceClaim(devices string) string {
	return object("resource.k8s.io/v1", "ResourceClaim", "gpu", "spec: {devices: {"+devices+"}}")
}

func deviceClaimTemplate(meta, devices string) string {
	return object("resource.k8s.io/v1", "ResourceClaimTemplate", "gpu", "spec: {metadata: {"+meta+"}, spec: {devices: {"+devices+"}}}")
}

func deviceSlice(device string) string {
	return object("resource.k8s.io/v1", "ResourceSlice", "a",
		"spec: {driver: gpu.example.com, nodeName: a, pool: {name: a, resourceSliceCount: 1}, devices: [{name: gpu-0, "+device+"}]}")
}

// deviceCases are like validationCases.
var deviceCases = []struct{ object, refusal string }{
	{deviceClaim(oneGPU + ", " + sharing), ""},
	{deviceClaim("requests: [{name: gpu}]"), "exactly one of `exactly` or `firstAvailable`"},
	{deviceClaim(gpuRequest("allocationMode: All, count: 2")), "must not be specified"},
	{deviceClaim(gpuRequest("selectors: [{cel: {expression: device.model}}]")), "undefined field"},
	{deviceClaim(oneGPU + ", constraints: [{matchAttribute: example.com/numa}]"), ""},
	{deviceClaim(oneGPU + ", constraints: [{matchAttribute: numa}]"), "a domain and a name"},
	{deviceClaimTemplate("", oneGPU+", constraints: [{matchAttribute: example.com/numa-node}]"), "C identifier"},
	{deviceClaim(oneGPU + ", constraints: [{matchAttribute: example.com/numa, requests: [nic]}]"), "must be the name of a request"},
	{deviceClaim(oneGPU + ", constraints: [{matchAttribute: example.com/numa, requests: [gpu, gpu]}]"), "Duplicate"},
	{deviceClaim(oneGPU + ", config: [{requests: [card], opaque: {driver: gpu.example.com, parameters: {}}}]"), "must be the name of a request"},
	{deviceClaim(oneGPU + ", config: [{requests: [gpu]}]"), "opaque: Required"},
	{deviceClaim(oneGPU + ", config: [{opaque: {driver: gpu.example.com}}]"), "parameters: Required"},
	{object("resource.k8s.io/v1", "DeviceClass", "gpu", "spec: {config: [{opaque: {driver: gpu_driver, parameters: {}}}]}"), "opaque.driver"},
	{deviceSlice("attributes: {example.com/productName: {string: a}}"), ""},
	{deviceSlice("attributes: {product-name: {string: a}}"), "C identifier"},
}

func TestDeviceValidation(t *testing.T) {
	// An older server drops tolerations before it validates them, and 1.33 drops a pod's claims.
	gated := []struct{ object, refusal string }{
		{deviceClaim(gpuRequest("tolerations: [{key: worn, value: much, effect: NoExecute}]")), ""},
		{deviceClaim(gpuRequest("tolerations: [{key: worn, operator: Exists, value: much}]")), "must be empty"},
		{deviceClaim(gpuRequest("tolerations: [{key: worn, operator: In}]")), "operator: Unsupported"},
		{deviceClaim(gpuRequest("tolerations: [{key: worn, effect: PreferNoSchedule}]")), "effect: Unsupported"},
		{pod("resourceClaims: [{name: gpu, resourceClaimTemplateName: ''}]"), "resourceClaimTemplateName"},
	}
	for _, c := range append(gated, deviceCases...) {
		_, errs := Prepare(read(t, c.object), nil)
		wantRefusal(t, c.object, errs.String(), c.refusal)
	}
}

func TestAdminAccessNeedsTheNamespacesLabel(t *testing.T) {
	admin := prepare(t, deviceClaimTemplate("", gpuRequest("adminAccess: true")))
	labelled := func(labels string) string { return object("v1", "Namespace", "default, labels: {"+labels+"}", "") }
	wantRefusal(t, "no label", CheckAdminAccess(stateWith(t, labelled("")), admin).String(), "admin access to devices requires")
	wantRefusal(t, "the label", CheckAdminAccess(stateWith(t, labelled("resource.kubernetes.io/admin-access: 'true'")), admin).String(), "")
	wantRefusal(t, "no Namespace", CheckAdminAccess(stateWith(t), admin).String(), "")
	wantRefusal(t, "no admin access", CheckAdminAccess(stateWith(t, labelled("")), prepare(t, deviceClaim(oneGPU))).String(), "")
}
