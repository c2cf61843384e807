package nodelifecycle_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/controller/nodelifecycle"
	"github.com/schedtest/sched-test/engine/internal/testing/looptest"
)

func tainted(c *looptest.Cluster) (count int) {
	c.Settle()
	for _, n := range c.State.AllNodes() {
		if !n.ToleratedBy(nil, corev1.TaintEffectNoExecute) {
			count++
		}
	}
	return count
}

func TestTaintsOneNodeEveryTenSeconds(t *testing.T) {
	c := looptest.New(t)
	c.AddNodes("c", "d")
	nodelifecycle.FailNode(c.State, c.Node("a"))
	nodelifecycle.FailNode(c.State, c.Node("b"))
	c.Wait(9 * time.Second)
	first := tainted(c)
	c.Wait(time.Second)
	second := tainted(c)
	nodelifecycle.RecoverNode(c.State, c.Node("a"))
	if got := [3]int{first, second, tainted(c)}; got != [3]int{1, 2, 1} {
		t.Errorf("tainted nodes after 9s, 10s and one recovery: %v", got)
	}
}

func TestTaintsNothingInAnOutage(t *testing.T) {
	for _, failed := range [][]string{{"a", "b", "c"}, {"a", "b", "c", "d"}} {
		c := looptest.New(t)
		c.AddNodes("c", "d")
		for _, name := range failed {
			nodelifecycle.FailNode(c.State, c.Node(name))
		}
		c.Wait(time.Hour)
		if got := tainted(c); got != 0 {
			t.Errorf("with %d of 4 nodes down, %d are tainted", len(failed), got)
		}
	}
}
