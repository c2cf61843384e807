package search

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/policy"
	"github.com/schedtest/sched-test/engine/internal/reference"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/steps"
	"github.com/schedtest/sched-test/engine/internal/testing/scenariotest"
)

var (
	scenarios = flag.Uint64("scenarios", 2300, "how many random scenarios the soundness test makes")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first of them")
	maxRuns   = flag.Int("runs", 100, "the most runs that the unreduced search makes of one scenario")
)

var smallSize = scenariotest.Size{Nodes: 4, Workloads: 2, Replicas: 3, Steps: 3}

// odometer takes every option of every decision in turn, over many runs. It shares nothing with the search.
type odometer struct {
	digits, bases []int
	next          int
}

func (o *odometer) pick(options int) int {
	if options == 1 {
		return 0
	}
	if o.next == len(o.digits) {
		o.digits, o.bases = append(o.digits, 0), append(o.bases, options)
	}
	o.next++
	return o.digits[o.next-1]
}

// turn sets up the next run, and reports whether there is one.
func (o *odometer) turn() bool {
	for last := len(o.digits) - 1; last >= 0; last-- {
		if o.digits[last]++; o.digits[last] < o.bases[last] {
			o.digits, o.bases, o.next = o.digits[:last+1], o.bases[:last+1], 0
			return true
		}
	}
	return false
}

func (*odometer) Canonical() bool { return false }

func (o *odometer) Node(st *cluster.State, _ choice.Tie, tied []cluster.NodeID) cluster.NodeID {
	st.SortNodes(tied)
	return tied[o.pick(len(tied))]
}

func (o *odometer) Pod(st *cluster.State, _ choice.Tie, tied []cluster.PodID) cluster.PodID {
	st.SortPods(tied)
	return tied[o.pick(len(tied))]
}

func (o *odometer) Option(_ choice.Tie, names []string) int { return o.pick(len(names)) }

// subject is a scenario with what judges it.
type subject struct {
	t       *testing.T
	program *sim.Program
	plan    *expect.Plan
	judge   *policy.Evaluator
	// races makes the search one of races, with a reduction that spoilOutlook may spoil.
	races        bool
	spoilOutlook func(*outlook)
	independence *Independence
}

func newSubject(t *testing.T, folder, text string) subject {
	t.Helper()
	sc := scenariotest.Load(t, folder, text)
	policies, errs := policy.Load(sc.Policies)
	program, compileErrs := steps.Compile(sc, nil)
	judge, judgeErrs := policies.NewEvaluator(program, policy.Options{})
	if errs = slices.Concat(errs, compileErrs, judgeErrs); len(errs) > 0 {
		t.Fatalf("%s\n%s", errs, text)
	}
	return subject{t: t, program: program, plan: expect.NewPlan(program.Scenario, reference.Check(program.Scenario).Absent), judge: judge}
}

func (r subject) start() *sim.World { return r.program.Start(sim.Options{Watcher: r.plan.Watcher()}) }

// outcome is all that can be seen of a settled step: the verdicts, and the zones, nodes and pods without their names.
type outcome struct {
	step          int
	holds, denied bool
	layout        string
}

func (r subject) outcome(w *sim.World) outcome {
	zones := map[string][]string{}
	for id, n := range w.State.AllNodes() {
		var pods []string
		for _, p := range w.State.PodsOn(id) {
			pods = append(pods, fmt.Sprint(w.State.Workloads[w.State.Top(p.Owner)].Name, p.Revision, p.Running(), p.Terminating))
		}
		slices.Sort(pods)
		zones[n.Zone()] = append(zones[n.Zone()], fmt.Sprint(n.Pool, len(n.Object.Spec.Taints), pods))
	}
	var layout []string
	for _, nodes := range zones {
		slices.Sort(nodes)
		layout = append(layout, fmt.Sprint(nodes))
	}
	slices.Sort(layout)
	denials, errs := r.judge.Decide(r.t.Context(), w)
	if len(errs) > 0 {
		r.t.Fatal(errs)
	}
	return outcome{w.Step, r.plan.Holds(w, nil), len(denials) > 0, fmt.Sprint(w.State.PodCount(), layout)}
}

// unreduced is every outcome of every run, or nil if there are too many runs or one ends in an error.
func (r subject) unreduced(maxRuns int) map[outcome]bool {
	outcomes, ch, fresh := map[outcome]bool{}, &odometer{}, r.start()
	// Runs that share the first transition share the caches of admission too.
	if loaded := fresh.Clone(); !loaded.Advance(ch) && len(ch.digits) == 0 {
		fresh = loaded
	}
	*ch = odometer{}
	for range maxRuns {
		for w := fresh.Clone(); w.RunStep(ch); {
			if len(w.Errors) > 0 || w.Loop != nil {
				return nil
			}
			outcomes[r.outcome(w)] = true
		}
		if !ch.turn() {
			return outcomes
		}
	}
	return nil
}

