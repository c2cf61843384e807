package search

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/choice"
)

// canonicalToken is the token of the run with no deviation.
const canonicalToken = "first"

var tokenPart = regexp.MustCompile(`^([td])(\d{1,9})-(\d{1,9})$`)

// token spells a path as t3-1.d0-2: at the fourth tie the second option by name, and at the first
// `any` the third domain.
func (p path) token() string {
	if len(p) == 0 {
		return canonicalToken
	}
	parts := make([]string, len(p))
	for i, d := range p {
		letter := 't'
		if d.domain {
			letter = 'd'
		}
		parts[i] = fmt.Sprintf("%c%d-%d", letter, d.index, d.rank)
	}
	return strings.Join(parts, ".")
}

// Replay makes the chooser that repeats the run of a Counterexample.
func Replay(token string) (choice.Chooser, error) {
	var p path
	for part := range strings.SplitSeq(token, ".") {
		fields := tokenPart.FindStringSubmatch(part)
		if fields == nil && token != canonicalToken {
			return nil, fmt.Errorf("%q is not a replay token; copy the one that a counterexample prints, such as t0-1", token)
		}
		if fields != nil {
			index, _ := strconv.Atoi(fields[2])
			rank, _ := strconv.Atoi(fields[3])
			p = append(p, deviation{place{fields[1] == "d", index}, rank})
		}
	}
	return p.follower(nil), nil
}

// Followed reports whether a chooser from Replay has met every pick that its token names.
func Followed(ch choice.Chooser, token string) bool { return ch.(*picker).path.token() == token }

// follower is a chooser that takes a path, with no reduction of any kind. It shows each decision to watch.
func (p path) follower(watch func(d *decision, index int)) *picker {
	ranks := make(map[place]int, len(p))
	for _, d := range p {
		ranks[d.place] = d.rank
	}
	return &picker{
		onlyDomains: !slices.ContainsFunc(p, func(d deviation) bool { return !d.domain }),
		decide: func(d *decision) (index, rank int) {
			rank = min(ranks[d.place], d.count()-1)
			if watch != nil {
				d.sort()
				watch(d, rank)
			}
			return d.indexOf(rank), rank
		},
	}
}

// shrink drops the deviations that a run does not need in order to break, in ever smaller lots.
func (e *explorer) shrink(p path) path {
	limit := e.work + DefaultBudget*visitsPerUnit/2
	for lot := len(p); lot > 0 && e.work < limit; {
		before := len(p)
		for end := len(p); end > 0 && e.work < limit; end = min(end-lot, len(p)) {
			ch := slices.Concat(p[:max(end-lot, 0)], p[end:]).follower(nil)
			if e.play(ch, limit) {
				p = ch.path
			}
		}
		if lot > 1 || len(p) == before {
			lot /= 2
		}
	}
	return p
}
