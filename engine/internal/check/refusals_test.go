package check

import (
	"testing"

	"github.com/schedtest/sched-test/engine/internal/runner"
)

func TestRunningPodsThatCouldNotBeReplaced(t *testing.T) {
	enforcing := func(level string) string {
		return "---\n{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {pod-security.kubernetes.io/enforce: " + level + "}}}\n"
	}
	limit := func(cpu string) string {
		return "---\n{apiVersion: v1, kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Container, max: {cpu: " + cpu + "}}]}}\n"
	}
	refused := []string{"/web: its next pod would be refused"}
	var cases []checkCase
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		web, classy := controllerOf(kind, "web", "1", "minReadySeconds: 0", ""), controllerOf(kind, "web", "1", "minReadySeconds: 0", "priorityClassName: gold")
		cases = append(cases,
			checkCase{name: kind + " under a stricter level", cluster: oneNode, base: web, manifests: enforcing("restricted") + web, want: runner.Fail, says: refused},
			checkCase{name: kind + " of the cluster", cluster: oneNode + web, manifests: enforcing("restricted"), want: runner.Fail, says: refused},
			checkCase{name: kind + " meets the level", cluster: oneNode + web, manifests: enforcing("baseline"), want: runner.Pass},
			checkCase{name: kind + " was refused before", cluster: oneNode + enforcing("restricted") + web, manifests: limit("2"), want: runner.Pass},
			checkCase{name: kind + " above a new limit", cluster: oneNode, base: web, manifests: limit("500m") + web, want: runner.Fail, says: refused},
			checkCase{name: kind + " loses its class", cluster: oneNode, base: classOf("gold") + classy, manifests: classy, want: runner.Fail, says: refused},
			checkCase{name: kind + " leaves its class", cluster: oneNode, base: classOf("gold") + classy, manifests: web, want: runner.Pass})
	}
	runCases(t, cases)
}
