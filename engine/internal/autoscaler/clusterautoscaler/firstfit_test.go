package clusterautoscaler

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

func TestFirstFitTriesTheNodesWithRoomInOrder(t *testing.T) {
	random, st := rand.New(rand.NewPCG(1, 0)), cluster.New()
	amounts := func() cluster.Resources { return cluster.Resources{CPU: random.Int64N(9), Memory: random.Int64N(9)} }
	list, closed := nodeList{}, map[cluster.NodeID]bool{}
	for round := range 400 {
		switch node := cluster.NodeID(random.IntN(len(st.Nodes) + 1)); {
		case round < 37:
			added := st.PutNode(&cluster.NodeSpec{Name: fmt.Sprint(round), Object: &corev1.Node{}, Allocatable: amounts(), MaxPods: random.Int64N(4)})
			list.add(added, func(id cluster.NodeID) cluster.Room { return st.Nodes[id].Free() })
		case !list.has(node):
		case random.IntN(3) == 0:
			list.close(node)
			closed[node] = true
		default:
			st.Nodes[node].Requested, closed[node] = amounts(), false
			list.setFree(node, st.Nodes[node].Free())
		}
		template := &cluster.Template{Requests: amounts()}
		var got, want []cluster.NodeID
		for id, n := range st.AllNodes() {
			if free, needs := n.Free(), template.Needs(); !closed[id] && free.Covers(&needs) {
				want = append(want, id)
			}
		}
		list.firstFit(template.Needs(), func(id cluster.NodeID) bool {
			got = append(got, id)
			return false
		})
		if !slices.Equal(got, want) {
			t.Fatalf("round %d: it tries %v, want %v", round, got, want)
		}
	}
}
