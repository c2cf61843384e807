package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/runner"
)

func TestProgressDeadline(t *testing.T) {
	// web has three replicas that are replaced one at a time, and a deadline of 120 seconds.
	web := func(version, spec, container string) string {
		return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 3, progressDeadlineSeconds: 120, %s
  selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {terminationGracePeriodSeconds: 300,
  containers: [{name: main, image: "app:%s", resources: {requests: {cpu: 1, memory: 1Gi}}, %s}]}}}}`, spec, version, container)
	}
	ready := func(seconds int) string {
		return fmt.Sprintf("readinessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: %d}", seconds)
	}
	const (
		cluster  = "apiVersion: sched-test/v1\nkind: Cluster\n"
		roomy    = cluster + "nodes: {name: node, cpu: 8}\n"
		recreate = "strategy: {type: Recreate},"
		slowStop = "lifecycle: {preStop: {sleep: {seconds: 200}}}"
	)
	rollout := func(version, strategy, container string) string {
		return strings.Replace(web(version, "strategy: "+strategy+",", container), "apps/v1, kind: Deployment", "argoproj.io/v1alpha1, kind: Rollout", 1)
	}
	const canary = "{canary: {steps: [{setWeight: 30}, {pause: {duration: 5m}}, {setWeight: 60}, {pause: {duration: 5m}}]}}"
	const blueGreen = "{blueGreen: {autoPromotionSeconds: 300, scaleDownDelaySeconds: 300}}"
	exceeded := []string{"no progress for 121 seconds, and its progressDeadlineSeconds is 120"}
	runCases(t, []checkCase{
		{name: "each pod starts in time", cluster: roomy, base: web("1", "", ""), manifests: web("2", "", ready(120)), want: runner.Pass},
		{name: "a pod starts too late", cluster: roomy, base: web("1", "", ""), manifests: web("2", "", ready(121)), want: runner.Fail, says: exceeded},
		{name: "a new Deployment starts too late", cluster: roomy, manifests: web("1", "", ready(121)), want: runner.Fail, says: exceeded},
		{name: "a canary's pauses do not count", cluster: roomy, base: rollout("1", canary, ""), manifests: rollout("2", canary, ready(120)), want: runner.Pass},
		{name: "nor do blue-green's delays", cluster: roomy, base: rollout("1", blueGreen, ""), manifests: rollout("2", blueGreen, ready(120)), want: runner.Pass},
		{name: "a canary starts too late", cluster: roomy, base: rollout("1", canary, ""), manifests: rollout("2", canary, ready(121)), want: runner.Fail, says: append(exceeded, "Degraded", "takes that long to become ready")},
		{
			name: "a canary waits for a node after its pause", cluster: cluster + "nodes: {name: node, cpu: 4, autoscale: {min: 1, max: 2, bootTime: 4m}}", base: rollout("1", canary, ""),
			manifests: rollout("2", strings.Replace(canary, "steps", "trafficRouting: {}, steps", 1), ready(5)), want: runner.Fail, says: []string{"seconds for a node, and then takes 5 to become ready"},
		},
		{name: "nothing rolls", cluster: roomy, base: web("1", "", ready(121)), manifests: web("1", "", ready(121)), want: runner.Pass},
		{name: "becoming available is progress", cluster: roomy, base: web("1", "", ""), manifests: web("2", "minReadySeconds: 100,", ready(100)), want: runner.Pass},
		{name: "Recreate waits for preStop", cluster: roomy, base: web("1", recreate, slowStop), manifests: web("2", recreate, ""), want: runner.Fail, says: []string{"for 200 seconds", "for other pods to stop"}},
		{name: "a rolling update does not", cluster: roomy, base: web("1", "", slowStop), manifests: web("2", "", ""), want: runner.Pass},
		{name: "timing overrides a probe", cluster: roomy + "timing: {pods: web, start: 121s}", manifests: web("1", "", ready(5)), want: runner.Fail, says: exceeded},
		{name: "timing for no pod", cluster: roomy + "timing: {pods: wbe, start: 1s}", manifests: web("1", "", ""), want: runner.Error, says: []string{`did you mean "web"`}},
		{
			name: "a node boots too slowly", cluster: cluster + "nodes: {name: node, cpu: 3, autoscale: {min: 1, max: 2, bootTime: 4m}}",
			base: web("1", "", ""), manifests: web("2", "", ""), want: runner.Fail, says: []string{"progressDeadlineSeconds is 120"},
		},
	})
}
