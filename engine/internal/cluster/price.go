package cluster

import (
	"math"
	"strconv"
)

// PriceAnnotation holds what a node costs per hour, as a decimal number.
const PriceAnnotation = "sched-test/price"

// Price is an amount of money per hour, in millionths, so that sums are exact.
type Price int64

// NewPrice rounds an amount per hour.
func NewPrice(perHour float64) Price { return Price(math.Round(perHour * 1e6)) }

// ParsePrice reads an amount per hour, from 0 up to a million.
func ParsePrice(text string) (Price, bool) {
	perHour, err := strconv.ParseFloat(text, 64)
	return NewPrice(perHour), err == nil && perHour >= 0 && perHour <= 1e6
}

func (p Price) String() string { return strconv.FormatFloat(p.PerHour(), 'f', -1, 64) }

// PerHour is the price in whole units.
func (p Price) PerHour() float64 { return float64(p) / 1e6 }

// PerMonth takes a month for a twelfth of a year, 730 hours, as cloud providers do.
func (p Price) PerMonth() float64 { return float64(p) * 730 / 1e6 }
