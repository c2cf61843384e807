// Package realruns holds how whole scenarios went on the real controllers and scheduler, and checks
// that the search reaches the same. The oracle module makes the recordings; comparing needs no Kubernetes.
package realruns

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
)

// AppLabel tells the pods of one workload from those of another.
const AppLabel = "app"

// Run is a scenario, and one way in which it really went.
type Run struct {
	Seed uint64 `json:"seed"`
	// Scenario is YAML with no header and no expectations.
	Scenario string `json:"scenario"`
	// Outcomes has that of the start, and then one for each step.
	Outcomes []Outcome `json:"outcomes"`
}

// Outcome is how one step went.
type Outcome struct {
	// Ending counts the pods in each Place once the step has settled.
	Ending map[string]int `json:"ending"`
	// Fewest is the lowest count of ready pods, for each app whose count fell below what it began with.
	Fewest map[string]int `json:"fewest,omitempty"`
}

// Place names the pods of an app on a node. The node is empty for pending ones.
func Place(app, node string) string { return app + " on " + cmp.Or(node, "no node") }

// Save writes one run a line.
func Save(file string, runs []Run) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	for _, run := range runs {
		if err := encoder.Encode(run); err != nil {
			return err
		}
	}
	return os.WriteFile(file, text.Bytes(), 0o600)
}

// Load reads what Save wrote.
func Load(file string) (runs []Run, err error) {
	text, err := os.ReadFile(file)
	for decoder := json.NewDecoder(bytes.NewReader(text)); err == nil && decoder.More(); {
		var run Run
		err = decoder.Decode(&run)
		runs = append(runs, run)
	}
	return runs, err
}
