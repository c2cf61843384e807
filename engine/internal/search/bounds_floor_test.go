package search

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/choice"
)

// paced is a scenario in which a rollout, a drain or both take pods from a Deployment.
func paced(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	oneOf := func(all ...string) string { return all[random.IntN(len(all))] }
	replicas := 2 + random.IntN(3)
	web := func(replicas int, image string) string {
		return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: %d, strategy: %s, selector: {matchLabels: {app: web}},
    template: {metadata: {labels: {app: web, tier: all}}, spec: {%scontainers: [{name: main, image: %s}]}}}}`, replicas,
			oneOf("{}", "{type: Recreate}", "{rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}", "{rollingUpdate: {maxSurge: 1, maxUnavailable: 50%}}", "{rollingUpdate: {maxSurge: 0, maxUnavailable: 10%}}"),
			oneOf("", "", "", "tolerations: [{operator: Exists}], "), image)
	}
	step := func() string {
		return oneOf("restart: web", "apply: "+web(replicas, "next"), "apply: "+web(1+random.IntN(4), "next"), "drain: a", "drain: [a, b]", "replace: a", "remove: b", "scale: {web: 2}")
	}
	return expand(fmt.Sprintf(`
nodes: [{name: a}, {name: b}, {name: c}, {name: d}, {name: e}]
manifests:
  - %s
  - {BUDGET, spec: {%s, selector: {matchLabels: {%s}}}}
pods: {name: other, replicas: 1, labels: {tier: all}}
steps:
  - %s
  - %s
    expect: {pods: web, total: '>=0', minRunning: %d}
`, web(replicas, "app"), oneOf("maxUnavailable: 1", "maxUnavailable: 2", "minAvailable: 1", "minAvailable: 50%"), oneOf("app: web", "app: web", "tier: all"),
		oneOf("wait: 1s", "wait: 1s", "cordon: b", "scale: {web: 3}"), step(), replicas-random.IntN(3)))
}

func TestNoRunGoesBelowTheFloor(t *testing.T) {
	t.Parallel()
	for excess, name := range []string{"sound", "spoilt"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder, proved := t.TempDir(), uint64(0)
			raised := flaw{misleads: func(v *choice.Varying) {
				floor := v.Floor()
				v.Floor = func() int { return floor + excess*int(bit(floor > 0)) }
			}}
			for seed := *firstSeed; seed < *firstSeed+*poolScenarios; seed++ {
				text := paced(seed)
				r := newSubject(t, folder, text)
				if !r.prove(r.breaks, flawedInsight{r.plan, raised}, "").Races {
					continue
				}
				if proved++; r.someRunBreaks(r.breaks, true) {
					if excess == 0 {
						t.Errorf("seed %d is proved by bounds, but some run breaks it\n%s", seed, text)
					}
					return
				}
			}
			if t.Log(proved); excess > 0 || proved < *poolScenarios/10 {
				t.Errorf("no run broke any of %d scenarios, which shows nothing", proved)
			}
		})
	}
}
