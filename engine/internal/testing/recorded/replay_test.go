package recorded

import (
	"encoding/json"
	"errors"
	"flag"
	"path/filepath"
	"slices"
	"testing"
)

var files = flag.String("traces", "testdata/*.json.gz", "the recordings to replay")

func load(t *testing.T, pattern string) []*Trace {
	t.Helper()
	names, err := filepath.Glob(pattern)
	if err != nil || len(names) == 0 {
		t.Fatalf("no recording matches %s (%v)", pattern, err)
	}
	var all []*Trace
	for _, name := range names {
		traces, err := Load(name)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		all = append(all, traces...)
	}
	return all
}

func TestSchedulerAgreesWithRecordings(t *testing.T) {
	for _, trace := range load(t, *files) {
		if err := Replay(trace); err != nil {
			t.Error(err)
		}
	}
}

// Each part of a recording is falsified in turn, to show that it is compared.
func TestReplayNoticesAFalseRecording(t *testing.T) {
	falsifications := map[string]func(*Cycle) bool{
		"best nodes": func(c *Cycle) bool {
			if len(c.Best) < 2 {
				return false
			}
			c.Best = c.Best[:len(c.Best)-1]
			return true
		},
		"preemptions": func(c *Cycle) bool {
			if c.Partial || len(c.Preemptions) < 2 {
				return false
			}
			c.Preemptions = c.Preemptions[1:]
			return true
		},
		"canonical preemption": func(c *Cycle) bool {
			c.Canonical.Victims = nil
			return len(c.Preemptions) > 0
		},
		"clearing of the nomination": func(c *Cycle) bool {
			cleared := c.ClearNomination
			c.ClearNomination = false
			return cleared
		},
		"message":         func(c *Cycle) bool { c.Message += "."; return c.Message != "." },
		"scores of node":  onNode(func(v Verdict) bool { return len(v.Scores) > 0 }, func(v *Verdict) { v.Scores["ImageLocality"]++ }),
		"reasons of node": onNode(func(v Verdict) bool { return len(v.Reasons) > 1 }, func(v *Verdict) { v.Reasons = v.Reasons[1:] }),
		"filter of node":  onNode(func(v Verdict) bool { return v.Filter != "" }, func(v *Verdict) { v.Filter = "Other" }),
	}
	sample := load(t, "testdata/sample.json.gz")
	for what, falsify := range falsifications {
		t.Run(what, func(t *testing.T) {
			var found *Disagreement
			if err := Replay(falsified(t, sample, falsify)); !errors.As(err, &found) || found.What != what {
				t.Errorf("got %v", err)
			}
		})
	}
}

func onNode(suits func(Verdict) bool, change func(*Verdict)) func(*Cycle) bool {
	return func(c *Cycle) bool {
		i := slices.IndexFunc(c.Nodes, suits)
		if i >= 0 {
			change(&c.Nodes[i])
		}
		return i >= 0
	}
}

// falsified is a trace that ends with a copy of the first cycle that falsify applies to.
func falsified(t *testing.T, traces []*Trace, falsify func(*Cycle) bool) *Trace {
	t.Helper()
	for _, trace := range traces {
		for i, event := range trace.Events {
			if event.Cycle == nil {
				continue
			}
			cycle := &Cycle{}
			text, err := json.Marshal(event.Cycle)
			if err := errors.Join(err, json.Unmarshal(text, cycle)); err != nil {
				t.Fatal(err)
			}
			if falsify(cycle) {
				return &Trace{Name: trace.Name, Scheduler: trace.Scheduler, Events: append(slices.Clip(trace.Events[:i]), Event{Cycle: cycle})}
			}
		}
	}
	t.Fatal("the sample has no such cycle")
	return nil
}
