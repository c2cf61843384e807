// Package karpenter is Karpenter 1.14 with its default settings: it launches nodes for pending
// pods, and removes or replaces them again. Upstream paths are those of sigs.k8s.io/karpenter.
//
// Karpenter has a scheduler of its own, which differs from kube-scheduler on purpose and by
// accident. This package follows it in both, and oracle_test.go holds it to the real code.
package karpenter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

const (
	// Pending pods are gathered until none has come for batchIdle, or for batchMax in all.
	batchIdle = time.Second
	batchMax  = 10 * time.Second
	// nominationWindow is how long a node is safe from disruption after a pod was last meant for it.
	nominationWindow = 2 * batchMax
	pollingPeriod    = 10 * time.Second
	validationDelay  = 15 * time.Second

	// BootTime is how long a node takes from its launch until it is ready.
	BootTime = time.Minute
)

// Loop is Karpenter. What it remembers of each node is in cluster.Node.Claim.
type Loop struct {
	host autoscaler.Host `state:"derived"`
	// booting is sorted by time, and never changed in place.
	booting []bootingNode `state:"keyed"`
	// provisionAt is also when it drains and expires nodes.
	provisionAt, disruptAt time.Duration `state:"keyed"`
	// proposal, if not nil, is validated at disruptAt.
	proposal *proposal `state:"keyed"`
	// limited means that, in the last batch, a limit left some pod with no node. It is set only under ConsolidatesOnlyAtLimits.
	limited bool `state:"keyed"`
	// acted means that Karpenter has launched or drained a node, found one drifted, or tried to consolidate. Only the proof by bounds asks.
	acted bool `state:"derived"`

	cache *cache `state:"cache"`
	// latest is the config as of some versions of the state.
	latest   *config  `state:"cache"`
	latestAt versions `state:"cache"`
	// launches numbers the booting nodes, which have no names yet.
	launches int   `state:"cache"`
	work     int64 `state:"cache"`
	// unchecked and uncheckedView are what WhyUnchecked has worked out, as of uncheckedAt changes.
	unchecked     map[*cluster.Template]string `state:"cache"`
	uncheckedAt   int                          `state:"cache"`
	uncheckedView *view                        `state:"cache"`
}

type versions struct {
	objects, nodes int64
	outages        string
}

// proposal is a command of consolidation that awaits its validation. Its nodes are marked Proposed.
type proposal struct {
	reason       string   `state:"keyed"`
	nodes        int      `state:"keyed"`
	replacements []*claim `state:"derived"`
	// claims is the key of the replacements.
	claims string `state:"keyed"`
}

// New has no NodePools yet.
func New(host autoscaler.Host) *Loop {
	return &Loop{host: host, cache: &cache{}, provisionAt: cluster.Never, disruptAt: cluster.Never}
}

// Clone implements loop.Loop.
func (l *Loop) Clone(host loop.Host) loop.Loop {
	c := *l
	c.host, c.unchecked, c.uncheckedView = host.(autoscaler.Host), nil, nil
	return &c
}

// AppendKey implements loop.Loop.
func (l *Loop) AppendKey(key []byte) []byte {
	key = loop.AppendInts(loop.AppendInts(key, l.provisionAt, l.disruptAt), len(l.booting))
	for _, b := range l.booting {
		key = b.claim.AppendKey(loop.AppendInts(key, int64(b.readyAt), b.digest))
	}
	if key = loop.AppendFlags(key, l.limited, l.proposal != nil); l.proposal != nil {
		key = loop.AppendInts(loop.AppendStrings(key, l.proposal.reason, l.proposal.claims), l.proposal.nodes)
	}
	return key
}

// config gives nil if no NodePool is simulated.
func (l *Loop) config() *config {
	st := l.host.State()
	if len(st.Objects(cluster.NodePools)) == 0 {
		return nil
	}
	if now := (versions{st.ObjectVersion, st.NodeVersion, fmt.Sprint(st.Outages)}); now != l.latestAt {
		l.latest, l.latestAt = l.cache.config(st, l.host.InstanceTypes()), now
	}
	return l.latest
}

// Passes implements autoscaler.Loop.
func (l *Loop) Passes() int64 {
	st := l.host.State()
	return 1 + l.work/int64(20+len(st.Nodes)+len(st.Pods))
}

// AdvanceTo implements loop.Loop.
func (*Loop) AdvanceTo(time.Duration) {}

// Observe implements loop.Loop. It notes when a node's pods last changed: pkg/controllers/nodeclaim/podevents.
func (l *Loop) Observe(c *cluster.Change) {
	if c.Kind != cluster.PodBound && c.Kind != cluster.PodTerminating && (c.Kind != cluster.PodRemoved || c.Terminating) || c.Node == cluster.NoNode {
		return
	}
	const ignoredFor = 10 * time.Second
	st := l.host.State()
	n := &st.Nodes[c.Node]
	if n.Claim != nil && st.Now-n.Claim.LastPodEvent >= ignoredFor && !st.Workloads[c.Owner].OwnerTraits().PerNode {
		edit(n).LastPodEvent = st.Now
	}
}

// edit gives a node a copy of its claim, to be changed.
func edit(n *cluster.Node) *cluster.NodeClaim {
	n.Claim = new(*n.Claim)
	return n.Claim
}

// Follow implements autoscaler.Loop. Nodes are adopted before a later step can change their NodePool.
func (l *Loop) Follow() {
	if l.config() != nil {
		l.adopt()
	}
}

// Wake implements loop.Periodic.
func (l *Loop) Wake(from time.Duration) {
	if l.config() == nil && !slices.ContainsFunc(l.host.State().Nodes, func(n cluster.Node) bool { return !n.Gone && n.Claim != nil }) {
		return
	}
	l.provisionAt = min(l.provisionAt, autoscaler.RoundUp(from, batchIdle))
	if l.proposal == nil {
		l.disruptAt = min(l.disruptAt, autoscaler.RoundUp(from, pollingPeriod))
	}
}

