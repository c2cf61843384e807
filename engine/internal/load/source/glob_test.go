package source

import (
	"slices"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
	"github.com/schedtest/sched-test/engine/internal/testing/filetest"
)

func TestGlobNamesTheAlternativesThatMatchNothing(t *testing.T) {
	const object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}\n"
	filetest.InFolder(t, "-- base/web.yaml --\n"+object+"-- base/worker.yaml --\n"+object+"-- prod/web.yaml --\n"+object)
	for pattern, idle := range map[string][]string{
		"base/{web,worker}.yaml":        nil,
		"{base,prod}/{web,worker}.yaml": nil,
		"**/*.{yaml,yml,json}":          nil,
		"base/*{.yaml,.yml}":            nil,
		"base/{*.yaml,*.yml}":           nil,
		"base/*.y{a,}ml":                nil,
		"base/{web,wroker}.yaml":        {"wroker"},
		"base/{web.yaml,wroker.yaml}":   {"wroker.yaml"},
		"{base,prd,stage}":              {"prd", "stage"},
		"{base,prd}/*.{yaml,ymal}":      {"prd", "ymal"},
	} {
		var r Reader
		r.glob(named(pattern), manifest.Options{})
		var want, got []string
		for _, alternative := range idle {
			want = append(want, `no file matches the alternative "`+alternative+`" in `+pattern)
		}
		for _, e := range r.Errs {
			got = append(got, e.Message)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}

func named(path string) disk.Path {
	return disk.Path{Pos: diag.Pos{File: "s.yaml", Line: 3, Column: 1}, Path: path}
}
