package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/runner"
)

func TestCapacity(t *testing.T) {
	t.Parallel()
	quota := "---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: 12}}}\n"
	change, _ := checkCase{cluster: threeZones + quota + deployment("other", 1, "1", "")}.save(t)
	change.Manifests = []string{"-"}
	change.Stdin = strings.NewReader(deployment("web", 2, "100m", onePerNode) + deployment("big", 1, "3", critical) + deployment("tiny", 0, "1m", "") +
		controllerOf("DaemonSet", "agent", "100m", "minReadySeconds: 0", ""))
	rooms, problems := Capacity(t.Context(), change, runner.Options{})
	want := []Headroom{
		{Workload: "deployment/web", Running: 2, More: 1, Limit: "anti-affinity"},
		{Workload: "deployment/big", Running: 1, More: 1, Limit: "Insufficient cpu"},
		{Workload: "deployment/tiny", Running: 0, More: 5, Limit: "exceeded quota"},
	}
	if len(rooms) != len(want) {
		t.Fatalf("got %v\n%s", rooms, fmt.Sprint(problems))
	}
	for i, got := range rooms {
		if w := want[i]; got.Workload != w.Workload || got.Running != w.Running || got.More != w.More || !strings.Contains(got.Limit, w.Limit) {
			t.Errorf("got %+v, want %+v", got, w)
		}
	}
	change.Stdin = strings.NewReader(quota)
	if _, problems := Capacity(t.Context(), change, runner.Options{}); !strings.Contains(fmt.Sprint(problems), "no workload") {
		t.Errorf("with no workload, got %q", fmt.Sprint(problems))
	}
}
