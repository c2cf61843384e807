package engine_test

import (
	"testing"

	"github.com/schedtest/sched-test/engine"
	"github.com/schedtest/sched-test/engine/internal/testing/workloads"
)

// BenchmarkPlacement is all that `run --ties first` does between start-up and the report.
func BenchmarkPlacement(b *testing.B) {
	for _, w := range workloads.Placement {
		b.Run(string(w), func(b *testing.B) {
			benchmark(b, w, engine.TiesFirst)
			b.ReportMetric(float64(w.Pods()*b.N)/b.Elapsed().Seconds(), "pods/s")
		})
	}
}

// BenchmarkSuite runs its scenarios one after another, where the command line uses every core.
func BenchmarkSuite(b *testing.B) {
	benchmark(b, workloads.Suite, engine.TiesSearch)
	b.ReportMetric(float64(workloads.SuiteSize*b.N)/b.Elapsed().Seconds(), "scenarios/s")
}

// BenchmarkProof fails unless the search covers every tie-break within the default budget.
func BenchmarkProof(b *testing.B) { benchmark(b, workloads.Proof, engine.TiesProve) }

func benchmark(b *testing.B, w workloads.Workload, ties engine.TieMode) {
	b.Helper()
	path, err := w.Write(b.TempDir())
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		suite := engine.Load(path)
		if len(suite.Scenarios) == 0 {
			b.Fatalf("no scenario in %s: %+v", path, suite.Problems)
		}
		for _, scenario := range suite.Scenarios {
			for _, result := range engine.Run(b.Context(), scenario, engine.Options{Ties: ties, OmitSteps: true}) {
				if result.Status != engine.Pass {
					b.Fatalf("%s: %+v", result.File, result.Failures)
				}
			}
		}
	}
}
