package karpenter

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/instancetype"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/natural"
)

// bootingNode is a node that has been launched.
type bootingNode struct {
	node    *cluster.NodeSpec `state:"derived"`
	claim   cluster.NodeClaim `state:"keyed"`
	readyAt time.Duration     `state:"keyed"`
	// digest stands for the node, but for its name.
	digest int64 `state:"keyed"`
}

// option is one way to launch a claim.
type option struct {
	*poolType
	offering
}

func (o option) String() string {
	return fmt.Sprintf("%s (%s) in zone %s", o.Name, o.capacityType, o.zone)
}

// cheapest lists the options of which the provider takes one: the cheapest spot capacity, or else the cheapest on demand.
func (c *claim) cheapest() (options []option) {
	where := placementOf(c.requirements)
	rank := func(a, b offering) int {
		return cmp.Or(natural.TrueLast(a.capacityType != spot, b.capacityType != spot), cmp.Compare(a.price, b.price))
	}
	for _, t := range c.types {
		for _, o := range t.offerings {
			if !where.allows(o) || len(options) > 0 && rank(o, options[0].offering) > 0 {
				continue
			}
			if len(options) > 0 && rank(o, options[0].offering) < 0 {
				options = options[:0]
			}
			options = append(options, option{t, o})
		}
	}
	slices.SortFunc(options, func(a, b option) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.zone, b.zone)) })
	return options
}

// launch has the provider make a node for each claim.
func (l *Loop) launch(claims []*claim, ch choice.Chooser) {
	st := l.host.State()
	if len(claims) > 0 && st.NodeCount()+len(l.booting)+len(claims) > limits.Nodes {
		l.host.Fail(diag.Errorf(claims[0].pool.object.Pos, "Karpenter would make more than the limit of %d nodes", limits.Nodes))
		return
	}
	// Alike claims take their options in one order only: any other gives the same nodes.
	remaining := map[string][]option{}
	var launched []bootingNode
	for _, c := range claims {
		key := c.key()
		options := memo(&remaining, key, func(string) []option { return c.cheapest() })
		o := pick(ch, "what the cloud launches for NodePool "+c.pool.name, options, option.String)
		remaining[key] = options[slices.Index(options, o):]
		launched = append(launched, l.newNode(c, o, ch))
		if l.host.Recording() {
			autoscaler.Announce(l.host, "nodepool %s launches %s for %s, ready at %s%s", c.pool.name, o,
				autoscaler.Count(len(c.pods), "pod"), autoscaler.Span(st.Now+BootTime), showPrice(priceAs(o.Type, o.capacityType)))
		}
	}
	slices.SortStableFunc(launched, func(a, b bootingNode) int {
		return cmp.Or(cmp.Compare(b.node.Allocatable.CPU, a.node.Allocatable.CPU), cmp.Compare(a.node.Zone(), b.node.Zone()), cmp.Compare(a.digest, b.digest))
	})
	for i := range launched {
		l.launches++
		launched[i].node = named(launched[i].node, fmt.Sprintf("booting node %06d", l.launches))
	}
	l.booting = slices.Concat(l.booting, launched)
}

func showPrice(p *instancetype.Price) string {
	switch p.Basis {
	case instancetype.Written:
		return fmt.Sprintf(", at %v an hour", p.PerHour)
	case instancetype.Estimated:
		return fmt.Sprintf(", at an estimated $%v an hour", p.PerHour)
	default:
		return ""
	}
}

// newNode has no name yet, and no startup taints: whatever removes those is taken to do so while it boots.
func (l *Loop) newNode(c *claim, o option, ch choice.Chooser) bootingNode {
	p := c.pool
	labels := p.nodeLabels(o.instanceType, o.offering)
	for _, r := range c.requirements {
		if _, has := labels[r.key]; has || r.key == corev1.LabelHostname || r.negative() {
			continue
		}
		// Where any value will do, upstream takes a random number.
		if labels[r.key] = strconv.Itoa(max(r.least, 0)); r.lists() {
			labels[r.key] = pick(ch, "the label "+r.key+" of a new node", r.values, itself)
		}
	}
	node := &corev1.Node{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Node"},
		ObjectMeta: metav1.ObjectMeta{Labels: labels, Annotations: p.annotations},
		Spec:       corev1.NodeSpec{Taints: p.taints},
		Status: corev1.NodeStatus{
			Capacity: o.Capacity, Allocatable: o.Allocatable, DeclaredFeatures: cluster.DefaultFeatures,
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}
	now := l.host.State().Now
	claim := p.newClaim(now)
	claim.Launched, claim.LastPodEvent, claim.NominatedUntil = true, now+BootTime, now+BootTime+nominationWindow
	return bootingNode{cluster.NewNodeSpec(node, p.name, p.object.Pos, false), claim, now + BootTime, hashOf(labels)}
}

func (p *pool) newClaim(now time.Duration) cluster.NodeClaim {
	claim := cluster.NodeClaim{
		TemplateHash: p.hash, ExpiresAt: after(now, p.expireAfter), GracePeriod: p.gracePeriod,
		LastPodEvent: now, DriftedSince: cluster.Never, DrainAt: cluster.Never,
	}
	if p.class != nil {
		claim.ClassHash, claim.LaunchHash = p.class.hash, p.class.launchHash
	}
	return claim
}

func named(spec *cluster.NodeSpec, name string) *cluster.NodeSpec {
	node := *spec.Object
	node.Name, node.Labels = name, maps.Clone(node.Labels)
	node.Labels[corev1.LabelHostname] = name
	return spec.With(&node)
}

// NextBoot implements autoscaler.NodeAutoscaler.
func (l *Loop) NextBoot() time.Duration {
	if len(l.booting) == 0 {
		return cluster.Never
	}
	return l.booting[0].readyAt
}

// Boot implements autoscaler.NodeAutoscaler.
func (l *Loop) Boot() {
	st, names := l.host.State(), autoscaler.NodeNames{}
	for ; l.NextBoot() <= st.Now; l.booting = l.booting[1:] {
		b := l.booting[0]
		if outage, lost := st.OutageOf(b.node.Object.Labels); lost {
			autoscaler.Announce(l.host, "a new node of nodepool %s never joins, since %s is lost", b.node.Pool, outage)
			l.abandonCommands()
			continue
		}
		node := named(b.node, names.Next(st, b.node.Pool))
		autoscaler.Announce(l.host, "node %s joins in zone %s, a %s", node.Name, node.Zone(), node.Object.Labels[corev1.LabelInstanceTypeStable])
		l.host.AddNode(node, modelFor(st, node))
		st.Nodes[st.NodeNamed(node.Name)].Claim = &b.claim
	}
}

// modelFor names the node whose volume drivers a new one gets: one of its pool, and of its type if there is one.
func modelFor(st *cluster.State, node *cluster.NodeSpec) (model string) {
	for i := range st.Nodes {
		n := &st.Nodes[i]
		if !n.Live || n.Pool != node.Pool {
			continue
		}
		if n.Object.Labels[corev1.LabelInstanceTypeStable] == node.Object.Labels[corev1.LabelInstanceTypeStable] {
			return n.Name
		}
		model = cmp.Or(model, n.Name)
	}
	return model
}
