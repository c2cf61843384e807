package vpa

import (
	"slices"
	"sync"

	"github.com/schedtest/sched-test/engine/internal/autoscaler/quantity"
)

// bucketEnds are the recommender's buckets, each 5% wider than the last: from 10m to 1,000
// cores, and from 10 MB to 1 TB. See pkg/recommender/model/aggregations_config.go.
var bucketEnds = sync.OnceValue(func() (ends [quantity.Resources][]float64) {
	for r, first := range [quantity.Resources]float64{quantity.CPU: 10, quantity.Memory: 1e7} {
		for end, width := 0.0, first; end < first*1e5; width = float64(width * 1.05) {
			end += width
			ends[r] = append(ends[r], end)
		}
	}
	return ends
})

// bucketEnd is the end of a sample's bucket, less its fraction. So it may be the sample itself.
func bucketEnd(r quantity.Resource, value int64) int64 {
	ends := bucketEnds()[r]
	i, atEnd := slices.BinarySearch(ends, float64(value))
	if atEnd {
		i++
	}
	return int64(ends[min(i, len(ends)-1)])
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
