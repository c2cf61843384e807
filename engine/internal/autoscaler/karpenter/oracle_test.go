package karpenter

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/instancetype"
)

var (
	oraclePath = flag.String("oracle", "", "the program built from engine/oracle/karpenter; without it, recorded answers are replayed")
	wanted     = flag.Int("decisions", 5000, "how many decisions to compare with the oracle")
	firstSeed  = flag.Uint64("seed", 0, "the first random cluster for the oracle")
	mostTried  = flag.Int("runs", 50000, "how many of our runs to try before a decision counts as a disagreement")
	update     = flag.Bool("update", false, "record the oracle's answers again")
)

const (
	recordedFile     = "testdata/answers.json.gz"
	recordedClusters = 400
)

// decisions has provisioning last, since that nominates nodes.
var decisions = []string{"empty", "drift", "multi", "single", "provision"}

// decision is the oracle's answer, in the form that it gives.
type decision struct {
	Claims  []decidedClaim      `json:",omitempty"`
	Placed  map[string][]string `json:",omitempty"`
	Failed  []string            `json:",omitempty"`
	Removed []string            `json:",omitempty"`
	Took    time.Duration       `json:",omitempty"`
}

type decidedClaim struct {
	Pool                   string
	Pods, Types, Offerings []string
}

// String leaves out the order of claims, and which pods a replacement is for.
func (d decision) String() string {
	var claims []string
	for _, c := range d.Claims {
		if d.Removed != nil {
			c.Pods = nil
		}
		claims = append(claims, fmt.Sprintf("%+v", c))
	}
	slices.Sort(claims)
	return fmt.Sprintf("removed %v, placed %v, failed %v, claims %s", d.Removed, d.Placed, d.Failed, strings.Join(claims, "\n    "))
}

func (v *view) names(pods []*pod) (names []string) {
	for _, p := range pods {
		names = append(names, v.st.Pods[p.id].Name)
	}
	slices.Sort(names)
	return names
}

func (v *view) describeClaims(claims []*claim) (described []decidedClaim) {
	for _, c := range claims {
		types, offerings := map[string]bool{}, map[string]bool{}
		for _, t := range c.types {
			types[t.Name] = true
			for _, o := range filter(t.offerings, placementOf(c.requirements).allows) {
				offerings[o.zone+"/"+o.capacityType] = true
			}
		}
		described = append(described, decidedClaim{c.pool.name, v.names(c.pods), slices.Sorted(maps.Keys(types)), slices.Sorted(maps.Keys(offerings))})
	}
	return described
}

func (v *view) describeResult(r result) decision {
	d := decision{Claims: v.describeClaims(r.claims), Placed: map[string][]string{}}
	for _, n := range r.nodes {
		if len(n.pods) > 0 {
			d.Placed[n.spec.Name] = v.names(n.pods)
		}
	}
	for _, f := range r.failed {
		d.Failed = append(d.Failed, v.st.Pods[f.id].Name)
	}
	slices.Sort(d.Failed)
	return d
}

// decider makes one of the decisions. It is trivial if there is no pod or node to decide about.
func decider(v *view, name string) (decide func(choice.Chooser) decision, trivial bool) {
	if name == "provision" {
		return func(ch choice.Chooser) decision { return v.describeResult(v.schedule(v.waiting, v.active, false, ch)) }, len(v.waiting) == 0
	}
	d := newDisruption(v, &odometer{})
	method, candidates := d.singleNode, len(consolidatable(d.all, false))
	switch name {
	case "empty":
		method, candidates = d.emptiness, len(consolidatable(d.all, true))
	case "drift":
		method, candidates = d.drift, len(filter(d.all, (*candidate).mayDrift))
	case "multi":
		method, candidates = d.multiNode, candidates-1
	}
	return func(ch choice.Chooser) (made decision) {
		if cmd := method(ch); cmd.acts() {
			made = decision{Removed: namesOf(cmd.candidates), Claims: v.describeClaims(cmd.replacements)}
		}
		return made
	}, candidates <= 0
}

// dice is a Chooser that picks at random. It mostly keeps to one order of the names, as a small Go map does.
type dice struct {
	choice.First
	random *rand.Rand
	order  uint64
}

func (dice) Canonical() bool { return false }

func (d dice) Option(_ choice.Tie, names []string) (first int) {
	if d.random.IntN(3) == 0 {
		return d.random.IntN(len(names))
	}
	for i, name := range names {
		if xxh3.HashStringSeed(name, d.order) < xxh3.HashStringSeed(names[first], d.order) {
			first = i
		}
	}
	return first
}

