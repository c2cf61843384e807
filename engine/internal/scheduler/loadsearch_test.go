package scheduler

import (
	"fmt"
	"math/rand/v2"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

// fill schedules many unlike templates, with few pods each, onto nodes of nearly one size.
func (c *churn) fill(nodes, templates int, schedule func(cluster.PodID)) {
	for i := range nodes {
		c.node(fmt.Sprint("n", i), c.oneOf("a", "b"), fmt.Sprintf("status: {allocatable: {cpu: %s, memory: %dMi}}", c.oneOf("4", "4", "3700m"), 15000+100*c.IntN(3)))
	}
	base := c.template("base", "", "")
	for i := range templates {
		pod := base.Pod.DeepCopy()
		pod.Labels["app"], pod.Spec.Priority = fmt.Sprint("app", i), new(c.Int32N(3))
		requests := amounts(fmt.Sprint(10+c.IntN(1200), "m"), fmt.Sprint(10+c.IntN(4000), "Mi"))
		delete(requests, corev1.ResourceName(c.oneOf("", "", "", "cpu", "memory")))
		pod.Spec.Containers[0].Resources.Requests = requests
		template := c.st.Intern(pod)
		for range 1 + c.IntN(3) {
			schedule(c.st.AddPod(c.newPod(template, c.owner(template, cluster.ReplicaSet))))
		}
	}
}

// Scores that differ by a rounding, on deep trees, are what the bounds can get wrong.
func TestSearchesOfUnlikeLoadsEqualAPlainScan(t *testing.T) {
	preemptions := 0
	for seed, strategy := range []string{"LeastAllocated", "LeastAllocated", "MostAllocated"} {
		for _, version := range []kubeversion.Version{kubeversion.Default, kubeversion.All()[0]} {
			c := &churn{world: worldOn(t, version), Rand: rand.New(rand.NewPCG(uint64(seed), 3))}
			if version == kubeversion.Default {
				c.configure("pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: "+strategy+"}}}]", nil)
			}
			c.s.groupingCost = 1 << 20
			c.fill(40, 220, c.cycle)
			preemptions += c.preemptions
		}
	}
	if preemptions < 200 {
		t.Errorf("only %d preemptions", preemptions)
	}
}
