package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/runner"
)

func TestFewerRunningPodsAreWorse(t *testing.T) {
	recreated := func(replicas int, cpu string) string {
		return controllerOf("Deployment", "web", cpu, fmt.Sprint("strategy: {type: Recreate}, replicas: ", replicas), "")
	}
	runCases(t, []checkCase{
		{name: "3 of 4 to 0 of 1", cluster: threeZones, base: recreated(4, "3"), manifests: recreated(1, "9"), want: runner.Fail},
		{name: "3 of 5 to 3 of 4", cluster: threeZones, base: recreated(5, "3"), manifests: recreated(4, "3"), want: runner.Pass},
		{name: "3 of 4 to 1 of 1", cluster: threeZones, base: recreated(4, "3"), manifests: recreated(1, "3"), want: runner.Pass},
		{name: "3 of 4 to a stuck 1", cluster: threeZones, base: deployment("web", 4, "3", ""), manifests: deployment("web", 1, "9", ""), want: runner.Fail, says: []string{"is stuck"}},
		{name: "on a smaller cluster", baseCluster: threeZones, cluster: oneNode, base: deployment("web", 4, "3", ""), manifests: deployment("web", 2, "3", ""),
			want: runner.Fail, says: []string{"1 of 2 pods would stay Pending, so 1 would run where 3 did"}},
	})
}

func TestABrokenBaseBlocksNothing(t *testing.T) {
	const note = "the base has errors"
	full, invalid := deployment("full", 1, "3", ""), deployment("web", 1, "1", "tolerations: [{operator: Exists, value: a}]")
	web := deployment("web", 1, "1", "")
	runCases(t, []checkCase{
		{name: "no YAML", cluster: oneNode, base: "a: [", manifests: small, want: runner.Pass, says: []string{note}},
		{name: "invalid", cluster: oneNode, base: invalid + full, manifests: web + full, want: runner.Pass, says: []string{note, "base.yaml:6"}},
		{name: "the rest still rolls", cluster: oneNode, base: invalid + full, manifests: web + newImage(full), want: runner.Fail, says: []string{"deployment/full is stuck"}},
		{name: "it excuses nothing", cluster: oneNode, base: invalid, manifests: deployment("web", 1, "9", ""), want: runner.Fail},
		{name: "immutable in the cluster", cluster: oneNode + web, base: strings.ReplaceAll(web, "app: web", "app: other"), manifests: web, want: runner.Pass, says: []string{note, "immutable"}},
		{name: "its cluster", baseCluster: clusterFile("nodes: {name: n1, cpus: 4}"), cluster: oneNode, manifests: small, want: runner.Pass, says: []string{note}},
		{name: "its cluster excuses nothing", baseCluster: clusterFile("nodes: {name: n1, cpus: 4}"), cluster: oneNode, manifests: tooBig, want: runner.Fail},
		{name: "a cluster with no YAML excuses nothing", baseCluster: "a: [", cluster: oneNode, base: small, manifests: deployment("web", 2, "9", ""), want: runner.Fail},
		{name: "not mended", cluster: oneNode, base: invalid, manifests: invalid, want: runner.Error},
	})
}

func TestABaseThatIsNotThereIsAnError(t *testing.T) {
	request, options := checkCase{cluster: oneNode, manifests: small}.save(t)
	request.Base = []string{request.Manifests[0] + ".old"}
	if result := Run(t.Context(), request, options); result.Status != runner.Error {
		t.Errorf("got %s:\n%s", result.Status, checkReport(result))
	}
}
