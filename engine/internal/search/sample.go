package search

import (
	"math/rand/v2"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// sample makes random runs until the work reaches limit. The seed is the work done so far, so
// the runs are the same on every machine.
func (e *explorer) sample(limit int64) {
	random := rand.New(rand.NewPCG(uint64(e.work), 0))
	for !e.stopped(e.limitFor(limit)) {
		ch := e.randomPicker(random)
		e.try(ch, e.limitFor(limit))
		ch.world.State.Discard()
	}
}

// limitFor lifts a limit until enough whole runs have been sampled, if one more is likely to fit.
func (e *explorer) limitFor(limit int64) int64 {
	if e.sampled < e.minRuns && e.work+e.runWork <= e.overdraft {
		return max(limit, e.overdraft)
	}
	return limit
}

// sampleExtremes makes the runs that independent random picks hardly ever do: the one that breaks
// every tie the other way, and one for each zone that takes a node there whenever it can.
func (e *explorer) sampleExtremes(limit int64) {
	if e.stopped(e.limitFor(limit)) {
		return
	}
	e.try(&picker{history: history{path: path{racing: e.racing}}, decide: func(d *decision) (index, rank int) {
		if d.series != races {
			rank = d.count() - 1
		}
		return d.indexOf(rank), rank
	}}, e.limitFor(limit))
	for zone := 0; zone < len(e.keyer.zoneNames) && len(e.keyer.zoneNames) > 1 && !e.stopped(limit); zone++ {
		e.try(&picker{history: history{path: path{racing: e.racing}}, decide: func(d *decision) (index, rank int) {
			d.sort()
			rank = max(slices.IndexFunc(d.nodes, func(id cluster.NodeID) bool { return d.st.Nodes[id].Zone() == e.keyer.zoneNames[zone] }), 0)
			return rank, rank
		}}, limit)
	}
}

// try makes one run, and keeps its path if it breaks the scenario.
func (e *explorer) try(ch *picker, limit int64) {
	before := e.work
	if e.showProgress(); e.play(ch, limit) {
		e.found, e.path = true, ch.path
	}
	if e.states++; ch.world.Over() {
		e.runs++
		e.sampled++
		e.runWork = e.work - before
	}
}

func (e *explorer) randomPicker(random *rand.Rand) *picker {
	// Even odds find what most runs do. Favouring rare kinds of node finds the one odd node
	// among thousands.
	byKind := random.IntN(2) == 0
	var order *randomOrder
	if e.racing {
		order = newRandomOrder(random)
	}
	return &picker{history: history{path: path{racing: e.racing}}, decide: func(d *decision) (int, int) {
		if d.series == races {
			e.work += int64(len(d.moves)) / 2
			rank := order.next(d.moves)
			return rank, rank
		}
		index := random.IntN(d.count())
		if byKind && d.nodes != nil {
			index = e.randomKind(d, random)
		}
		return index, d.rankOf(index)
	}}
}

// randomKind gives each kind of node among the options the same odds, whatever their order.
func (e *explorer) randomKind(d *decision, random *rand.Rand) (index int) {
	e.work += int64(len(d.nodes))
	kindSalt, nodeSalt := random.Uint64(), random.Uint64()
	var best [2]uint64
	for i, id := range d.nodes {
		lot := [2]uint64{scramble(e.keyer.class(d.st.Nodes[id].NodeSpec).Lo ^ kindSalt), scramble(uint64(id) ^ nodeSalt)}
		if lot[0] > best[0] || lot[0] == best[0] && lot[1] > best[1] {
			best, index = lot, i
		}
	}
	return index
}

func scramble(n uint64) uint64 { return rand.NewPCG(n, n).Uint64() }

// randomOrder gives each move a random priority that lasts until it is made, as PCT does
// (Burckhardt and others, 2010). A fresh draw at every decision would hardly ever delay one for long.
// A priority is an imagined instant, so that a run looks like a cluster whose parts each have a speed.
type randomOrder struct {
	random  *rand.Rand
	latency [sim.Proceed + 1]int64
	due     map[sim.Move]int64
	now     int64
}

func newRandomOrder(random *rand.Rand) *randomOrder {
	o := &randomOrder{random: random, due: map[sim.Move]int64{}}
	const fast, medium, slow = 100, 1_000, 30_000
	usual := random.IntN(2) == 0
	for kind := range o.latency {
		switch kubelet := sim.MoveKind(kind) == sim.Start || sim.MoveKind(kind) == sim.Stop; {
		case !usual:
			o.latency[kind] = []int64{fast, medium, slow}[random.IntN(3)]
		case kubelet:
			o.latency[kind] = slow
		default:
			o.latency[kind] = fast
		}
	}
	return o
}

func (o *randomOrder) next(moves []sim.Move) (first int) {
	var earliest int64
	for i, m := range moves {
		due, drawn := o.due[m]
		if !drawn {
			due = o.now + o.random.Int64N(o.latency[m.Kind])
			o.due[m] = due
		}
		if i == 0 || due < earliest {
			first, earliest = i, due
		}
	}
	o.now = max(o.now, earliest)
	delete(o.due, moves[first])
	return first
}
