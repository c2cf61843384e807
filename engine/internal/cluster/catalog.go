package cluster

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/api"
)

// The kinds in the catalog that the engine reads.
var (
	Namespaces           = schema.GroupKind{Kind: "Namespace"}
	Services             = schema.GroupKind{Kind: "Service"}
	LimitRanges          = schema.GroupKind{Kind: "LimitRange"}
	Quotas               = schema.GroupKind{Kind: "ResourceQuota"}
	Volumes              = schema.GroupKind{Kind: "PersistentVolume"}
	Claims               = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	StorageClasses       = schema.GroupKind{Group: "storage.k8s.io", Kind: "StorageClass"}
	CSINodes             = schema.GroupKind{Group: "storage.k8s.io", Kind: "CSINode"}
	CSIDrivers           = schema.GroupKind{Group: "storage.k8s.io", Kind: "CSIDriver"}
	CSIStorageCapacities = schema.GroupKind{Group: "storage.k8s.io", Kind: "CSIStorageCapacity"}
	PriorityClasses      = schema.GroupKind{Group: "scheduling.k8s.io", Kind: "PriorityClass"}
	RuntimeClasses       = schema.GroupKind{Group: "node.k8s.io", Kind: "RuntimeClass"}
	DisruptionBudgets    = schema.GroupKind{Group: "policy", Kind: "PodDisruptionBudget"}
	HPAs                 = schema.GroupKind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}
	VPAs                 = schema.GroupKind{Group: "autoscaling.k8s.io", Kind: "VerticalPodAutoscaler"}
)

// KeyOf is the key of an object of some kind.
func KeyOf(kind schema.GroupKind, namespace, name string) api.Key {
	return api.Key{Group: kind.Group, Kind: kind.Kind, Namespace: namespace, Name: name}
}

// catalog holds every object that is no node, pod or workload: a sorted list for each kind.
type catalog struct {
	kinds cowMap[schema.GroupKind, []*api.Object] `state:"keyed"`
	// owned has the lists that no clone shares.
	owned      map[schema.GroupKind]bool `state:"cache"`
	byClaimRef volumeIndex               `state:"derived"`
}

func (c *catalog) share() {
	c.kinds.share()
	c.owned, c.byClaimRef.owned = nil, false
}

func (c *catalog) find(key api.Key) (int, bool) {
	return slices.BinarySearchFunc(c.kinds.entries[key.GroupKind()], key, func(o *api.Object, k api.Key) int {
		if o.Namespace != k.Namespace {
			return strings.Compare(o.Namespace, k.Namespace)
		}
		return strings.Compare(o.Name, k.Name)
	})
}

func (c *catalog) writable(kind schema.GroupKind) []*api.Object {
	if c.owned[kind] {
		return c.kinds.entries[kind]
	}
	if c.owned == nil {
		c.owned = map[schema.GroupKind]bool{}
	}
	c.owned[kind] = true
	return slices.Clone(c.kinds.entries[kind])
}

// Object finds an object in the catalog, or gives nil.
func (s *State) Object(key api.Key) *api.Object {
	if i, found := s.catalog.find(key); found {
		return s.catalog.kinds.entries[key.GroupKind()][i]
	}
	return nil
}

// Typed gives an object of the catalog as its Go type, or nil.
func Typed[T metav1.Object](s *State, kind schema.GroupKind, namespace, name string) (typed T) {
	if o := s.Object(KeyOf(kind, namespace, name)); o != nil {
		typed = o.Typed.(T)
	}
	return typed
}

// Objects lists a kind by namespace and name. The list lasts until that kind next changes.
func (s *State) Objects(kind schema.GroupKind) []*api.Object {
	return s.catalog.kinds.entries[kind]
}

// ObjectsIn is Objects for one namespace.
func (s *State) ObjectsIn(kind schema.GroupKind, namespace string) []*api.Object {
	all := s.Objects(kind)
	all = all[sort.Search(len(all), func(i int) bool { return all[i].Namespace >= namespace }):]
	return all[:sort.Search(len(all), func(i int) bool { return all[i].Namespace > namespace })]
}

// ObjectKinds lists the kinds that the catalog has held, in order.
func (s *State) ObjectKinds() []schema.GroupKind {
	return slices.SortedFunc(maps.Keys(s.catalog.kinds.entries), func(a, b schema.GroupKind) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group))
	})
}

// PutObject adds an object to the catalog, or replaces the one of that key.
func (s *State) PutObject(o *api.Object) {
	if o.GroupKind() == Volumes {
		s.catalog.byClaimRef.replace(s.Object(o.Key), o)
	}
	i, found := s.catalog.find(o.Key)
	list := s.catalog.writable(o.GroupKind())
	if found {
		list[i] = o
	} else {
		list = slices.Insert(list, i, o)
	}
	s.objectChanged(o, list)
}

// RemoveObject removes an object from the catalog, if it is there.
func (s *State) RemoveObject(key api.Key) {
	if i, found := s.catalog.find(key); found {
		list := s.catalog.writable(key.GroupKind())
		removed := list[i]
		if key.GroupKind() == Volumes {
			s.catalog.byClaimRef.replace(removed, nil)
		}
		s.objectChanged(removed, slices.Delete(list, i, i+1))
	}
}

func (s *State) objectChanged(o *api.Object, list []*api.Object) {
	s.catalog.kinds.writable()[o.GroupKind()] = list
	s.ObjectVersion = s.shared.nextVersion()
	s.record(Change{Kind: ObjectChanged, Pod: NoPod, Node: NoNode, Owner: NoWorkload, Object: o})
}
