package snapshot

import (
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/testing/filetest"
)

func TestAChartSeesItsReleaseAndTheCustomAPIs(t *testing.T) {
	kept := of(t, `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1, served: true, schema: {openAPIV3Schema: {description: SECRET}}}, {name: v0, served: false}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, annotations: {meta.helm.sh/release-name: till, meta.helm.sh/release-namespace: shop}}
spec: {template: {spec: {containers: [{name: main}]}}}
`).text(t)
	if strings.Contains(kept, "SECRET") {
		t.Errorf("the schema was kept:\n%s", kept)
	}
	filetest.InFolder(t, "-- cluster.yaml --\n"+kept+`-- chart/Chart.yaml --
{apiVersion: v2, name: web, version: 1.0.0}
-- chart/templates/seen.yaml --
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.IsUpgrade }}-{{ .Capabilities.APIVersions.Has "example.com/v1/Widget" }}-{{ .Capabilities.APIVersions.Has "example.com/v0" }}
`)
	cluster, errs := scenario.ReadCluster([]string{"cluster.yaml"}, nil, scenario.Settings{})
	head, _ := scenario.Change{Namespace: "shop", Release: "till", Head: scenario.Manifests{Sources: []string{"chart"}, Cluster: cluster}}.Read()
	if errs = append(errs, head.Errs...); len(errs) > 0 {
		t.Fatal(errs)
	}
	if got := head.Start[0].Object.Name; got != "true-true-false" {
		t.Errorf("the chart saw %s", got)
	}
}
