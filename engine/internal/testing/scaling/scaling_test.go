package scaling

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"testing"
)

// The samples are recorded by `task oracle-autoscalers -- -record`.
func TestAgreesWithRecordedAnswers(t *testing.T) {
	for _, question := range []Question{Resize, ScaleUp, Removal} {
		t.Run(string(question), func(t *testing.T) {
			data, err := os.ReadFile("testdata/" + string(question) + ".jsonl")
			if err != nil || len(data) == 0 {
				t.Fatalf("there are no samples: %v", err)
			}
			folder := t.TempDir()
			for line := range bytes.Lines(data) {
				var c Case
				if err := json.Unmarshal(line, &c); err != nil {
					t.Fatal(err)
				}
				if got := Answer(Prepare(t, folder, c.Scenario), c.Question); !slices.Contains(c.Answers, got) {
					t.Errorf("seed %d: got %q, want one of %q", c.Seed, got, c.Answers)
				}
			}
		})
	}
}
