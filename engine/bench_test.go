package engine_test

import (
	"iter"
	"path/filepath"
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
		mustPass(b, path, ties)
	}
}

func mustPass(t testing.TB, path string, ties engine.TieMode) {
	t.Helper()
	suite := engine.Load(path)
	if len(suite.Scenarios) == 0 {
		t.Fatalf("no scenario in %s: %+v", path, suite.Problems)
	}
	for _, scenario := range suite.Scenarios {
		for _, result := range engine.Run(t.Context(), scenario, engine.Options{Ties: ties, OmitSteps: true}) {
			if result.Status != engine.Pass {
				t.Fatalf("%s: %+v", result.File, result.Failures)
			}
		}
	}
}

// jobs has the proved check and the jobs that are scenarios.
func jobs(t testing.TB, nodes int) iter.Seq2[string, func(testing.TB)] {
	t.Helper()
	dir := t.TempDir()
	if err := workloads.WriteJobs(dir, nodes); err != nil {
		t.Fatal(err)
	}
	in := func(file string) []string { return []string{filepath.Join(dir, file)} }
	check := func(t testing.TB) {
		change := engine.Change{Cluster: in(workloads.ClusterFile), Base: in(workloads.BaseFile), Manifests: in(workloads.ChangeFile)}
		if result := engine.Check(t.Context(), change, engine.Options{Ties: engine.TiesProve, OmitSteps: true}); result.Status != engine.Pass {
			t.Fatal(tell(result.Failures))
		}
	}
	return func(yield func(string, func(testing.TB)) bool) {
		more := yield("proved-check", check)
		for _, j := range workloads.Jobs {
			if more && j.Command == "" {
				more = yield(j.Name, func(t testing.TB) { mustPass(t, in(j.File())[0], engine.TiesFirst) })
			}
		}
	}
}

func BenchmarkJobs(b *testing.B) {
	for name, run := range jobs(b, 2000) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				run(b)
			}
		})
	}
}

func TestTheBenchmarksJobsPass(t *testing.T) {
	t.Parallel()
	for name, run := range jobs(t, 40) {
		t.Run(name, func(t *testing.T) { run(t) })
	}
}
