package autoscalers

import (
	"bytes"
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/testing/scaling"
)

var (
	decisions = flag.Uint64("decisions", 200, "how many of each question to ask")
	firstSeed = flag.Uint64("seed", 1, "the first seed")
	record    = flag.Bool("record", false, "rewrite the samples that the main module replays")
)

const (
	recordedCases = 200
	// mostTries is how often the real code is asked where its answer may depend on the order of a map.
	mostTries = 200
)

// oracle makes a scenario, and the function that asks the real code about the world before its last step.
type oracle func(t *testing.T, d dice) (scenario string, ask func(*sim.World) []string)

func TestResizeAgrees(t *testing.T) { agree(t, scaling.Resize, resize, 1) }

func TestScaleUpAgrees(t *testing.T) {
	agree(t, scaling.ScaleUp, newClusterAutoscaler(t).scaleUp, mostTries)
}

func TestRemovalAgrees(t *testing.T) {
	agree(t, scaling.Removal, newClusterAutoscaler(t).removal, mostTries)
}

func agree(t *testing.T, question scaling.Question, generate oracle, tries int) {
	klog.SetLogger(logr.Discard())
	var samples bytes.Buffer
	folder, acted, byChance, disagreed := t.TempDir(), 0, 0, 0
	for i := range *decisions {
		c := scaling.Case{Question: question, Seed: *firstSeed + i}
		scenario, ask := generate(t, dice{rand.New(rand.NewPCG(c.Seed, 0))})
		w := scaling.Prepare(t, folder, scenario)
		ours := scaling.Answer(w.Clone(), question)
		for try := 0; try < tries && !slices.Contains(c.Answers, ours); try++ {
			c.Answers = append(c.Answers, ask(w)...)
		}
		slices.Sort(c.Answers)
		c.Scenario, c.Answers = scenario, slices.Compact(c.Answers)
		if !slices.Contains(c.Answers, ours) {
			if disagreed++; disagreed <= 5 {
				t.Errorf("seed %d: ours is %q, and theirs %q\n%s", c.Seed, ours, c.Answers, scenario)
			}
		}
		byChance += min(1, len(c.Answers)-1)
		if ours != scaling.NoScaleUp && ours != scaling.RemovalAnswer(false) && !strings.HasSuffix(ours, "evicts none") {
			acted++
		}
		if i < recordedCases {
			if err := json.NewEncoder(&samples).Encode(c); err != nil {
				t.Fatal(err)
			}
		}
	}
	t.Logf("%d decisions, of which %d act and %d had several answers; %d disagree", *decisions, acted, byChance, disagreed)
	if *record {
		if err := os.WriteFile("../../internal/testing/scaling/testdata/"+string(question)+".jsonl", samples.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

type dice struct{ *rand.Rand }

func (d dice) between(least, most int) int { return least + d.IntN(most-least+1) }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, options ...T) T { return options[d.IntN(len(options))] }

// inline spells an object for a scenario, since JSON is YAML.
func inline(t *testing.T, object any) string {
	t.Helper()
	data, err := json.Marshal(object)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
