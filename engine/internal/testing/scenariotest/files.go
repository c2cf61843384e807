package scenariotest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/format"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

// The policies that a scenario may name. Each reads a name, or what else sets a node apart.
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
	"kubelet-version.rego": blindRule(`input.nodes[pod.spec.nodeName].status.nodeInfo.kubeletVersion == "v1.37.0"`),
	"provider.rego":        blindRule(`startswith(input.nodes[pod.spec.nodeName].spec.providerID, "spot://")`),
	"capacity.rego":        blindRule(`input.nodes[pod.spec.nodeName].status.capacity.cpu == "8"`),
	"pin.rego":             blindRule(`pod.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchFields[0].values[0] != pod.spec.nodeName`),
}

// blindRule denies the pods of w0 that meet a condition which reads no name.
func blindRule(condition string) string {
	return `# METADATA
# custom: {blind_to_names: true}
package schedtest.rules.blind

deny contains "a pod is in the wrong place" if {
	some pod in input.pods
	pod.metadata.labels.app == "w0"
	` + condition + "\n}\n"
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
