package scheduler

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/zeebo/xxh3"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// churn changes a random cluster in every way that a scheduler has to follow.
type churn struct {
	*world
	*rand.Rand
	templates []*cluster.Template
	clones    []*cluster.State
	names     int
	// storage lets pods have claims.
	storage bool
	// placements, preemptions and refusals count the cycles that were compared.
	placements, preemptions, refusals int
}

func (c *churn) oneOf(options ...string) string { return options[c.IntN(len(options))] }

func (c *churn) app() string { return c.oneOf("a", "b", "c") }

// selected is an app, and at times a label that binding adds.
func (c *churn) selected() string { return c.app() + c.oneOf("", "", "", "", ", ZONE: x") }

func (c *churn) key() string { return c.oneOf("HOST", "ZONE", "rack", "serial") }

func (c *churn) randomNode(name string) {
	node := c.newNode(name, c.oneOf("x", "y", "z", "x", "y", "z", ""), c.oneOf("", "", "", "", "",
		"spec: {unschedulable: true}",
		"spec: {taints: [{key: t, effect: NoSchedule}]}",
		"spec: {taints: [{key: t, effect: PreferNoSchedule}]}",
		"status: {allocatable: {cpu: 8, example.com/gpu: 2}}",
		"status: {allocatable: {pods: 2}}",
		"status: {allocatable: {memory: 0, ephemeral-storage: 1Gi}}",
		fmt.Sprintf("status: {allocatable: {cpu: %dm, memory: %dMi}}", 3600+c.IntN(400), 14400+c.IntN(1900)),
		fmt.Sprintf("status: {images: [{names: ['app:latest'], sizeBytes: %d}]}", (4+c.IntN(6))*1e8),
	))
	if c.IntN(5) > 0 {
		node.Labels["rack"] = c.oneOf("r1", "r2", "r3", "r4", "")
	}
	if c.IntN(5) > 0 {
		node.Labels["serial"] = name
	}
	if c.IntN(60) == 0 {
		node.Labels[shorthand.Replace("HOST")] = "n1"
	}
	c.st.Nodes[c.putNode(node)].Failed = c.IntN(8) == 0
}

func (c *churn) randomTemplate() *cluster.Template {
	spec := "priority: " + c.oneOf("0", "0", "5", "10") + ", "
	for _, part := range []string{
		c.oneOf("", "", "", "tolerations: [{operator: Exists}]", "nodeSelector: {rack: r1}", "containers: [{name: c, ports: [{hostPort: 80}]}]"),
		c.oneOf("", spreadOver(c.key(), c.oneOf("DoNotSchedule", "ScheduleAnyway"), c.selected(), c.oneOf("", "nodeTaintsPolicy: Honor", "nodeAffinityPolicy: Ignore"))),
		c.oneOf("", "",
			required(c.oneOf("podAffinity", "podAntiAffinity", "podAntiAffinity"), c.key(), c.selected(), c.oneOf("", "namespaceSelector: {matchLabels: {team: x}}")),
			preferred(c.oneOf("podAffinity", "podAntiAffinity"), c.key(), c.selected(), 1+c.IntN(100)),
			"affinity: {nodeAffinity: {PREFERRED: [{weight: 7, preference: {matchExpressions: [{key: rack, operator: In, values: [r2]}]}}]}}",
		),
	} {
		if part != "" {
			spec += part + ", "
		}
	}
	if c.storage && c.IntN(2) == 0 {
		spec += "volumes: [" + c.randomVolumeSource() + ", " + c.oneOf("", "", c.randomVolumeSource()) + "]"
	}
	requests := c.oneOf("", "cpu: 500m, memory: 1Gi", "cpu: 1500m", "cpu: 2, memory: 6Gi", "cpu: 3", "cpu: 1, example.com/gpu: 1", "ephemeral-storage: 600Mi",
		fmt.Sprintf("cpu: %dm, memory: %dMi", c.IntN(900), c.IntN(3000)), fmt.Sprintf("cpu: %dm, memory: %dMi", c.IntN(200), c.IntN(5000)))
	return c.template(c.oneOf("", "", "", "other/")+c.app(), requests, spec)
}

func (c *churn) anyNode() cluster.NodeID {
	for {
		if id := c.IntN(len(c.st.Nodes)); !c.st.Nodes[id].Gone {
			return cluster.NodeID(id)
		}
	}
}

