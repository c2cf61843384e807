// Package memo is a bounded cache.
package memo

import "sync"

// Map remembers values across goroutines, and forgets them all when it reaches its limit.
type Map[K comparable, V any] struct {
	Limit  int
	mu     sync.Mutex
	values map[K]V
}

// Get calls compute with no lock held. If two callers race, both Get the first value stored.
func (m *Map[K, V]) Get(key K, compute func() V) V {
	m.mu.Lock()
	value, ok := m.values[key]
	m.mu.Unlock()
	if ok {
		return value
	}
	value = compute()
	m.mu.Lock()
	defer m.mu.Unlock()
	if earlier, ok := m.values[key]; ok {
		return earlier
	}
	if m.values == nil || len(m.values) >= m.Limit {
		m.values = map[K]V{}
	}
	m.values[key] = value
	return value
}
