package expect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	corehelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// domainCounts counts running pods by domain. Domains with none are left out.
type domainCounts map[string]int

func (j *judge) byDomain(g *group) (counts domainCounts, most int) {
	counts = domainCounts{}
	for _, id := range g.running {
		if domain, ok := g.Spread.Over.Domain(j.nodeOf(id).Object); ok {
			counts[domain]++
			most = max(most, counts[domain])
		}
	}
	return counts, most
}

func (j *judge) spread(g *group) fault {
	s := g.Spread
	if s == nil {
		return nil
	}
	counts, most := j.byDomain(g)
	const constraint = "add a topology spread constraint on %s with whenUnsatisfiable: DoNotSchedule"
	broken := func(fix, format string, args ...any) fault {
		return func() Failure {
			f := j.uneven(g, counts)
			f.Message = fmt.Sprintf(format, args...)
			if f.Fix == "" {
				f.Fix = fmt.Sprintf(fix, s.Over.Key())
			}
			return f
		}
	}
	switch {
	case s.MaxPerDomain != nil && most > *s.MaxPerDomain:
		fix := constraint
		if *s.MaxPerDomain == 1 {
			fix = "add a required pod anti-affinity with the topologyKey %s"
		}
		return broken(fix, "expected at most %d per %s, found %d", *s.MaxPerDomain, s.Over.Text, most)
	case s.MinDomains != nil && len(counts) < *s.MinDomains:
		return broken(constraint, "expected to run in at least %s of %s, found %d", words.Count(*s.MinDomains, "domain"), s.Over.Text, len(counts))
	case s.MaxSkew != nil && most > *s.MaxSkew:
		if skew := counts.skew(j.domains(g)); skew > *s.MaxSkew {
			return broken(constraint, "expected a skew of at most %d over %s, found %d", *s.MaxSkew, s.Over.Text, skew)
		}
	}
	return nil
}

// skew is the difference between the fullest and the emptiest of some domains.
func (c domainCounts) skew(domains map[string]bool) int {
	least, most, occupied := 0, 0, 0
	for domain, count := range c {
		if !domains[domain] {
			continue
		}
		if occupied++; occupied == 1 || count < least {
			least = count
		}
		most = max(most, count)
	}
	if occupied < len(domains) {
		return most
	}
	return most - least
}

// admission is a spread, and the fields of a pod that say which nodes admit it.
type admission struct {
	spread *scenario.Spread
	fields string
}

// domains lists the domains that count for skew.
func (j *judge) domains(g *group) map[string]bool {
	if g.Spread.Among != nil {
		return j.domainsOf(admission{spread: g.Spread}, func(n *cluster.Node) bool { return j.Node(g.Spread.Among, n.NodeSpec) })
	}
	var domains map[string]bool
	templates, sorts := map[*cluster.Template]bool{}, map[admission]bool{}
	for _, id := range g.live {
		t := j.Pods[id].Template.Unbound
		if templates[t] {
			continue
		}
		templates[t] = true
		spec := corev1.PodSpec{NodeSelector: t.Pod.Spec.NodeSelector, Tolerations: t.Pod.Spec.Tolerations}
		if affinity := t.Pod.Spec.Affinity; affinity != nil && affinity.NodeAffinity != nil {
			spec.Affinity = &corev1.Affinity{NodeAffinity: affinity.NodeAffinity}
		}
		// Generated marshallers fail on nothing that a PodSpec can hold.
		fields, _ := spec.Marshal()
		key := admission{g.Spread, string(fields)}
		if sorts[key] {
			continue
		}
		sorts[key] = true
		more := j.domainsOf(key, admits(t.Pod))
		if domains == nil {
			domains = more
			continue
		}
		domains = maps.Clone(domains)
		maps.Copy(domains, more)
	}
	return domains
}

func (j *judge) domainsOf(key admission, counts func(*cluster.Node) bool) map[string]bool {
	if known := j.admitting[key]; known != nil {
		return known
	}
	domains := map[string]bool{}
	for _, n := range j.AllNodes() {
		if domain, ok := key.spread.Over.Domain(n.Object); ok && !domains[domain] && counts(n) {
			domains[domain] = true
		}
	}
	if j.admitting == nil {
		j.admitting = map[admission]map[string]bool{}
	}
	j.admitting[key] = domains
	return domains
}

// admits tells the healthy, uncordoned nodes whose labels and taints admit a pod.
func admits(pod *corev1.Pod) func(*cluster.Node) bool {
	required := nodeaffinity.GetRequiredNodeAffinity(pod)
	return func(n *cluster.Node) bool {
		if n.Failed || n.Object.Spec.Unschedulable || repels(n.Object, pod) {
			return false
		}
		// Admission has refused affinities that do not parse.
		matches, _ := required.Match(n.Object)
		return matches
	}
}

func repels(node *corev1.Node, pod *corev1.Pod) bool {
	hard := func(t *corev1.Taint) bool { return t.Effect != corev1.TaintEffectPreferNoSchedule }
	_, untolerated := corehelpers.FindMatchingUntoleratedTaint(klog.Logger{}, node.Spec.Taints, pod.Spec.Tolerations, hard, false)
	return untolerated
}

// uneven tells how the pods are spread, and blames those in the fullest domain.
func (j *judge) uneven(g *group, counts domainCounts) Failure {
	over := g.Spread.Over
	all := maps.Clone(counts)
	for domain := range j.domains(g) {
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
		_, ok := over.Domain(j.nodeOf(id).Object)
		return ok
	}
	if outside := j.without(g.running, inDomain); len(outside) > 0 {
		f.Why = append(f.Why, fmt.Sprintf("on nodes with no label %s: %s", over.Key(), j.placements(outside)))
	}
	for _, w := range j.waiting(g.pending) {
		f.Why = append(f.Why, fmt.Sprintf("%s pending: %s", j.podsAre(w.pods), w.message))
	}
	if len(counts) == 0 {
		return f
	}
	fullest := domains[0]
	crowd := j.without(g.running, func(id cluster.PodID) bool {
		domain, ok := over.Domain(j.nodeOf(id).Object)
		return !ok || domain != fullest
	})
	f.Misplaced = j.misplacement(crowd, func(n *cluster.Node) bool {
		domain, ok := over.Domain(n.Object)
		count, counted := all[domain]
		return ok && counted && count < all[fullest]-1
	})
	// Pods that were placed in an earlier step saw another spread than this one.
	f.Misplaced.Since = j.world.Step
	f.Fix = j.constraintAdvice(j.Pods[crowd[0]].Template.Pod, over.Key())
	return f
}

// constraintAdvice says why a spread constraint that the pod has already did not keep the spread.
func (j *judge) constraintAdvice(pod *corev1.Pod, key string) string {
	const hash = appsv1.DefaultDeploymentUniqueLabelKey
	for _, c := range pod.Spec.TopologySpreadConstraints {
		switch {
		case c.TopologyKey != key:
		case c.WhenUnsatisfiable == corev1.ScheduleAnyway:
			return "its spread constraint is only a preference: make it whenUnsatisfiable: DoNotSchedule"
		case j.mayRoll() && pod.Labels[hash] != "" && !slices.Contains(c.MatchLabelKeys, hash):
			return "its spread constraint counts a rollout's old pods too: add matchLabelKeys: [" + hash + "]"
		default:
			return "a spread constraint acts only when a pod is placed, and not on a scale-down or after an outage: run more replicas, or restart the workload afterwards"
		}
	}
	return ""
}

// mayRoll reports whether the step is of a kind that begins rollouts.
func (j *judge) mayRoll() bool { return j.world.Step == 0 || j.world.Footprint().MayRoll }
