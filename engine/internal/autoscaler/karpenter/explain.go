package karpenter

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// Conclude implements autoscaler.Loop.
func (l *Loop) Conclude() {
	for _, line := range l.ExplainNodes() {
		l.host.Eventf("%s", line)
	}
}

// ExplainNodes implements autoscaler.NodeAutoscaler.
func (l *Loop) ExplainNodes() []string {
	if l.config() == nil {
		return nil
	}
	v := l.view()
	return slices.Concat(l.explainPending(v), explainKept(newDisruption(v, choice.First{}), l.consolidates()))
}

// WhyNoNode implements autoscaler.PodExplainer.
func (l *Loop) WhyNoNode(id cluster.PodID) string {
	if l.config() == nil {
		return ""
	}
	const prefix = "Karpenter launches no node for it: "
	v := l.view()
	for _, p := range v.ignored {
		if p.id == id {
			return prefix + cmp.Or(p.ignored, p.unusable)
		}
	}
	for _, f := range v.schedule(v.waiting, v.active, false, choice.First{}).failed {
		if f.id == id {
			return prefix + strings.Join(v.whyFailed(f), "; ")
		}
	}
	return ""
}

func (l *Loop) explainPending(v *view) (lines []string) {
	if len(l.booting) > 0 {
		lines = append(lines, fmt.Sprintf("Karpenter has %s booting, the first until %s", words.Count(len(l.booting), "node"), words.Duration(l.NextBoot())))
	}
	r := v.schedule(v.waiting, v.active, false, choice.First{})
	if len(r.claims) > 0 {
		lines = append(lines, fmt.Sprintf("Karpenter could launch %s (%s); it does so during a `wait`, and a node takes %s to boot",
			words.Count(len(r.claims), "node"), showClaims(r.claims), words.Duration(BootTime)))
	}
	why := map[cluster.PodID]string{}
	for _, p := range v.ignored {
		why[p.id] = cmp.Or(p.ignored, p.unusable)
	}
	reasons := map[*podSpec]string{}
	for _, f := range r.failed {
		why[f.id] = memo(&reasons, f.podSpec, func(*podSpec) string {
			text := strings.Join(v.whyFailed(f), "; ")
			if why := v.whyUnchecked(f); why != "" {
				text += "; but " + why
			}
			return text
		})
	}
	for _, n := range r.nodes {
		for _, p := range n.pods {
			if !n.booting() && v.st.Pods[p.id].Pending() {
				why[p.id] = "it takes " + n.spec.Name + " to have room"
			}
		}
	}
	var order []string
	pods := map[string][]string{}
	for _, id := range slices.SortedFunc(maps.Keys(why), v.st.ComparePods) {
		if pods[why[id]] == nil {
			order = append(order, why[id])
		}
		pods[why[id]] = append(pods[why[id]], autoscaler.ShortName(v.st.Pods[id].Template.Namespace, v.st.Pods[id].Name))
	}
	for _, reason := range order {
		lines = append(lines, fmt.Sprintf("Karpenter launches no node for %s: %s", autoscaler.Some(pods[reason]), reason))
	}
	return lines
}

// whyFailed says what stopped a pod in each pool, once it had given up all that it could.
func (v *view) whyFailed(f *failure) (reasons []string) {
	if f.misfits == nil {
		return []string{"it has resourceClaims, which Karpenter passes over"}
	}
	for _, m := range v.lastMisfits(f) {
		reasons = append(reasons, fmt.Sprintf("in nodepool %s, %s", m.pool.name, v.describe(f.pod, &m)))
	}
	return reasons
}

// lastMisfits has one for each pool, or none for a pod that was not tried.
func (v *view) lastMisfits(f *failure) []misfit {
	return f.misfits[max(0, len(f.misfits)-len(v.config.pools)):]
}

func (v *view) describe(p *pod, m *misfit) string {
	switch m.cause {
	case untoleratedTaint:
		return "it does not tolerate the taint " + m.taint.ToString()
	case unmetRequirement, unmetVolume:
		who := "it needs"
		if m.cause == unmetVolume {
			who = "its volume needs"
		}
		if own := m.node.get(m.unmet.key); own != nil && own.key != corev1.LabelHostname {
			return fmt.Sprintf("%s %s, and the node would have %s", who, m.unmet, strings.TrimPrefix(own.String(), own.key+" "))
		}
		return fmt.Sprintf("%s %s, which the pool does not give", who, m.unmet)
	case unmetTopology:
		return fmt.Sprintf("its %s over %s allows no new node", m.group.kind, m.group.key)
	}
	if m.cause == overLimit || m.limit != "" && v.servedButForLimits(p, m) {
		i := slices.IndexFunc(m.pool.limits, func(limit cluster.Amount) bool { return limit.Name == m.limit })
		used := int64(0)
		if m.used != nil {
			used = m.used[i]
		}
		return fmt.Sprintf("the limit is reached: %s of %s %s is taken, and no type that fits is within the rest",
			showAmount(m.limit, used), showAmount(m.limit, m.pool.limits[i].Value), m.limit)
	}
	return v.whyNoType(p, m.pool, m.node)
}

