package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/words"
)

// How much of a rule's output a report shows.
const (
	findingsPerRule = 20
	namesInMessage  = 3
	linesOfDetail   = 20
)

// Group prepares the violations of all steps for a report. It drops what an earlier step said, and
// makes one of those that differ only in their object. Past a few per rule, the rest become one.
func Group(all []Violation) []Violation {
	var grouped []Violation
	for _, ofRule := range partition(withoutRepeats(all), func(v *Violation) ruleAtLevel { return ruleAtLevel{v.Rule, v.Deny} }) {
		alike := partition(ofRule, func(v *Violation) [2]string { return [2]string{v.Step, v.Message} })
		shown := len(alike)
		if shown > findingsPerRule {
			shown = findingsPerRule - 1
		}
		for _, repeats := range alike[:shown] {
			grouped = append(grouped, foldRepeats(repeats))
		}
		if shown < len(alike) {
			grouped = append(grouped, foldRest(slices.Concat(alike[shown:]...)))
		}
	}
	return grouped
}

type ruleAtLevel struct {
	rule string
	deny bool
}

func withoutRepeats(all []Violation) (distinct []*Violation) {
	type finding struct {
		ruleAtLevel
		object, message string
	}
	seen := make(map[finding]bool, len(all))
	for i := range all {
		v := &all[i]
		if key := (finding{ruleAtLevel{v.Rule, v.Deny}, v.Object, v.Message}); !seen[key] {
			seen[key], distinct = true, append(distinct, v)
		}
	}
	return distinct
}

// partition keeps the order in which the keys first appear.
func partition[K comparable](all []*Violation, keyOf func(*Violation) K) [][]*Violation {
	var parts [][]*Violation
	index := map[K]int{}
	for _, v := range all {
		i, known := index[keyOf(v)]
		if !known {
			i, parts = len(parts), append(parts, nil)
			index[keyOf(v)] = i
		}
		parts[i] = append(parts[i], v)
	}
	return parts
}

func foldRepeats(repeats []*Violation) Violation {
	first := *repeats[0]
	if first.Anonymous {
		first.Message = names(repeats) + ": " + first.Message
	}
	if len(repeats) > 1 {
		first.Why = slices.Concat(first.Why, details(repeats[1:], func(v *Violation) string {
			return "also " + strings.Join(slices.Concat([]string{v.Object + where(v)}, v.Why[:min(1, len(v.Why))]), ": ")
		}))
	}
	return first
}

func foldRest(rest []*Violation) Violation {
	first := *rest[0]
	first.Message = fmt.Sprintf("%d more findings of this rule", len(rest))
	first.Why = details(rest, func(v *Violation) string {
		if v.Object == "" {
			return v.Message
		}
		return v.Object + ": " + v.Message
	})
	return first
}

func names(repeats []*Violation) string {
	objects := make([]string, len(repeats))
	for i, v := range repeats {
		objects[i] = v.Object
	}
	return words.Some(objects, namesInMessage)
}

func where(v *Violation) string {
	if pos := v.Start; pos.File != "" {
		return fmt.Sprintf(" (%s:%d)", pos.File, max(pos.Line, 1))
	}
	return ""
}

func details(all []*Violation, line func(*Violation) string) []string {
	var lines []string
	for _, v := range all[:min(len(all), linesOfDetail)] {
		lines = append(lines, line(v))
	}
	if more := len(all) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return lines
}
