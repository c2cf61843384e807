package scenario

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilversion "k8s.io/apimachinery/pkg/util/version"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/dra"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// nodeDevices is never nil, so that an empty list can replace the devices of `like`.
func (l *loader) nodeDevices(list *document.Node) []dra.DeviceSet {
	sets := []dra.DeviceSet{}
	for _, n := range list.Each() {
		set := dra.DeviceSet{Driver: n.Get("driver").Str(), Count: 1}
		if len(content.IsDNS1123Subdomain(set.Driver)) > 0 && n.Get("driver") != nil {
			l.Errs.Addf(n.Get("driver").Pos(), "%s cannot name a driver: it takes a DNS name, such as gpu.example.com", n.Get("driver").Describe())
		}
		kind, _, _ := strings.Cut(set.Driver, ".")
		if set.Name = cmp.Or(n.Get("name").Str(), kind); n.Get("name") != nil && len(content.IsDNS1123Label(set.Name)) > 0 {
			l.Errs.Addf(n.Get("name").Pos(), "%s cannot name a device: it takes lower-case letters, digits and '-'", n.Get("name").Describe())
		}
		if slices.ContainsFunc(sets, func(other dra.DeviceSet) bool { return other.Driver == set.Driver && other.Name == set.Name }) {
			l.Errs.Addf(n.Pos(), "the driver %s has other devices named %s; give these a name of their own", set.Driver, set.Name)
		}
		if count := l.Whole(n.Get("count"), resourcev1.ResourceSliceMaxDevices); count != nil {
			set.Count = *count
		}
		set.Attributes, set.Capacity = map[resourcev1.QualifiedName]resourcev1.DeviceAttribute{}, map[resourcev1.QualifiedName]resourcev1.DeviceCapacity{}
		for _, field := range n.Get("attributes").Fields() {
			set.Attributes[resourcev1.QualifiedName(field.Key)] = l.deviceAttribute(field)
		}
		for _, field := range n.Get("capacity").Fields() {
			set.Capacity[resourcev1.QualifiedName(field.Key)] = resourcev1.DeviceCapacity{Value: l.Quantity(field)}
		}
		sets = append(sets, set)
	}
	return sets
}

// deviceAttribute takes its type from the way that it is written.
func (l *loader) deviceAttribute(n *document.Node) resourcev1.DeviceAttribute {
	switch n.Kind {
	case document.Map:
		version := n.Get("version").Str()
		if _, err := utilversion.ParseSemantic(version); err != nil || strings.HasPrefix(version, "v") {
			l.Errs.Addf(n.Pos(), "%q is not a semantic version, such as 8.0.0", document.Shorten(version))
		}
		return resourcev1.DeviceAttribute{VersionValue: &version}
	case document.String:
		return resourcev1.DeviceAttribute{StringValue: new(n.Text)}
	case document.Bool:
		return resourcev1.DeviceAttribute{BoolValue: boolOf(n)}
	}
	number, err := strconv.ParseInt(n.Text, 10, 64)
	if err != nil {
		l.Errs.Addf(n.Pos(), "an attribute's number must be whole; for text, put %s in quotes", document.Shorten(n.Text))
	}
	return resourcev1.DeviceAttribute{IntValue: &number}
}

// giveDevices gives a node the group's devices or, if it says nothing of any, those of its model.
func (g *NodeGroup) giveDevices(node, like *corev1.Node) {
	text := like.Annotations[dra.NodeAnnotation]
	if g.Devices != nil {
		text = dra.Annotation(g.Devices)
	}
	if text != "" {
		metav1.SetMetaDataAnnotation(&node.ObjectMeta, dra.NodeAnnotation, text)
	}
}

// addDriverClasses puts a DeviceClass for each driver of a short form before the items, unless the scenario has its own.
func addDriverClasses(s *Scenario) {
	items := slices.Clip(s.Start)
	for _, step := range s.Steps {
		if step.Action != nil {
			items = append(items, step.Action.Footprint().Items...)
		}
	}
	var classes []Item
	for _, item := range items {
		if item.Nodes == nil {
			continue
		}
		for _, set := range item.Nodes.Devices {
			key := cluster.KeyOf(cluster.DeviceClasses, "", set.Driver)
			has := func(other Item) bool { return other.Object != nil && other.Object.Key == key }
			if !slices.ContainsFunc(s.Start, has) && !slices.ContainsFunc(classes, has) {
				classes = append(classes, Item{Object: &api.Object{Key: key, Version: "v1", Pos: item.Nodes.Pos, Live: true, Typed: dra.DriverClass(set.Driver)}})
			}
		}
	}
	if len(classes) > 0 {
		s.Start = append(classes, s.Start...)
	}
}
