package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/runner"
)

func TestAdviceOnWhatALaterWaveBrings(t *testing.T) {
	request, options := checkCase{cluster: oneNode, manifests: annotated("helm.sh/hook: pre-install", jobOf("migrate", "1", "priorityClassName: gold")) + classOf("gold")}.save(t)
	failures := Run(t.Context(), request, options).Failures
	if len(failures) == 0 || !strings.Contains(failures[0].Fix, "the PriorityClass gold is created only after this step") {
		t.Errorf("got %+v", failures)
	}
}

func TestHooksAndWaves(t *testing.T) {
	helm := func(events, manifest string) string { return annotated("helm.sh/hook: '"+events+"'", manifest) }
	wave := func(n int, manifest string) string {
		return annotated(fmt.Sprintf("argocd.argoproj.io/sync-wave: '%d'", n), manifest)
	}
	migrate, three := jobOf("migrate", "2", ""), deployment("web", 3, "1", "")
	classy := deployment("web", 1, "1", "priorityClassName: gold")
	argo := func(events, manifest string) string { return annotated("argocd.argoproj.io/hook: "+events, manifest) }
	parallel := func(cpu string) string {
		return strings.Replace(jobOf("migrate", cpu, ""), "spec: {", "spec: {parallelism: 2, completions: 2, ", 1)
	}
	writer := deployment("web", 1, "1", usesData)
	runCases(t, []checkCase{
		{name: "hooks of one wave take turns", cluster: oneNode, manifests: argo("PreSync", jobOf("a", "3", "")) + argo("PreSync", jobOf("b", "3", "")) + three, want: runner.Pass},
		{name: "the first of them fits nowhere", cluster: oneNode, manifests: argo("PreSync", jobOf("a", "5", "")) + argo("PreSync", jobOf("b", "3", "")), want: runner.Fail, says: []string{"job/a"}},
		{name: "the last of them fits nowhere", cluster: oneNode, manifests: argo("PreSync", jobOf("a", "3", "")) + argo("PreSync", jobOf("b", "5", "")), want: runner.Fail, says: []string{"job/b"}},
		{name: "a hook's pods take turns", cluster: oneNode, manifests: helm("pre-install", parallel("3")), want: runner.Pass},
		{name: "none of them fits", cluster: oneNode, manifests: helm("pre-install", parallel("5")), want: runner.Fail},
		{name: "a misspelt Helm event", cluster: oneNode, manifests: helm("pre-install,pre-upgrde", jobOf("a", "9", "")) + small, want: runner.Pass, says: []string{`did you mean "pre-upgrade"`, "unchecked: job/a"}},
		{name: "a misspelt Argo CD event", cluster: oneNode, manifests: argo("Presync", migrate) + small, want: runner.Pass, says: []string{"[unknown-hook]", "unchecked: job/migrate"}},
		{name: "it was misspelt before", cluster: oneNode, base: argo("Presync", migrate), manifests: argo("Presync", migrate) + small, want: runner.Pass, omits: "unknown-hook"},
		{name: "an event of Helm 2", cluster: oneNode, manifests: helm("test-failure", migrate) + small, want: runner.Pass, omits: "unknown-hook"},
		{name: "a claim before its pod", cluster: oneNode + lateBinding, manifests: wave(-1, dataClaim) + writer, want: runner.Pass, says: []string{"[wave-waits-for-claim]"}},
		{name: "a claim with its pod", cluster: oneNode + lateBinding, manifests: dataClaim + writer + wave(1, classOf("gold")), want: runner.Pass, omits: "wave-waits"},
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
		{name: "so does one that Flux keeps", cluster: oneNode, base: annotated("kustomize.toolkit.fluxcd.io/prune: disabled", deployment("old", 3, "1", "")), manifests: three, want: runner.Fail},
		{name: "a kept workload holds its room", cluster: oneNode, base: annotated("helm.sh/resource-policy: keep", deployment("old", 3, "1", "")), manifests: three, want: runner.Fail},

		{name: "a wave waits for a later one", cluster: oneNode, manifests: classy + wave(1, classOf("gold")), want: runner.Fail, says: []string{"refused"}},
		{name: "waves in order", cluster: oneNode, manifests: classy + wave(-1, classOf("gold")), want: runner.Pass},
		{name: "a Job ends before the next wave", cluster: oneNode, manifests: wave(-1, migrate) + three, want: runner.Pass},
		{name: "it has ended in the base", cluster: oneNode, base: wave(-1, migrate) + three, manifests: wave(-1, migrate) + newImage(three), want: runner.Pass},
		{name: "a budget comes in a later wave", cluster: threeZones, manifests: small + wave(1, budgetOf("", "maxUnavailable: 1")), want: runner.Pass, omits: "missing-budget"},
		{name: "a wave that was short before", cluster: oneNode, base: tooBig + wave(1, small), manifests: tooBig + wave(1, newImage(small)), want: runner.Pass},
	})
}
