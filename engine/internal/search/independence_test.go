package search

import (
	"cmp"
	"flag"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/testing/scenariotest"
)

var poolScenarios = flag.Uint64("pool-scenarios", 400, "how many random scenarios the test of independence makes")

func verdictsOf(all map[outcome]bool) map[outcome]bool {
	verdicts := map[outcome]bool{}
	for o := range all {
		verdicts[outcome{step: o.step, holds: o.holds}] = true
	}
	return verdicts
}

// narrowedVerdicts is those that a search sees which skips the independent ties.
func (r subject) narrowedVerdicts(in *Independence, races bool) map[outcome]bool {
	r.independence, r.races = in, races
	seen := map[outcome]bool{}
	if !r.search(func(*keyer) {}, func(o outcome) bool {
		seen[o] = true
		return false
	}).Exhaustive {
		r.t.Error("the search did not finish")
	}
	return verdictsOf(seen)
}

// flaw is a way to spoil the proof. The zero flaw spoils nothing.
type flaw struct {
	overlooked link
	// misleads changes what the expectations are told of a workload, and misreads what they answer.
	misleads func(*choice.Varying)
	misreads map[choice.Reading]choice.Reading
}

type flawedInsight struct {
	Insight
	flaw
}

func (in flawedInsight) Reads(w *sim.World, v *choice.Varying) choice.Reading {
	if in.misleads != nil {
		in.misleads(v)
	}
	reading := in.Insight.Reads(w, v)
	return cmp.Or(in.misreads[reading], reading)
}

// separated goes on through runs that break, so that both verdicts can be seen.
func (r subject) separated(f flaw) Proof {
	p := &prover{
		explorer: newExplorer(r.t.Context(), r.start(), func(*sim.World) bool { return false }, Options{}),
		insight:  flawedInsight{r.plan, f}, limit: unbounded, overlookedLink: f.overlooked,
	}
	return p.prove(true)
}

// firstLostVerdict counts, by what was shown of them, the scenarios that it has held to the unreduced search.
// With a flaw, it tries only those whose proof the flaw changes.
func firstLostVerdict(t *testing.T, scenarios uint64, f *flaw) (found string, compared map[string]int) {
	folder, compared := t.TempDir(), map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+scenarios && found == ""; seed++ {
		text := scenariotest.Pools(seed)
		r := newSubject(t, folder, text)
		proof := r.separated(flaw{})
		if f != nil {
			sound := proof
			if proof = r.separated(*f); reflect.DeepEqual(proof, sound) {
				continue
			}
		}
		agrees := func(what string, all, narrowed map[outcome]bool) {
			if compared[what]++; !maps.Equal(verdictsOf(all), narrowed) {
				found = fmt.Sprintf("seed %d, %s: the verdicts are %v, and not %v\n%s", seed, what, verdictsOf(all), narrowed, text)
			}
		}
		if proof.Ties || proof.InTies != nil {
			switch all := r.unreduced(2 * *maxRuns); {
			case all == nil:
			case proof.Ties:
				agrees("no tie matters", all, r.canonicalVerdicts())
			default:
				agrees("some ties matter", all, r.narrowedVerdicts(proof.InTies, false))
			}
		}
		if (proof.Races || proof.InRaces != nil) && (f != nil || seed%2 == 0) {
			switch all := r.unreducedRaces(*maxStates); {
			case all == nil:
			case proof.Races:
				agrees("no race matters", all, r.canonicalVerdicts())
			default:
				agrees("races matter", all, r.narrowedVerdicts(proof.InRaces, true))
			}
		}
	}
	return found, compared
}

// domainOdometer takes every domain in turn, and the first option of any tie.
type domainOdometer struct {
	choice.First
	odometer odometer
}

func (o *domainOdometer) Node(st *cluster.State, tie choice.Tie, tied []cluster.NodeID) cluster.NodeID {
	if tie.Kind == choice.Domain {
		return o.odometer.Node(st, tie, tied)
	}
	return o.First.Node(st, tie, tied)
}

func (*domainOdometer) Canonical() bool { return false }

// canonicalVerdicts is those of the canonical run, with each node that an `any` could pick.
func (r subject) canonicalVerdicts() map[outcome]bool {
	seen := map[outcome]bool{}
	for ch, more := (&domainOdometer{}), true; more; more = ch.odometer.turn() {
		for w := r.start(); w.RunStep(ch); {
			seen[r.outcome(w)] = true
		}
	}
	return verdictsOf(seen)
}

func TestSkippingIndependentTiesLosesNoVerdict(t *testing.T) {
	t.Parallel()
	found, compared := firstLostVerdict(t, *poolScenarios, nil)
	if found != "" {
		t.Fatal(found)
	}
	t.Log(compared)
	for _, what := range []string{"no tie matters", "some ties matter", "races matter"} {
		if uint64(compared[what]) < *poolScenarios/30 {
			t.Errorf("too few in which %s to show anything", what)
		}
	}
}

