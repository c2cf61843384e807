package diag

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

const mostSuggestions, longestWord = 3, 320

// Nearest returns the few candidates that word is most likely a misspelling of, best first.
// It returns none if nothing is close.
func Nearest(word string, candidates []string) []string {
	type scored struct {
		text     string
		distance int
	}
	if len(word) > longestWord {
		return nil
	}
	var near []scored
	lower := strings.ToLower(word)
	for _, c := range candidates {
		other := strings.ToLower(c)
		d := distance(lower, other)
		overlaps := min(len(lower), len(other)) > 2 && (strings.Contains(other, lower) || strings.Contains(lower, other))
		if c != word && (d <= max(2, len(word)/3) || overlaps) {
			near = append(near, scored{c, d})
		}
	}
	slices.SortFunc(near, func(a, b scored) int {
		return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.text, b.text))
	})
	var best []string
	for _, s := range slices.Compact(near) {
		if len(best) < mostSuggestions && s.distance <= near[0].distance+1 {
			best = append(best, s.text)
		}
	}
	return best
}

// Suggest returns `; did you mean "x"?` to end a message with, or nothing.
func Suggest(word string, candidates []string) string {
	near := Nearest(word, candidates)
	if len(near) == 0 {
		return ""
	}
	for i, n := range near {
		near[i] = strconv.Quote(n)
	}
	return "; did you mean " + strings.Join(near, " or ") + "?"
}

// Misspelt returns the candidate from which word differs only by case or a typo, or "".
func Misspelt(word string, candidates []string) string {
	const shortWord = 5
	typos := 2
	if len(word) <= shortWord {
		typos = 1
	}
	near := Nearest(word, candidates)
	if len(near) == 0 || slices.Contains(candidates, word) || distance(strings.ToLower(word), strings.ToLower(near[0])) > typos {
		return ""
	}
	return near[0]
}

// distance is the edit distance, with a swap of two neighbours as one edit.
func distance(a, b string) int {
	d := levenshtein.ComputeDistance(a, b)
	for i := 0; d == 2 && len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] == b[i+1] && a[i+1] == b[i] && a[:i] == b[:i] && a[i+2:] == b[i+2:] {
			return 1
		}
	}
	return d
}

// Either words a choice: "a, b or c".
func Either(choices []string) string {
	if last := len(choices) - 1; last > 0 {
		return strings.Join(choices[:last], ", ") + " or " + choices[last]
	}
	return strings.Join(choices, "")
}