func (c *churn) disturb() {
	pod := cluster.NoPod
	if id := c.IntN(len(c.st.Pods) + 1); id < len(c.st.Pods) && c.st.Pods[id].Template != nil {
		pod = cluster.PodID(id)
	}
	switch roll := c.IntN(60); {
	case roll == 0:
		c.randomNode(fmt.Sprint("n", c.IntN(40)))
	case roll == 1 && c.st.NodeCount() > 2:
		c.st.RemoveNode(c.anyNode())
	case roll == 2:
		c.clones = append(c.clones, c.st.Clone())
	case roll == 3:
		i := c.IntN(len(c.clones))
		c.st, c.clones[i] = c.clones[i], c.st
	case roll == 4:
		c.object(cluster.Services, "default/s", "spec: {selector: {app: "+c.app()+"}}")
	case roll == 5:
		c.object(cluster.Namespaces, c.oneOf("default", "other"), "metadata: {labels: {team: "+c.oneOf("x", "z")+"}}")
	case roll == 6:
		c.object(cluster.DisruptionBudgets, "default/"+c.app(), fmt.Sprintf("spec: {minAvailable: %d, selector: {matchLabels: {app: %s}}}", c.IntN(12), c.app()))
	case roll == 7:
		c.templates[c.IntN(len(c.templates))] = c.randomTemplate()
	case roll < 12:
		c.st.Now += time.Second
	case roll > 45 && c.storage:
		c.changeStorage()
	case pod == cluster.NoPod:
	case roll < 14:
		c.st.SetTemplate(pod, c.templates[c.IntN(len(c.templates))])
	case roll < 24:
		c.st.DeletePod(pod, cluster.Deleted)
	case c.st.Pods[pod].Pending():
		c.cycle(pod)
	case roll < 30 && !c.st.Pods[pod].Terminating:
		c.st.SetReady(pod, !c.st.Pods[pod].Ready)
	}
}

// cycle holds the long-lived scheduler against a new one that visits every node, then applies the outcome.
func (c *churn) cycle(pod cluster.PodID) {
	plain := New(c.s.config)
	plain.groupFrom = math.MaxInt
	want := plain.Explain(c.st, pod)
	got := c.s.Schedule(c.st, pod, choice.First{})
	if !reflect.DeepEqual(got, want.Outcome) {
		c.Fatalf("%s goes to %s, but a plain scan says %s", c.st.Pods[pod].Name, c.describe(got), c.describe(want.Outcome))
	}
	var ties, plainTies everyPath
	plain.Schedule(c.st, pod, &plainTies)
	if first := c.s.Schedule(c.st, pod, &ties); !reflect.DeepEqual(first, got) {
		c.Fatalf("the first of each tie gives %s, but the canonical run %s", c.describe(first), c.describe(got))
	}
	if got.Nominated != cluster.NoNode && c.st.NodeCount() >= c.s.contestFrom {
		// A contest also offers nodes that only may tie.
		ties.nodes = slices.DeleteFunc(ties.nodes, func(node cluster.NodeID) bool { return !slices.Contains(plainTies.nodes, node) })
	}
	if !slices.Equal(ties.nodes, plainTies.nodes) {
		c.Fatalf("the tied nodes are %v, but a plain scan says %v", ties.nodes, plainTies.nodes)
	}
	if MaxBudgetLag(c.st) > 0 && !c.s.BudgetsMayLag(c.st) {
		c.Fatal("a budget lags, but the scheduler knows of no victim")
	}
	if message := c.s.Message(c.st, pod); message != want.Message {
		c.Fatalf("message:\n got %s\nwant %s", message, want.Message)
	}
	switch {
	case got.Node != cluster.NoNode:
		c.placements++
		if c.st.Pods[pod].Nominated == cluster.NoNode {
			c.checkBest(want, ties.nodes)
		}
		c.s.Bind(c.st, pod, got.Node, choice.First{})
	case got.Nominated != cluster.NoNode:
		c.preemptions++
		for _, victim := range got.Victims {
			c.st.DeletePod(victim, cluster.Preempted)
		}
		if c.st.Nominate(pod, got.Nominated); c.IntN(4) > 0 {
			c.s.Bind(c.st, pod, got.Nominated, choice.First{})
		}
	default:
		if c.refusals++; c.IntN(4) > 0 {
			c.st.RemovePod(pod, cluster.Deleted)
		}
	}
}

