package realruns

import (
	"flag"
	"testing"
)

var file = flag.String("file", "testdata/sample.jsonl", "the recorded runs to compare")

func recordedRuns(t *testing.T) []Run {
	runs, err := Load(*file)
	if err != nil || len(runs) == 0 {
		t.Fatalf("no runs in %s: %v", *file, err)
	}
	return runs
}

func TestTheSearchReachesRecordedRuns(t *testing.T) { MustReach(t, recordedRuns(t)) }

// This shows that the comparison can fail, and that the recorded runs have races in them.
func TestTiesAloneMissSome(t *testing.T) {
	runs, missed := recordedRuns(t), 0
	for _, run := range runs {
		if misses := Misses(t, run, false); len(misses) > 0 && misses[0].Proved {
			missed++
		}
	}
	if t.Logf("with races off, the search proves that %d of %d runs cannot happen", missed, len(runs)); missed == 0 {
		t.Fail()
	}
}
