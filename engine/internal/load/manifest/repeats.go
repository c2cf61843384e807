package manifest

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/zeebo/xxh3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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

// fillStoredPod takes the Typed of an earlier replica, if there is one.
func (f *filler) fillStoredPod(o *api.Object, n *document.Node, strict strictness) {
	r, metadata := f.repeats, n.Get("metadata")
	name, node, created, started := metadata.Get("name"), n.Get("spec", "nodeName"), metadata.Get("creationTimestamp"), n.Get("status", "startTime")
	placement, placed := placementOf(node, created, started)
	// A pod whose tree is kept is rare.
	shares := placed && isText(name) && o.Source == nil
	var key xxh3.Uint128
	if shares {
		r.key = appendFields(append(r.key[:0], byte(strict)), n, []*document.Node{name, node, created, started})
		key = xxh3.Hash128(r.key)
		if first := r.pods[key]; first != nil {
			o.Typed, o.Replica = first.Typed, &api.Replica{Of: first, Placement: placement}
			return
		}
	}
	pod := &corev1.Pod{}
	o.Typed = pod
	if f.fill(reflect.ValueOf(pod).Elem(), n, strict); shares && len(f.errs) == 0 {
		r.pods[key] = o
	}
}

func isText(n *document.Node) bool { return n.Str() != "" && n.Kind == document.String }

// placementOf reports false for a pod with no node, and for anything that a full decoding must judge.
func placementOf(node, created, started *document.Node) (p api.Placement, ok bool) {
	var times [2]metav1.Time
	for i, n := range []*document.Node{created, cmp.Or(started, created)} {
		if !isText(n) || times[i].UnmarshalQueryParameter(n.Text) != nil || times[i].IsZero() {
			return p, false
		}
	}
	return api.Placement{NodeName: node.Str(), Created: times[0].Time, Started: times[1].Time}, isText(node)
}

// appendFields writes an object, less some fields of its second level.
func appendFields(key []byte, object *document.Node, except []*document.Node) []byte {
	for _, part := range object.Items {
		if key = append(append(key, part.Key...), 0); part.Kind != document.Map {
			key = part.AppendJSON(key)
		}
		for _, field := range part.Fields() {
			if !slices.Contains(except, field) {
				key = field.AppendJSON(append(append(key, field.Key...), 0))
			}
		}
		key = append(key, 0)
	}
	return key
}
