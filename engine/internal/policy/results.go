package policy

import (
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/schedtest/sched-test/engine/internal/policy/input"
)

const cachedResults = 20_000

// result is what one evaluation reported, and how many steps it took.
type result struct {
	reports []report
	steps   int
}

// resultCache remembers a query's results by what it read. Rego is deterministic, so the values read
// so far decide which comes next, and all evaluations form one decision tree. Workloads that differ
// only in what a rule did not look at share a result, also across scenarios and goroutines.
type resultCache struct {
	mu   sync.RWMutex
	root *decision
	size int
}

// decision has either a result, or the next path to read and a branch for each value seen there.
type decision struct {
	result   *result
	next     *readTree
	branches map[xxh3.Uint128]*decision
}

// find gives nil if no evaluation has read the same values.
func (c *resultCache) find(in input.Value) *result {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for d := c.root; d != nil; d = d.branches[xxh3.HashString128(in.At(d.next.path).Key())] {
		if d.result != nil {
			return d.result
		}
	}
	return nil
}

func (c *resultCache) add(reads []read, r *result) {
	// To compare all nodes, pods or objects would cost more than to evaluate.
	if slices.ContainsFunc(reads, func(r read) bool { return slices.Contains([]string{"nodes", "objects", "pods"}, r.at.path.Keys[0]) }) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size++; c.root == nil || c.size > cachedResults {
		c.root, c.size = &decision{}, 0
	}
	d := c.root
	for _, read := range reads {
		if d.result == nil && d.next == nil {
			d.next, d.branches = read.at, map[xxh3.Uint128]*decision{}
		}
		if d.next != read.at {
			return
		}
		key := xxh3.HashString128(read.value.Key())
		if d.branches[key] == nil {
			d.branches[key] = &decision{}
		}
		d = d.branches[key]
	}
	if d.next == nil {
		d.result = r
	}
}
