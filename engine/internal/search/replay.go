package search

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/choice"
)

const (
	// canonicalToken is the token of the run with no deviation.
	canonicalToken = "first"
	// racePart begins the token of a run with races.
	racePart = "race"
	// seriesLetters has a letter for each series.
	seriesLetters = "tdr"
)

var tokenPart = regexp.MustCompile(`^([` + seriesLetters + `])(\d{1,9})-(\d{1,9})(?:x(\d{1,5}))?$`)

// token spells a path as t3-1.d0-2: at the fourth tie the second option by name, and at the first
// `any` the third domain. In race.r5-1x3, the second move is taken at three races in a row.
func (p path) token() string {
	var parts []string
	rest := slices.Clone(p.deviations)
	if p.racing {
		parts = []string{racePart}
		slices.SortStableFunc(rest, func(a, b deviation) int { return cmp.Compare(b.series, a.series) })
	}
	for len(rest) > 0 {
		d, times := rest[0], 1
		for d.series == races && times < len(rest) && rest[times] == (deviation{place{races, d.index + times}, d.rank}) {
			times++
		}
		part := fmt.Sprintf("%c%d-%d", seriesLetters[d.series], d.index, d.rank)
		if times > 1 {
			part += "x" + strconv.Itoa(times)
		}
		parts, rest = append(parts, part), rest[times:]
	}
	return cmp.Or(strings.Join(parts, "."), canonicalToken)
}

// Replay makes the chooser that repeats the run of a Counterexample.
func Replay(token string) (choice.Chooser, error) {
	var p path
	parts := strings.Split(token, ".")
	if p.racing = parts[0] == racePart; p.racing || token == canonicalToken {
		parts = parts[1:]
	}
	for _, part := range parts {
		fields := tokenPart.FindStringSubmatch(part)
		if fields == nil {
			return nil, fmt.Errorf("%q is not a replay token; copy the one that a counterexample prints, such as t0-1", token)
		}
		index, _ := strconv.Atoi(fields[2])
		rank, _ := strconv.Atoi(fields[3])
		times, _ := strconv.Atoi(fields[4])
		for i := range max(times, 1) {
			p.deviations = append(p.deviations, deviation{place{series(strings.Index(seriesLetters, fields[1])), index + i}, rank})
		}
	}
	return p.follower(nil).chooser(), nil
}

// Followed reports whether a chooser from Replay has met every pick that its token names.
func Followed(ch choice.Chooser, token string) bool {
	return ch.(interface{ token() string }).token() == token
}

// follower is a chooser that takes a path, with no reduction of any kind. It shows watch each
// domain, and each tie up to the last that deviates. After that one it is Canonical, which is far
// quicker on a large cluster.
func (p path) follower(watch func(d *decision, index int)) *picker {
	ranks, lastTie := make(map[place]int, len(p.deviations)), -1
	for _, d := range p.deviations {
		if ranks[d.place] = d.rank; d.series != domains {
			lastTie = max(lastTie, d.index)
		}
	}
	ch := &picker{history: history{path: path{racing: p.racing}}, onlyDomains: !p.racing && lastTie < 0}
	ch.decide = func(d *decision) (index, rank int) {
		rank = min(ranks[d.place], d.count()-1)
		if watch != nil && d.series != races {
			d.sort()
			watch(d, rank)
		}
		ch.onlyDomains = ch.onlyDomains || !p.racing && d.series == ties && d.index == lastTie
		return d.indexOf(rank), rank
	}
	return ch
}
