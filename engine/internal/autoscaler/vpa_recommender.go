package autoscaler

import (
	"slices"
	"time"
)

// The recommender's defaults.
const (
	samplePeriod     = time.Minute
	lowerPercentile  = 50
	targetPercentile = 90
	upperPercentile  = 95
	safetyMargin     = 0.15
	// peakWeight is that of today's peak of memory. Each earlier day's has half the next one's.
	peakWeight = 1 << 40
)

// podMinimum is shared among a pod's containers.
var podMinimum = [resourceCount]int64{cpu: 25, memory: 250 << 20}

// samples is the recommender's memory of a workload: cpu once a minute from each pod, and each
// day's peak of memory. Times are in minutes.
type samples struct {
	buckets            [resourceCount]histogram
	first, last, count int64
	// day is the one in whose units cpu is weighed.
	day int64
	// peak is the highest bucket of memory in the 24 hours that end at peakEnd.
	peak, peakEnd int64
}

// take samples a steady usage at each whole minute after one instant, up to another.
func (s *samples) take(used podUsage, after, until time.Duration) {
	from, to := int64(after/samplePeriod)+1, int64(until/samplePeriod)
	if from > to || !used.has[cpu] && !used.has[memory] {
		return
	}
	if s.count == 0 {
		s.first, s.peakEnd = from, from
	}
	s.last = to
	s.count += (to - from + 1) * used.pods
	if used.has[cpu] {
		s.takeCPU(bucketEnd(cpu, used.amount[cpu]), used.pods, from, to)
	}
	if used.has[memory] {
		s.takeMemory(bucketEnd(memory, used.amount[memory]), from, to)
	}
}

func (s *samples) takeCPU(bucket, pods, from, to int64) {
	sums := weightsBefore()
	for from <= to {
		day, minute := from/minutesPerDay, from%minutesPerDay
		end := min(minutesPerDay, minute+to-from+1)
		if day > s.day {
			s.buckets[cpu].halve(day - s.day)
			s.day = day
		}
		s.buckets[cpu].add(bucket, pods*(sums[end]-sums[minute]))
		from += end - minute
	}
}

func (s *samples) takeMemory(bucket, from, to int64) {
	peaks := &s.buckets[memory]
	for ; from <= to; from = s.peakEnd {
		if from >= s.peakEnd {
			days := (from-s.peakEnd)/minutesPerDay + 1
			peaks.halve(days)
			s.peak, s.peakEnd = 0, s.peakEnd+days*minutesPerDay
		}
		if bucket > s.peak {
			if s.peak > 0 {
				peaks.add(s.peak, -peakWeight)
			}
			peaks.add(bucket, peakWeight)
			s.peak = bucket
		}
	}
}

// estimate is the recommendation for one resource of one container. The updater leaves alone a
// young pod whose request lies from lower to upper.
type estimate struct {
	known                bool
	lower, target, upper int64
}

func (e *estimate) atLeast(least int64) {
	e.lower, e.target, e.upper = max(e.lower, least), max(e.target, least), max(e.upper, least)
}

// atMost takes zero for no bound.
func (e *estimate) atMost(most int64) {
	if most > 0 {
		e.lower, e.target, e.upper = min(e.lower, most), min(e.target, most), min(e.upper, most)
	}
}

// percentiles are all that an estimate takes from the histograms.
func (s *samples) percentiles(r resourceIndex) [3]int64 {
	h := s.buckets[r]
	return [3]int64{h.percentile(lowerPercentile), h.percentile(targetPercentile), h.percentile(upperPercentile)}
}

// estimate adds the margin, and widens the bounds the more, the shorter the history.
func (s *samples) estimate(r resourceIndex) estimate {
	if len(s.buckets[r]) == 0 {
		return estimate{}
	}
	amounts := s.percentiles(r)
	for i, amount := range amounts {
		amounts[i] += scaled(amount, safetyMargin)
	}
	e := estimate{known: true, target: amounts[1], upper: huge}
	if days := float64(min(s.last-s.first, s.count)) / minutesPerDay; days > 0 {
		doubt := 1 + 0.001/days
		e.lower, e.upper = scaled(amounts[0], 1/(doubt*doubt)), scaled(amounts[2], 1+1/days)
	}
	return e
}

func (s *samples) detach() {
	for r := range s.buckets {
		s.buckets[r] = slices.Clone(s.buckets[r])
	}
}

func (s *samples) appendKey(key []byte) []byte {
	for _, h := range s.buckets {
		key = h.appendKey(key)
	}
	return appendInts(key, s.first, s.last, s.count, s.day, s.peak, s.peakEnd)
}
