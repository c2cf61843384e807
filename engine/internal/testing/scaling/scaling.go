// Package scaling gives the decisions of the VPA and the cluster autoscaler in a form that can be
// compared with those of the real programs. The module engine/oracle/autoscalers asks those.
package scaling

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/steps"
	"github.com/schedtest/sched-test/engine/internal/testing/scenariotest"
)

// Question is the decision that a scenario's last step brings about.
type Question string

// The scenario of a Removal has a pool named Spare with one node, and that of a Resize one workload.
const (
	Resize  Question = "resize"
	ScaleUp Question = "scale-up"
	Removal Question = "removal"

	Spare = "spare"
)

// Case is a scenario, and every answer that the real code gave. It has several where it goes by chance.
type Case struct {
	Question Question `json:"question"`
	Seed     uint64   `json:"seed"`
	Scenario string   `json:"scenario"`
	Answers  []string `json:"answers"`
}

// Prepare plays a scenario up to its last step.
func Prepare(t testing.TB, folder, text string) *sim.World {
	t.Helper()
	program, errs := steps.Compile(scenariotest.Load(t, folder, text), nil)
	if len(errs) > 0 {
		t.Fatalf("%s\n%s", errs, text)
	}
	w := program.Start(sim.Options{Record: true})
	for range program.Scenario.Steps {
		w.RunStep(choice.First{})
	}
	return w
}

// Answer plays the last step.
func Answer(w *sim.World, question Question) string {
	if w.RunStep(choice.First{}); w.Broken() {
		return "broken: " + w.Errors.String()
	}
	switch question {
	case Resize:
		return resized(w)
	case ScaleUp:
		return firstScaleUp(w)
	default:
		return RemovalAnswer(SpareNode(w.State).UnneededSince != cluster.Never)
	}
}

// ResizeAnswer spells a recommendation, how many pods one pass of the updater evicts, and what their successors get.
func ResizeAnswer(target corev1.ResourceList, evicted int, successor corev1.ResourceRequirements) string {
	spell := func(list corev1.ResourceList) string {
		return fmt.Sprintf("%dm/%d", list.Cpu().MilliValue(), list.Memory().Value())
	}
	if evicted == 0 {
		return fmt.Sprintf("recommends %s and evicts none", spell(target))
	}
	return fmt.Sprintf("recommends %s and evicts %d, for requests %s and limits %s", spell(target), evicted, spell(successor.Requests), spell(successor.Limits))
}

func resized(w *sim.World) string {
	target, _ := w.Autoscalers.Recommended(0)
	evicted, successor := 0, corev1.ResourceRequirements{}
	for _, p := range w.State.AllPods() {
		if p.Created > 0 {
			evicted, successor = evicted+1, p.Template.Pod.Spec.Containers[0].Resources
		}
	}
	return ResizeAnswer(target, evicted, successor)
}

// NoScaleUp is the answer where no pool helps.
const NoScaleUp = "no pool grows"

// ScaleUpAnswer spells the option that the expander picks.
func ScaleUpAnswer(pool string, nodes int) string { return fmt.Sprintf("%s grows by %d", pool, nodes) }

func firstScaleUp(w *sim.World) string {
	for _, event := range w.Events {
		var at, pool string
		var from, to int
		if _, err := fmt.Sscanf(event, "at %s pool %s grows from %d to %d", &at, &pool, &from, &to); err == nil {
			return ScaleUpAnswer(pool, to-from)
		}
	}
	return NoScaleUp
}

// RemovalAnswer spells whether the spare node could go.
func RemovalAnswer(unneeded bool) string {
	if unneeded {
		return "unneeded"
	}
	return "needed"
}

// SpareNode is the node that a Removal is about.
func SpareNode(st *cluster.State) *cluster.Node { return &st.Nodes[st.NodeNamed(Spare+"-0")] }
