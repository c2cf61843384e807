package controlplane

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

type object interface {
	metav1.Object
	runtime.Object
}

// key has no namespace, since scenarios use only one.
type key struct{ resource, name string }

// change has no old object for a creation, and no new one for a removal.
type change struct {
	resource string
	old, new object
}

// store stands in for etcd. Stored objects never change. Its users hold the lock.
type store struct {
	sync.Mutex
	objects map[key]object
	// log has every change. The resourceVersion after a change is the length of the log.
	log   []change
	grown *sync.Cond
}

func newStore() *store {
	s := &store{objects: map[key]object{}}
	s.grown = sync.NewCond(s)
	return s
}

func (s *store) version() string { return strconv.Itoa(len(s.log)) }

func (s *store) put(resource string, o object) {
	k := key{resource, o.GetName()}
	s.log = append(s.log, change{resource, s.objects[k], o})
	o.SetResourceVersion(s.version())
	s.objects[k] = o
	s.grown.Broadcast()
}

func (s *store) remove(resource string, last object) {
	s.log = append(s.log, change{resource, last, nil})
	last.SetResourceVersion(s.version())
	delete(s.objects, key{resource, last.GetName()})
	s.grown.Broadcast()
}

func (s *store) list(resource string) (all []object) {
	for _, k := range slices.SortedFunc(maps.Keys(s.objects), func(a, b key) int { return cmp.Compare(a.name, b.name) }) {
		if k.resource == resource {
			all = append(all, s.objects[k])
		}
	}
	return all
}

// watch sends the changes to a resource from a place in the log on. It takes the lock itself.
func (s *store) watch(resource string, from int, selects func(object) bool) watch.Interface {
	events := make(chan watch.Event)
	w := watch.NewProxyWatcher(events)
	go func() {
		<-w.StopChan()
		s.Lock()
		defer s.Unlock()
		s.grown.Broadcast()
	}()
	go func() {
		for next := from; ; next++ {
			s.Lock()
			for next == len(s.log) && !w.Stopping() {
				s.grown.Wait()
			}
			log := s.log
			if s.Unlock(); next == len(log) {
				return
			}
			if event, seen := log[next].event(resource, selects); seen {
				select {
				case events <- event:
				case <-w.StopChan():
					return
				}
			}
		}
	}()
	return w
}

func (c change) event(resource string, selects func(object) bool) (watch.Event, bool) {
	if c.resource != resource {
		return watch.Event{}, false
	}
	switch was, is := c.old != nil && selects(c.old), c.new != nil && selects(c.new); {
	case was && is:
		return watch.Event{Type: watch.Modified, Object: c.new}, true
	case is:
		return watch.Event{Type: watch.Added, Object: c.new}, true
	case c.new != nil:
		return watch.Event{Type: watch.Deleted, Object: c.new}, was
	default:
		return watch.Event{Type: watch.Deleted, Object: c.old}, was
	}
}

func everything(object) bool { return true }

// unfinished is the scheduler's field selector on pods, the only one in use.
func unfinished(o object) bool {
	phase := o.(*corev1.Pod).Status.Phase
	return phase != corev1.PodSucceeded && phase != corev1.PodFailed
}

func copyOf[T object](o T) T { return o.DeepCopyObject().(T) }
