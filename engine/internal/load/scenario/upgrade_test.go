package scenario_test

import (
	"maps"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/format"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/testing/filetest"
)

// reportingChart notes in an annotation what it sees, and keeps its password as charts usually do.
const reportingChart = `
-- chart/Chart.yaml --
{apiVersion: v2, name: c, version: 1.0.0}
-- chart/templates/s.yaml --
{{- $password := dig "data" "password" (randAlphaNum 9 | b64enc) (lookup "v1" "Secret" .Release.Namespace "s") | b64dec }}
apiVersion: v1
kind: Secret
metadata:
  name: s
  annotations:
    sees: "upgrade {{ .Release.IsUpgrade }} {{ .Release.Revision }} {{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has "example.com/v2/Widget" }}"
    random: {{ randAlphaNum 9 | quote }}
    password: {{ quote $password }}
stringData: {password: {{ quote $password }} }
`

func notes(items []scenario.Item) map[string]string {
	return items[len(items)-1].Object.Typed.GetAnnotations()
}

func TestAChangedChartIsUpgraded(t *testing.T) {
	filetest.InFolder(t, reportingChart+"-- v.yaml --\na: 1\n")
	side := scenario.Manifests{Sources: []string{"chart"}}
	head, base := scenario.Change{Head: scenario.Manifests{Sources: side.Sources, Values: []string{"v.yaml"}}, Base: &side}.Read()
	if len(head.Errs)+len(base.Errs) > 0 {
		t.Fatal(head.Errs, base.Errs)
	}
	before, after := notes(base.Start), notes(head.Start)
	filetest.Contains(t, before["sees"]+", "+after["sees"], "upgrade false 1 37 false, upgrade true 2 37 false")
	if before["random"] == after["random"] || before["password"] != after["password"] {
		t.Errorf("%v became %v", before, after)
	}
	if same, _ := (scenario.Change{Head: side, Base: &side}).Read(); !maps.Equal(notes(same.Start), before) {
		t.Errorf("with no change, %v became %v", before, notes(same.Start))
	}
}

func TestAChartSeesEachClusterAndEarlierSteps(t *testing.T) {
	filetest.InFolder(t, reportingChart+`-- s.yaml --
apiVersion: sched-test/v1
kind: Scenario
clusters:
  old: {apiVersion: v1, kind: Node, metadata: {name: a}, status: {nodeInfo: {kubeletVersion: v1.34.1}}}
  defined:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: widgets.example.com}
    spec: {group: example.com, names: {kind: Widget}, versions: [{name: v2, served: true}]}
  installed:
    apiVersion: v1
    kind: Service
    metadata: {name: s, annotations: {meta.helm.sh/release-name: release, meta.helm.sh/release-namespace: default}}
manifests: chart
steps: [{apply: chart}]
`)
	scenarios, errs := format.Load("s.yaml")
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	for i, want := range []string{"upgrade false 1 34 false, upgrade true 2 34 false", "upgrade false 1 37 true, upgrade true 2 37 true", "upgrade true 2 37 false, upgrade true 3 37 false"} {
		filetest.Contains(t, notes(scenarios[i].Start)["sees"]+", "+notes(scenarios[i].Steps[0].Action.Footprint().Items)["sees"], want)
	}
}

func TestManifestsThatIncludeThemselves(t *testing.T) {
	filetest.InFolder(t, "-- m.yaml --\n{apiVersion: sched-test/v1, kind: Manifests, manifests: m.yaml}\n")
	head, _ := scenario.Change{Head: scenario.Manifests{Sources: []string{"m.yaml"}}}.Read()
	filetest.Contains(t, head.Errs, "m.yaml:1:1: these Manifests include themselves")
}
