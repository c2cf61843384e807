package report

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/schedtest/sched-test/engine"
)

func TestDrawingShowsWhatMoved(t *testing.T) {
	nodes := []engine.Node{{Name: "n1", Zone: "b"}, {Name: "n2", Zone: "a"}}
	db := engine.Pod{Name: "db", Node: "n1"}
	old := engine.Pod{Name: "web-0", Node: "n1", Workload: "deployment/web"}
	moved := engine.Pod{Name: "web-1", Node: "n2", Workload: "deployment/web"}
	pending := engine.Pod{Name: "web-2", Workload: "deployment/web"}
	got := draw([]engine.Step{{Nodes: nodes, Pods: []engine.Pod{db, old}}, {Nodes: nodes, Pods: []engine.Pod{moved, pending, db}}}, colors{})[1]
	want := drawing{
		Zones: []drawnZone{
			{Name: "a", Nodes: []*drawnNode{{Node: nodes[1], changed: true, Pods: []drawnPod{{Pod: moved, Color: 1, Arrived: true}}}}},
			{Name: "b", Nodes: []*drawnNode{{Node: nodes[0], changed: true, Pods: []drawnPod{{Pod: db}, {Pod: old, Color: 1, Left: true}}}}},
		},
		Pending: []drawnPod{{Pod: pending, Color: 1, Arrived: true}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestDrawingOfALargeClusterKeepsTheNodesThatMatter(t *testing.T) {
	var step engine.Step
	for i := range 500 {
		step.Nodes = append(step.Nodes, engine.Node{Name: fmt.Sprint("n", i), Failed: i == 499})
		step.Pods = append(step.Pods, engine.Pod{Name: fmt.Sprint("p", i)})
	}
	d := draw([]engine.Step{step}, colors{})[0]
	if zone := d.Zones[0]; zone.Nodes[0].Name != "n499" || zone.Nodes[3].Name != "n2" || len(zone.Nodes) != nodesDrawnPerZone || zone.MoreNodes != 500-nodesDrawnPerZone {
		t.Errorf("drew %d nodes from %s, and counted %d more", len(zone.Nodes), zone.Nodes[0].Name, zone.MoreNodes)
	}
	if len(d.Pending) != pendingDrawn || d.MorePending != 500-pendingDrawn {
		t.Errorf("drew %d pending pods, and counted %d more", len(d.Pending), d.MorePending)
	}
}

func TestAStepIsNotMarkedForTheFailureOfItsNamesake(t *testing.T) {
	result := failing("day", engine.Finding{Step: "wait 1h"}, engine.Finding{Step: "drain a"})
	result.Steps = []engine.Step{{Name: "start"}, {Name: "wait 1h"}, {Name: "drain a"}, {Name: "wait 1h"}, {Name: "wait 2h"}}
	for i, step := range htmlSteps(result, colors{}) {
		if step.Failed != (i == 2) || step.Open != (i > 0) {
			t.Errorf("step %d: %+v", i, step)
		}
	}
}
