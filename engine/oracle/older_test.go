package oracle

import (
	"encoding/json"
	"flag"
	"os"
	"slices"
	"testing"

	configv1 "k8s.io/kube-scheduler/config/v1"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
	"github.com/schedtest/sched-test/engine/oracle/script"
)

var (
	olderVersion = flag.String("older", "", "write scripts for this older version of Kubernetes; see older/record")
	olderScripts = flag.String("scripts", "", "the file for those scripts")
	olderCount   = flag.Int("clusters", 0, "how many scripts to write")
)

// TestWriteScripts is the first half of older/record.
func TestWriteScripts(t *testing.T) {
	if *olderVersion == "" {
		t.Skip("only older/record needs it")
	}
	version, err := kubeversion.Parse(*olderVersion)
	if err != nil {
		t.Fatal(err)
	}
	scripts := make([]script.Script, *olderCount)
	for i := range scripts {
		scripts[i] = script.Generate(*firstSeed + uint64(i))
		adapt(&scripts[i], version)
	}
	text, err := json.Marshal(scripts)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(*olderScripts, text, 0o644); err != nil {
		t.Fatal(err)
	}
}

// adapt drops from a script what the version's API server would, and what its scheduler would not start with.
func adapt(s *script.Script, version kubeversion.Version) {
	for _, step := range s.Steps {
		if step.Object != nil {
			admission.DropDisabledFields(step.Object, version)
		}
	}
	if s.Scheduler == nil {
		return
	}
	for i := range s.Scheduler.Profiles {
		profile := &s.Scheduler.Profiles[i]
		profile.PluginConfig = slices.DeleteFunc(profile.PluginConfig, func(c configv1.PluginConfig) bool {
			return c.Name == names.VolumeBinding && !version.Has(kubeversion.StorageCapacityScoring)
		})
		profile.Plugins.Filter.Enabled = slices.DeleteFunc(profile.Plugins.Filter.Enabled, func(p configv1.Plugin) bool {
			return p.Name == names.NodeDeclaredFeatures && !version.Has(kubeversion.NodeDeclaredFeatures)
		})
	}
}
