package steps_test

import (
	"fmt"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/steps"
	"github.com/schedtest/sched-test/engine/internal/testing/scenariotest"
)

func deployment(metadata, spec, podSpec string) string {
	return fmt.Sprintf("{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, %s}, spec: {selector: {matchLabels: {app: web}}, "+
		"template: {metadata: {labels: {app: web}}, spec: {containers: [{name: c, image: c}], %s}}, %s}}", metadata, podSpec, spec)
}

// play runs a scenario on one node, and gives its first workload at the end.
func play(t *testing.T, text string) *cluster.Workload {
	t.Helper()
	program, errs := steps.Compile(scenariotest.Load(t, t.TempDir(), "nodes: {name: a}\n"+text), nil)
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	w := program.Start(sim.Options{})
	for w.RunStep(choice.First{}) {
		if w.Broken() {
			t.Fatal(w.Errors, w.Loop)
		}
	}
	return &w.State.Workloads[0]
}

func TestApplyingNoReplicas(t *testing.T) {
	const (
		scale = "{scale: {web: 5}}, "
		patch = "{patch: {deploy/web: {spec: {minReadySeconds: 0}}}}, "
	)
	three, none := deployment("", "replicas: 3", ""), deployment("", "", "")
	live := func(lastApplied string) string {
		return "cluster: " + deployment(`annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"spec":{`+lastApplied+`}}'}`, "replicas: 3", "")
	}
	for name, c := range map[string]struct {
		start, between string
		want           int32
	}{
		"the last apply set it":             {"manifests: " + three, "", 1},
		"it was scaled since":               {"manifests: " + three, scale, 1},
		"it was patched since":              {"manifests: " + three, patch, 1},
		"no apply ever set it":              {"manifests: " + none, scale, 5},
		"only a patch set it":               {"manifests: " + none, "{patch: {deploy/web: {spec: {replicas: 4}}}}, ", 4},
		"it was removed already":            {"manifests: " + three, "{apply: " + none + "}, " + scale, 5},
		"a live object does not say":        {"cluster: " + three, "", 3},
		"nor does it after a patch":         {"cluster: " + three, patch, 3},
		"a live object's last apply had it": {live(`"replicas":2`), "", 1},
		"and it was patched since":          {live(`"replicas":2`), patch, 1},
		"its last apply did not":            {live(""), "", 3},
	} {
		t.Run(name, func(t *testing.T) {
			if got := play(t, c.start+"\nsteps: ["+c.between+"{apply: "+none+"}]").Replicas; got != c.want {
				t.Errorf("got %d replicas, want %d", got, c.want)
			}
		})
	}
}

func TestNullInAnAppliedMapMeansAbsent(t *testing.T) {
	before, after := deployment("", "", "nodeSelector: {disk: ssd}"), deployment("", "", "nodeSelector: {disk: null, gpu: null}")
	for _, between := range []string{"", "{patch: {deploy/web: {spec: {minReadySeconds: 0}}}}, "} {
		w := play(t, "manifests: "+before+"\nsteps: ["+between+"{apply: "+after+"}]")
		if selector := w.PodTemplate.Spec.NodeSelector; len(selector) > 0 {
			t.Errorf("after [%s] the nodeSelector is %v", between, selector)
		}
	}
}
