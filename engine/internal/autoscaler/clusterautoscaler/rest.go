package clusterautoscaler

import "slices"

// Rests reports whether only a Pending pod could have made it resize a pool by now, wherever the
// pods are. timeVaries says that other runs may have taken longer to get here.
func (l *Loop) Rests(timeVaries bool) bool {
	st := l.host.State()
	mayShrink := timeVaries || st.Now >= unneededTime
	return !slices.ContainsFunc(l.pools, func(pool *Pool) bool {
		size := l.nodeCounts(st, pool).size
		return size < pool.Min || size > pool.Min && mayShrink
	})
}
