package scheduler

import "math"

// minimumCount is the lowest count among some domains (podtopologyspread/filtering.go, criticalPaths).
type minimumCount struct {
	domains []int32
	lowest  int32
	// domainsAt is how many have the lowest count. At zero, both have to be found again.
	domainsAt int
}

func (m *minimumCount) update(before, after int32) {
	switch {
	case m.domainsAt == 0:
	case after < m.lowest:
		m.lowest, m.domainsAt = after, 1
	case after == m.lowest:
		m.domainsAt++
	case before == m.lowest:
		m.domainsAt--
	}
}

// after is the lowest count once that of one domain has changed by delta.
func (m *minimumCount) after(counts []int32, domain, delta int32) int32 {
	if m.domainsAt == 0 {
		m.lowest, m.domainsAt = m.find(counts, noDomain)
	}
	if delta == 0 {
		return m.lowest
	}
	others := m.lowest
	if delta > 0 && counts[domain] == m.lowest && m.domainsAt == 1 {
		others, _ = m.find(counts, domain)
	}
	return min(others, counts[domain]+delta)
}

func (m *minimumCount) find(counts []int32, except int32) (lowest int32, domainsAt int) {
	lowest = math.MaxInt32
	for _, domain := range m.domains {
		switch count := counts[domain]; {
		case domain == except:
		case count < lowest:
			lowest, domainsAt = count, 1
		case count == lowest:
			domainsAt++
		}
	}
	return lowest, domainsAt
}
