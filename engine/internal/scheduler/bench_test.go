package scheduler

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

func (w *world) pool(name string, count int, fields string) {
	like := w.newNode(name, "", fields)
	for i := range count {
		node := like.DeepCopy()
		node.Name = name + "-" + strconv.Itoa(i)
		node.Labels[shorthand.Replace("HOST")], node.Labels[shorthand.Replace("ZONE")] = node.Name, "abc"[i%3:i%3+1]
		w.putNode(node)
	}
}

// deploy places replicas of a template, preempting where it must.
func (w *world) deploy(t *cluster.Template, replicas int) {
	owner := w.owner(t, cluster.ReplicaSet)
	for i := range replicas {
		pod := w.st.AddPod(w.st.NewPod(t.Labels["app"]+"-"+strconv.Itoa(i), t, owner))
		o := w.s.Schedule(w.st, pod, choice.First{})
		if o.Nominated != cluster.NoNode {
			for _, victim := range o.Victims {
				w.st.DeletePod(victim, cluster.Preempted)
			}
			w.st.Nominate(pod, o.Nominated)
			o = w.s.Schedule(w.st, pod, choice.First{})
		}
		if o.Node == cluster.NoNode {
			w.Fatal(w.s.Message(w.st, pod))
		}
		w.s.Bind(w.st, pod, o.Node, choice.First{})
	}
}

type deployment struct {
	template *cluster.Template
	replicas int
}

func (w *world) measure(b *testing.B, deployments ...deployment) {
	start, pods := w.st, 0
	for b.Loop() {
		w.st, w.s = start.Clone(), New(w.s.config)
		for _, d := range deployments {
			w.deploy(d.template, d.replicas)
			pods += d.replicas
		}
	}
	b.ReportMetric(float64(pods)/b.Elapsed().Seconds(), "pods/s")
}

func BenchmarkAlikeNodes(b *testing.B) {
	for _, c := range []struct {
		name, spec string
		replicas   int
	}{
		{"basic", "", 10000},
		{"spread", spreadOver("ZONE", "DoNotSchedule", "web", ""), 10000},
		{"anti-affinity", required("podAntiAffinity", "HOST", "web", ""), 4000},
	} {
		b.Run(c.name, func(b *testing.B) {
			w := newWorld(b)
			w.pool("node", 5000, "status: {allocatable: {memory: 32Gi}}")
			w.measure(b, deployment{w.template("web", "cpu: 100m, memory: 500Mi", c.spec), c.replicas})
		})
	}
}

func BenchmarkPreemption(b *testing.B) {
	w := newWorld(b)
	w.pool("node", 5000, "")
	w.deploy(w.template("low", "cpu: 900m", ""), 20000)
	w.measure(b, deployment{w.template("high", "cpu: 3", "priority: 10"), 2000})
}

func BenchmarkUnlikeNodes(b *testing.B) {
	for _, nodes := range []int{500, 5000} {
		b.Run(strconv.Itoa(nodes), func(b *testing.B) {
			c := churn{world: newWorld(b), Rand: rand.New(rand.NewPCG(1, 2))}
			for i := range 20 {
				c.pool(fmt.Sprint("pool", i), nodes/20, fmt.Sprintf("metadata: {labels: {tier: t%d}}, status: {allocatable: {cpu: %s, memory: %s}}", i%2, c.oneOf("16", "32", "64"), c.oneOf("64Gi", "128Gi")))
			}
			var deployments []deployment
			for i := range nodes {
				app := fmt.Sprint("app", i)
				spec := c.oneOf("", "", spreadOver("ZONE", "DoNotSchedule", app, ""), spreadOver("HOST", "ScheduleAnyway", app, ""), required("podAntiAffinity", "HOST", app, ""), "nodeSelector: {tier: t1}")
				requests := fmt.Sprintf("cpu: %dm, memory: %dMi", 50+10*c.IntN(56), 64+c.IntN(1437))
				deployments = append(deployments, deployment{c.template(app, requests, spec), []int{3, 12, 30, 75}[c.IntN(4)]})
			}
			c.measure(b, deployments...)
		})
	}
}

// The tie search hands the scheduler another state for nearly every cycle.
func BenchmarkSwitchingStates(b *testing.B) {
	for _, nodes := range []int{6, 30, 100} {
		b.Run(strconv.Itoa(nodes), func(b *testing.B) {
			w := newWorld(b)
			w.pool("node", nodes, "")
			web := w.template("web", "cpu: 100m", spreadOver("ZONE", "DoNotSchedule", "web", ""))
			w.deploy(web, nodes)
			pod := w.pending("next", web)
			states := []*cluster.State{w.st, w.st.Clone()}
			for i := 0; b.Loop(); i++ {
				w.s.Schedule(states[i%2], pod, choice.First{})
			}
		})
	}
}

func TestACycleAllocatesNothing(t *testing.T) {
	for path, c := range map[string]struct{ nodes, groupingCost int }{"every node": {6, 0}, "groups": {200, 0}, "index": {200, 1 << 20}} {
		w := newWorld(t)
		w.s.groupingCost = c.groupingCost
		w.pool("node", c.nodes, "")
		web := w.template("web", "cpu: 100m", spreadOver("ZONE", "ScheduleAnyway", "web", "")+", "+preferred("podAntiAffinity", "HOST", "web", 5))
		w.deploy(web, 4)
		pod := w.pending("next", web)
		if allocations := testing.AllocsPerRun(20, func() { w.s.Schedule(w.st, pod, choice.First{}) }); allocations > 0 {
			t.Errorf("a cycle through %s makes %v allocations", path, allocations)
		}
	}
}

func TestWorkPerPodDoesNotGrowWithNodes(t *testing.T) {
	work := func(nodes int) int64 {
		w := newWorld(t)
		w.pool("node", nodes, "")
		web := w.template("web", "cpu: 100m", "")
		w.deploy(web, 10)
		before := w.s.Work()
		w.deploy(web, 40)
		return w.s.Work() - before
	}
	if small, large := work(100), work(2000); large > small*5/4 {
		t.Errorf("40 pods take %d work on 100 nodes and %d on 2,000", small, large)
	}
}