func TestAFlawedIndependenceIsNoticed(t *testing.T) {
	t.Parallel()
	for name, f := range map[string]flaw{
		"no node is shared":     {overlooked: byNode},
		"no selector is shared": {overlooked: bySelector},
		"replicas keep apart":   {misleads: func(v *choice.Varying) { v.Apart = func(string) bool { return true } }},
		"no pod is evicted":     {misleads: func(v *choice.Varying) { v.Evicts = false }},
		"no pod strays": {misleads: func(v *choice.Varying) {
			v.Nodes = func(*cluster.Pod) iter.Seq[cluster.NodeID] { return slices.Values([]cluster.NodeID{}) }
		}},
		"no pod moves":            {misleads: func(v *choice.Varying) { v.Stays = func(*cluster.Pod) bool { return true } }},
		"no one reads the order":  {misreads: map[choice.Reading]choice.Reading{choice.ReadsOrder: choice.ReadsCounts}},
		"no one reads placements": {misreads: map[choice.Reading]choice.Reading{choice.ReadsPlacement: choice.ReadsOrder}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			found, compared := firstLostVerdict(t, 10**poolScenarios, &f)
			if t.Log(compared); found == "" {
				t.Error("no verdict was lost")
			}
		})
	}
}

const twoPools = `
nodes:
  - {name: left, count: 2, zones: [a, b], labels: {pool: left}, taints: 'k=v:NoSchedule'}
  - {name: right, count: 2, zones: [a, b], labels: {pool: right}}
`

// In each scenario web has no tie of its own, and goes where another workload's tie sends it.
func TestIndependenceThatOverlooksALinkIsNoticed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		link     link
		scenario string
	}{
		"a node": {byNode, `
pods: [{name: db, requests: {cpu: 1}, nodeSelector: {pool: right}}, {name: web, requests: {cpu: 1}, nodeSelector: {pool: right}}]
expect: {pods: web, onlyOn: right-1}`},
		"a preference": {bySelector, `
pods:
  - {name: db, LEFT}
  - {name: web, nodeSelector: {pool: right}, affinity: {podAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, podAffinityTerm: {labelSelector: {matchLabels: {app: db}}, topologyKey: ZONE}}]}}}
expect: {pods: web, onlyOn: right-0}`},
		"a Service": {bySelector, `
manifests: {apiVersion: v1, kind: Service, metadata: {name: all}, spec: {selector: {tier: all}, ports: [{port: 80}]}}
pods: [{name: db, labels: {tier: all}, LEFT}, {name: web, labels: {tier: all}}]
expect: {pods: web, onlyOn: right-1}`},
		"a Service that a later step deletes": {bySelector, `
manifests: {apiVersion: v1, kind: Service, metadata: {name: all}, spec: {selector: {tier: all}, ports: [{port: 80}]}}
pods: [{name: db, labels: {tier: all}, LEFT}, {name: web, labels: {tier: all}}]
expect: {pods: web, onlyOn: right-1}
steps: {delete: service/all}`},
		"a claim": {byClaim, `
manifests:
  - {CLASS, provisioner: disk.example.com}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: disk, accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}}
pods: [{name: db, LEFT, MOUNT}, {name: web, nodeSelector: {pool: right}, MOUNT}]
expect: {pods: web, onlyOn: right-0}`},
	} {
		t.Run(name, func(t *testing.T) {
			r := newSubject(t, t.TempDir(), expand(twoPools+c.scenario))
			all := verdictsOf(r.unreduced(*maxRuns))
			if spoilt := r.separated(flaw{overlooked: c.link}); spoilt.InTies == nil || maps.Equal(all, r.narrowedVerdicts(spoilt.InTies, false)) {
				t.Errorf("overlooking it loses no verdict: %+v", spoilt)
			}
			if proof := r.separated(flaw{}); proof.Ties || !maps.Equal(all, r.narrowedVerdicts(proof.InTies, false)) {
				t.Errorf("a verdict is lost: %+v", proof)
			}
		})
	}
}

// unlikeCrowd has more tie-breaks than any search could try.
func unlikeCrowd() string {
	text := "nodes:\n  - {name: own, count: 4, zones: [a, b], labels: {pool: own}, taints: 'own=yes:NoSchedule'}\n"
	for i := range 30 {
		text += fmt.Sprintf("  - {name: n%d, cpu: 64, labels: {rack: r%[1]d}}\n", i)
	}
	text += "pods:\n"
	for i := range 20 {
		text += fmt.Sprintf("  - {name: w%d, replicas: 2, requests: {cpu: 10m}}\n", i)
	}
	return text
}

func TestIndependentPartsAreNotMultiplied(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		races    bool
		scenario string
	}{
		"a pool of its own": {false, `
  - {name: web, replicas: 2, nodeSelector: {pool: own}, tolerations: [{key: own, operator: Exists}]}
expect: {pods: web, spread: {over: zone, maxSkew: 1}}`},
		"the order of a rollout": {true, `
  - {name: web, replicas: 4}
steps: {restart: web, expect: {pods: web, maxRunning: 5}}`},
	} {
		t.Run(name, func(t *testing.T) {
			r := newSubject(t, t.TempDir(), unlikeCrowd()+c.scenario)
			proof := Prove(t.Context(), r.start(), r.breaks, r.plan, Options{Races: true})
			options := Options{Races: c.races, Budget: 5000}
			if Explore(t.Context(), r.start(), r.breaks, options).Exhaustive {
				t.Error("the search needs no help")
			}
			if options.Independence = proof.InRaces; !Explore(t.Context(), r.start(), r.breaks, options).Exhaustive {
				t.Errorf("not proved: %+v", proof)
			}
		})
	}
}
