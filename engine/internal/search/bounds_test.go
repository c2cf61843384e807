package search

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/sim"
)

// tightScenario is near the edge of fitting, and expects only that all its pods run.
func tightScenario(seed uint64) string {
	r := rand.New(rand.NewPCG(seed, 3))
	oneOf := func(options ...string) string { return options[r.IntN(len(options))] }
	var text strings.Builder
	fmt.Fprintf(&text, "arrival: %s\nnodes:\n  - {name: pool, count: %d, zones: [a, b], cpu: %d, memory: 4Gi, pods: %s}\n  - {name: odd, zone: c, cpu: %d, memory: 4Gi}\npods:\n",
		oneOf("in-order", "together"), 2+r.IntN(2), 2+r.IntN(3), oneOf("2", "9", "9"), 1+r.IntN(4))
	for i := range 2 + r.IntN(2) {
		repel := fmt.Sprintf(", affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {app: w%d}}, topologyKey: %s}]}}",
			r.IntN(2), oneOf("kubernetes.io/hostname", "kubernetes.io/hostname", "topology.kubernetes.io/zone"))
		fmt.Fprintf(&text, "  - {name: w%d, %s, requests: {cpu: %s, memory: %s}%s}\n", i,
			oneOf("replicas: 1", "replicas: 1", "replicas: 2", "replicas: 2, kind: StatefulSet", "kind: Pod"), oneOf("500m", "1", "1500m", "2"), oneOf("0", "0", "1Gi", "3Gi"),
			oneOf("", "", "", "", repel, ", nodeSelector: {topology.kubernetes.io/zone: a}"))
	}
	const expectation = "expect: {pods: '*', running: all}"
	fmt.Fprintf(&text, "%s\nsteps: {%s, %[1]s}\n", expectation, oneOf("wait: 1m", "restart: '*/w0'", "remove: {any: zone}", "remove: {any: node}", "pods: {name: late, requests: {cpu: 2}}"))
	return text.String()
}

func TestWhatBoundsProveNoRunBreaks(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	proved, broken := 0, 0
	for seed := range *scenarios / 4 {
		text := tightScenario(*firstSeed + seed)
		r := newSubject(t, folder, text)
		breaks := func(w *sim.World) bool { return !r.plan.Holds(w, nil) }
		for _, racing := range []bool{false, true} {
			e := &explorer{ctx: t.Context(), start: r.start(), breaks: breaks, keyer: newKeyer(r.program, Options{}), racing: racing}
			e.skipPrefix(false)
			byBounds := e.provedByBounds(r.plan.Counts, unbounded)
			if !byBounds && racing {
				continue
			}
			counter := Explore(t.Context(), r.start(), breaks, Options{Races: racing, Budget: 3000}).Counter
			if byBounds && counter != nil {
				t.Fatalf("seed %d is proved by bounds, but %v breaks it\n%s", *firstSeed+seed, counter.Picks, text)
			}
			proved += int(bit(byBounds))
			broken += int(bit(counter != nil && counter.Replay != canonicalToken))
		}
	}
	t.Logf("bounds proved %d, and only a tie broke %d", proved, broken)
	if uint64(proved) < *scenarios/40 || uint64(broken) < *scenarios/100 {
		t.Error("too few to show anything")
	}
}

func TestBoundsProveACrowdThatNoSearchCould(t *testing.T) {
	t.Parallel()
	scenario := func(nodes int) string {
		text := fmt.Sprintf("nodes: {name: node, count: %d, cpu: 4}\nexpect: {pods: '*'}\npods:\n", nodes)
		for i := range 40 {
			text += fmt.Sprintf("  - {name: w%d, replicas: 2, requests: {cpu: %dm}}\n", i, 500+10*i)
		}
		return text
	}
	// The others ask for 54.7 CPUs, and each 3.11 of them can close one node to the largest pod.
	for nodes, want := range map[int]bool{17: false, 18: true} {
		r := newSubject(t, t.TempDir(), scenario(nodes))
		options := Options{Counts: r.plan.Counts, Races: true, Budget: 500}
		if verdict := Explore(t.Context(), r.start(), func(w *sim.World) bool { return !r.plan.Holds(w, nil) }, options); verdict.Exhaustive != want {
			t.Errorf("on %d nodes: %+v", nodes, verdict)
		}
	}
}

func TestTheSampleHasWholeRunsThoughTheBudgetIsSpent(t *testing.T) {
	t.Parallel()
	r := newSubject(t, t.TempDir(), "nodes: {name: node, count: 9}\npods: [{name: a, replicas: 9}, {name: b, replicas: 9}]")
	e := &explorer{ctx: t.Context(), start: r.start(), breaks: func(*sim.World) bool { return false }, keyer: newKeyer(r.program, Options{}), minRuns: minRuns}
	if e.searchTies(1); e.runs != minRuns {
		t.Errorf("it made %d whole runs", e.runs)
	}
}

func TestBoundsGiveUpBeforeTheyPassTheLimit(t *testing.T) {
	t.Parallel()
	r := newSubject(t, t.TempDir(), "nodes: {name: node, count: 3}\npods: [{name: a}, {name: b}]")
	e := &explorer{ctx: t.Context(), start: r.start(), breaks: func(*sim.World) bool { return false }, keyer: newKeyer(r.program, Options{})}
	e.skipPrefix(false)
	d := e.measureDemand(path{}.follower(nil), r.plan.Counts, unbounded)
	for limit, want := range map[int64]bool{pairWork: false, unbounded: true} {
		if got := newBounds(e.start, new(int64)).holds(d, limit); got != want {
			t.Errorf("with a limit of %d it holds: %v", limit, got)
		}
	}
}
