package keda

import "testing"

func TestJobsToStart(t *testing.T) {
	custom := scalingStrategy{Strategy: "custom", CustomScalingQueueLengthDeduction: 1, CustomScalingRunningJobPercentage: "0.5"}
	for name, c := range map[string]struct {
		strategy         scalingStrategy
		least            int32
		demand           demand
		running, pending int64
		want             int64
	}{
		"default":                    {demand: demand{16, 8}, running: 3, want: 5},
		"at most the maximum":        {demand: demand{90, 45}, running: 3, want: 7},
		"at most the queue":          {demand: demand{2, 4}, want: 2},
		"the minimum comes first":    {least: 2, demand: demand{16, 8}, want: 2},
		"the minimum does not count": {least: 2, demand: demand{3, 3}, running: 2, want: 3},
		"inactive":                   {strategy: scalingStrategy{Strategy: "eager"}},
		"accurate":                   {strategy: scalingStrategy{Strategy: "accurate"}, demand: demand{4, 4}, running: 3, pending: 1, want: 3},
		"accurate, near the maximum": {strategy: scalingStrategy{Strategy: "accurate"}, demand: demand{4, 4}, running: 8, want: 2},
		"eager":                      {strategy: scalingStrategy{Strategy: "eager"}, demand: demand{4, 4}, running: 6, pending: 1, want: 3},
		"custom":                     {strategy: custom, demand: demand{8, 8}, running: 5, want: 5},
		"custom, with no percentage": {strategy: scalingStrategy{Strategy: "custom"}, demand: demand{8, 8}, running: 5, want: 3},
	} {
		s := Spec{MinReplicaCount: &c.least, MaxReplicaCount: new(int32(10)), ScalingStrategy: c.strategy}
		if got := s.jobsToStart(c.demand, c.running, c.pending); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
