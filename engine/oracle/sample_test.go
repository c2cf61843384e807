package oracle

import (
	"bytes"
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/testing/recorded"
	"github.com/schedtest/sched-test/engine/oracle/script"
)

const sampleFolder = "../internal/testing/recorded/testdata/"

var update = flag.Bool("update", false, "record the main module's sample again")

// TestSampleIsCurrent keeps the sample what this generator and this kube-scheduler give.
func TestSampleIsCurrent(t *testing.T) {
	sampler{"sample.json.gz", "seed-%d", 1200, script.Generate, newCoverage}.check(t)
	sampler{"devices.json.gz", "devices-%d", 500, script.GenerateWithDevices, newDeviceCoverage}.check(t)
}

type sampler struct {
	file, nameFormat string
	// anyCycles is how many are taken whatever they exercise.
	anyCycles   int
	generate    func(seed uint64) script.Script
	newCoverage func() coverage
}

func (s sampler) check(t *testing.T) {
	if *update {
		if err := recorded.Save(sampleFolder+s.file, s.choose(t)); err != nil {
			t.Fatal(err)
		}
	}
	sample, err := recorded.Load(sampleFolder + s.file)
	if err != nil {
		t.Fatal(err)
	}
	covered := s.newCoverage()
	for _, stored := range sample {
		var seed uint64
		if _, err := fmt.Sscanf(stored.Name, s.nameFormat, &seed); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(encode(stored), encode(mustRecord(t, s.generate(seed)))) {
			t.Fatalf("%s now gives another recording; record the sample again with -update", stored.Name)
		}
		covered.add(stored)
	}
	if missing := covered.missing(); len(missing) > 0 {
		t.Errorf("the sample never exercises %q; record it again with -update", missing)
	}
}

// choose takes whatever comes first, and then only the traces that exercise something rare.
func (s sampler) choose(t *testing.T) (sample []*recorded.Trace) {
	const cyclesForEachThing = 3
	covered, total := s.newCoverage(), 0
	wanted, isRare := covered.missing(), func(thing string) bool { return covered[thing] < cyclesForEachThing }
	for seed := uint64(1_000_000); total < s.anyCycles || slices.ContainsFunc(wanted, isRare); seed++ {
		trace, gain := mustRecord(t, s.generate(seed)), coverage{}
		gain.add(trace)
		needed := total < s.anyCycles
		for thing := range gain {
			needed = needed || slices.Contains(wanted, thing) && isRare(thing)
		}
		if needed {
			sample, total = append(sample, trace), total+trace.Cycles()
			covered.add(trace)
		}
	}
	return sample
}
