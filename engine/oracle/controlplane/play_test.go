package controlplane

import (
	"flag"
	"fmt"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/testing/realruns"
	"github.com/schedtest/sched-test/engine/internal/testing/scenariotest"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first scenario")
	runs      = flag.Uint64("runs", 5, "how many scenarios to play")
	record    = flag.String("record", "", "write the runs to this file, and do not compare them")
)

func TestTheSearchReachesLiveRuns(t *testing.T) {
	var played []realruns.Run
	for seed := *firstSeed; seed < *firstSeed+*runs; seed++ {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			text := Generate(seed)
			played = append(played, realruns.Run{Seed: seed, Scenario: text, Outcomes: Play(t, scenariotest.Load(t, t.TempDir(), text), seed)})
		})
	}
	if *record == "" {
		realruns.MustReach(t, played)
	} else if err := realruns.Save(*record, played); err != nil {
		t.Fatal(err)
	}
}
