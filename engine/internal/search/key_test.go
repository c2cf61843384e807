package search

import (
	"fmt"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/testing/scenariotest"
)

func requireAgreement(t *testing.T, text string) {
	t.Helper()
	r := newSubject(t, scenariotest.Folder(t), text)
	all := r.unreduced(5000)
	denied := 0
	for o := range all {
		denied += int(bit(o.denied))
	}
	if denied == 0 || denied == len(all) {
		t.Fatalf("the rule's verdict does not depend on a tie: %v", all)
	}
	if why := r.disagreement(all, func(*keyer) {}); why != "" {
		t.Error(why)
	}
}

func TestNodesThatOnlyRegoCanTellApartAreNotSymmetric(t *testing.T) {
	t.Parallel()
	for policy, fields := range map[string][2]string{
		"kubelet-version.rego": {"", "nodeInfo: {kubeletVersion: v1.37.0}"},
		"capacity.rego":        {"", "capacity: {cpu: 8}"},
		"provider.rego":        {"providerID: 'spot://b'", ""},
	} {
		t.Run(policy, func(t *testing.T) {
			requireAgreement(t, fmt.Sprintf(`
cluster:
  - {apiVersion: v1, kind: Node, metadata: {name: a}, status: {allocatable: {cpu: 4, pods: 9}}}
  - {apiVersion: v1, kind: Node, metadata: {name: b}, spec: {%s}, status: {allocatable: {cpu: 4, pods: 9}, %s}}
pods: {name: w0}
policies: %s
`, fields[0], fields[1], policy))
		})
	}
}

// With no NodeAffinity, each pod can land on its own node or on the other's.
func TestThePinOfAPodBoundElsewhereIsInTheKey(t *testing.T) {
	t.Parallel()
	requireAgreement(t, `
scheduler:
  apiVersion: kubescheduler.config.k8s.io/v1
  kind: KubeSchedulerConfiguration
  profiles: [{schedulerName: default-scheduler, plugins: {multiPoint: {disabled: [{name: NodeAffinity}]}}}]
nodes: {name: pool, count: 2, cpu: 1}
pods: {name: w0, kind: DaemonSet, requests: {cpu: 1}}
policies: pin.rego
steps: {wait: 1s}
`)
}