// NextTimer implements loop.Loop.
func (l *Loop) NextTimer() time.Duration { return min(l.provisionAt, l.disruptAt) }

// Sync implements loop.Loop.
func (l *Loop) Sync(ch choice.Chooser) (changed bool) {
	l.work = 0
	if l.provisionAt > l.host.State().Now {
		return l.disrupt(ch)
	}
	l.provisionAt = cluster.Never
	l.Follow()
	if changed = l.terminate(ch); !changed && l.config() != nil {
		l.provision(ch)
	}
	return changed
}

// provisioning is the outcome of one batch.
type provisioning struct {
	result
	limited bool
}

func (p provisioning) key() string {
	key := fmt.Sprint(claimsKey(p.claims), p.limited)
	for _, n := range p.nodes {
		if len(n.pods) > 0 && !n.booting() && n.pool != nil {
			key += "\n" + n.spec.Name
		}
	}
	return key
}

func (p provisioning) String() string { return cmp.Or(showClaims(p.claims), "nothing") }

// provision launches nodes for the pods that wait: Reconcile in pkg/controllers/provisioning/provisioner.go.
func (l *Loop) provision(ch choice.Chooser) {
	st := l.host.State()
	oldest, newest := cluster.Never, -cluster.Never
	for id, p := range st.AllPods() {
		if l.provisionable(id, p) {
			oldest, newest = min(oldest, p.Created), max(newest, p.Created)
		}
	}
	if newest > st.Now-batchIdle && oldest > st.Now-batchMax {
		l.provisionAt = st.Now + batchIdle
		return
	}
	var p provisioning
	if oldest != cluster.Never || slices.ContainsFunc(st.Nodes, func(n cluster.Node) bool { return !n.Gone && deleting(&n) }) {
		v := l.view()
		p = possible(ch.Canonical(), func(ch choice.Chooser) provisioning {
			r := v.schedule(v.waiting, v.active, false, ch)
			return provisioning{r, l.host.ConsolidatesOnlyAtLimits() && slices.ContainsFunc(r.failed, (*failure).isLimited)}
		}).choose(ch, "what Karpenter launches")
		l.work += v.work
	}
	if p.limited && !l.limited {
		l.wakeDisruption()
	}
	l.limited = p.limited
	l.nominate(p.nodes)
	if len(p.claims) > 0 {
		l.acted = true
		l.launch(p.claims, ch)
		l.Wake(st.Now + 1)
	}
}

// nominate keeps nodes from disruption while pods are meant for them, and for a while after.
func (l *Loop) nominate(nodes []*existingNode) {
	st, meant := l.host.State(), map[cluster.NodeID]bool{}
	for _, n := range nodes {
		meant[n.id] = len(n.pods) > 0
	}
	for id, n := range st.AllNodes() {
		switch {
		case n.Claim == nil || meant[id] == (n.Claim.NominatedUntil == cluster.Never):
		case meant[id]:
			edit(n).NominatedUntil = cluster.Never
		default:
			edit(n).NominatedUntil = st.Now + nominationWindow
			l.wakeDisruption()
		}
	}
}

func (l *Loop) wakeDisruption() {
	if l.proposal == nil {
		l.disruptAt = min(l.disruptAt, autoscaler.RoundUp(l.host.State().Now, pollingPeriod))
	}
}

// disrupt is one pass of the disruption controller. It carries out drift at once, and proposes any other command.
func (l *Loop) disrupt(ch choice.Chooser) (changed bool) {
	st, proposed := l.host.State(), l.proposal
	l.disruptAt, l.proposal = cluster.Never, nil
	if l.config() == nil {
		return false
	}
	drifting, consolidating := l.markDrift(), l.consolidates()
	l.acted = l.acted || consolidating
	if !drifting && !consolidating && proposed == nil {
		return false
	}
	d := newDisruption(l.view(), ch)
	defer func() { l.work += d.work }()
	if proposed != nil {
		cmd := d.revalidate(proposed, ch)
		for _, n := range st.AllNodes() {
			if n.Claim != nil && n.Claim.Proposed {
				edit(n).Proposed = false
			}
		}
		l.disruptAt = autoscaler.RoundUp(st.Now+1, pollingPeriod)
		return cmd.acts() && l.execute(cmd, ch)
	}
	switch cmd := d.decide(consolidating, ch); {
	case !cmd.acts():
		l.disruptAt = autoscaler.RoundUp(d.nextChange, pollingPeriod)
	case cmd.reason == drifted:
		return l.execute(cmd, ch)
	default:
		for _, c := range cmd.candidates {
			edit(&st.Nodes[c.id]).Proposed = true
		}
		l.proposal, l.disruptAt = &proposal{cmd.reason, len(cmd.candidates), cmd.replacements, claimsKey(cmd.replacements)}, st.Now+validationDelay
	}
	return false
}

// execute launches the replacements and taints the candidates: StartCommand in pkg/controllers/disruption/queue.go.
func (l *Loop) execute(cmd command, ch choice.Chooser) (changed bool) {
	now := l.host.State().Now
	drainAt := now
	for _, c := range cmd.replacements {
		if drainAt = now + BootTime; len(c.cheapest()) == 0 {
			return false
		}
	}
	autoscaler.Announce(l.host, "Karpenter begins %s (%s)", cmd, strings.ToLower(cmd.reason))
	l.launch(cmd.replacements, ch)
	for _, c := range cmd.candidates {
		l.markForDeletion(c.id, drainAt)
	}
	// After a command it looks again at once.
	l.disruptAt = now
	return true
}