func (d dice) Node(st *cluster.State, _ choice.Tie, tied []cluster.NodeID) cluster.NodeID {
	st.SortNodes(tied)
	return tied[d.random.IntN(len(tied))]
}

// comparison counts the decisions that are not trivial.
type comparison struct {
	// fault, if set, spoils the view.
	fault func(*view)
	// outcomes counts them by what Karpenter did, and byChance those that needed other picks than the canonical ones.
	outcomes        map[string]int
	total, byChance int
	disagreements   []string
}

func (c *comparison) compare(seed uint64, f *fixture, answers map[string]decision) {
	for _, name := range decisions {
		v := f.loop.view()
		if v.oneRun = true; c.fault != nil {
			c.fault(v)
		}
		decide, trivial := decider(v, name)
		theirs, o, runs := answers[name], &odometer{}, 1
		var ch choice.Chooser = o
		canonical := decide(ch).String()
		for ours := canonical; ours != theirs.String(); runs++ {
			// Counting reaches only the last picks of a long sequence, so dice take over.
			if runs >= mostRuns {
				ch = dice{random: rand.New(rand.NewPCG(seed, uint64(runs))), order: uint64(runs)}
			}
			if runs < mostRuns && !o.next() || runs >= *mostTried {
				c.disagreements = append(c.disagreements, fmt.Sprintf("seed %d, %s: Karpenter has\n  %s\nand none of %d runs does; the first has\n  %s", seed, name, theirs, runs, canonical))
				break
			}
			ours = decide(ch).String()
		}
		if trivial {
			continue
		}
		if c.total++; runs > 1 {
			c.byChance++
		}
		if c.outcomes == nil {
			c.outcomes = map[string]int{}
		}
		for outcome, happened := range map[string]bool{"launches": theirs.Claims != nil, "places": len(theirs.Placed) > 0, "fails": theirs.Failed != nil, "removes": theirs.Removed != nil} {
			if happened {
				c.outcomes[name+" "+outcome]++
			}
		}
	}
}

func (c *comparison) report(t *testing.T) {
	t.Helper()
	t.Logf("%d decisions, %d of them by chance, %d disagreements: %v", c.total, c.byChance, len(c.disagreements), c.outcomes)
	for _, text := range c.disagreements[:min(len(c.disagreements), 8)] {
		t.Error(text)
	}
	for _, outcome := range []string{"provision launches", "provision places", "provision fails", "empty removes", "drift launches", "multi removes", "multi launches", "single removes", "single launches"} {
		if c.outcomes[outcome] == 0 {
			t.Errorf("never seen: %s", outcome)
		}
	}
}

// startOracle gives a function that asks the real Karpenter.
func startOracle(t testing.TB) func(question []byte) map[string]decision {
	if *oraclePath == "" {
		t.Skip("needs -oracle; see `task oracle-karpenter`")
	}
	cmd := exec.CommandContext(t.Context(), *oraclePath)
	cmd.Stderr = os.Stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	// The context ends it.
	t.Cleanup(func() { _ = cmd.Wait() })
	answers := json.NewDecoder(out)
	return func(question []byte) (answer map[string]decision) {
		if _, err := in.Write(question); err != nil {
			t.Fatal(err)
		}
		if err := answers.Decode(&answer); err != nil {
			t.Fatal(err)
		}
		return answer
	}
}

func TestKarpenterAgrees(t *testing.T) {
	ask := startOracle(t)
	var c comparison
	for seed := *firstSeed; c.total < *wanted && len(c.disagreements) < 8; seed++ {
		f := randomCluster(seed)
		c.compare(seed, f, ask(f.question(decisions...)))
		if seed%200 == 0 {
			t.Logf("seed %d: %d decisions, %d disagreements", seed, c.total, len(c.disagreements))
		}
	}
	c.report(t)
}

// recorded is Karpenter's answers about one random cluster, and a hash of that cluster.
type recorded struct {
	Question uint64
	Answers  map[string]decision
}

