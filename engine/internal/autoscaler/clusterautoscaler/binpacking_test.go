package clusterautoscaler_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/autoscaler/clusterautoscaler"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

func growingPools(random *rand.Rand) string {
	const apps = 10
	var text strings.Builder
	text.WriteString(`apiVersion: sched-test/v1
kind: Scenario
nodes:
  - {name: small, zones: [a, b], cpu: 2, memory: 4Gi, autoscale: {min: 0, max: 15}}
  - {name: large, zones: [a, b, c], cpu: 4, memory: 8Gi, autoscale: {min: 0, max: 20}}
  - {name: zoneless, cpu: 3, memory: 8Gi, autoscale: {min: 0, max: 10}}
`)
	if random.IntN(4) == 0 {
		text.WriteString("scheduler: {apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, profiles: [{schedulerName: default-scheduler, plugins: {filter: {disabled: [{name: InterPodAffinity}]}}}]}\n")
	}
	text.WriteString("pods:\n  - {name: agent, kind: DaemonSet, requests: {cpu: 100m}, nodeSelector: {topology.kubernetes.io/zone: b}}\n")
	for i := range apps {
		term := func(key, app string) string {
			return fmt.Sprintf("topologyKey: %s, labelSelector: {matchLabels: {app: %s}}", key, app)
		}
		avoids := func(key, app string) string {
			return "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{" + term(key, app) + "}]}}"
		}
		const host, zone = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
		self := fmt.Sprint("app", i)
		more := []string{
			"", "nodeSelector: {" + zone + ": c}", avoids(host, self), avoids(host, "app0"), avoids(host, "agent"), avoids(zone, self),
			"topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, " + term(zone, self) + "}]",
			"affinity: {podAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {" + term(host, "app0") + "}}]}}",
		}[random.IntN(8)]
		fmt.Fprintf(&text, "  - {name: %s, replicas: %d, requests: {cpu: %dm, memory: %dMi}, %s}\n", self, 1+random.IntN(3), 100+random.IntN(2200), 100+random.IntN(3000), more)
	}
	text.WriteString("steps:\n")
	for range 12 {
		fmt.Fprintf(&text, "  - wait: %ds\n  - scale: {app%d: %d}\n", 10+random.IntN(30), random.IntN(apps), 3+random.IntN(6))
	}
	return text.String()
}

func TestPackingEqualsThatOfPodsBoundInAClone(t *testing.T) {
	compared := 0
	for seed := range uint64(40) {
		w := start(t, growingPools(rand.New(rand.NewPCG(seed, 0))))
		for w.RunStep(choice.First{}) {
			l := loop.Find[*clusterautoscaler.Loop](w.Loops)
			got, rearranged := l.Packing()
			if want, _ := l.Plain().Packing(); got != want {
				t.Fatalf("seed %d, at %s: got %s, want %s", seed, w.State.Now, got, want)
			}
			if rearranged {
				compared++
			}
		}
		if len(w.Errors) > 0 {
			t.Fatal(w.Errors)
		}
	}
	if compared < 400 {
		t.Errorf("only %d packings bound no pod", compared)
	}
}
