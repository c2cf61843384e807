package scheduler

import (
	"fmt"
	"slices"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/choice"
)

// followTheLast reads another node than the one it is given, which no grouping of nodes could follow.
type followTheLast struct{ s *Scheduler }

func (pl followTheLast) Filter(n *nodeInfo) code {
	if n.id > 0 && pl.s.st.Nodes[n.id-1].PodCount == 0 {
		return n.reject(unresolvable, "the node before is empty")
	}
	return success
}

func (followTheLast) Score(n *nodeInfo) int64 { return int64(n.id) }

func TestAPluginThatPromisesNothingSeesEveryNode(t *testing.T) {
	was := builtins
	t.Cleanup(func() { builtins = was })
	w := newWorld(t)
	builtins = append(slices.Clone(was), registration{name: "FollowTheLast", extends: atFilter | atScore, weight: 100,
		factory: factoryFunc(func(f *framework) extensions {
			return extensions{filter: followTheLast{f.s}, score: followTheLast{f.s}}
		}),
	})
	w.configure("", nil)
	for i := range 2 * w.s.groupFrom {
		w.node(fmt.Sprintf("n%02d", i), "", "")
	}
	template := w.template("a", "cpu: 1", "")
	for i := range 10 {
		pod, node := w.pending(fmt.Sprint("p", i), template), fmt.Sprintf("n%02d", i)
		w.wantOutcome(pod, node)
		w.s.Bind(w.st, pod, w.st.NodeNamed(node), choice.First{})
	}
}