func record(t *testing.T) {
	ask := startOracle(t)
	var all []recorded
	for seed := range uint64(recordedClusters) {
		question := randomCluster(seed).question(decisions...)
		all = append(all, recorded{xxh3.Hash(question), ask(question)})
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(w).Encode(all), w.Close(), os.WriteFile(recordedFile, packed.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func readRecorded(t *testing.T) (all []recorded) {
	packed, err := os.ReadFile(recordedFile)
	if err != nil {
		t.Fatal(err)
	}
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	if err := json.NewDecoder(r).Decode(&all); err != nil {
		t.Fatal(err)
	}
	return all
}

func TestRecordedAnswers(t *testing.T) {
	if *update {
		record(t)
	}
	var c comparison
	for seed, r := range readRecorded(t) {
		f := randomCluster(uint64(seed))
		if xxh3.Hash(f.question(decisions...)) != r.Question {
			t.Fatalf("the cluster of seed %d is not the recorded one; run `task oracle-karpenter -- -run Recorded -update`", seed)
		}
		c.compare(uint64(seed), f, r.Answers)
	}
	c.report(t)
}

func TestADeliberateFaultIsFound(t *testing.T) {
	eachPool := func(spoil func(*pool)) func(*view) {
		return func(v *view) {
			for _, p := range v.config.pools {
				spoil(p)
			}
		}
	}
	all := readRecorded(t)
	for name, fault := range map[string]func(*view){
		"pools in the other order": func(v *view) { slices.Reverse(v.config.pools) },
		"no limits":                eachPool(func(p *pool) { p.limits = nil }),
		"no budgets":               eachPool(func(p *pool) { p.budgets = nil }),
		"Balanced is not weighed":  eachPool(func(p *pool) { p.policy = strings.Replace(p.policy, balanced, whenUnderutilized, 1) }),
		"DaemonSets take no room":  func(v *view) { v.overheads = v.config.overheadsOf(nil) },
		"nodes in the other order": func(v *view) { slices.Reverse(v.active) },
	} {
		c := comparison{fault: fault}
		for seed := 0; seed < len(all) && c.disagreements == nil; seed++ {
			c.compare(uint64(seed), randomCluster(uint64(seed)), all[seed].Answers)
		}
		if c.disagreements == nil {
			t.Errorf("%s: no recorded answer shows it", name)
		}
	}
}

// manyPending has 5,000 pending pods of 500 workloads, and the built-in types.
func manyPending() *fixture {
	f, random := newFixture(), rand.New(rand.NewPCG(1, 2))
	for _, t := range instancetype.AWS() {
		offered := *t
		offered.Zones = []string{"a", "b", "c"}
		f.types = append(f.types, &offered)
	}
	f.addPool("general", "template: {spec: {"+testClass+", requirements: [{key: "+instancetype.AWSPrefix+"category, operator: In, values: [c, m, r]}, "+
		"{key: "+instancetype.AWSPrefix+"cpu, operator: Lt, values: ['65']}]}}")
	f.addWorkload(cluster.DaemonSet, "default", "agent", "", "containers: [{name: main, resources: {requests: {cpu: 100m, memory: 200Mi}}}]")
	for i := range 500 {
		name := fmt.Sprintf("app%03d", i)
		selector := "labelSelector: {matchLabels: {app: " + name + "}}"
		constraint := []string{
			"", "nodeSelector: {kubernetes.io/arch: amd64}",
			"topologySpreadConstraints: [{topologyKey: " + zoneKey + ", maxSkew: 1, whenUnsatisfiable: DoNotSchedule, " + selector + "}]",
			"topologySpreadConstraints: [{topologyKey: kubernetes.io/hostname, maxSkew: 2, whenUnsatisfiable: ScheduleAnyway, " + selector + "}]",
			"affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, " + selector + "}]}}",
		}[i%5]
		w := f.addWorkload(cluster.ReplicaSet, fmt.Sprintf("team%02d", i/10), name, "labels: {app: "+name+"}",
			fmt.Sprintf("containers: [{name: main, resources: {requests: {cpu: %dm, memory: %dMi}}}], %s", 100*(1+random.IntN(20)), 128*(1+random.IntN(32)), constraint))
		for range 10 {
			f.addPod(w, cluster.NoNode, time.Minute)
		}
	}
	return f
}

// BenchmarkProvisioning times all of ours from cold caches, and only Solve of Karpenter's.
func BenchmarkProvisioning(b *testing.B) {
	f := manyPending()
	report := func(b *testing.B, claims, failed int) {
		if b.ReportMetric(float64(claims), "claims"); failed > 0 {
			b.Fatalf("%d pods have no place", failed)
		}
	}
	b.Run("sched-test", func(b *testing.B) {
		for b.Loop() {
			v := New(f).view()
			r := v.schedule(v.waiting, v.active, false, choice.First{})
			report(b, len(r.claims), len(r.failed))
		}
	})
	b.Run("karpenter", func(b *testing.B) {
		ask, question := startOracle(b), f.question("time")
		for b.Loop() {
			d := ask(question)["time"]
			report(b, len(d.Claims), len(d.Failed))
			b.ReportMetric(float64(d.Took), "ns/op")
		}
	})
}
