package engine_test

import (
	"reflect"
	"testing"

	"github.com/schedtest/sched-test/engine"
)

func TestCost(t *testing.T) {
	t.Parallel()
	const priced = "nodes: [{name: pool, count: 3, price: 0.1}, {name: copy, like: pool}, {name: free, price: 0}]\n"
	for _, c := range []struct {
		body string
		want engine.Status
		says string
	}{
		{priced + "expect: {cost: 0.4}", engine.Pass, ""},
		{priced + "expect: {cost: '<0.4'}", engine.Fail, "expected a cost of <0.4 an hour, found 0.4 []\n    4 nodes at 0.1"},
		{priced + "steps: [{replace: pool, expect: {cost: 0.4}}, {nodes: {name: pool, count: 3, price: 1}, expect: {cost: '>3'}}]", engine.Pass, ""},
		{"nodes: [{name: a, price: 1}, {name: b, price: 2}]\nsteps: [{remove: {any: node}, expect: {cost: '>=2'}}]", engine.Fail, "node b"},
		{"nodes: [{name: a, price: 1}, {name: b}]\nexpect: {cost: '<=5'}", engine.Error, "there is none for b"},
		{"nodes: {name: a, price: $0.10}\nexpect: {cost: 1}", engine.Error, "a plain number such as 0.096"},
		{"nodes: {name: a, price: -1}\nexpect: {cost: 1}", engine.Error, "a plain number such as 0.096"},
		{priced + "expect: {cost: 400m}", engine.Error, "a plain number or a comparison"},
	} {
		runTo(t, c.want, scenarioOf(t, c.body+"\n"), engine.Options{}, c.says)
	}
}

func TestTheTimelineFollowsAPool(t *testing.T) {
	t.Parallel()
	s := scenarioOf(t, `nodes: {name: pool, price: 0.5, autoscale: {min: 1, max: 2, bootTime: 2m}}
pods: {name: web, replicas: 1, requests: {cpu: 3}}
steps: [{wait: 1m}, {scale: {web: 2}}, {wait: 5m, expect: {pods: web}}]
`)
	result := runTo(t, engine.Pass, s, engine.Options{})
	values := map[string][]float64{}
	for _, series := range result.Timeline {
		for _, p := range series.Points {
			values[series.Measure] = append(values[series.Measure], p.Value)
		}
		if last := series.Points[len(series.Points)-1].Seconds; series.Measure == "pending" && (last < 180 || last > 200) {
			t.Errorf("the pod is Pending until %d s, but its node boots in 2m from about 60 s", last)
		}
	}
	want := map[string][]float64{"replicas": {1, 2}, "pending": {0, 1, 0}, "nodes": {1, 2}, "cost": {0.5, 1}}
	if !reflect.DeepEqual(values, want) {
		t.Errorf("got %v, want %v", values, want)
	}
	if node := result.Steps[0].Nodes[0]; node.CPUPercent != 75 {
		t.Errorf("3 of 4 CPUs are %d%%", node.CPUPercent)
	}
}
