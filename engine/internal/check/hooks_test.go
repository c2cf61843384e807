package check

import (
	"fmt"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/runner"
)

func TestHooksAndWaves(t *testing.T) {
	helm := func(events, manifest string) string { return annotated("helm.sh/hook: '"+events+"'", manifest) }
	wave := func(n int, manifest string) string {
		return annotated(fmt.Sprintf("argocd.argoproj.io/sync-wave: '%d'", n), manifest)
	}
	migrate, three := jobOf("migrate", "2", ""), deployment("web", 3, "1", "")
	classy := deployment("web", 1, "1", "priorityClassName: gold")
	runCases(t, []checkCase{
		{name: "a hook frees its room", cluster: oneNode, manifests: helm("pre-install", migrate) + three, want: runner.Pass},
		{name: "a hook is no new workload", cluster: oneNode, base: small, manifests: helm("pre-upgrade", migrate) + small, want: runner.Pass, omits: "is new"},
		{name: "hooks run one at a time", cluster: oneNode, manifests: helm("pre-install", jobOf("a", "3", "")) + helm("pre-install", jobOf("b", "3", "")), want: runner.Pass},
		{name: "a later hook has no room", cluster: oneNode, manifests: helm("post-install", migrate) + three, want: runner.Fail, says: []string{"job/migrate: its pod would stay Pending"}},
		{name: "the old pods hold the room", cluster: oneNode, base: three, manifests: helm("pre-upgrade", migrate) + deployment("web", 1, "1", ""), want: runner.Fail},
		{name: "a live release is upgraded", cluster: oneNode + three, manifests: helm("pre-upgrade", migrate) + three, want: runner.Fail},
		{name: "an upgrade runs no install hook", cluster: oneNode, base: three, manifests: helm("pre-install", migrate) + newImage(three), want: runner.Pass},
		{name: "nothing changes", cluster: oneNode, base: helm("pre-upgrade", migrate) + three, manifests: helm("pre-upgrade", migrate) + three, want: runner.Pass},
		{name: "its class comes too late", cluster: oneNode, manifests: helm("pre-install", jobOf("migrate", "1", "priorityClassName: gold")) + classOf("gold"), want: runner.Fail, says: []string{"refused"}},
		{name: "the rules see a hook", cluster: oneNode, manifests: helm("pre-install", migrate), policy: noOldImages, want: runner.Fail, says: []string{"runs app:1"}},
		{name: "a rollout sticks before a hook", cluster: oneNode, base: deployment("web", 1, "3", ""), manifests: newImage(deployment("web", 1, "3", "")) + helm("post-upgrade", jobOf("tell", "100m", "")),
			want: runner.Fail, says: []string{"is stuck"}},
		{name: "a kept workload holds its room", cluster: oneNode, base: annotated("helm.sh/resource-policy: keep", deployment("old", 3, "1", "")), manifests: three, want: runner.Fail},

		{name: "a wave waits for a later one", cluster: oneNode, manifests: classy + wave(1, classOf("gold")), want: runner.Fail, says: []string{"refused"}},
		{name: "waves in order", cluster: oneNode, manifests: classy + wave(-1, classOf("gold")), want: runner.Pass},
		{name: "a Job ends before the next wave", cluster: oneNode, manifests: wave(-1, migrate) + three, want: runner.Pass},
		{name: "it has ended in the base", cluster: oneNode, base: wave(-1, migrate) + three, manifests: wave(-1, migrate) + newImage(three), want: runner.Pass},
		{name: "a budget comes in a later wave", cluster: threeZones, manifests: small + wave(1, budgetOf("", "maxUnavailable: 1")), want: runner.Pass, omits: "missing-budget"},
		{name: "a wave that was short before", cluster: oneNode, base: tooBig + wave(1, small), manifests: tooBig + wave(1, newImage(small)), want: runner.Pass},
	})
}
