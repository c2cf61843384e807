package karpenter

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// topology has the counts for one run of the scheduler: pkg/controllers/provisioning/scheduling/topology.go.
type topology struct {
	*view
	nodes []*existingNode
	// moving has the pods that are being scheduled, which count nowhere until they are.
	moving map[cluster.PodID]bool

	byIdentity map[string]*group
	rules      map[*constraints][]rule
	templates  map[*podSpec]*involvement
	// counted has the groups that select each template.
	counted map[*cluster.Template][]*group
}

// involvement is how the pods of one template take part in the groups.
type involvement struct {
	// shunned has the required anti-affinity of others towards them, and shuns their own.
	shunned, shuns []*group
}

func newTopology(v *view, nodes []*existingNode, pods []*pod) *topology {
	t := &topology{
		view: v, nodes: nodes, moving: make(map[cluster.PodID]bool, len(pods)),
		byIdentity: map[string]*group{}, rules: map[*constraints][]rule{}, templates: map[*podSpec]*involvement{},
		counted: map[*cluster.Template][]*group{},
	}
	var specs []*podSpec
	for _, p := range pods {
		t.moving[p.id] = true
		if t.templates[p.podSpec] == nil {
			t.templates[p.podSpec], specs = &involvement{}, append(specs, p.podSpec)
		}
	}
	inverse := map[*antiAffinityTerm]*group{}
	for _, spec := range specs {
		for _, a := range v.antiAffinityTowards(spec.template) {
			g, made := inverse[a]
			if !made {
				g = t.inverseGroup(a)
				inverse[a] = g
			}
			if g != nil {
				t.templates[spec].shunned = append(t.templates[spec].shunned, g)
			}
		}
	}
	for _, spec := range specs {
		t.rulesOf(spec, spec.stages[0])
	}
	return t
}

// newGroup starts with the domains that pools could make, if the pod tolerates them.
func (t *topology) newGroup(s *scope, tolerations []corev1.Toleration) *group {
	g := &group{scope: s, count: map[string]int32{}}
	if g.perHost() {
		return g
	}
	for _, p := range t.config.pools {
		if s.kind == spread && !s.honorTaints || untolerated(p.taints, tolerations) == nil {
			for _, domain := range p.domains(s.key) {
				g.register(domain)
			}
		}
	}
	return g
}

// inverseGroup counts where the pods are that have a term, so that the pods it selects keep away.
// It is nil if no such pod runs or is being scheduled.
func (t *topology) inverseGroup(a *antiAffinityTerm) (g *group) {
	groupFor := func(owner *podSpec) *group {
		if g == nil {
			g = t.newGroup(a.scope, owner.stages[0].tolerations)
		}
		return g
	}
	for _, owner := range a.owners {
		for id, p := range t.st.PodsWith(owner.template) {
			if p.Pending() || t.moving[id] {
				continue
			}
			g := groupFor(owner)
			if domain, has := t.st.Nodes[p.Node].Object.Labels[a.key]; has {
				g.record(domain)
			}
		}
	}
	for _, owner := range a.owners {
		if involved := t.templates[owner]; involved != nil {
			involved.shuns = append(involved.shuns, groupFor(owner))
		}
	}
	return g
}

// rulesOf lists what binds a pod at some stage. A group that is first needed at a later stage
// knows nothing of the pods scheduled before then, as upstream.
func (t *topology) rulesOf(spec *podSpec, c *constraints) []rule {
	rules, known := t.rules[c]
	if known {
		return rules
	}
	for _, term := range c.terms {
		s := t.scopeOf(term)
		g := t.byIdentity[s.identity]
		if g == nil {
			g = t.newGroup(s, c.tolerations)
			t.countDomains(g)
			t.byIdentity[s.identity] = g
			for selected := range s.selected(t.st) {
				t.counted[selected] = append(t.counted[selected], g)
			}
		}
		if r := (rule{g, g.selects(spec.template)}); !slices.Contains(rules, r) {
			rules = append(rules, r)
		}
	}
	for _, g := range t.templates[spec].shunned {
		rules = append(rules, rule{g, true})
	}
	t.rules[c] = rules
	return rules
}

func (t *topology) countDomains(g *group) {
	if !g.perHost() {
		for _, n := range t.nodes {
			domain, has := n.spec.Object.Labels[g.key]
			if has && !n.booting() && !slices.Contains(g.domains, domain) && g.counts(n.taints, t.cache.labelsOf(n.spec)) {
				g.register(domain)
			}
		}
	}
	selector := g.selector
	if selector == nil {
		selector = labels.Everything()
	}
	for _, namespace := range g.namespaces {
		for template := range t.st.Matching(namespace, selector) {
			for id, p := range t.st.PodsWith(template) {
				if p.Pending() || p.Terminating || t.moving[id] {
					continue
				}
				n := t.st.Nodes[p.Node].NodeSpec
				domain, has := n.Object.Labels[g.key]
				if !has && g.perHost() {
					domain, has = n.Name, true
				}
				if has && g.counts(n.Object.Spec.Taints, t.cache.labelsOf(n)) {
					g.record(domain)
				}
			}
		}
	}
}

// record counts a pod on a node. Where its domain is still open, it takes them all for
// anti-affinity, and none otherwise.
func (t *topology) record(spec *podSpec, taints []corev1.Taint, node requirements) {
	for _, g := range t.counted[spec.template] {
		if r := node.get(g.key); r != nil && g.counts(taints, node) && (g.kind == antiAffinity || r.lists() && len(r.values) == 1) {
			g.record(r.values...)
		}
	}
	for _, g := range t.templates[spec].shuns {
		if r := node.get(g.key); r != nil {
			g.record(r.values...)
		}
	}
}

// antiAffinityTerm is a required term, and the templates that have it.
type antiAffinityTerm struct {
	*scope
	owners []*podSpec
}

// antiAffinityTowards lists the required terms of any pod that select a template.
func (v *view) antiAffinityTowards(t *cluster.Template) []*antiAffinityTerm {
	if v.shunning == nil {
		v.shunning = map[*cluster.Template][]*antiAffinityTerm{}
		v.findAntiAffinity()
	}
	return v.shunning[t]
}

func (v *view) findAntiAffinity() {
	var pods []cluster.PodID
	for id, p := range v.st.AllPods() {
		if a := p.Template.Pod.Spec.Affinity; a != nil && a.PodAntiAffinity != nil && len(a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0 {
			pods = append(pods, id)
		}
	}
	slices.SortFunc(pods, v.compareOwners)
	byIdentity, seen := map[string]*antiAffinityTerm{}, map[*cluster.Template]bool{}
	for _, id := range pods {
		t := v.st.Pods[id].Template
		if seen[t] {
			continue
		}
		seen[t] = true
		spec := v.cache.specOf(t)
		for _, term := range spec.stages[0].terms {
			if term.kind != antiAffinity || !term.required {
				continue
			}
			s := v.scopeOf(term)
			a := byIdentity[s.identity]
			if a == nil {
				a = &antiAffinityTerm{scope: s}
				byIdentity[s.identity] = a
				for selected := range s.selected(v.st) {
					v.shunning[selected] = append(v.shunning[selected], a)
				}
			}
			if !slices.Contains(a.owners, spec) {
				a.owners = append(a.owners, spec)
			}
		}
	}
}
