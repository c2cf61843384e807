package runner

import (
	"slices"
	"time"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// timeline follows some measures of a run through virtual time.
type timeline struct {
	series   []Series
	index    map[[2]string]int
	unpriced bool
}

// runStep is World.RunStep, with a sample of each instant once it is over.
func (t *timeline) runStep(w *sim.World, chooser choice.Chooser) {
	for settled := w.Over(); !settled; {
		now := w.State.Now
		if settled = w.Advance(chooser); w.State.Now != now {
			t.sample(w, now)
		}
	}
	t.sample(w, w.State.Now)
}

func (t *timeline) sample(w *sim.World, now time.Duration) {
	st, seconds := w.State, int64(now/time.Second)
	pending := int64(st.PodCount())
	for _, n := range st.AllNodes() {
		pending -= n.PodCount
	}
	t.add("pending", "", seconds, float64(pending))
	t.add("nodes", "", seconds, float64(st.NodeCount()))
	if cost := w.Cost(); len(cost.Unpriced) == 0 {
		t.add("cost", "", seconds, cost.Total.PerHour())
	} else {
		t.unpriced = true
	}
	for i := range st.Workloads {
		if workload := &st.Workloads[i]; workload.Parent == cluster.NoWorkload && workload.Traits().Scalable {
			t.add("replicas", workload.Namespace+"/"+workload.Ref(), seconds, float64(workload.Replicas))
		}
	}
}

func (t *timeline) add(measure, workload string, seconds int64, value float64) {
	i, known := t.index[[2]string{measure, workload}]
	if !known {
		i, t.series = len(t.series), append(t.series, Series{Measure: measure, Workload: workload})
		t.index[[2]string{measure, workload}] = i
	}
	if points := t.series[i].Points; len(points) == 0 || points[len(points)-1].Value != value {
		t.series[i].Points = append(t.series[i].Points, Point{seconds, value})
	}
}

// finished leaves the cost out unless it was known all along.
func (t *timeline) finished() []Series {
	return slices.DeleteFunc(t.series, func(s Series) bool { return s.Measure == "cost" && t.unpriced })
}
