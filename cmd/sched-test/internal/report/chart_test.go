package report

import (
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine"
)

func TestAValueHoldsUntilItsNextChange(t *testing.T) {
	points := []engine.Point{{Seconds: 0, Value: 1}, {Seconds: 30, Value: 4}, {Seconds: 45, Value: 0}}
	if got, want := stepPath(points, 60, 4), "M0 75H240V0H360V100H480"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestALongRunKeepsItsPeakInAShortPath(t *testing.T) {
	points := make([]engine.Point, 100_000)
	for i := range points {
		points[i] = engine.Point{Seconds: int64(i), Value: float64(i % 2)}
	}
	points[54_321].Value = 10
	if path := stepPath(points, 100_000, 10); len(path) > 20*plotWidth || strings.Count(path, "V0") != 1 {
		t.Errorf("the path has %d bytes and %d peaks", len(path), strings.Count(path, "V0"))
	}
}

func TestOnlyARunWithTimeInItHasCharts(t *testing.T) {
	result := engine.Result{
		Status: engine.Pass, Steps: []engine.Step{{Name: "start"}, {Name: "<b>"}},
		Timeline: []engine.Series{{Measure: "replicas", Workload: "default/<script>", Points: []engine.Point{{Value: 2}}}},
	}
	if page := written(t, reportOf(t, result), HTML); strings.Contains(page, "<figure") {
		t.Error("there is a chart, though no time passes")
	}
	result.Steps[1].Seconds = 600
	page := written(t, reportOf(t, result), HTML)
	if strings.Count(page, "<figure") != 1 || !strings.Contains(page, ">10m<") || strings.Contains(page, "<script") || strings.Contains(page, "<title><b>") {
		t.Errorf("got\n%s", page)
	}
}
