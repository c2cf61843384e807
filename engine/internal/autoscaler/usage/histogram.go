package usage

import (
	"cmp"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/loop"
)

// Histogram holds weighted values in ascending order. Weights are integers, so that adding a
// stretch of time at once gives exactly what adding it minute by minute does.
type Histogram []bin

type bin struct {
	value, weight int64 `state:"keyed"`
}

// Add changes the histogram in place. A negative weight takes back an earlier one.
func (h *Histogram) Add(value, weight int64) {
	i, found := slices.BinarySearchFunc(*h, value, func(b bin, v int64) int { return cmp.Compare(b.value, v) })
	if !found {
		*h = slices.Insert(*h, i, bin{value: value})
	}
	if (*h)[i].weight += weight; (*h)[i].weight <= 0 {
		*h = slices.Delete(*h, i, i+1)
	}
}

// Halve halves every weight, some times over.
func (h *Histogram) Halve(times int64) {
	for i := range *h {
		(*h)[i].weight >>= times
	}
	*h = slices.DeleteFunc(*h, func(b bin) bool { return b.weight == 0 })
}

// Percentile is the least value that has that share of the weight at or below it.
func (h Histogram) Percentile(percent int64) int64 {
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

// AppendKey adds the histogram to a key of the search.
func (h Histogram) AppendKey(key []byte) []byte {
	key = loop.AppendInts(key, len(h))
	for _, b := range h {
		key = loop.AppendInts(key, b.value, b.weight)
	}
	return key
}
