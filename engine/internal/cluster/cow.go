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

// nameIndex is a map that only grows. Clones share most of it for good, so adding to a clone costs
// what was added since, and not the size of the cluster.
type nameIndex[K comparable, V any] struct {
	older, recent cowMap[K, V] `state:"derived"`
}

func (x *nameIndex[K, V]) share() {
	x.older.share()
	x.recent.share()
}

func (x *nameIndex[K, V]) get(key K) (V, bool) {
	if value, found := x.older.entries[key]; found {
		return value, true
	}
	value, found := x.recent.entries[key]
	return value, found
}

func (x *nameIndex[K, V]) add(key K, value V) {
	if !x.older.owned && len(x.recent.entries)*len(x.recent.entries) < len(x.older.entries) {
		x.recent.writable()[key] = value
		return
	}
	maps.Copy(x.older.writable(), x.recent.entries)
	x.older.entries[key], x.recent = value, cowMap[K, V]{}
}