func (c *churn) checkBest(e Explanation, tied []cluster.NodeID) {
	var best []cluster.NodeID
	highest := int64(-1)
	for _, v := range e.Nodes {
		if v.Feasible && v.Total > highest {
			highest, best = v.Total, nil
		}
		if v.Feasible && v.Total == highest {
			best = append(best, v.Node)
		}
	}
	if best[0] != e.Node || len(best) > 1 && !slices.Equal(best, tied) {
		c.Fatalf("the best totals are on %v, but the pod goes to %v out of %v", best, e.Node, tied)
	}
}

// labelRule reads a node's rack, and some of each pod: its app, or whether it is ready.
type labelRule struct{ readsPods, readsStatus bool }

func (r *labelRule) Reads(path ...string) bool {
	return (r.readsPods || path[0] == InputPod) && (len(path) == 1 || r.readsStatus && path[1] == "status")
}

func (r *labelRule) ViewPod(_ string, pod *corev1.Pod) string {
	if r.readsStatus {
		return fmt.Sprint(pod.Status.Conditions)
	}
	return pod.Labels["app"]
}

func (*labelRule) ViewNode(node *corev1.Node) string { return node.Labels["rack"] }

func (*labelRule) Evaluate(pod, node string, pods []string) Answer {
	hash := xxh3.HashString(fmt.Sprint(pod, node, pods))
	if hash%7 == 0 {
		return Answer{Reasons: []string{"unlucky"}}
	}
	return Answer{Score: int64(hash % 5)}
}

func (c *churn) randomConfig() {
	scoring := func(strategy string) string {
		return "pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: " + strategy + "}}}]"
	}
	profile := c.oneOf("", "", "", "", scoring("MostAllocated"), scoring("MostAllocated"),
		scoring("LeastAllocated, resources: [{name: cpu, weight: 3}, {name: memory}]"),
		"plugins: {filter: {disabled: [{name: TaintToleration}, {name: NodeAffinity}]}}",
		"plugins: {filter: {disabled: [{name: NodeResourcesFit}]}}",
		"plugins: {multiPoint: {enabled: [{name: mine}]}}", "plugins: {multiPoint: {enabled: [{name: mine}]}}",
	)
	plugin := Plugin{&labelRule{readsPods: c.IntN(2) == 0}, &labelRule{readsPods: true, readsStatus: c.IntN(2) == 0}}
	c.configure(profile, map[string]Plugin{"mine": plugin})
	// The costs make the scheduler always group, change its mind, or always search its indexes.
	c.s.groupFrom, c.s.groupingCost = 0, []int{0, 20, 1 << 20, 1 << 20}[c.IntN(4)]
	if c.s.groupingCost > 0 {
		c.s.contestFrom = 16
	}
}

func (c *churn) start(nodes int) {
	c.randomConfig()
	if c.storage {
		c.randomStorage()
	}
	for i := range nodes {
		c.randomNode(fmt.Sprint("n", i))
	}
	for range 6 {
		c.templates = append(c.templates, c.randomTemplate())
	}
	c.clones = append(c.clones, c.st.Clone())
}

func (c *churn) newPod(t *cluster.Template, owner cluster.WorkloadID) cluster.Pod {
	c.names++
	return c.st.NewPod(fmt.Sprint("p", c.names), t, owner)
}

func TestFastPathsEqualAPlainScan(t *testing.T) {
	var placements, preemptions, refusals int
	for seed := range uint64(100) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			c := &churn{world: newWorld(t), Rand: rand.New(rand.NewPCG(seed, 0)), storage: seed%3 == 0}
			c.start(3 + c.IntN(25))
			for range 50 {
				template := c.templates[c.IntN(len(c.templates))]
				owner := c.owner(template, cluster.Kind(c.oneOf("Pod", "ReplicaSet", "ReplicaSet")))
				if c.IntN(8) == 0 {
					// This crowds out all active frameworks.
					c.s.frameworks.activate(&framework{}, 1)
					c.s.frameworks.last = nil
				}
				for state, n := c.st, c.IntN(12); n > 0 && c.st == state; n-- {
					pod := c.newPod(template, owner)
					if c.IntN(30) == 0 {
						pod.Pinned = c.anyNode()
					}
					c.cycle(c.st.AddPod(pod))
					c.disturb()
				}
			}
			placements, preemptions, refusals = placements+c.placements, preemptions+c.preemptions, refusals+c.refusals
		})
	}
	if !t.Failed() && min(placements, preemptions, refusals) < 500 {
		t.Errorf("too few of some outcome: %d placements, %d preemptions, %d refusals", placements, preemptions, refusals)
	}
}

