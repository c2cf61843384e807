package scheduler

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// fill places pods given as "NAME NODE CPU PRIORITY", each some time after the last. Their app is their name's first letter.
func (w *world) fill(apart time.Duration, pods ...string) {
	for _, pod := range pods {
		f := strings.Fields(pod)
		if w.st.NodeNamed(f[1]) == cluster.NoNode {
			w.node(f[1], "", "")
		}
		w.st.Now += apart
		w.placed(f[0], w.template(f[0][:1], "cpu: "+f[2], "priority: "+f[3]), f[1])
	}
}

func TestPreemptionTakesTheCheapestNode(t *testing.T) {
	for name, c := range map[string]struct {
		pods   []string
		budget string
		want   string
	}{
		"spares the higher priority": {pods: []string{"a n1 2 1", "b n1 2 2"}, want: "n1 without a"},
		"spares the older":           {pods: []string{"a n1 2 1", "b n1 2 1"}, want: "n1 without b"},
		"not its equals":             {pods: []string{"a n1 4 9"}, want: "nowhere"},
		"lowest top priority":        {pods: []string{"a n1 4 2", "b n2 1 1", "c n2 1 1", "d n2 2 9"}, want: "n2 without b,c"},
		"lowest sum":                 {pods: []string{"a n2 1 2", "b n2 1 1", "c n1 1 2", "d n1 1 2", "e n1 2 9", "f n2 2 9"}, want: "n2 without a,b"},
		"latest start":               {pods: []string{"a n1 4 1", "b n2 4 1"}, want: "n2 without b"},
		"no violation":               {pods: []string{"a n1 4 1", "b n2 4 5"}, budget: "{matchLabels: {app: a}}", want: "n2 without b"},
		"spares a violation first":   {pods: []string{"a n1 2 1", "b n1 2 5"}, budget: "{matchLabels: {app: a}}", want: "n1 without b"},
		"violates if it must":        {pods: []string{"a n1 4 1"}, budget: "{matchLabels: {app: a}}", want: "n1 without a"},
		"an empty selector":          {pods: []string{"b n1 2 5", "a n1 2 1", "c n2 4 3"}, budget: "{}", want: "n1 without a"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.fill(time.Second, c.pods...)
			if c.budget != "" {
				w.object(cluster.DisruptionBudgets, "default/budget", "spec: {minAvailable: 2, selector: "+c.budget+"}")
			}
			if got := w.outcomes(w.pending("high", w.template("high", "cpu: 2", "priority: 9"))); !slices.Equal(got, []string{c.want}) {
				t.Errorf("got %q, want only %s", got, c.want)
			}
		})
	}
}

func TestOfEqualVictimsTheFirstByNameGoes(t *testing.T) {
	w := newWorld(t)
	w.fill(0, "a2 n1 1 0", "a1 n1 1 0", "a3 n1 1 0", "b n1 1 9")
	pod := w.pending("high", w.template("high", "cpu: 1", "priority: 9"))
	w.wantOutcome(pod, "n1 without a1")
	if got, want := w.outcomes(pod), []string{"n1 without a1", "n1 without a2", "n1 without a3"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoQuestionWhereOrderChangesNothing(t *testing.T) {
	w := newWorld(t)
	// On n1 the order matters, but n2 is cheaper in any order, and there d goes in any order.
	w.fill(0, "a n1 2 5", "b n1 1 5", "c n1 1 5", "d n2 3 1", "e n2 500m 1", "f n2 250m 1")
	var paths everyPath
	outcome := w.s.Schedule(w.st, w.pending("high", w.template("high", "cpu: 2", "priority: 9")), &paths)
	if got := w.describe(outcome); got != "n2 without d" || paths.questions > 0 {
		t.Errorf("got %s after %d questions", got, paths.questions)
	}
}

func TestPreemptionLiftsAntiAffinityOnTheNodeOnly(t *testing.T) {
	w := newWorld(t)
	w.node("a", "x", "")
	w.node("b", "x", "")
	w.placed("low", w.template("low", "", ""), "b")
	high := w.pending("high", w.template("high", "", "priority: 9, "+required("podAntiAffinity", "ZONE", "low", "")))
	w.wantOutcome(high, "b without low")
	w.placed("lower", w.template("low", "", ""), "a")
	w.wantMessage(high, "0/2 nodes are available: 2 node(s) didn't match pod anti-affinity rules. preemption: 0/2 nodes are available: 2 node(s) didn't match pod anti-affinity rules.")
}

func TestNominations(t *testing.T) {
	w := newWorld(t)
	w.node("a", "", "status: {allocatable: {cpu: 1}}")
	b := w.node("b", "", "")
	nominee := w.pending("nominee", w.template("nominee", "cpu: 3", "priority: 5"))
	w.st.Nominate(nominee, b)
	w.wantReasons(w.pending("peer", w.template("peer", "cpu: 2", "priority: 5")), "Insufficient cpu", "Insufficient cpu")
	w.wantReasons(w.pending("boss", w.template("boss", "cpu: 2", "priority: 6")), "Insufficient cpu", "")
	w.node("roomy", "", "status: {allocatable: {cpu: 64}}")
	w.wantOutcome(nominee, "b")

	w.st.RemoveNode(w.st.NodeNamed("roomy"))
	w.placed("low", w.template("low", "cpu: 3", ""), "b")
	if o := w.s.Schedule(w.st, w.pending("king", w.template("king", "cpu: 4", "priority: 9")), choice.First{}); !slices.Equal(o.Displaced, []cluster.PodID{nominee}) {
		t.Errorf("displaced %v, want the nominee", o.Displaced)
	}
	w.placed("squatter", w.template("squatter", "cpu: 3", "priority: 5"), "b")
	if o := w.s.Schedule(w.st, nominee, choice.First{}); !o.ClearNomination {
		t.Errorf("a nominee with no preemption candidate keeps its nomination: %+v", o)
	}
}

func TestAPreemptorWaitsForItsTerminatingVictim(t *testing.T) {
	w := newWorld(t)
	w.fill(0, "a n1 4 0", "b n2 4 1")
	n1 := w.st.NodeNamed("n1")
	w.st.Nodes[n1].Failed = true
	high := w.pending("high", w.template("high", "cpu: 2", "priority: 9"))
	w.st.DeletePod(w.s.Schedule(w.st, high, choice.First{}).Victims[0], cluster.Preempted)
	w.st.Nominate(high, n1)
	if o := w.s.Schedule(w.st, high, choice.First{}); w.describe(o) != "nowhere" || o.ClearNomination {
		t.Errorf("got %+v, want it to wait", o)
	}
	w.wantMessage(high, "0/2 nodes are available: 2 Insufficient cpu. preemption: not eligible due to a terminating pod on the nominated node.")
}

func TestABudgetSpentOnOneNodeProtectsAnother(t *testing.T) {
	w := newWorld(t)
	w.s.groupFrom = 0
	w.fill(0, "a1 n1 4 1", "a2 n2 4 1", "b n3 4 5")
	w.object(cluster.DisruptionBudgets, "default/a", "spec: {minAvailable: 1, selector: {matchLabels: {app: a}}}")
	high := w.template("high", "cpu: 4", "priority: 9")
	w.deploy(high, 1)
	w.wantOutcome(w.st.AddPod(w.st.NewPod("next", high, w.owner(high, cluster.ReplicaSet))), "n3 without b")
}
