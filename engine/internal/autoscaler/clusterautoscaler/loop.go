package clusterautoscaler

import (
	"cmp"
	"slices"
	"time"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// Loop is the cluster autoscaler. Its lists are never changed in place.
type Loop struct {
	autoscaler.Polling `state:"derived"`
	host               autoscaler.Host `state:"derived"`
	// pools is sorted by name, and booting by time, pool and shape.
	pools   []*Pool       `state:"derived"`
	booting []newNode     `state:"keyed"`
	due     time.Duration `state:"keyed"`
	// cooldownEnd is when nodes may be removed again, after a scale-up or a failed drain.
	cooldownEnd time.Duration `state:"keyed"`
	// drainRounds is how many more rounds of eviction the node that is being drained gets.
	drainRounds int         `state:"keyed"`
	assessments assessments `state:"cache"`
	// work is what the last Sync cost beside the scheduler's filters, which count their own.
	work int64 `state:"cache"`
}

// These are costs in visits to a node: to sort a pending pod and pack it, to assess and rank a node,
// and to move a pod off one.
const packWork, assessWork, moveWork = 30, 4, 6

// New has no pools yet.
func New(host autoscaler.Host) *Loop { return &Loop{host: host, due: cluster.Never} }

// Clone implements loop.Loop.
func (l *Loop) Clone(host loop.Host) loop.Loop {
	c := *l
	c.host, c.assessments = host.(autoscaler.Host), assessments{}
	return &c
}

// AppendKey implements loop.Loop.
func (l *Loop) AppendKey(key []byte) []byte {
	key = loop.AppendInts(key, int64(l.due), int64(l.cooldownEnd), int64(l.drainRounds), int64(len(l.booting)))
	for _, n := range l.booting {
		key = loop.AppendInts(key, int64(slices.Index(l.pools, l.Pool(n.pool.Name))), int64(n.shape), int64(n.readyAt))
	}
	return key
}

// Passes implements autoscaler.Loop.
func (l *Loop) Passes() int64 {
	st := l.host.State()
	return 1 + l.work/int64(20+len(st.Nodes)+len(st.Pods))
}

// Follow implements autoscaler.Loop. Pools come from the scenario, not from objects.
func (*Loop) Follow() {}

// Wake implements loop.Periodic.
func (l *Loop) Wake(from time.Duration) {
	if len(l.pools) > 0 {
		l.due = min(l.due, autoscaler.RoundUp(from, scanPeriod))
	}
}

// NextTimer implements loop.Loop.
func (l *Loop) NextTimer() time.Duration { return l.due }

// AddPool puts a pool under the cluster autoscaler, in place of any of that name.
func (l *Loop) AddPool(pool Pool) {
	pool.made = map[namedShape]*cluster.NodeSpec{}
	for i, shape := range pool.Shapes {
		pool.Shapes[i] = sanitized(shape)
	}
	l.pools = append(slices.DeleteFunc(slices.Clone(l.pools), func(old *Pool) bool { return old.Name == pool.Name }), &pool)
	slices.SortFunc(l.pools, func(a, b *Pool) int { return cmp.Compare(a.Name, b.Name) })
}

// AddNodes gives a pool more nodes at once, in the zones that have fewest.
func (l *Loop) AddNodes(name string, nodes int) {
	pool, names := l.Pool(name), autoscaler.NodeNames{}
	for _, shape := range balancedShapes(l.shapeCounts(pool), zonePreference(l.host.State(), pool, choice.First{}), nodes) {
		l.host.AddNode(pool.newNode(l.host.State(), shape, names), pool.Shapes[shape].Name)
	}
}

// Conclude implements autoscaler.Loop.
func (l *Loop) Conclude() {
	for _, line := range l.ExplainNodes() {
		l.host.Eventf("%s", line)
	}
}

// ExplainNodes implements autoscaler.NodeAutoscaler.
func (l *Loop) ExplainNodes() []string {
	if len(l.pools) == 0 {
		return nil
	}
	if why := halted(l.host.State()); why != "" {
		return []string{why}
	}
	return append(l.explainScaleUp(), l.explainScaleDown()...)
}
