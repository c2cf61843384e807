package autoscaler

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"time"
)

func using(pods, millicores, memoryBytes int64) podUsage {
	return podUsage{pods: pods, amount: [resourceCount]int64{millicores, memoryBytes}, has: [resourceCount]bool{true, true}}
}

func TestTargetIsTheBucketEndWithTheMargin(t *testing.T) {
	// Bucket n ends at first × (1.05^n − 1) / 0.05.
	for _, c := range []struct {
		r            resourceIndex
		used, target int64
	}{
		{cpu, 0, 11}, {cpu, 100, 126}, {cpu, 500, 587}, {cpu, 510, 587}, {cpu, 512, 627}, {cpu, 1000, 1168},
		{memory, 1 << 30, 1238659775},
	} {
		var s samples
		s.take(using(1, c.used, c.used), 0, time.Hour)
		if got := s.estimate(c.r).target; got != c.target {
			t.Errorf("%s at %d: the target is %d, want %d", resourceNames[c.r], c.used, got, c.target)
		}
	}
}

func TestBoundsNarrowWithHistory(t *testing.T) {
	var s samples
	s.take(using(1, 500, 0), 0, time.Minute)
	if e := s.estimate(cpu); e.lower != 0 || e.upper != huge {
		t.Errorf("one sample gives %+v, want no bounds", e)
	}
	s.take(using(1, 500, 0), time.Minute, 24*time.Hour+time.Minute)
	if e, want := s.estimate(cpu), (estimate{true, 585, 587, 2 * 587}); e != want {
		t.Errorf("a day gives %+v, want %+v", e, want)
	}
}

func TestAPeakOfMemoryLastsForDays(t *testing.T) {
	var s samples
	s.take(using(1, 0, 4<<30), 0, time.Minute)
	// The peak has 1/7 of the weight on the third day, and 1/15 on the fourth.
	s.take(using(1, 0, 1<<30), time.Minute, 72*time.Hour)
	if got := s.estimate(memory).target; got < 4<<30 {
		t.Errorf("after three days the target is %d, below the peak", got)
	}
	s.take(using(1, 0, 1<<30), 72*time.Hour, 73*time.Hour)
	if got := s.estimate(memory).target; got > 2<<30 {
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
