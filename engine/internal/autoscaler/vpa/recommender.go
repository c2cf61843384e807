package vpa

import (
	"slices"
	"time"

	"github.com/schedtest/sched-test/engine/internal/autoscaler/quantity"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/usage"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/loop"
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
var podMinimum = [quantity.Resources]int64{quantity.CPU: 25, quantity.Memory: 250 << 20}

// samples is the recommender's memory of a workload: cpu once a minute from each pod, and each
// day's peak of memory. Times are in minutes. See pkg/recommender/model/aggregate_container_state.go.
type samples struct {
	workload           cluster.WorkloadID                  `state:"derived"`
	buckets            [quantity.Resources]usage.Histogram `state:"keyed"`
	first, last, count int64                               `state:"keyed"`
	// day is the one in whose units cpu is weighed.
	day int64 `state:"keyed"`
	// peak is the highest bucket of memory in the 24 hours that end at peakEnd.
	peak, peakEnd int64 `state:"keyed"`
}

// take samples a steady usage at each whole minute after one instant, up to another.
func (s *samples) take(used usage.PerPod, after, until time.Duration) {
	from, to := int64(after/samplePeriod)+1, int64(until/samplePeriod)
	if from > to || !used.Has[quantity.CPU] && !used.Has[quantity.Memory] {
		return
	}
	if s.count == 0 {
		s.first, s.peakEnd = from, from
	}
	s.last = to
	s.count += (to - from + 1) * used.Pods
	if used.Has[quantity.CPU] {
		s.takeCPU(bucketEnd(quantity.CPU, used.Amount[quantity.CPU]), used.Pods, from, to)
	}
	if used.Has[quantity.Memory] {
		s.takeMemory(bucketEnd(quantity.Memory, used.Amount[quantity.Memory]), from, to)
	}
}

func (s *samples) takeCPU(bucket, pods, from, to int64) {
	sums := weightsBefore()
	for from <= to {
		day, minute := from/minutesPerDay, from%minutesPerDay
		end := min(minutesPerDay, minute+to-from+1)
		if day > s.day {
			s.buckets[quantity.CPU].Halve(day - s.day)
			s.day = day
		}
		s.buckets[quantity.CPU].Add(bucket, pods*(sums[end]-sums[minute]))
		from += end - minute
	}
}

func (s *samples) takeMemory(bucket, from, to int64) {
	peaks := &s.buckets[quantity.Memory]
	for ; from <= to; from = s.peakEnd {
		if from >= s.peakEnd {
			days := (from-s.peakEnd)/minutesPerDay + 1
			peaks.Halve(days)
			s.peak, s.peakEnd = 0, s.peakEnd+days*minutesPerDay
		}
		if bucket > s.peak {
			if s.peak > 0 {
				peaks.Add(s.peak, -peakWeight)
			}
			peaks.Add(bucket, peakWeight)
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
func (s *samples) percentiles(r quantity.Resource) [3]int64 {
	h := s.buckets[r]
	return [3]int64{h.Percentile(lowerPercentile), h.Percentile(targetPercentile), h.Percentile(upperPercentile)}
}

// estimate adds the margin, and widens the bounds the more, the shorter the history:
// CreatePodResourceRecommender in pkg/recommender/logic/recommender.go.
func (s *samples) estimate(r quantity.Resource) estimate {
	if len(s.buckets[r]) == 0 {
		return estimate{}
	}
	amounts := s.percentiles(r)
	for i, amount := range amounts {
		amounts[i] += quantity.Scale(amount, safetyMargin)
	}
	e := estimate{known: true, target: amounts[1], upper: quantity.Max}
	if days := float64(min(s.last-s.first, s.count)) / minutesPerDay; days > 0 {
		confidence := 1 + 0.001/days
		e.lower, e.upper = quantity.Scale(amounts[0], 1/(confidence*confidence)), quantity.Scale(amounts[2], 1+1/days)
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
		key = h.AppendKey(key)
	}
	return loop.AppendInts(key, s.first, s.last, s.count, s.day, s.peak, s.peakEnd)
}