func (r subject) search(spoil func(*keyer), breaks func(outcome) bool) Verdict {
	e := &explorer{ctx: r.t.Context(), start: r.start(), keyer: newKeyer(r.program, Options{NamesMatter: r.judge.NamesMatter(), LabelsMatter: len(r.program.Scenario.Policies) > 0})}
	e.breaks = func(w *sim.World) bool { return breaks(r.outcome(w)) }
	spoil(e.keyer)
	e.reducer.spoil = r.spoilOutlook
	return e.explore(Options{Races: r.races, Independence: r.independence})
}

// disagreement holds the reduced search against the unreduced one: it must see the same outcomes,
// and give the same verdict on each step, with a counterexample that replays.
func (r subject) disagreement(all map[outcome]bool, spoil func(*keyer)) string {
	seen := map[outcome]bool{}
	verdict := r.search(spoil, func(o outcome) bool {
		seen[o] = true
		return false
	})
	if !verdict.Exhaustive || !maps.Equal(seen, all) {
		maps.DeleteFunc(all, func(o outcome, _ bool) bool { return seen[o] })
		return fmt.Sprintf("exhaustive: %v, missed: %v", verdict.Exhaustive, all)
	}
	last := len(r.program.Scenario.Steps)
	breaks := func(o outcome) bool { return o.step == last && (!o.holds || o.denied) }
	counter := r.search(spoil, breaks).Counter
	if expected := slices.ContainsFunc(slices.Collect(maps.Keys(all)), breaks); expected != (counter != nil) {
		return fmt.Sprintf("some run breaks: %v, but the counterexample is %v", expected, counter)
	}
	if counter != nil {
		ch, err := Replay(counter.Replay)
		if err != nil {
			return err.Error()
		}
		w := r.start()
		for w.RunStep(ch) && w.Step < last {
			r.outcome(w)
		}
		if !breaks(r.outcome(w)) {
			return "the counterexample " + counter.Replay + " holds when replayed"
		}
	}
	return ""
}

// firstDisagreement goes through the random scenarios, and counts those that have a verdict which depends on luck.
func firstDisagreement(t *testing.T, spoil func(*keyer)) (found string, compared, lucky int) {
	folder := scenariotest.Folder(t)
	for seed := range *scenarios {
		text := scenariotest.Random(*firstSeed+seed, smallSize)
		r := newSubject(t, folder, text)
		all := r.unreduced(*maxRuns)
		if all == nil {
			continue
		}
		verdicts := map[outcome]bool{}
		for o := range all {
			o.layout = ""
			verdicts[o] = true
		}
		if compared++; len(verdicts) > len(r.program.Scenario.Steps)+1 {
			lucky++
		}
		if why := r.disagreement(all, spoil); why != "" {
			return fmt.Sprintf("seed %d: %s\n%s", *firstSeed+seed, why, text), compared, lucky
		}
	}
	return "", compared, lucky
}

func TestReducedSearchAgreesWithUnreduced(t *testing.T) {
	t.Parallel()
	found, compared, lucky := firstDisagreement(t, func(*keyer) {})
	if found != "" {
		t.Fatal(found)
	}
	t.Logf("compared %d scenarios; in %d a verdict depends on the picks", compared, lucky)
	if uint64(compared) < *scenarios*2/3 || lucky < compared/10 {
		t.Error("too few to show anything")
	}
}

// Both light nodes can go in one order, and only one of them in the other.
func TestTheOrderOfUnneededNodesIsSearched(t *testing.T) {
	t.Parallel()
	r := newSubject(t, t.TempDir(), `
nodes: [{name: pool, count: 3, zones: [a, b], cpu: 3, autoscale: {min: 1, max: 4}}, {name: odd, zone: d, cpu: 1}]
pods:
  - {name: big, replicas: 3, requests: {cpu: 1}, nodeSelector: {topology.kubernetes.io/zone: a}}
  - {name: small, replicas: 1, requests: {cpu: 500m}}
steps: [{wait: 12m}, {wait: 12m, expect: {pods: big}}]
`)
	all := r.unreduced(5000)
	if all == nil {
		t.Fatal("too many runs")
	}
	if why := r.disagreement(all, func(*keyer) {}); why != "" {
		t.Error(why)
	}
}

func TestASpoiltKeyIsNoticed(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*keyer){
		"without the names that nodes are selected by": func(k *keyer) { clear(k.symmetry.nodes.exact) },
		"without the patterns for nodes":               func(k *keyer) { k.symmetry.nodes.globs = nil },
		"without the names that pods are selected by":  func(k *keyer) { k.symmetry.pods = nameReader{all: k.symmetry.pods.all} },
		"without the zones that nodes are selected by": func(k *keyer) { clear(k.symmetry.zones.exact) },
		"without the names that Rego reads":            func(k *keyer) { k.symmetry.nodes.all, k.symmetry.pods.all = false, false },
		"without the nodes that pods are on":           func(k *keyer) { k.ignoresNodes = true },
		"without the pods on a node": func(k *keyer) {
			k.spoilNode = func(n *cluster.Node, _ digest) digest { return k.class(n.NodeSpec).digest }
		},
	} {
		t.Run(name, func(t *testing.T) {
			if found, compared, _ := firstDisagreement(t, spoil); found == "" {
				t.Errorf("a key %s agreed on all %d scenarios", name, compared)
			}
		})
	}
}
