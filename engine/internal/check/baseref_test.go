package check

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/runner"
)

func TestASourceThatTheBaseLacksIsNoted(t *testing.T) {
	base := t.TempDir()
	write(t, base+"/old/web.yaml", small)
	t.Chdir(t.TempDir())
	if err := exec.CommandContext(t.Context(), "git", "init").Run(); err != nil {
		t.Skip("needs git:", err)
	}
	write(t, "moved/web.yaml", small)
	request := Request{Cluster: []string{write(t, "cluster.yaml", oneNode)}, Manifests: []string{"moved"}, BaseFolder: base}
	if report := checkReport(Run(t.Context(), request, runner.Options{})); !strings.Contains(report, "the base has no moved, so no rollout from it was tried") {
		t.Errorf("got %s", report)
	}
}
