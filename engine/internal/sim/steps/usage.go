package steps

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// usage sets the metrics of workloads, in the order written.
type usage struct {
	targets   []usageTarget
	namespace string
	// footprint is worked out once, since a rule may ask for it for each workload.
	footprint scenario.Footprint
}

// usageTarget has totals that the pods of a workload share, and amounts for each pod.
type usageTarget struct {
	term        selector.Term
	total, each map[string]resource.Quantity
}

func readUsage(r scenario.Reader, n *document.Node, namespace string) action {
	u := &usage{namespace: namespace}
	for _, field := range n.Items {
		target := usageTarget{term: r.KeyTerm(field), total: map[string]resource.Quantity{}, each: map[string]resource.Quantity{}}
		r.NeedItems(field)
		for _, metric := range field.Items {
			switch {
			case metric.Key != "each":
				target.total[metric.Key] = readMetric(r, metric)
			case metric.Kind != document.Map:
				r.Errorf(metric.Pos(), "each: expected a map such as {memory: 200Mi}, found %s", metric.Describe())
			default:
				r.NeedItems(metric)
				for _, perPod := range metric.Items {
					target.each[perPod.Key] = readMetric(r, perPod)
				}
			}
		}
		u.targets = append(u.targets, target)
	}
	u.footprint = footprintOf(u.targets)
	return u
}

// readMetric reads an amount of usage. Any key names a custom metric, so a typo in cpu or memory
// has to be caught by its spelling.
func readMetric(r scenario.Reader, n *document.Node) resource.Quantity {
	if meant := diag.Misspelt(n.Key, []string{"cpu", "memory"}); meant != "" && !strings.EqualFold(n.Key[1:], "pu") || n.Key == "CPU" {
		r.Errorf(n.KeyPos(), "%q would be a custom metric; did you mean %q?", n.Key, meant)
	}
	return r.Quantity(n)
}

func (u *usage) Footprint() scenario.Footprint { return u.footprint }

func footprintOf(targets []usageTarget) (f scenario.Footprint) {
	for _, t := range targets {
		f.Workloads = append(f.Workloads, t.term)
		for _, name := range slices.Concat(slices.Sorted(maps.Keys(t.total)), slices.Sorted(maps.Keys(t.each))) {
			f.Metrics = append(f.Metrics, scenario.Metric{Pos: t.term.Pos, Name: name})
		}
	}
	f.Workloads, f.Metrics = slices.Clip(f.Workloads), slices.Clip(f.Metrics)
	return f
}

func (u *usage) tasks() []sim.Task { return []sim.Task{once(u.run)} }

func (u *usage) run(w *sim.World) {
	index := indexWorkloads(w.State)
	for _, target := range u.targets {
		for _, key := range index.selectObjects(w, target.term, u.namespace) {
			if id := w.State.WorkloadAt(key); id != cluster.NoWorkload {
				w.Autoscalers.SetUsage(id, target.total, target.each)
			} else {
				w.Errors.Addf(target.term.Pos, "usage is set for a workload, and %s/%s is not one", strings.ToLower(key.Kind), key.Name)
			}
		}
	}
}
