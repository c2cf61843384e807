package scenario_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/format"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

func discover(paths ...string) string {
	files, orphans, errs := scenario.Discover(paths)
	return filepath.ToSlash(strings.Join(files, " ") + " | " + strings.Join(orphans, " ") + " | " + errs.String())
}

func TestDiscover(t *testing.T) {
	inFolder(t, `
-- good/a.yaml --
`+header+`
-- good/a.golden --
-- good/a.prod.golden --
-- good/b.v2.YML --
`+header+`clusters: {prod.eu: x}
-- good/b.v2.golden --
-- good/b.v2.prod.eu.golden --
-- good/sub/c.cue --
apiVersion: "sched-test/v1"
kind: "Scenario"
-- good/sub/library.cue --
x: int
-- good/cluster.yaml --
apiVersion: sched-test/v1
kind: Cluster
-- good/database.yaml --
{apiVersion: postgresql.cnpg.io/v1, kind: Cluster}
-- good/values.yaml --
nodes: 3
-- good/chart/Chart.yaml --
-- good/chart/templates/t.yaml --
{{ if .Values.x }}
-- good/.git/s.yaml --
`+header+`
-- good/a.yaml.orig --
`+header+`
-- near/1.yaml --
{apiVersion: sched-test/v1, kind: Scenaro}
-- near/2.yaml --
{apiVersion: v1, kind: Scenario}
-- near/3.yaml --
{apiVersion: schedtest/v1, kind: scenario}
-- near/4.yaml --
{nodes: [], expect: []}
-- near/5.yaml --
{apiVersion: v1, kind: Pod}
---
`+header+`
-- near/6.yaml --
`+header+`	broken
-- near/7.yaml --
{apiVersion: sched-test/v1, kind: Clustr}
-- near/8.yaml --
{apiVersion: sched-test/v1, kind: Cluster, expect: {pods: web}}
-- near/9.yaml --
- kind: Scenario
  apiVersion: sched-test/v1
-- near/10.cue --
scenario: {apiVersion: "sched-test/v1", kind: "Scenario"}
-- near/11.cue --
nodes: name: "a"
expect: pods: "web"
-- near/12.yaml --
apiVersion:sched-test/v1
kind:Scenario
-- bad/broken.yaml --
a:
	b: 1
-- bad/s.yaml.txt --
`+header+`
-- none/values.yaml --
a: 1
`)
	equal(t, "good", discover("good/", "good/a.yaml"), "good/a.yaml good/b.v2.YML good/sub/c.cue | good/a.prod.golden good/b.v2.golden | ")
	equal(t, "a shell's glob", discover("good/a.yaml", "good/cluster.yaml"), "good/a.yaml |  | ")
	equal(t, "only a Cluster", discover("good/cluster.yaml"), "good/cluster.yaml |  | ")
	equal(t, "none", discover("none"), " |  | found no scenario in none; `sched-test init` writes a first one")
	equal(t, "missing", strings.HasSuffix(discover("goood"), `did you mean "good"?`), true)
	equal(t, "bad", discover("bad"), " |  | bad/broken.yaml:2:1: YAML does not allow tabs in indentation; use spaces\n"+
		"bad/s.yaml.txt:1:1: this looks like a scenario, but its name does not end in .yaml, .yml, .json or .cue")

	files, _, _ := scenario.Discover([]string{"near"})
	equal(t, "near misses", len(files), 12)
	for _, file := range append(files, "good/cluster.yaml", "none/values.yaml") {
		if _, errs := format.Load(file); len(errs) == 0 {
			t.Errorf("%s loads with no error", file)
		}
	}
}
