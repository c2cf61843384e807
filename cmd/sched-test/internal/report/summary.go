package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine"
)

// summary is the whole report in one line.
func (r *Report) summary() string {
	var parts []string
	if n := r.count(engine.Pass); r.Command == Validate {
		parts = append(parts, fmt.Sprintf("%d valid", n))
	} else {
		parts = append(parts, fmt.Sprintf("%d passed%s", n, r.provedAndSampled()))
	}
	if n := r.count(engine.Fail); n > 0 {
		parts = append(parts, fmt.Sprintf("%d failed", n))
	}
	if n := r.count(engine.Error); n > 0 {
		parts = append(parts, fmt.Sprintf("%d with errors", n))
	}
	unchecked := 0
	for _, result := range r.Results {
		unchecked += countUnchecked(result)
	}
	if unchecked > 0 {
		parts = append(parts, fmt.Sprintf("%d not checked", unchecked))
	}
	if n := len(r.warnings()); n > 0 {
		parts = append(parts, plural(n, "warning"))
	}
	if r.Options.Update {
		updated := slices.DeleteFunc(slices.Clone(r.Results), func(result engine.Result) bool { return result.Golden == nil })
		parts = append(parts, plural(len(updated), "golden file")+" written")
	}
	if r.LeftOut > 0 {
		parts = append(parts, fmt.Sprintf("%d not selected", r.LeftOut))
	}
	return strings.Join(parts, ", ")
}

func (r *Report) provedAndSampled() string {
	var parts []string
	for _, word := range []string{proved, tiesProved, sampled, replayed, vacuous} {
		n := 0
		for _, result := range r.Results {
			if r.certainty(result) == word {
				n++
			}
		}
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, strings.Replace(word, vacuous, "with no workload", 1)))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

const (
	proved     = "proved"
	tiesProved = "ties proved"
	sampled    = "sampled"
	replayed   = "replayed"
	vacuous    = "vacuous"
)

// certainty says how far a pass can be trusted. It is empty for any other result.
func (r *Report) certainty(result engine.Result) string {
	switch {
	case result.Status != engine.Pass || r.Command == Validate:
		return ""
	case result.Vacuous:
		return vacuous
	case r.Options.Replay != "":
		return replayed
	case result.Ties.Exhaustive && result.Races.Exhaustive:
		return proved
	case result.Ties.Exhaustive:
		return tiesProved
	default:
		return sampled
	}
}

// countUnchecked counts objects, since one may have several parts that are not simulated.
func countUnchecked(result engine.Result) int {
	objects := map[string]bool{}
	for _, f := range result.Unchecked {
		objects[cmp.Or(f.Object, f.Message)] = true
	}
	return len(objects)
}

// coverage is what the verdict rests on, and what it leaves out.
func (r *Report) coverage(result engine.Result) string {
	text := r.searched(result)
	if n := countUnchecked(result); n > 0 {
		text = strings.TrimPrefix(fmt.Sprintf("%s; %d not checked", text, n), "; ")
	}
	return text
}

// searched is certainty with how far the search got.
func (r *Report) searched(result engine.Result) string {
	word := r.certainty(result)
	switch {
	case word == "" || word == replayed:
		return word
	case word == vacuous:
		return "no workload was simulated"
	case word == sampled && r.Options.Ties == engine.TiesFirst:
		return word + ", first picks only"
	case word == proved:
		return word + ", " + plural(max(result.Ties.States, result.Races.States), "state")
	case word == tiesProved:
		return word + ", " + plural(max(result.Ties.States, 1), "state") + "; " + racesCoverage(result.Races)
	case result.Races.Found || result.Races.States == 0:
		return word + ", " + plural(max(result.Ties.Runs, 1), "run") + "; " + racesCoverage(result.Races)
	default:
		return word + ", " + plural(result.Ties.Runs+result.Races.Runs, "run")
	}
}

// racesCoverage is for a pass whose races are not proved.
func racesCoverage(races engine.Races) string {
	switch {
	case races.Found:
		return "a race breaks it"
	case races.States == 0:
		return "races not searched"
	case races.Runs == 0:
		return "races not searched: the budget is less than one run"
	default:
		return "races sampled, " + plural(races.Runs, "run")
	}
}
