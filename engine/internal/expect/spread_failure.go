package expect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// uneven tells how the pods are spread, and blames those in the fullest domain.
func (s *spread) uneven(v *evaluator, g *group, counts domainCounts) Failure {
	over := s.over
	all := maps.Clone(counts)
	for domain := range s.domains(v, g) {
		all[domain] += 0
	}
	domains := slices.Sorted(maps.Keys(all))
	slices.SortStableFunc(domains, func(a, b string) int { return all[b] - all[a] })
	var f Failure
	var parts []string
	for _, domain := range domains {
		parts = append(parts, fmt.Sprintf("%s has %d", domain, all[domain]))
	}
	if len(parts) > mostNames {
		parts = slices.Concat(parts[:mostNames/2], []string{"…"}, parts[len(parts)-mostNames/2:])
	}
	if len(parts) > 0 {
		f.Why = append(f.Why, fmt.Sprintf("by %s: %s", over.Text, strings.Join(parts, ", ")))
	}
	inDomain := func(id cluster.PodID) bool {
		_, ok := over.Domain(v.nodeOf(id).Object)
		return ok
	}
	if outside := v.without(g.running, inDomain); len(outside) > 0 {
		f.Why = append(f.Why, fmt.Sprintf("on nodes with no label %s: %s", over.Key(), v.placements(outside)))
	}
	for _, w := range v.waiting(g.pending) {
		f.Why = append(f.Why, fmt.Sprintf("%s pending: %s", v.podsAre(w.pods), w.message))
	}
	if len(counts) == 0 {
		return f
	}
	fullest := domains[0]
	crowd := v.without(g.running, func(id cluster.PodID) bool {
		domain, ok := over.Domain(v.nodeOf(id).Object)
		return !ok || domain != fullest
	})
	f.Misplaced = v.misplacement(crowd, func(n *cluster.Node) bool {
		domain, ok := over.Domain(n.Object)
		count, counted := all[domain]
		return ok && counted && count < all[fullest]-1
	})
	// Pods that were placed in an earlier step saw another spread than this one.
	f.Misplaced.Since = v.world.Step
	f.Fix = v.constraintAdvice(v.Pods[crowd[0]].Template.Pod, over.Key())
	return f
}

// constraintAdvice says why a spread constraint that the pod has already did not keep the spread.
func (v *evaluator) constraintAdvice(pod *corev1.Pod, key string) string {
	const hash = appsv1.DefaultDeploymentUniqueLabelKey
	for _, c := range pod.Spec.TopologySpreadConstraints {
		switch {
		case c.TopologyKey != key:
		case c.WhenUnsatisfiable == corev1.ScheduleAnyway:
			return "its spread constraint is only a preference: make it whenUnsatisfiable: DoNotSchedule"
		case v.mayRoll() && pod.Labels[hash] != "" && !slices.Contains(c.MatchLabelKeys, hash):
			return "its spread constraint counts a rollout's old pods too: add matchLabelKeys: [" + hash + "]"
		default:
			return "a spread constraint acts only when a pod is placed, and not on a scale-down or after an outage: run more replicas, or restart the workload afterwards"
		}
	}
	return ""
}

// mayRoll reports whether the step is of a kind that begins rollouts.
func (v *evaluator) mayRoll() bool { return v.world.Step == 0 || v.world.Footprint().MayRoll }
