package cluster

import "maps"

// cowMap is a map that clones share until one of them writes to it.
type cowMap[K comparable, V any] struct {
	entries map[K]V `state:"keyed"`
	owned   bool    `state:"cache"`
}

func (m *cowMap[K, V]) share() { m.owned = false }

func (m *cowMap[K, V]) writable() map[K]V {
	if !m.owned {
		entries := make(map[K]V, len(m.entries))
		maps.Copy(entries, m.entries)
		m.entries, m.owned = entries, true
	}
	return m.entries
}
