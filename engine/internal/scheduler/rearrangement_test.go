package scheduler

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// rearrange closes a node, and moves some pods both in a Rearrangement and in a clone. It counts the answers that it compares.
func (c *churn) rearrange(answers map[bool]int) {
	var pods []cluster.PodID
	for id, pod := range c.st.AllPods() {
		if !pod.Pending() && !pod.Terminating && c.IntN(3) == 0 && c.s.Rearrange(c.st, []cluster.PodID{id}) != nil {
			pods = append(pods, id)
		}
	}
	if len(pods) == 0 || c.st.NodeCount() < 2 {
		return
	}
	r, clone, plain, closed := c.s.Rearrange(c.st, pods), c.st.Clone(), New(c.s.config), c.anyNode()
	r.SetClosed(closed, true)
	clone.RemoveNode(closed)
	for _, id := range slices.DeleteFunc(pods, func(id cluster.PodID) bool { return c.st.Pods[id].Node == closed }) {
		was := clone.Pods[id]
		r.Move(id, cluster.NoNode)
		clone.RemovePod(id, cluster.Deleted)
		pod, to := clone.AddPod(clone.NewPod(was.Name, was.Template.Unbound, was.Owner)), cluster.NoNode
		for node, n := range clone.AllNodes() {
			want := plain.Fits(clone, pod, node)
			if got := r.Fits(id, node); got != want || r.Free(node) != n.Free() {
				c.Fatalf("%s on %s: fits is %v with %v free, but in a clone %v with %v", was.Name, n.Name, got, r.Free(node), want, n.Free())
			}
			if answers[want]++; want && (to == cluster.NoNode || c.IntN(3) == 0) {
				to = node
			}
		}
		if r.Move(id, to); to != cluster.NoNode {
			plain.Bind(clone, pod, to, choice.First{})
		}
	}
}

func TestARearrangementEqualsMovesInAClone(t *testing.T) {
	answers := map[bool]int{}
	for seed := range uint64(60) {
		c := &churn{world: newWorld(t), Rand: rand.New(rand.NewPCG(seed, 5))}
		c.start(4 + c.IntN(6))
		for range 25 {
			template := c.templates[c.IntN(len(c.templates))]
			for state, n := c.st, 3; n > 0 && c.st == state; n-- {
				c.cycle(c.st.AddPod(c.newPod(template, c.owner(template, cluster.ReplicaSet))))
				c.disturb()
			}
			c.rearrange(answers)
		}
	}
	if min(answers[true], answers[false]) < 3000 {
		t.Errorf("too few of some answer: %v", answers)
	}
}
