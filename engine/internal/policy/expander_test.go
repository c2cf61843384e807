package policy

import (
	"strings"
	"testing"
)

const (
	expanderHeader = "package schedtest.expand.widget\n\n"
	widget         = "policies: p.rego\nnodes: {name: n1}\nmanifests: {apiVersion: example.com/v1, kind: Widget, metadata: {name: w, namespace: shop}, spec: {replicas: 1}}"
	widgetPod      = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": input.object.metadata.name}, "spec": {"containers": [{"name": "c", "image": "i"}]}}`
)

func TestAnExpandedObjectIsSimulatedButForWhatItsExpanderSays(t *testing.T) {
	p := play(t, widget, files{"p.rego": expanderHeader + "objects contains " + widgetPod + "\nunsimulated contains `its backups are not simulated`"}, Options{})
	p.want(t, "missing-requests", "start: pod/w in shop: requests no cpu and no memory")
	p.want(t, "unsimulated", "start: widget/w in shop: its backups are not simulated")
}

func TestAnObjectThatNoExpanderKnowsStaysUnsimulated(t *testing.T) {
	play(t, widget, files{"p.rego": expanderHeader + "objects contains " + widgetPod + " if input.object.kind == `Gadget`"}, Options{}).
		want(t, "unsimulated", "start: widget/w in shop: Widget is not simulated: it sets replicas, so its controller probably makes pods")
}

func TestAUsersExpanderComesBeforeTheBuiltInOnes(t *testing.T) {
	prometheus := strings.NewReplacer("example.com", "monitoring.coreos.com", "Widget", "Prometheus").Replace(widget)
	play(t, prometheus, files{"p.rego": expanderHeader + "objects contains " + widgetPod}, Options{}).
		want(t, "missing-requests", "start: pod/w in shop: requests no cpu and no memory")
}

func TestMistakesInAnExpander(t *testing.T) {
	for text, want := range map[string]string{
		`object contains 1`:             "does not define objects",
		`objects contains input.spec`:   `input has no "spec", only object`,
		`objects contains "pod"`:        "must hold Kubernetes objects",
		`objects contains input.object`: "widget/w in shop comes twice",
		`objects contains {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, "spec": {"container": []}}`:         `case.yaml:5:12: in what its operator would make of widget/w in shop: Pod p: spec: unknown field`,
		`objects contains {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n"}}`:                                   "cannot make a Node",
		`objects contains object.union(input.object, {"metadata": {"name": concat("", [input.object.metadata.name, "x"])}})`: "nest more than 5 deep",
	} {
		wantError(t, play(t, widget, files{"p.rego": expanderHeader + text}, Options{}).errs, want)
	}
}
