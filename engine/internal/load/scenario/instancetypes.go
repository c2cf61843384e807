package scenario

import (
	"maps"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/instancetype"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// instanceTypes gives nil if none are written.
func (l *loader) instanceTypes(list *document.Node) (types []*instancetype.Type) {
	l.NeedItems(list)
	lines := map[string]int{}
	for _, n := range list.Each() {
		if n.Kind == document.String {
			types = withTypes(types, l.describedTypes(l.path(n)))
			continue
		}
		t := l.instanceType(n)
		if line, repeated := lines[t.Name]; repeated {
			l.Errs.Addf(n.Get("name").Pos(), "the name %q is repeated; it is first on line %d", t.Name, line)
		}
		lines[t.Name], types = n.Pos().Line, withTypes(types, []*instancetype.Type{t})
	}
	return types
}

// withTypes adds more types, each in place of any of its name.
func withTypes(types, more []*instancetype.Type) []*instancetype.Type {
	replaced := func(t *instancetype.Type) bool {
		return slices.ContainsFunc(more, func(other *instancetype.Type) bool { return other.Name == t.Name })
	}
	return append(slices.DeleteFunc(slices.Clone(types), replaced), more...)
}

func (l *loader) describedTypes(p Path) []*instancetype.Type {
	l.Inputs = append(l.Inputs, p.Path)
	text, err := disk.ReadText(p.Path)
	if name := filepath.Base(p.Path); err != nil && instancetype.Known(name) != nil {
		l.Errs.Addf(p.Pos, "text under instanceTypes names a file; for the type, write {name: %s}", name)
		return nil
	} else if err != nil {
		l.CannotRead(p, err)
		return nil
	}
	types, err := instancetype.ParseDescribed(text)
	if err != nil {
		l.Errs.Addf(p.Pos, "%s is not the output of `aws ec2 describe-instance-types --output json`: %v", p.Path, err)
	}
	return types
}

func (l *loader) instanceType(n *document.Node) *instancetype.Type {
	name := n.Get("name").Str()
	l.Check(n.Get("name").Pos(), selector.CheckLabel(corev1.LabelInstanceTypeStable, name))
	t := &instancetype.Type{Name: name, Labels: instancetype.LabelsOf(name), Allocatable: maps.Clone(plainNode.Status.Allocatable)}
	// What is not written comes from the built-in type of that name, or else is as for a node.
	known, written := instancetype.Known(name), l.allocatable(n)
	if known != nil {
		t.Allocatable = maps.Clone(known.Allocatable)
	} else if t.Labels[instancetype.AWSPrefix+"family"] != "" && n.Get("cpu") == nil && n.Get("memory") == nil {
		// A real type's name promises a size that the defaults would not give.
		l.Errs.Addf(n.Get("name").Pos(), "the built-in table has no type %q; give its cpu and memory, or a file from `aws ec2 describe-instance-types`", name)
	}
	maps.Copy(t.Allocatable, written)
	if t.Capacity = t.Allocatable; known != nil && len(written) == 0 {
		t.Capacity, t.Machine = known.Capacity, known.Machine
	}
	labels := l.nodeLabels(n.Get("labels"))
	for _, key := range []string{corev1.LabelHostname, corev1.LabelTopologyZone, corev1.LabelInstanceTypeStable, "karpenter.sh/capacity-type", "karpenter.sh/nodepool"} {
		if _, set := labels[key]; set {
			l.Errs.Addf(n.Get("labels").Get(key).KeyPos(), "Karpenter sets the label %s itself", key)
		}
	}
	maps.Copy(t.Labels, labels)
	place := NodeGroup{Count: new(0)}
	l.zones(&place, n)
	t.Zones = slices.Compact(slices.Sorted(slices.Values(place.Zones)))
	onDemand, spot := l.typePrice(n.Get("price")), l.typePrice(n.Get("spotPrice"))
	switch {
	case onDemand != nil || spot != nil:
		t.OnDemand, t.Spot = onDemand, spot
	case known != nil:
		t.OnDemand, t.Spot = known.OnDemand, known.Spot
	default:
		t.SetPrice(instancetype.Guess(t.Allocatable))
	}
	return t
}

func (l *loader) typePrice(n *document.Node) *instancetype.Price {
	if n == nil {
		return nil
	}
	price, ok := cluster.ParsePrice(n.Text)
	if !ok {
		l.Errs.Addf(n.Pos(), "%s: %s is no price per hour, such as 0.096", n.Key, document.Shorten(n.Text))
	}
	return &instancetype.Price{PerHour: price.PerHour()}
}
