package search

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

const deviceObjects = `
manifests:
  - {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: one}, spec: {spec: {devices: {requests: [{name: r, exactly: {deviceClassName: gpu.test}}]}}}}
  - {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: shared}, spec: {devices: {requests: [{name: r, exactly: {deviceClassName: gpu.test}}]}}}
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaimTemplate
    metadata: {name: big}
    spec: {spec: {devices: {requests: [{name: r, exactly: {deviceClassName: gpu.test, selectors: [{cel: {expression: 'device.attributes["gpu.test"].big'}}]}}]}}}
`

// randomDevices is a scenario in which it matters which pod holds which device.
func randomDevices(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 2))
	oneOf := func(options ...string) string { return options[random.IntN(len(options))] }
	workload := func(name string) string {
		claim := oneOf("TemplateName: one", "TemplateName: one", "TemplateName: big", "Name: shared")
		return fmt.Sprintf("{name: %s, replicas: %d, resourceClaims: [{name: c, resourceClaim%s}]}", name, 1+random.IntN(3), claim)
	}
	return "nodes: {name: pool, count: " + oneOf("1", "2", "2") + ", devices: [{driver: gpu.test, attributes: {big: true}}, {driver: gpu.test, name: small, attributes: {big: false}}]}" +
		deviceObjects + oneOf("", "", "",
		"  - {apiVersion: resource.k8s.io/v1, kind: DeviceTaintRule, metadata: {name: t}, spec: {deviceSelector: {pool: pool-1, device: gpu-0}, taint: {key: k, effect: NoSchedule}}}\n",
		"  - {apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: s}, spec: {driver: gpu.test, allNodes: true, pool: {name: pool-0a, resourceSliceCount: 1}, devices: [{name: d, attributes: {big: {bool: true}}}]}}\n") +
		"pods: " + workload("w0") + "\nsteps:\n  - scale: {w0: 1}\n  - pods: " + workload("w1") + "\n    expect: {pods: w1}\n"
}

func firstDeviceDisagreement(t *testing.T, spoil func(*keyer)) (found string, compared int) {
	folder := t.TempDir()
	for seed := range uint64(120) {
		text := randomDevices(seed)
		r := newSubject(t, folder, text)
		all := r.unreduced(*maxRuns)
		if all == nil {
			continue
		}
		compared++
		if why := r.disagreement(all, spoil); why != "" {
			return fmt.Sprintf("seed %d: %s\n%s", seed, why, text), compared
		}
	}
	return "", compared
}

func TestReducedSearchAgreesOnDevices(t *testing.T) {
	t.Parallel()
	if found, compared := firstDeviceDisagreement(t, func(*keyer) {}); found != "" || compared < 80 {
		t.Errorf("compared %d scenarios: %s", compared, found)
	}
}

func TestAKeySpoiltForDevicesIsNoticed(t *testing.T) {
	t.Parallel()
	if found, compared := firstDeviceDisagreement(t, func(k *keyer) { clear(k.symmetry.nodes.exact) }); found == "" {
		t.Errorf("a key without the pools that rules name agreed on all %d scenarios", compared)
	}
}

// Two replicas that hold different devices of one node are not symmetric.
func TestWhichDeviceIsFreedIsSearched(t *testing.T) {
	t.Parallel()
	r := newSubject(t, t.TempDir(), `
nodes: {name: a, devices: [{driver: gpu.test, attributes: {big: true}}, {driver: gpu.test, name: small, attributes: {big: false}}]}`+deviceObjects+`
pods: {name: w0, replicas: 2, resourceClaims: [{name: c, resourceClaimTemplateName: one}]}
steps: [{scale: {w0: 1}}, {pods: {name: w1, resourceClaims: [{name: c, resourceClaimTemplateName: big}]}, expect: {pods: w1}}]
`)
	var verdicts []bool
	r.search(func(*keyer) {}, func(o outcome) bool {
		if o.step == 2 {
			verdicts = append(verdicts, o.holds)
		}
		return false
	})
	if !slices.Contains(verdicts, true) || !slices.Contains(verdicts, false) {
		t.Errorf("the search found the verdicts %v, want both", verdicts)
	}
}
