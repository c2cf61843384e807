package expect

import (
	"fmt"
	"slices"
	"time"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// historyCheck is a podCheck of what happens during a step.
type historyCheck interface {
	// appendKey adds what of a history can sway the check, for the search to tell states apart.
	appendKey(key []byte, h *history) []byte
	// countsRunning reports whether it depends on the order in which pods start and go.
	countsRunning() bool
}

// history is what has happened to a group's pods during the step. The historyChecks put into the
// search's key only what can sway them.
type history struct {
	touched            bool   `state:"keyed"`
	running            int    `state:"derived"`
	fewest, most       int    `state:"keyed"`
	evicted, preempted losses `state:"keyed"`
	low, high          moment `state:"derived"`
}

// losses counts the pods that went for one cause.
type losses struct {
	count int `state:"keyed"`
	// first has the first few, in a list that clones may share.
	first []moment `state:"derived"`
}

func (l *losses) add(m moment) {
	if l.count++; len(l.first) < mostLines {
		l.first = append(slices.Clip(l.first), m)
	}
}

// moment is a change to a pod, kept to be told.
type moment struct {
	at    time.Duration
	pod   string
	node  cluster.NodeID
	kind  cluster.ChangeKind
	cause cluster.Cause
}

// count does nothing to a nil history, which is that of the pods that are not selected.
func (t *history) count(gain int, now moment) {
	if t == nil {
		return
	}
	if t.running += gain; t.running < t.fewest {
		t.fewest, t.low = t.running, now
	} else if t.running > t.most {
		t.most, t.high = t.running, now
	}
	switch now.cause {
	case cluster.Evicted:
		t.evicted.add(now)
	case cluster.Preempted:
		t.preempted.add(now)
	}
}

func (v *evaluator) history(g *group) *history {
	if histories, i := v.watcher().historiesOf(g.Expectation), max(int(g.top), 0); i < len(histories) {
		return &histories[i]
	}
	return &history{}
}

// autoscaling is what the autoscalers make of a group's workloads.
func (v *evaluator) autoscaling(g *group) []string {
	var lines []string
	for _, id := range g.workloads {
		lines = append(lines, v.world.Autoscalers.Explain(v.State, id)...)
	}
	return clip(lines)
}

func (v *evaluator) tell(m moment) string {
	what := "was deleted from"
	switch {
	case m.cause == cluster.Evicted:
		what = "was evicted from"
	case m.cause == cluster.Preempted:
		what = "was preempted on"
	case m.kind == cluster.PodBound:
		what = "started on"
	case m.kind == cluster.PodReadinessChanged:
		what = "changed readiness with its node"
	case m.kind == cluster.PodTemplateChanged:
		what = "was relabelled on"
	}
	node := "the queue"
	if m.node != cluster.NoNode {
		node = v.Nodes[m.node].Name
	}
	if m.at == 0 {
		return fmt.Sprintf("%s %s %s", m.pod, what, node)
	}
	return fmt.Sprintf("%s %s %s, at %s", m.pod, what, node, words.Duration(m.at))
}
