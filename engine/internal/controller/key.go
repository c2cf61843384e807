package controller

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// AppendKey adds what the controllers remember beyond the state, for the search to tell states
// apart. The counters matter only where something can read generated names.
func (m *Manager) AppendKey(key []byte) []byte {
	number := func(n int64) { key = binary.AppendVarint(key, n) }
	text := func(s string) { key = append(append(key, s...), 0) }
	for _, ids := range [][]cluster.WorkloadID{m.dirty, m.refused} {
		number(int64(len(ids)))
		for _, id := range ids {
			number(int64(id))
		}
	}
	for _, flag := range []bool{m.retryRefused, m.nodesChanged, m.evictionDue, len(m.retainted) > 0} {
		number(int64(trueFirst(flag, false)))
	}
	number(int64(len(m.zones)))
	for _, zone := range slices.Sorted(maps.Keys(m.zones)) {
		text(zone)
		number(int64(m.zones[zone].every))
		number(int64(max(m.zones[zone].next, m.st.Now)))
	}
	number(int64(len(m.doomedClaims)))
	for _, claim := range m.doomedClaims {
		text(claim.Namespace)
		text(claim.Name)
	}
	return key
}

// AppendCounters adds the next number of each series of names.
func (m *Manager) AppendCounters(key []byte) []byte {
	number := func(n int64) { key = binary.AppendVarint(key, n) }
	{
		for series, next := range m.counters {
			if next > 0 {
				number(int64(series))
				number(int64(next))
			}
		}
	}
	return key
}

// RemembersZones reports whether the key holds the name of a zone.
func (m *Manager) RemembersZones() bool { return len(m.zones) > 0 }
