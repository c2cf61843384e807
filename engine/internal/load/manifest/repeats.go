package manifest

import (
	"reflect"
	"slices"

	"github.com/zeebo/xxh3"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

var (
	podType = reflect.TypeFor[corev1.Pod]()
	// sharedTypes hold labels, annotations, amounts and conditions. Defaults are never added to them in place.
	sharedTypes = []reflect.Type{reflect.TypeFor[map[string]string](), reflect.TypeFor[corev1.ResourceList](), reflect.TypeFor[[]corev1.PodCondition]()}
)

// repeats lets the objects of a snapshot share what they have in common, which is most of their size.
// Values are known by the hash of their JSON.
type repeats struct {
	values map[xxh3.Uint128]reflect.Value
	pods   map[xxh3.Uint128]*api.Object
	key    []byte
}

func newRepeats() *repeats {
	return &repeats{values: map[xxh3.Uint128]reflect.Value{}, pods: map[xxh3.Uint128]*api.Object{}}
}

// fillShared is fillCollection, unless an earlier object of a snapshot, or field of a short form, had the same value.
func (f *filler) fillShared(v reflect.Value, n *document.Node, strict strictness) {
	r, kind := f.repeats, slices.Index(sharedTypes, v.Type())
	if f.shortForm && kind >= 0 && len(n.Items) > 0 {
		f.fillOnce(v, n, strict)
		return
	}
	// A snapshot keeps one condition. A dump has several, whose times set each pod apart.
	if r == nil || kind < 0 || n.Kind == document.List && len(n.Items) > 1 {
		f.fillCollection(v, n, strict)
		return
	}
	r.key = n.AppendJSON(append(r.key[:0], byte(kind)))
	key := xxh3.Hash128(r.key)
	if known, found := r.values[key]; found {
		v.Set(known)
	} else if f.fillCollection(v, n, strict); len(f.errs) == 0 {
		r.values[key] = reflect.ValueOf(v.Interface())
	}
}

// filledItems is a value, and the items that it was filled from.
type filledItems struct {
	items []*document.Node
	value reflect.Value
}

// fillOnce is for a short form, whose labels stand at three places of its manifest.
func (f *filler) fillOnce(v reflect.Value, n *document.Node, strict strictness) {
	for _, known := range f.filled {
		if known.value.Type() == v.Type() && slices.Equal(known.items, n.Items) {
			v.Set(known.value)
			return
		}
	}
	if f.fillCollection(v, n, strict); len(f.errs) == 0 && v.Kind() == reflect.Map {
		f.filled = append(f.filled, filledItems{n.Items, reflect.ValueOf(v.Interface())})
	}
}

// replicaMetadata is the metadata that replicas have in common.
var replicaMetadata = []string{"namespace", "labels", "annotations", "ownerReferences"}

// fillStoredPod takes from an earlier replica all but what sets the pod apart. It may change the tree.
func (f *filler) fillStoredPod(o *api.Object, n *document.Node, strict strictness) {
	r, pod := f.repeats, &corev1.Pod{}
	o.Typed = pod
	metadata, spec := n.Get("metadata"), n.Get("spec")
	// A pod with no node yet, or whose tree is kept, is rare.
	if spec.Get("nodeName").Str() == "" || o.Source != nil {
		f.fill(reflect.ValueOf(pod).Elem(), n, strict)
		return
	}
	inMetadata := func(field *document.Node) bool { return slices.Contains(replicaMetadata, field.Key) }
	inSpec := func(field *document.Node) bool { return field.Key != "nodeName" }
	r.key = appendFields(appendFields(append(r.key[:0], byte(strict)), metadata, inMetadata), spec, inSpec)
	key := xxh3.Hash128(r.key)
	if o.ReplicaOf = r.pods[key]; o.ReplicaOf != nil {
		first := o.ReplicaOf.Typed.(*corev1.Pod)
		pod.Namespace, pod.Labels, pod.Annotations, pod.OwnerReferences, pod.Spec = first.Namespace, first.Labels, first.Annotations, first.OwnerReferences, first.Spec
		metadata.Items, spec.Items = slices.DeleteFunc(metadata.Items, inMetadata), slices.DeleteFunc(spec.Items, inSpec)
		f.fill(reflect.ValueOf(pod).Elem(), n, strict)
		return
	}
	if f.fill(reflect.ValueOf(pod).Elem(), n, strict); len(f.errs) == 0 {
		r.pods[key] = o
	}
}

func appendFields(key []byte, n *document.Node, wanted func(*document.Node) bool) []byte {
	for _, field := range n.Fields() {
		if wanted(field) {
			key = field.AppendJSON(append(append(key, field.Key...), 0))
		}
	}
	return append(key, 0)
}
