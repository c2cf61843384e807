package scenariotest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/format"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

// The policies that a scenario may name. Each reads a name.
var policies = map[string]string{
	"node-name.rego": `package schedtest.rules.node_name

deny contains "a pod is on pool-1" if {
	some pod in input.pods
	pod.spec.nodeName == "pool-1"
}
`,
	"pod-name.rego": `package schedtest.rules.pod_name

deny contains "w0-1 is in zone b" if {
	some pod in input.pods
	pod.metadata.name == "w0-1"
	input.nodes[pod.spec.nodeName].metadata.labels["topology.kubernetes.io/zone"] == "b"
}
`,
}

// Folder makes a folder for Load.
func Folder(t testing.TB) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range policies {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// Load reads a scenario from its text.
func Load(t testing.TB, folder, text string) *scenario.Scenario {
	t.Helper()
	file := filepath.Join(folder, "scenario.yaml")
	if err := os.WriteFile(file, []byte("apiVersion: sched-test/v1\nkind: Scenario\n"+text), 0o600); err != nil {
		t.Fatal(err)
	}
	scenarios, errs := format.Load(file)
	if len(errs) > 0 {
		t.Fatalf("%s\n%s", errs, text)
	}
	return scenarios[0]
}
