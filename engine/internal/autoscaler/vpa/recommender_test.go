package vpa

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/schedtest/sched-test/engine/internal/autoscaler/quantity"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/usage"
)

func using(pods, millicores, memoryBytes int64) usage.PerPod {
	return usage.PerPod{Pods: pods, Amount: [quantity.Resources]int64{millicores, memoryBytes}, Has: [quantity.Resources]bool{true, true}}
}

func TestTargetIsTheBucketEndWithTheMargin(t *testing.T) {
	// Bucket n ends at first × (1.05^n − 1) / 0.05.
	for _, c := range []struct {
		r            quantity.Resource
		used, target int64
	}{
		{quantity.CPU, 0, 11}, {quantity.CPU, 100, 126}, {quantity.CPU, 500, 587}, {quantity.CPU, 510, 587}, {quantity.CPU, 512, 627}, {quantity.CPU, 1000, 1168},
		{quantity.Memory, 1 << 30, 1238659775},
	} {
		var s samples
		s.take(using(1, c.used, c.used), 0, time.Hour)
		if got := s.estimate(c.r).target; got != c.target {
			t.Errorf("%s at %d: the target is %d, want %d", quantity.Names[c.r], c.used, got, c.target)
		}
	}
}

func TestBoundsNarrowWithHistory(t *testing.T) {
	var s samples
	s.take(using(1, 500, 0), 0, time.Minute)
	if e := s.estimate(quantity.CPU); e.lower != 0 || e.upper != quantity.Max {
		t.Errorf("one sample gives %+v, want no bounds", e)
	}
	s.take(using(1, 500, 0), time.Minute, 24*time.Hour+time.Minute)
	if e, want := s.estimate(quantity.CPU), (estimate{true, 585, 587, 2 * 587}); e != want {
		t.Errorf("a day gives %+v, want %+v", e, want)
	}
}

func TestAPeakOfMemoryLastsForDays(t *testing.T) {
	var s samples
	s.take(using(1, 0, 4<<30), 0, time.Minute)
	// The peak has 1/7 of the weight on the third day, and 1/15 on the fourth.
	s.take(using(1, 0, 1<<30), time.Minute, 72*time.Hour)
	if got := s.estimate(quantity.Memory).target; got < 4<<30 {
		t.Errorf("after three days the target is %d, below the peak", got)
	}
	s.take(using(1, 0, 1<<30), 72*time.Hour, 73*time.Hour)
	if got := s.estimate(quantity.Memory).target; got > 2<<30 {
		t.Errorf("on the fourth day the target is still %d", got)
	}
}

func TestAStretchOfSamplesEqualsItsParts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var whole, parts samples
	var now time.Duration
	for range 40 {
		used := using(random.Int64N(20)+1, random.Int64N(4000), random.Int64N(8<<30))
		end := now + time.Duration(random.Int64N(int64(50*time.Hour)))
		whole.take(used, now, end)
		for ; now < end; now = min(end, now+47*time.Second) {
			parts.take(used, now, min(end, now+47*time.Second))
		}
		if !bytes.Equal(whole.appendKey(nil), parts.appendKey(nil)) {
			t.Fatalf("at %s:\n%+v\n%+v", now, whole, parts)
		}
	}
}
