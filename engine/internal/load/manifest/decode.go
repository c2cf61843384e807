// Package manifest decodes parsed documents into Kubernetes objects. It reads no files.
package manifest

import (
	"fmt"
	"hash/crc32"
	"reflect"
	"unique"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/kinds"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// Options say how to read a source.
type Options struct {
	// Live marks what is in the cluster already.
	Live bool
	// Namespace fills in where an object has none. Empty means "default".
	Namespace string
	// wholePods gives each pod a Typed of its own.
	wholePods bool
}

// Decode reads one object in JSON that no user wrote, such as the result of a patch. All its
// errors are at pos.
func Decode(raw []byte, pos diag.Pos, live bool) (*api.Object, diag.List) {
	tree, err := document.ParseJSON(raw, pos)
	if err != nil {
		return nil, diag.List{diag.Errorf(pos, "%s", err.Message)}
	}
	tree.MoveTo(pos)
	return new(decoder).decode(document.Document{Node: tree, Raw: raw}, Options{Live: live}, false)
}

// DecodeShortForm reads the object that a short form stands for.
func DecodeShortForm(tree *document.Node, o Options) (*api.Object, diag.List) {
	return new(decoder).decode(document.Document{Node: tree}, o, true)
}

// decoder decodes objects one after another, on one goroutine.
type decoder struct {
	path    []pathStep
	repeats *repeats
}

func (d *decoder) decode(doc document.Document, o Options, shortForm bool) (*api.Object, diag.List) {
	gvk, err := identify(doc.Node, o.Live)
	if err != nil {
		return nil, diag.List{err}
	}
	object := &api.Object{
		Key:     api.Key{Group: intern(gvk.Group), Kind: intern(gvk.Kind), Name: doc.Get("metadata", "name").Str()},
		Version: gvk.Version, Pos: doc.Pos(), Live: o.Live, Raw: doc.Raw, Source: writtenTree{doc.Node},
	}
	doc.DropRepeats(func(_, _ *document.Node) { object.Raw = nil })
	if !o.Live && dropNulls(doc.Node, gvk) {
		object.Raw = nil
	}
	if object.Raw == nil && !shortForm {
		object.Raw = doc.JSON()
	}
	strict := noUnknownKey
	if o.Live && !shortForm {
		strict = noEvidentTypo
		if doc.Get("metadata", "uid") != nil || doc.Get("metadata", "resourceVersion") != nil {
			strict = anyKey
		}
		if strict == anyKey || doc.Raw != nil {
			object.Source = nil
		}
	}
	if d.path == nil {
		d.path = make([]pathStep, 0, 16)
	}
	f := filler{subject: object.Key, shortForm: shortForm, path: d.path}
	if o.Live && doc.Get("metadata", "creationTimestamp").Str() != "" {
		if d.repeats == nil {
			d.repeats = newRepeats()
		}
		f.repeats = d.repeats
	}
	if t := simulated[gvk]; t == podType && f.repeats != nil && !o.wholePods {
		f.fillStoredPod(object, doc.Node, strict)
	} else if t != nil {
		typed := reflect.New(t)
		f.fill(typed.Elem(), doc.Node, strict)
		object.Typed = typed.Interface().(metav1.Object)
	} else {
		partial := &metav1.PartialObjectMetadata{}
		f.fill(reflect.ValueOf(partial).Elem(), doc.Node, anyKey)
		object.Typed = partial
	}
	if completeKey(object, o.Namespace); object.Name == "" && !object.IsSchedulerConfiguration() && len(f.errs) == 0 {
		f.errorf(object.Locate("metadata"), "metadata.name is missing")
	}
	if len(f.errs) > 0 {
		return nil, f.errs
	}
	return object, nil
}

// dropNulls keeps from rules and patches the nulls that decoding takes as absent, and reports whether
// there were any. Outside a custom kind's pod template a null may mean something, as in Helm values.
func dropNulls(doc *document.Node, gvk schema.GroupVersionKind) bool {
	if simulated[gvk] != nil {
		return doc.DropNulls()
	}
	return doc.Get("spec", "template", "spec", "containers") != nil && doc.Get("spec", "template").DropNulls()
}

func completeKey(o *api.Object, namespace string) {
	if prefix := o.Typed.GetGenerateName(); o.Name == "" && prefix != "" {
		o.Name = fmt.Sprintf("%s%05x", prefix, crc32.ChecksumIEEE(o.Raw)>>12)
		o.Typed.SetName(o.Name)
	}
	switch o.Namespace = o.Typed.GetNamespace(); {
	case kinds.ClusterScoped(o.Group, o.Kind):
		o.Namespace = ""
	case o.Namespace != "":
	case namespace != "":
		o.Namespace = namespace
	default:
		o.Namespace = metav1.NamespaceDefault
	}
	o.Namespace = intern(o.Namespace)
	o.Typed.SetNamespace(o.Namespace)
}

// intern is for the parts that many keys have in common. Left as slices of a large file, they
// would be scattered, and miss the processor's cache.
func intern(text string) string { return unique.Make(text).Value() }

func identify(n *document.Node, live bool) (schema.GroupVersionKind, *diag.Error) {
	var none schema.GroupVersionKind
	if n.Kind != document.Map {
		return none, diag.Errorf(n.Pos(), "expected a Kubernetes object, found %s", n.Describe())
	}
	for _, key := range []string{"kind", "apiVersion"} {
		if n.Get(key).Str() != "" {
			continue
		}
		for _, field := range n.Items {
			if diag.Misspelt(field.Key, []string{key}) != "" {
				return none, diag.Errorf(field.KeyPos(), "unknown field %q; did you mean %q?", field.Key, key)
			}
		}
		return none, diag.Errorf(n.Pos(), "this is not a Kubernetes object: it has no %s", key)
	}
	version, err := schema.ParseGroupVersion(n.Get("apiVersion").Str())
	if err != nil {
		return none, diag.Errorf(n.Get("apiVersion").Pos(), "%s is not GROUP/VERSION", n.Get("apiVersion").Describe())
	}
	gvk := version.WithKind(n.Get("kind").Str())
	if simulated[gvk] == nil {
		if field, err := checkKind(gvk, live); err != nil {
			return none, diag.Errorf(n.Get(field).Pos(), "%v", err)
		}
	}
	return gvk, nil
}

// CheckPatch finds the errors in a strategic merge patch, if it is for a simulated kind.
func CheckPatch(kind string, patch *document.Node) (errs diag.List) {
	k, _ := simulatedKind(kind)
	for i, version := range k.Versions {
		t := simulated[schema.GroupVersionKind{Group: k.Group, Version: version, Kind: kind}]
		if t == nil {
			continue
		}
		f := filler{subject: api.Key{Kind: "the patch for a " + kind}, patch: true}
		f.fill(reflect.New(t).Elem(), patch, noUnknownKey)
		if i == 0 || len(f.errs) == 0 {
			errs = f.errs
		}
	}
	return errs
}
