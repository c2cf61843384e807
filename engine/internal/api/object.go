// Package api holds the Kubernetes object that every layer passes around. It reads no files.
package api

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/diag"
)

// Key is what makes two objects the same one. Namespace is empty for cluster-scoped kinds.
type Key struct {
	Group, Kind, Namespace, Name string
}

// GroupKind is the key's kind with its API group.
func (k Key) GroupKind() schema.GroupKind {
	return schema.GroupKind{Group: k.Group, Kind: k.Kind}
}

// Title is how findings name an object: "deployment/web in shop". The default namespace is left out.
func (k Key) Title() string {
	ref := strings.ToLower(k.Kind) + "/" + k.Name
	if k.Namespace != "" && k.Namespace != "default" {
		ref += " in " + k.Namespace
	}
	return ref
}

// Object is one Kubernetes object and where it came from. It is not changed once admitted.
type Object struct {
	Key
	Version string
	Pos     diag.Pos
	// Live marks what is in the cluster already, as opposed to what is under test.
	Live bool
	// Typed is a pointer to the k8s.io/api type for the kinds that the engine simulates,
	// and a *metav1.PartialObjectMetadata for all others.
	Typed metav1.Object
	// Raw is the object as written, in JSON. It is nil for objects built from a short form.
	Raw []byte
	// Source is nil for what a cluster wrote: a dump's trees would take more room than its objects.
	Source Source
	// Origin is nil for what kubectl applies.
	Origin *Origin
	// Replica may be set on a stored pod that has a node. Typed is then that of an earlier pod, so
	// read the name from Key, and the node and times from Placement.
	Replica *Replica
	// Defaulted is Typed, once that of a stored object has got its defaults in place.
	Defaulted metav1.Object
	// Followed marks an object of Flux or Argo CD that was followed to what it deploys. That is
	// among the manifests, or else listed as Unchecked.
	Followed bool
}

// Source is the text that a user wrote an object in.
type Source interface {
	// Locate finds a field, or the nearest enclosing one that is written, or else gives fallback.
	Locate(field string, fallback diag.Pos) diag.Pos
	// CheckTemplate finds the errors in spec.template, read as a pod template.
	CheckTemplate(subject Key) diag.List
}

// Stored reports whether an API server has accepted the object, perhaps under the rules of another
// version. Such objects share their maps and lists.
func (o *Object) Stored() bool { return o.Live && !o.Typed.GetCreationTimestamp().Time.IsZero() }

// Untyped reports whether Typed holds only the metadata.
func (o *Object) Untyped() bool {
	_, partial := o.Typed.(*metav1.PartialObjectMetadata)
	return partial
}

// Controller is the key of the owner that controls the object, if it has one.
func (o *Object) Controller() (Key, bool) {
	owner := metav1.GetControllerOfNoCopy(o.Typed)
	if owner == nil {
		return Key{}, false
	}
	group := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).Group
	return Key{Group: group, Kind: owner.Kind, Namespace: o.Namespace, Name: owner.Name}, true
}

// With is a copy of the object with another Typed, and that one's name. It has no Raw.
func (o *Object) With(typed metav1.Object) *Object {
	changed := *o
	changed.Name, changed.Typed, changed.Raw, changed.Replica = typed.GetName(), typed, nil, nil
	return &changed
}

// JSON is the object as written.
func (o *Object) JSON() ([]byte, error) {
	if o.Raw != nil {
		return o.Raw, nil
	}
	return json.Marshal(o.Typed)
}

// SameAs reports whether two objects were written alike, apart from layout and the order of keys.
func (o *Object) SameAs(other *Object) bool {
	a, errA := o.JSON()
	b, errB := other.JSON()
	if o.Key != other.Key || errA != nil || errB != nil {
		return false
	}
	var x, y any
	return bytes.Equal(a, b) || json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && reflect.DeepEqual(x, y)
}

// Locate finds a field, given as "spec.containers[0].image" or "metadata.labels[app]", in the
// user's file. It falls back to the nearest enclosing field that is written there.
func (o *Object) Locate(field string) diag.Pos {
	if o.Source == nil {
		return o.Pos
	}
	return o.Source.Locate(field, o.Pos)
}

// CheckTemplate finds the errors in the pod template of a custom workload that is under test.
func (o *Object) CheckTemplate() diag.List {
	if o.Live || o.Source == nil {
		return nil
	}
	return o.Source.CheckTemplate(o.Key)
}

// IsSchedulerConfiguration reports whether the object is for kube-scheduler, not for the API server.
func (o *Object) IsSchedulerConfiguration() bool { return o.Kind == "KubeSchedulerConfiguration" }