// Distinct start times leave no tie, so trying every order of them shows what equal ones allow.
func TestPreemptionOffersExactlyWhatSomeOrderGives(t *testing.T) {
	withChoice := 0
	for seed := range uint64(120) {
		c := &churn{world: newWorld(t), Rand: rand.New(rand.NewPCG(seed, 1))}
		c.node("n0", "", "")
		c.node("n1", "", "")
		if c.IntN(3) > 0 {
			c.object(cluster.DisruptionBudgets, "default/a", fmt.Sprintf("spec: {minAvailable: %d, selector: {matchLabels: {app: a}}}", 1+c.IntN(3)))
		}
		var pods []cluster.PodID
		for i := range 6 {
			template := c.template(c.oneOf("a", "a", "b"), "cpu: "+c.oneOf("700m", "1", "1", "1500m"), "priority: "+c.oneOf("0", "0", "0", "1"))
			pods = append(pods, c.placed(fmt.Sprint("p", i), template, c.oneOf("n0", fmt.Sprint("n", i%2), fmt.Sprint("n", i%2))))
		}
		high := c.pending("high", c.template("high", "cpu: "+c.oneOf("1500m", "2", "3"), "priority: 9, "+c.oneOf("", "", required("podAntiAffinity", "HOST", "b", ""))))
		got := c.outcomes(high)

		possible := map[string]bool{}
		for orders := (pickEnumerator{}); ; {
			for rest := slices.Clone(pods); len(rest) > 0; {
				i := orders.pick(make([]*potentialVictim, len(rest)))
				c.st.Pods[rest[i]].Started = time.Duration(len(rest))
				rest = slices.Delete(rest, i, i+1)
			}
			for _, outcome := range c.outcomes(high) {
				possible[outcome] = true
			}
			if !orders.advance() {
				break
			}
		}
		if len(got) != len(possible) || slices.ContainsFunc(got, func(o string) bool { return !possible[o] }) {
			t.Errorf("seed %d: the chooser reaches %q, but the orders give %v", seed, got, possible)
		}
		if len(got) > 1 {
			withChoice++
		}
	}
	if withChoice < 20 {
		t.Errorf("only %d cases had a choice", withChoice)
	}
}

func TestAContestOffersWhatAScanOfEveryNodeDoes(t *testing.T) {
	withChoice := 0
	for seed := range uint64(300) {
		c := &churn{world: newWorld(t), Rand: rand.New(rand.NewPCG(seed, 2))}
		for i := range 4 {
			c.node(fmt.Sprint("n", i), "", c.oneOf("", "", "", "", "spec: {unschedulable: true}"))
		}
		if c.IntN(2) == 0 {
			c.object(cluster.DisruptionBudgets, "default/a", fmt.Sprintf("spec: {minAvailable: %d, selector: {matchLabels: {app: a}}}", 3+c.IntN(6)))
		}
		for i := range 12 {
			template := c.template(c.oneOf("a", "a", "b"), "cpu: "+c.oneOf("700m", "1", "1", "1500m"), "priority: "+c.oneOf("0", "0", "0", "1"))
			c.placed(fmt.Sprint("p", i), template, fmt.Sprint("n", i%4))
		}
		high := c.pending("high", c.template("high", "cpu: "+c.oneOf("1500m", "2", "3"), "priority: 9, "+c.oneOf("", "", required("podAntiAffinity", "HOST", "b", ""))))
		want, canonical := c.outcomes(high), c.s.Schedule(c.st, high, choice.First{})

		c.s = New(c.s.config)
		c.s.groupFrom, c.s.contestFrom, c.s.groupingCost = 0, 0, []int{0, 1 << 20}[c.IntN(2)]
		if got := c.outcomes(high); !slices.Equal(got, want) {
			t.Errorf("seed %d: a contest reaches %q, but a scan %q", seed, got, want)
		}
		if first := c.s.Schedule(c.st, high, &everyPath{}); !reflect.DeepEqual(first, canonical) {
			t.Errorf("seed %d: the first of each tie gives %s, but the canonical run %s", seed, c.describe(first), c.describe(canonical))
		}
		if len(want) > 1 && canonical.Nominated != cluster.NoNode {
			withChoice++
		}
	}
	if withChoice < 100 {
		t.Errorf("only %d cases had a choice", withChoice)
	}
}
