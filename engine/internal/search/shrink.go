package search

import "slices"

// shrink looks for a simpler path that breaks the scenario too.
func (e *explorer) shrink(p path) path {
	limit := e.work + DefaultBudget*visitsPerUnit/2
	if p.racing {
		return e.shrinkRace(p, limit)
	}
	p.deviations = minimize(e, p.deviations, limit, func(fewer []deviation) ([]deviation, bool) {
		ch := path{deviations: fewer}.follower(nil)
		broke := e.play(ch, limit)
		return ch.deviations, broke
	})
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
