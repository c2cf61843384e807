package expect

import (
	"fmt"
	"maps"
	"math"

	corev1 "k8s.io/api/core/v1"
	corehelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// spread bounds the running pods per domain.
type spread struct {
	over                              selector.Topology
	maxSkew, minDomains, maxPerDomain *int
	among                             selector.Selector
}

func readSpread(r scenario.Reader, n *document.Node) podCheck {
	s := &spread{
		over:         r.Topology(n.Get("over")),
		maxSkew:      r.Whole(n.Get("maxSkew"), math.MaxInt32),
		minDomains:   r.Whole(n.Get("minDomains"), math.MaxInt32),
		maxPerDomain: r.Whole(n.Get("maxPerDomain"), math.MaxInt32),
		among:        r.Selector(n.Get("among")),
	}
	if s.maxSkew == nil && s.minDomains == nil && s.maxPerDomain == nil && !n.Incomplete {
		r.Errorf(n.KeyPos(), "spread checks nothing without maxSkew, minDomains or maxPerDomain")
	}
	return s
}

func (s *spread) Selection() scenario.Selection {
	selection := scenario.Selection{Nodes: s.among, Topologies: []selector.Topology{s.over}}
	if s.among != nil && s.maxSkew == nil {
		selection.Unused.Addf(s.among[0].Pos, "among says which domains count for maxSkew, and there is no maxSkew; to keep the pods on those nodes, write onlyOn")
	}
	return selection
}

// domainCounts counts running pods by domain. Domains with none are left out.
type domainCounts map[string]int

func (s *spread) byDomain(v *evaluator, g *group) (counts domainCounts, most int) {
	counts = domainCounts{}
	for _, id := range g.running {
		if domain, ok := s.over.Domain(v.nodeOf(id).Object); ok {
			counts[domain]++
			most = max(most, counts[domain])
		}
	}
	return counts, most
}

func (s *spread) evaluate(v *evaluator, g *group) mismatch {
	counts, most := s.byDomain(v, g)
	const constraint = "add a topology spread constraint on %s with whenUnsatisfiable: DoNotSchedule"
	broken := func(fix, format string, args ...any) mismatch {
		return func() Failure {
			f := s.uneven(v, g, counts)
			f.Message = fmt.Sprintf(format, args...)
			if f.Fix == "" {
				f.Fix = fmt.Sprintf(fix, s.over.Key())
			}
			return f
		}
	}
	switch {
	case s.maxPerDomain != nil && most > *s.maxPerDomain:
		fix := constraint
		if *s.maxPerDomain == 1 {
			fix = "add a required pod anti-affinity with the topologyKey %s"
		}
		return broken(fix, "expected at most %d per %s, found %d", *s.maxPerDomain, s.over.Text, most)
	case s.minDomains != nil && len(counts) < *s.minDomains:
		return broken(constraint, "expected to run in at least %s of %s, found %d", words.Count(*s.minDomains, "domain"), s.over.Text, len(counts))
	case s.maxSkew != nil && most > *s.maxSkew:
		if skew := counts.skew(s.domains(v, g)); skew > *s.maxSkew {
			return broken(constraint, "expected a skew of at most %d over %s, found %d", *s.maxSkew, s.over.Text, skew)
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
	spread *spread
	fields string
}

// domains lists the domains that count for skew.
func (s *spread) domains(v *evaluator, g *group) map[string]bool {
	if s.among != nil {
		return v.domainsOf(admission{spread: s}, func(n *cluster.Node) bool { return v.Node(s.among, n.NodeSpec) })
	}
	var domains map[string]bool
	templates, sorts := map[*cluster.Template]bool{}, map[admission]bool{}
	for _, id := range g.live {
		t := v.Pods[id].Template.Unbound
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
		key := admission{s, string(fields)}
		if sorts[key] {
			continue
		}
		sorts[key] = true
		more := v.domainsOf(key, admits(t.Pod))
		if domains == nil {
			domains = more
			continue
		}
		domains = maps.Clone(domains)
		maps.Copy(domains, more)
	}
	return domains
}

func (v *evaluator) domainsOf(key admission, counts func(*cluster.Node) bool) map[string]bool {
	if known := v.admitting[key]; known != nil {
		return known
	}
	domains := map[string]bool{}
	for _, n := range v.AllNodes() {
		if domain, ok := key.spread.over.Domain(n.Object); ok && !domains[domain] && counts(n) {
			domains[domain] = true
		}
	}
	if v.admitting == nil {
		v.admitting = map[admission]map[string]bool{}
	}
	v.admitting[key] = domains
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

func (s *spread) idle(v *evaluator, g *group) mismatch {
	if len(g.running) == 0 {
		return nil
	}
	where := "on nodes with no label " + s.over.Key()
	if counts, _ := s.byDomain(v, g); len(counts) > 0 {
		if s.maxSkew == nil {
			return nil
		}
		domains := s.domains(v, g)
		for domain := range counts {
			if domains[domain] {
				return nil
			}
		}
		where = "outside the domains that count for maxSkew"
	}
	return func() Failure {
		return Failure{
			Idle:    true,
			Message: "this spread counts no pod, since all run " + where,
			Why:     []string{"running: " + v.placements(g.running)},
			Fix:     "expect onlyOn or minDomains too",
		}
	}
}
