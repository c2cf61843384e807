package search

import "slices"

// longPath is the most deviations that delta debugging takes on unaided.
const longPath = 64

// firstTies is the deviations less all ties after some number of them.
func (p path) firstTies(keep int) []deviation {
	return slices.DeleteFunc(slices.Clone(p.deviations), func(d deviation) bool {
		if d.series == ties {
			keep--
		}
		return d.series == ties && keep < 0
	})
}

// shrink looks for a simpler path that breaks the scenario too.
func (e *explorer) shrink(p path) path {
	limit := e.work + DefaultBudget*visitsPerUnit/2
	if p.racing {
		return e.shrinkRace(p, limit)
	}
	runLimit := int64(unbounded)
	breaks := func(fewer []deviation) ([]deviation, bool) {
		if len(fewer) == 0 {
			// The canonical run has held.
			return nil, false
		}
		ch := path{deviations: fewer}.follower(nil)
		broke := e.play(ch, runLimit)
		return ch.deviations, broke
	}
	// On a large cluster there may be time for only one run, which is made whole. Most failures
	// need just some early ties.
	for keep := 1; len(p.deviations) > longPath && keep < len(p.deviations) && e.work < limit; keep *= 8 {
		if fewer, broke := breaks(p.firstTies(keep)); broke {
			p.deviations = fewer
		}
	}
	runLimit = limit
	p.deviations = minimize(e, p.deviations, limit, breaks)
	return p
}

// minimize is delta debugging: it drops the items that a failure does not need, in ever smaller
// lots. fails may return other items than it was given.
func minimize[T any](e *explorer, items []T, limit int64, fails func(fewer []T) ([]T, bool)) []T {
	for lot := len(items); lot > 0 && e.work < limit; {
		before := len(items)
		for end := len(items); end > 0 && e.work < limit; end = min(end-lot, len(items)) {
			if fewer, failed := fails(slices.Concat(items[:max(end-lot, 0)], items[end:])); failed {
				items = fewer
			}
		}
		if lot > 1 || len(items) == before {
			lot /= 2
		}
	}
	return items
}

// shrinkRace works on a schedule, since leaving out one delay renumbers every later decision.
func (e *explorer) shrinkRace(p path, limit int64) path {
	var log *recorder
	breaks := func(s schedule) bool {
		ch := s.follower()
		broke := e.play(ch, limit)
		if broke {
			p, log = ch.path, ch.recorder
		}
		return broke
	}
	s := e.record(p).schedule()
	if !breaks(s) {
		return p
	}
	s = minimize(e, s, limit, func(fewer []directive) ([]directive, bool) { return fewer, breaks(fewer) })
	// A delay that ends as early as it can ends with the move that it must wait for.
	for i := range s {
		for _, earlier := range log.overtakers[s[i].event] {
			shorter := slices.Clone(s)
			if shorter[i].until = earlier; e.work >= limit || earlier == s[i].until || breaks(shorter) {
				s = shorter
				break
			}
		}
	}
	minimize(e, s, limit, func(fewer []directive) ([]directive, bool) { return fewer, breaks(fewer) })
	return p
}
