package oracle

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/testing/recorded"
	"github.com/schedtest/sched-test/engine/oracle/script"
)

const sampleFile = "../internal/testing/recorded/testdata/sample.json.gz"

var update = flag.Bool("update", false, "record the main module's sample again")

// TestSampleIsCurrent keeps the sample what this generator and this kube-scheduler give.
func TestSampleIsCurrent(t *testing.T) {
	if *update {
		if err := recorded.Save(sampleFile, chooseSample(t)); err != nil {
			t.Fatal(err)
		}
	}
	sample, err := recorded.Load(sampleFile)
	if err != nil {
		t.Fatal(err)
	}
	covered := newCoverage()
	for _, stored := range sample {
		var seed uint64
		if _, err := fmt.Sscanf(stored.Name, "seed-%d", &seed); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(encode(stored), encode(mustRecord(t, script.Generate(seed)))) {
			t.Fatalf("%s now gives another recording; record the sample again with -update", stored.Name)
		}
		covered.add(stored)
	}
	if missing := covered.missing(); len(missing) > 0 {
		t.Errorf("the sample never exercises %q; record it again with -update", missing)
	}
}

// chooseSample takes whatever comes first, and then only the traces that exercise something rare.
func chooseSample(t *testing.T) (sample []*recorded.Trace) {
	const anyCycles, cyclesForEachThing = 1200, 3
	covered, total := newCoverage(), 0
	for seed := uint64(1_000_000); total < anyCycles || slices.Min(slices.Collect(maps.Values(covered))) < cyclesForEachThing; seed++ {
		trace, gain := mustRecord(t, script.Generate(seed)), coverage{}
		gain.add(trace)
		needed := total < anyCycles
		for thing := range gain {
			needed = needed || covered[thing] < cyclesForEachThing
		}
		if needed {
			sample, total = append(sample, trace), total+trace.Cycles()
			covered.add(trace)
		}
	}
	return sample
}
