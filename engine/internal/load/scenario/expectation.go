package scenario

import (
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// Expectation is about exactly one of Pods, Nodes, Blocked and Violation. What was not written is nil or empty.
type Expectation struct {
	Pos diag.Pos
	// KeyPos is where each key was written: "running", "spread" and so on.
	KeyPos map[string]diag.Pos
	Name   string
	// Namespace is the expectation's own or else its step's. Empty means all.
	Namespace string
	Optional  bool

	Pods, Except selector.Selector
	EachWorkload bool
	// Running is `all` where the format implies it.
	Running, Pending, Total *selector.Count
	Evicted, Preempted      *selector.Count
	Headroom                *selector.Count
	MinRunning, MaxRunning  *int
	OnlyOn, NeverOn         selector.Selector
	Spread                  *Spread
	Near, ApartFrom         *Neighbours
	Requests, Recommended   map[string]selector.Amount
	// Because goes with Pods or Blocked.
	Because *string

	Nodes     selector.Selector
	Blocked   *bool
	Violation string
	// Count goes with Nodes or Violation.
	Count *selector.Count
}

// Spread bounds the running pods per domain.
type Spread struct {
	Over                              selector.Topology
	MaxSkew, MinDomains, MaxPerDomain *int
	Among                             selector.Selector
}

// Neighbours is the other side of `near` or `apartFrom`.
type Neighbours struct {
	Pods selector.Selector
	// Namespace is empty unless written here.
	Namespace string
	Over      selector.Topology
}
