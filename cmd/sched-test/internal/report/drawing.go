package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine"
)

// A browser cannot show 5,000 nodes for each step, nor a reader take them in.
const (
	nodesDrawnPerZone = 60
	pendingDrawn      = 50
	palette           = 10 // the number of colours in page.html
)

// drawing is a step laid out as zones that hold nodes that hold pods.
type drawing struct {
	Zones       []drawnZone
	Pending     []drawnPod
	MorePending int
}

type drawnZone struct {
	Name      string
	Nodes     []*drawnNode
	MoreNodes int
}

type drawnNode struct {
	engine.Node
	Pods    []drawnPod
	changed bool
}

type drawnPod struct {
	engine.Pod
	Color int
	// Arrived and Left compare with the step before.
	Arrived, Left bool
}

type placement struct{ namespace, name, node string }

func placementOf(pod engine.Pod) placement { return placement{pod.Namespace, pod.Name, pod.Node} }

func placements(pods []engine.Pod) map[placement]bool {
	set := make(map[placement]bool, len(pods))
	for _, pod := range pods {
		set[placementOf(pod)] = true
	}
	return set
}

// colors gives each workload one colour for all the steps of a scenario.
type colors map[string]int

func (c colors) of(pod engine.Pod) int {
	return c.named(pod.Namespace + "/" + cmp.Or(pod.Workload, pod.Name))
}

func (c colors) named(workload string) int {
	if _, ok := c[workload]; !ok {
		c[workload] = len(c) % palette
	}
	return c[workload]
}

func draw(steps []engine.Step, colors colors) []drawing {
	drawings := make([]drawing, len(steps))
	for i, step := range steps {
		drawings[i] = drawStep(step, steps[max(i-1, 0)], colors)
	}
	return drawings
}

func drawStep(step, previous engine.Step, colors colors) drawing {
	nodes := map[string]*drawnNode{}
	zones := map[string][]*drawnNode{}
	for _, node := range step.Nodes {
		nodes[node.Name] = &drawnNode{Node: node, changed: node.Failed || node.Cordoned}
		zones[node.Zone] = append(zones[node.Zone], nodes[node.Name])
	}
	var d drawing
	before, now := placements(previous.Pods), placements(step.Pods)
	for _, pod := range step.Pods {
		drawn := drawnPod{Pod: pod, Color: colors.of(pod), Arrived: !before[placementOf(pod)]}
		switch node := nodes[pod.Node]; {
		case node != nil:
			node.add(drawn)
		case len(d.Pending) < pendingDrawn:
			d.Pending = append(d.Pending, drawn)
		default:
			d.MorePending++
		}
	}
	for _, pod := range previous.Pods {
		if node := nodes[pod.Node]; node != nil && !now[placementOf(pod)] {
			node.add(drawnPod{Pod: pod, Color: colors.of(pod), Left: true})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(zones)) {
		d.Zones = append(d.Zones, drawZone(name, zones[name]))
	}
	return d
}

func (n *drawnNode) add(pod drawnPod) {
	n.Pods = append(n.Pods, pod)
	n.changed = n.changed || pod.Arrived || pod.Left
}

// drawZone keeps the nodes where something happened when it cannot keep all.
func drawZone(name string, nodes []*drawnNode) drawnZone {
	slices.SortFunc(nodes, func(a, b *drawnNode) int { return compareNumbered(a.Name, b.Name) })
	if len(nodes) <= nodesDrawnPerZone {
		return drawnZone{Name: name, Nodes: nodes}
	}
	var changed, quiet []*drawnNode
	for _, node := range nodes {
		if node.changed {
			changed = append(changed, node)
		} else {
			quiet = append(quiet, node)
		}
	}
	return drawnZone{Name: name, Nodes: slices.Concat(changed, quiet)[:nodesDrawnPerZone], MoreNodes: len(nodes) - nodesDrawnPerZone}
}

// compareNumbered puts pool-2 before pool-10.
func compareNumbered(a, b string) int {
	const digits = "0123456789"
	return cmp.Or(cmp.Compare(strings.TrimRight(a, digits), strings.TrimRight(b, digits)), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}
