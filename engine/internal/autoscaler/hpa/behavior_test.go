package hpa

import (
	"math"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
)

func TestReach(t *testing.T) {
	percent := func(value int32) autoscalingv2.HPAScalingPolicy {
		return autoscalingv2.HPAScalingPolicy{Type: autoscalingv2.PercentScalingPolicy, Value: value, PeriodSeconds: 60}
	}
	pods := autoscalingv2.HPAScalingPolicy{Type: autoscalingv2.PodsScalingPolicy, Value: 4, PeriodSeconds: 60}
	const now = time.Hour
	for name, c := range map[string]struct {
		selection autoscalingv2.ScalingPolicySelect
		percent   int32
		history   scaleHistory
		direction int64
		want      int32
	}{
		"up by the larger":              {"Max", 55, scaleHistory{}, +1, 16},
		"up by the smaller":             {"Min", 55, scaleHistory{}, +1, 14},
		"down by the larger":            {"Max", 55, scaleHistory{}, -1, 4},
		"down by the smaller":           {"Min", 55, scaleHistory{}, -1, 6},
		"disabled":                      {"Disabled", 55, scaleHistory{}, -1, 10},
		"from the period's start":       {"Max", 100, scaleHistory{added: []stamped{{4, now - 59*time.Second}}}, +1, 12},
		"a change a period old is past": {"Max", 100, scaleHistory{added: []stamped{{4, now - time.Minute}}}, +1, 20},
		"removals count on the way up":  {"Min", 100, scaleHistory{removed: []stamped{{3, now}}}, +1, 17},
		"never backwards":               {"Max", 10, scaleHistory{added: []stamped{{8, now}}}, +1, 10},
		"never below zero":              {"Max", math.MaxInt32, scaleHistory{}, -1, 0},
	} {
		rules := &autoscalingv2.HPAScalingRules{SelectPolicy: &c.selection, Policies: []autoscalingv2.HPAScalingPolicy{percent(c.percent), pods}}
		if got, _ := c.history.reach(rules, now, 10, c.direction); got != c.want {
			t.Errorf("%s: from 10 it reaches %d, want %d", name, got, c.want)
		}
	}
}
