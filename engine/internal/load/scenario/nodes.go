package scenario

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

func (l *loader) nodeGroups(list *document.Node, live bool) (items []Item) {
	lines := map[string]int{}
	for _, n := range list.Each() {
		g := l.nodeGroup(n)
		if line, repeated := lines[g.Name]; repeated {
			l.Errs.Addf(n.Get("name").Pos(), "the name %q is repeated; it is first on line %d", g.Name, line)
		}
		g.Live, lines[g.Name] = live, g.Pos.Line
		items = append(items, Item{Nodes: g})
	}
	return items
}

func (l *loader) nodeGroup(n *document.Node) *NodeGroup {
	g := &NodeGroup{
		Pos:           n.Pos(),
		Name:          n.Get("name").Text,
		Count:         l.Whole(n.Get("count"), limits.Nodes),
		Allocatable:   l.allocatable(n),
		Labels:        l.nodeLabels(n.Get("labels")),
		Unschedulable: boolOf(n.Get("unschedulable")),
		Like:          l.Selector(n.Get("like")),
	}
	if len(content.IsDNS1123Subdomain(g.Name)) > 0 {
		l.Errs.Addf(n.Get("name").Pos(), "%s cannot name a node: it takes lower-case letters, digits, '-' and '.'", n.Get("name").Describe())
	}
	if taints := n.Get("taints"); taints != nil {
		g.Taints = l.nodeTaints(taints)
	}
	if devices := n.Get("devices"); devices != nil {
		g.Devices = l.nodeDevices(devices)
	}
	for _, image := range n.Get("images").Fields() {
		size := l.Quantity(image)
		g.Images = append(g.Images, corev1.ContainerImage{Names: []string{imageName(image.Key)}, SizeBytes: size.Value()})
	}
	if written := n.Get("price"); written != nil {
		price, valid := cluster.ParsePrice(strings.TrimSpace(written.Text))
		if g.Price = &price; !valid {
			l.Errs.Addf(written.Pos(), "price: want the price of one node for one hour, as a plain number such as 0.096, and not %s", written.Describe())
		}
	}
	if bounds := n.Get("autoscale"); bounds != nil {
		l.autoscale(g, bounds)
	}
	l.zones(g, n)
	return g
}

// imageName adds the tag that a kubelet reports, and that the scheduler looks for.
func imageName(typed string) string {
	if strings.LastIndex(typed, ":") <= strings.LastIndex(typed, "/") {
		return typed + ":latest"
	}
	return typed
}

func (l *loader) allocatable(n *document.Node) corev1.ResourceList {
	amounts := corev1.ResourceList{}
	for _, field := range n.Get("resources").Fields() {
		amounts[corev1.ResourceName(field.Key)] = l.Quantity(field)
		l.CheckResourceName(field)
	}
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourcePods} {
		if field := n.Get(string(name)); field != nil {
			if _, repeated := amounts[name]; repeated {
				l.Errs.Addf(field.KeyPos(), "%s is under resources too", name)
			}
			amounts[name] = l.Quantity(field)
		}
	}
	return amounts
}

func (l *loader) nodeLabels(n *document.Node) map[string]string {
	labels := map[string]string{}
	for _, field := range n.Fields() {
		l.Check(field.KeyPos(), selector.CheckLabel(field.Key, field.Str()))
		labels[field.Key] = field.Str()
	}
	return labels
}

// nodeTaints is never nil, so that an empty list can replace the taints of `like`.
func (l *loader) nodeTaints(list *document.Node) []corev1.Taint {
	taints := []corev1.Taint{}
	for _, n := range list.Each() {
		taint, remove := l.Taint(n)
		if remove {
			l.Errs.Addf(n.Pos(), "a trailing - removes a taint, which only the step taint can do")
		}
		for _, earlier := range taints {
			if earlier.MatchTaint(&taint) {
				l.Errs.Addf(n.Pos(), "the taint %s:%s is repeated", taint.Key, taint.Effect)
				break
			}
		}
		taints = append(taints, taint)
	}
	return taints
}

func (l *loader) Taint(n *document.Node) (taint corev1.Taint, remove bool) {
	var err error
	if n.Kind == document.Map {
		taint = corev1.Taint{Key: n.Get("key").Str(), Value: n.Get("value").Str(), Effect: corev1.TaintEffect(n.Get("effect").Str())}
		err = selector.CheckTaint(taint)
	} else {
		taint, remove, err = selector.ParseTaint(n.Text)
	}
	l.Check(n.Pos(), err)
	return taint, remove
}

func (l *loader) autoscale(g *NodeGroup, n *document.Node) {
	bounds := &Autoscale{Max: *l.Whole(n.Get("max"), limits.Nodes), BootTime: time.Minute}
	if least := l.Whole(n.Get("min"), limits.Nodes); least != nil {
		bounds.Min = *least
	}
	if bootTime := n.Get("bootTime"); bootTime != nil {
		bounds.BootTime = l.Duration(bootTime)
	}
	if bounds.Min > bounds.Max {
		l.Errs.Addf(n.Pos(), "autoscale: min is %d, which is above max", bounds.Min)
	}
	switch g.Autoscale = bounds; {
	case g.Count != nil:
	case g.Like.String() == g.Name:
		g.Count = new(0)
	default:
		g.Count = new(bounds.Min)
	}
}

func (l *loader) zones(g *NodeGroup, n *document.Node) {
	zones := n.Get("zones")
	l.NeedItems(zones)
	if one := n.Get("zone"); one != nil && zones != nil {
		l.Errs.Addf(zones.KeyPos(), "write zone or zones, not both")
	} else if one != nil {
		zones = one
	}
	for _, zone := range zones.Each() {
		if strings.Contains(zone.Text, ",") {
			l.Errs.Addf(zone.Pos(), "write several zones as a list: zones: [%s]", document.Shorten(zone.Text))
			continue
		}
		l.Check(zone.Pos(), selector.CheckLabel(corev1.LabelTopologyZone, zone.Text))
	}
	if g.Zones = zones.Texts(); len(g.Zones) > 1 && g.Count == nil && !n.Incomplete {
		l.Errs.Addf(zones.KeyPos(), "one node cannot be in %d zones; add count: %[1]d", len(g.Zones))
	}
}
