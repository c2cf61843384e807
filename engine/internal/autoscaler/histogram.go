package autoscaler

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync"
)

// histogram holds weighted values in ascending order. Weights are integers, so that adding a
// stretch of time at once gives exactly what adding it minute by minute does.
type histogram []bin

type bin struct{ value, weight int64 }

// add changes the histogram in place. A negative weight takes back an earlier one.
func (h *histogram) add(value, weight int64) {
	i, found := slices.BinarySearchFunc(*h, value, func(b bin, v int64) int { return cmp.Compare(b.value, v) })
	if !found {
		*h = slices.Insert(*h, i, bin{value: value})
	}
	if (*h)[i].weight += weight; (*h)[i].weight <= 0 {
		*h = slices.Delete(*h, i, i+1)
	}
}

func (h *histogram) halve(times int64) {
	for i := range *h {
		(*h)[i].weight >>= times
	}
	*h = slices.DeleteFunc(*h, func(b bin) bool { return b.weight == 0 })
}

// percentile is the least value that has that share of the weight at or below it.
func (h histogram) percentile(percent int64) int64 {
	var total, sum int64
	for _, b := range h {
		total += b.weight
	}
	for _, b := range h {
		if sum += b.weight; sum*100 >= total*percent {
			return b.value
		}
	}
	return 0
}

func (h histogram) appendKey(key []byte) []byte {
	key = appendInts(key, int64(len(h)))
	for _, b := range h {
		key = appendInts(key, b.value, b.weight)
	}
	return key
}

func appendInts(key []byte, values ...int64) []byte {
	for _, v := range values {
		key = binary.AppendVarint(key, v)
	}
	return key
}

// bucketEnds are the recommender's buckets, each 5% wider than the last: from 10m to 1,000
// cores, and from 10 MB to 1 TB.
var bucketEnds = sync.OnceValue(func() (ends [resourceCount][]int64) {
	for r, first := range [resourceCount]float64{cpu: 10, memory: 1e7} {
		for end, width := 0.0, first; end < first*1e5; width = float64(width * 1.05) {
			end += width
			ends[r] = append(ends[r], int64(end))
		}
	}
	return ends
})

// bucketEnd rounds a sample up as the recommender's histogram does.
func bucketEnd(r resourceIndex, value int64) int64 {
	ends := bucketEnds()[r]
	i, _ := slices.BinarySearch(ends, value+1)
	return ends[min(i, len(ends)-1)]
}

const minutesPerDay = 24 * 60

// weightsBefore[m] sums the weights of a day's first m minutes. A sample's weight doubles with
// each day, which is the recommender's half-life seen from the other end.
var weightsBefore = sync.OnceValue(func() *[minutesPerDay + 1]int64 {
	const growthPerMinute = 1.000481468077287 // 2^(1/1440)
	var sums [minutesPerDay + 1]int64
	weight := float64(1 << 20)
	for m := range minutesPerDay {
		sums[m+1] = sums[m] + int64(weight)
		weight *= growthPerMinute
	}
	return &sums
})
