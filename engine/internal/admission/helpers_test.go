package admission

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
)

func readAll(t *testing.T, text string, options manifest.Options) (objects []*api.Object) {
	t.Helper()
	entries, errs := manifest.DecodeAll(document.FromText([]byte(text), "<stdin>"), options)
	for _, entry := range entries {
		objects = append(objects, entry.Object)
	}
	if len(errs) > 0 {
		t.Fatalf("%s\nin:\n%s", errs, text)
	}
	return objects
}

func read(t *testing.T, text string) *api.Object {
	t.Helper()
	return readAll(t, text, manifest.Options{})[0]
}

func mustPrepare(t *testing.T, o *api.Object) *api.Object {
	t.Helper()
	prepared, errs := Prepare(o, nil)
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	return prepared
}

func prepare(t *testing.T, text string) *api.Object {
	t.Helper()
	return mustPrepare(t, read(t, text))
}

func stateWith(t *testing.T, objects ...string) *cluster.State {
	t.Helper()
	st := cluster.New()
	for _, text := range objects {
		st.PutObject(prepare(t, text))
	}
	return st
}

// object is a document with the given fields, in flow style.
func object(apiVersion, kind, name, fields string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}", apiVersion, kind, name, fields)
}

func podSpec(fields string) string {
	if !strings.Contains(fields, "containers:") {
		fields = "containers: [{name: main, image: app}], " + fields
	}
	return "{" + fields + "}"
}

func pod(fields string) string {
	return "{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {app: web, track: a}}, spec: " + podSpec(fields) + "}"
}

func container(fields string) string { return "containers: [{name: main, image: app, " + fields + "}]" }

func resources(fields string) string { return container("resources: {" + fields + "}") }

func workload(kind, spec, podFields string) string {
	return object("apps/v1", kind, "web",
		"spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: "+podSpec(podFields)+"}, "+spec+"}")
}

func job(spec, podFields string) string {
	return object("batch/v1", "Job", "once", "spec: {template: {spec: "+podSpec("restartPolicy: Never, "+podFields)+"}, "+spec+"}")
}

func limitRange(item string) string {
	return object("v1", "LimitRange", "limits", "spec: {limits: [{"+item+"}]}")
}

func quota(spec string) string { return object("v1", "ResourceQuota", "quota", "spec: {"+spec+"}") }

func claim(name, spec string) string {
	return object("v1", "PersistentVolumeClaim", name, "spec: {accessModes: [ReadWriteOnce], "+spec+"}")
}

func priority(name, fields string) string {
	return object("scheduling.k8s.io/v1", "PriorityClass", name, fields)
}

func storageClass(name, fields string) string {
	return object("storage.k8s.io/v1", "StorageClass", name, "provisioner: csi.example.com, "+fields)
}