// mostZones is how many of them a message names.
const mostZones = 6

// whyNoType narrows a pool's types by one thing after another, and names the one that leaves none.
func (v *view) whyNoType(p *pod, pool *pool, node requirements) string {
	types := pool.catalog
	if len(types) == 0 {
		return "no instance type is known"
	}
	if zone := node.get(corev1.LabelTopologyZone); !slices.ContainsFunc(pool.zones.names, zone.has) {
		return fmt.Sprintf("it needs %s, and the cluster's zones are %s", zone, words.Some(pool.zones.names, mostZones))
	}
	for _, r := range node {
		if types = filter(types, func(t *instanceType) bool { return t.requirements.conflict(requirements{r}) == nil }); len(types) == 0 {
			if slices.ContainsFunc(pool.catalog, func(t *instanceType) bool { return t.requirements.conflict(requirements{r}) == nil }) {
				return "no instance type meets " + r.String() + " and the other requirements"
			}
			return "no instance type meets " + r.String()
		}
	}
	if types = filter(types, func(t *instanceType) bool { return slices.ContainsFunc(t.offerings, placementOf(node).allows) }); len(types) == 0 {
		if len(v.st.Outages) > 0 {
			return fmt.Sprintf("no instance type is offered while %s is lost", v.st.Outages[0])
		}
		return "no instance type is offered in that zone with that capacity type"
	}
	usable := filter(v.typesOf(pool), func(t *poolType) bool { return slices.Contains(types, t.instanceType) })
	for _, name := range p.requests.names() {
		most := int64(0)
		for _, t := range usable {
			most = max(most, t.room.of(name))
		}
		if asked := p.requests.of(name); asked > most {
			return fmt.Sprintf("no instance type fits: it asks for %s %s, and the largest has %s after DaemonSets", showAmount(name, asked), name, showAmount(name, most))
		}
	}
	if usable = filter(usable, func(t *poolType) bool { return p.requests.fitsIn(&t.room) }); len(usable) == 0 {
		return "no instance type fits all of its requests at once"
	}
	if r := tooFewValues(usable, node); r != nil {
		return fmt.Sprintf("the instance types that fit have fewer than %d values of %s (minValues)", r.minValues, r.key)
	}
	return "a DaemonSet takes its host port"
}

// mostSimulated bounds the nodes of a pool for which an explanation simulates a consolidation.
const mostSimulated = 30

func explainKept(d *disruption, consolidates bool) (lines []string) {
	allowed := map[string]map[*pool]int{empty: d.allowed(empty), drifted: d.allowed(drifted), underutilized: d.allowed(underutilized)}
	for _, p := range slices.SortedFunc(slices.Values(d.config.pools), func(a, b *pool) int { return cmp.Compare(a.name, b.name) }) {
		why := map[string]string{}
		for i, c := range filter(d.all, func(c *candidate) bool { return c.pool == p }) {
			if why[c.spec.Name] = "a check leaves out consolidation"; consolidates || c.claim.DriftedSince != cluster.Never {
				why[c.spec.Name] = d.whyKept(c, allowed, i < mostSimulated)
			}
		}
		for id, n := range d.st.AllNodes() {
			if deleting(n) && d.config.poolOf(n.NodeSpec) == p {
				why[n.Name] = d.whyNotGone(id)
			}
		}
		if len(why) > 0 {
			lines = append(lines, fmt.Sprintf("nodepool %s keeps %s: %s", p.name, words.Count(len(why), "node"), autoscaler.ByReason(why)))
		}
	}
	return lines
}

func (d *disruption) whyKept(c *candidate, allowed map[string]map[*pool]int, simulate bool) string {
	reason, prefix, blocker := underutilized, "", c.whyNotConsolidated()
	if c.claim.DriftedSince != cluster.Never {
		if reason, prefix, blocker = drifted, "drifted, but ", ""; !c.mayDrift() {
			blocker = c.blocker()
		}
	} else if c.isEmpty() {
		reason = empty
	}
	if blocker != "" {
		return prefix + blocker
	}
	if reason != empty && simulate {
		if cmd := d.try(reason, c).all[0]; !cmd.acts() {
			return prefix + cmd.why
		}
	}
	switch {
	case allowed[reason][c.pool] == 0:
		return prefix + "the pool's budget allows no more disruption for the reason " + reason
	case !simulate:
		return "not looked at"
	}
	return prefix + "its turn is still to come, during a `wait`"
}

func (d *disruption) whyNotGone(id cluster.NodeID) string {
	if at := d.st.Nodes[id].Claim.DrainAt; at > d.st.Now {
		return "it waits for its replacement until " + words.Duration(at)
	}
	for _, pod := range awaited(d.st, id) {
		if p := &d.st.Pods[pod]; d.blocker(p) != "" {
			return "it is being drained, but " + autoscaler.ShortName(p.Template.Namespace, p.Name) + " " + d.blocker(p)
		}
	}
	return "it is being drained"
}
