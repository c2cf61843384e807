package hpa

import (
	"math"
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

type behavior = autoscalingv2.HorizontalPodAutoscalerBehavior

// stamped is a number of replicas at an instant.
type stamped struct {
	replicas int32         `state:"keyed"`
	at       time.Duration `state:"keyed"`
}

// within tells whether the instant is less than a period ago. A real sync always comes a little
// late, so what is exactly a period old has expired.
func (s stamped) within(period, now time.Duration) bool { return now-s.at < period }

// scaleHistory is an HPA's past. Its lists are never changed in place.
type scaleHistory struct {
	// recommendations has the last time that each number was recommended, oldest first.
	recommendations []stamped `state:"keyed"`
	// repeating means that the last sync made the last recommendation, as did any skipped since.
	repeating      bool      `state:"keyed"`
	added, removed []stamped `state:"keyed"`
}

// begin counts the replicas that the HPA first finds as a recommendation.
func (s *scaleHistory) begin(current int32, now time.Duration) {
	if s.recommendations == nil {
		s.recommendations = []stamped{{current, now}}
	}
}

// repeatUntil books the syncs that were skipped.
func (s *scaleHistory) repeatUntil(lastSkipped time.Duration) {
	if last := len(s.recommendations) - 1; s.repeating && s.recommendations[last].at < lastSkipped {
		s.recommendations = slices.Clone(s.recommendations)
		s.recommendations[last].at = lastSkipped
	}
}

func windows(b *behavior) (up, down time.Duration) {
	const defaultDown = 300
	if b == nil {
		return 0, seconds(defaultDown)
	}
	return seconds(ptr.Deref(b.ScaleUp.StabilizationWindowSeconds, 0)), seconds(ptr.Deref(b.ScaleDown.StabilizationWindowSeconds, defaultDown))
}

// stabilize books a recommendation, and tempers it with the recent ones: stabilizeRecommendation
// and stabilizeRecommendationWithBehaviors in horizontal.go.
func (s *scaleHistory) stabilize(b *behavior, now time.Duration, current, proposed int32, why *autoscaler.Explanation) int32 {
	up, down := windows(b)
	lowest, highest := stamped{proposed, now}, stamped{proposed, now}
	kept := make([]stamped, 0, len(s.recommendations)+1)
	for _, r := range s.recommendations {
		if r.within(up, now) && r.replicas < lowest.replicas {
			lowest = r
		}
		if r.within(down, now) && r.replicas > highest.replicas {
			highest = r
		}
		if r.within(max(up, down), now) && r.replicas != proposed {
			kept = append(kept, r)
		}
	}
	kept = append(kept, stamped{proposed, now})
	s.recommendations, s.repeating = kept, true

	// Without a behavior the highest recent recommendation stands, even above the current count.
	stable := highest.replicas
	if b != nil {
		stable = min(max(current, lowest.replicas), highest.replicas)
	}
	if stable > proposed {
		why.Addf("held by the %s scale-down window, which has a recommendation of %d until %s", autoscaler.Span(down), highest.replicas, autoscaler.Span(highest.at+down))
	} else if stable < proposed {
		why.Addf("held by the %s scale-up window, which has a recommendation of %d until %s", autoscaler.Span(up), lowest.replicas, autoscaler.Span(lowest.at+up))
	}
	return stable
}

// limit applies the bounds and the rates of change: convertDesiredReplicasWithRules and
// convertDesiredReplicasWithBehaviorRate in horizontal.go.
func (h *hpa) limit(now time.Duration, current, desired int32, why *autoscaler.Explanation) int32 {
	least, most, b := h.minReplicas(), h.spec.MaxReplicas, h.spec.Behavior
	switch {
	case b == nil:
		if fastest := max(2*int64(current), 4); int64(desired) > fastest && int64(most) > fastest && desired >= least {
			why.Addf("one step goes no further than max(2 × %d, 4) = %d", current, fastest)
			return int32(fastest)
		}
	case desired > current:
		if fastest, policy := h.history.reach(b.ScaleUp, now, current, +1); desired > fastest && most > fastest {
			explainPolicy(why, "scaleUp", policy, fastest)
			return fastest
		}
		least = 0
	case desired < current:
		if fastest, policy := h.history.reach(b.ScaleDown, now, current, -1); desired < fastest && least < fastest {
			explainPolicy(why, "scaleDown", policy, fastest)
			return fastest
		}
	}
	if desired < least {
		why.Addf("minReplicas is %d", least)
		return least
	}
	if desired > most {
		why.Addf("maxReplicas is %d", most)
		return most
	}
	return desired
}

func explainPolicy(why *autoscaler.Explanation, direction string, policy *autoscalingv2.HPAScalingPolicy, reach int32) {
	switch {
	case policy == nil:
		why.Addf("%s is disabled", direction)
	case policy.Type == autoscalingv2.PercentScalingPolicy:
		why.Addf("the %s policy of %d%% per %s allows %d", direction, policy.Value, autoscaler.Span(seconds(policy.PeriodSeconds)), reach)
	default:
		why.Addf("the %s policy of %s per %s allows %d", direction, autoscaler.Count(int(policy.Value), "pod"), autoscaler.Span(seconds(policy.PeriodSeconds)), reach)
	}
}

// reach is how far the rules let the count move up (+1) or down (-1), and the policy that says so:
// calculateScaleUpLimitWithScalingRules and calculateScaleDownLimitWithBehaviors in horizontal.go.
func (s *scaleHistory) reach(rules *autoscalingv2.HPAScalingRules, now time.Duration, current int32, direction int64) (int32, *autoscalingv2.HPAScalingPolicy) {
	selection := ptr.Deref(rules.SelectPolicy, autoscalingv2.MaxChangePolicySelect)
	if selection == autoscalingv2.DisabledPolicySelect {
		return current, nil
	}
	var selected *autoscalingv2.HPAScalingPolicy
	var allowed int64
	for i := range rules.Policies {
		policy := &rules.Policies[i]
		period := seconds(policy.PeriodSeconds)
		start := int64(current) - sumWithin(s.added, period, now) + sumWithin(s.removed, period, now)
		end := start + direction*int64(policy.Value)
		if policy.Type == autoscalingv2.PercentScalingPolicy {
			exact := float64(start) * (1 + float64(direction*int64(policy.Value))/100)
			if end = int64(exact); direction > 0 {
				end = int64(math.Ceil(exact))
			}
		}
		change := max(0, direction*(end-int64(current)))
		if selected == nil || change != allowed && (change < allowed) == (selection == autoscalingv2.MinChangePolicySelect) {
			selected, allowed = policy, change
		}
	}
	return int32(max(0, min(int64(current)+direction*allowed, math.MaxInt32))), selected
}

func sumWithin(changes []stamped, period, now time.Duration) (sum int64) {
	for _, c := range changes {
		if c.within(period, now) {
			sum += int64(c.replicas)
		}
	}
	return sum
}

// noteScale books a change. Like storeScaleEvent it overwrites one that its own direction's
// policies no longer need, even if a longer policy of the other direction would count it.
func (s *scaleHistory) noteScale(b *behavior, now time.Duration, change int32) {
	if b == nil {
		return
	}
	changes, rules := &s.added, b.ScaleUp
	if change < 0 {
		changes, rules, change = &s.removed, b.ScaleDown, -change
	}
	var longest time.Duration
	for _, policy := range rules.Policies {
		longest = max(longest, seconds(policy.PeriodSeconds))
	}
	*changes = slices.Clone(*changes)
	for i, old := range slices.Backward(*changes) {
		if !old.within(longest, now) {
			(*changes)[i] = stamped{change, now}
			return
		}
	}
	*changes = append(*changes, stamped{change, now})
}

// nextExpiry is when a recommendation next leaves a window, or a change a policy's period.
func (s *scaleHistory) nextExpiry(b *behavior, now time.Duration) time.Duration {
	next := cluster.Never
	expire := func(list []stamped, period time.Duration) {
		for _, entry := range list {
			if entry.within(period, now) {
				next = min(next, entry.at+period)
			}
		}
	}
	up, down := windows(b)
	earlier := s.recommendations[:len(s.recommendations)-1]
	expire(earlier, up)
	expire(earlier, down)
	if b != nil {
		for _, policy := range slices.Concat(b.ScaleUp.Policies, b.ScaleDown.Policies) {
			expire(s.added, seconds(policy.PeriodSeconds))
			expire(s.removed, seconds(policy.PeriodSeconds))
		}
	}
	return next
}

func (s *scaleHistory) appendKey(key []byte) []byte {
	key = loop.AppendFlags(key, s.repeating)
	for _, list := range [][]stamped{s.recommendations, s.added, s.removed} {
		key = loop.AppendInts(key, int64(len(list)))
		for _, entry := range list {
			key = loop.AppendInts(key, int64(entry.replicas), int64(entry.at))
		}
	}
	return key
}

func seconds(n int32) time.Duration { return time.Duration(n) * time.Second }
