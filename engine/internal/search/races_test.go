package search

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/testing/scenariotest"
)

var (
	raceScenarios = flag.Uint64("race-scenarios", 150, "how many random scenarios the soundness test of races makes")
	maxStates     = flag.Int("states", 2000, "the most states that the unreduced search of races visits in one scenario")
)

var raceSize = scenariotest.Size{Nodes: 3, Workloads: 2, Replicas: 2, Steps: 2, Races: true}

// racingOdometer takes every move in turn too.
type racingOdometer struct{ odometer }

func (o *racingOdometer) Move(_ *sim.World, moves []sim.Move) int { return o.pick(len(moves)) }

// fingerprint is a state with all its names. It shares nothing with the keyer.
func fingerprint(w *sim.World) string {
	st := w.State
	var parts []string
	for _, p := range st.AllPods() {
		parts = append(parts, fmt.Sprint(p.Name, p.Template.ID, p.Owner, p.Node, p.Nominated, p.Pinned, p.Revision,
			p.Ready, p.Terminating, p.Preempted, p.Listed, p.Created, p.Started, p.ReadySince, p.EvictAt, p.Due))
	}
	slices.Sort(parts)
	for pod, list := range w.Queue() {
		parts = append(parts, fmt.Sprint(st.Pods[pod].Name, list))
	}
	for _, n := range st.AllNodes() {
		parts = append(parts, fmt.Sprint(n.Name, n.Object.Labels, len(n.Object.Spec.Taints), n.Failed, n.FailedAt, n.Upgrade, n.UnneededSince))
	}
	for id, workload := range st.AllWorkloads() {
		status := workload.Status
		if status.Current != nil {
			parts = append(parts, fmt.Sprint(status.Current.Revision))
		}
		status.Current = nil
		parts = append(parts, fmt.Sprint(id, workload.Name, workload.Replicas, workload.Refusal, status))
	}
	for _, o := range slices.Concat(st.Objects(cluster.Claims), st.Objects(cluster.Volumes)) {
		content, _ := o.Typed.(interface{ Marshal() ([]byte, error) }).Marshal()
		parts = append(parts, string(content))
	}
	return strings.Join(append(parts, w.Picked...), "\n") + string(w.AppendKey(nil, true))
}

// unreducedRaces makes every transition in every state. It gives nil if there are too many states,
// or a run ends in an error.
func (r subject) unreducedRaces(maxStates int) map[outcome]bool {
	outcomes, seen := map[outcome]bool{}, map[string]bool{}
	for open := []*sim.World{r.start()}; len(open) > 0; {
		from := open[len(open)-1]
		open = open[:len(open)-1]
		for ch, more := (&racingOdometer{}), true; more; more = ch.turn() {
			w := from.Clone()
			settled := w.Advance(ch)
			if w.Broken() || len(seen) > maxStates {
				return nil
			}
			if key := fingerprint(w); !seen[key] {
				if seen[key] = true; settled {
					outcomes[r.outcome(w)] = true
				}
				if !w.Over() {
					open = append(open, w)
				}
			}
		}
	}
	return outcomes
}

func (r subject) raceDisagreement(all map[outcome]bool, spoil func(*outlook)) string {
	r.races = true
	r.spoilOutlook = spoil
	return r.disagreement(all, func(*keyer) {})
}

func TestReducedRacesAgreeWithUnreduced(t *testing.T) {
	t.Parallel()
	folder := scenariotest.Folder(t)
	compared, racy := 0, 0
	for seed := range *raceScenarios {
		text := scenariotest.Random(*firstSeed+seed, raceSize)
		r := newSubject(t, folder, text)
		all := r.unreducedRaces(*maxStates)
		if all == nil {
			continue
		}
		if compared++; !maps.Equal(all, r.unreduced(*maxRuns)) {
			racy++
		}
		if why := r.raceDisagreement(all, nil); why != "" {
			t.Fatalf("seed %d: %s\n%s", *firstSeed+seed, why, text)
		}
	}
	t.Logf("compared %d scenarios; in %d the races add outcomes", compared, racy)
	if uint64(compared) < *raceScenarios/2 || racy < compared/20 {
		t.Error("too few to show anything")
	}
}

// Each scenario has an outcome that is lost if the reduction overlooks one thing.
func TestASpoiltReductionIsNoticed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		spoil    func(*outlook)
		scenario string
	}{
		"a watcher counts running pods": {func(o *outlook) { o.deletes = false }, `
nodes: {name: pool, count: 2, cpu: 1}
pods: {name: web, replicas: 2, requests: {cpu: 1}}
steps: {replace: pool, expect: {pods: web, minRunning: 1}}`},
		"a pending pod sees a terminating one": {func(o *outlook) { o.pending = 0 }, `
nodes: [{name: large, cpu: 3}, {name: small, cpu: 2}]
pods: {name: web, replicas: 1, requests: {cpu: 2}}
steps: {delete: pod/web-0, expect: {pods: web, onlyOn: large}}`},
		"anti-affinity sees a cordoned node": {func(o *outlook) { o.seesCordoned = false }, `
nodes: {name: old, zone: a}
pods:
  - {name: db}
  - name: web
    replicas: 1
    requests: {cpu: 1}
    affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, podAffinityTerm: {topologyKey: topology.kubernetes.io/zone, labelSelector: {matchLabels: {app: db}}}}]}}
steps: [{nodes: [{name: near, zone: a}, {name: far, zone: b, cpu: 1}]}, {drain: old, expect: {pods: web, onlyOn: far}}]`},
		"other pods compete with a DaemonSet's": {func(o *outlook) { o.pinned, o.deletes = o.pending, false }, `
arrival: together
nodes: [{name: a, cpu: 1}, {name: b, cpu: 1}]
pods:
  - {name: agent, kind: DaemonSet, requests: {cpu: 1}}
  - {name: web, requests: {cpu: 1}}`},
		"a quota is shared": {func(o *outlook) { o.quotas = false }, `
arrival: together
nodes: {name: node}
manifests: {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota}, spec: {hard: {pods: 1}}}
pods: [{name: api, replicas: 1}, {name: web, replicas: 1}]`},
	} {
		t.Run(name, func(t *testing.T) {
			r := newSubject(t, t.TempDir(), c.scenario)
			all := r.unreducedRaces(200_000)
			if all == nil {
				t.Fatal("too many states")
			}
			if why := r.raceDisagreement(maps.Clone(all), nil); why != "" {
				t.Error(why)
			}
			if r.raceDisagreement(all, c.spoil) == "" {
				t.Error("the spoilt reduction agrees")
			}
		})
	}
}
