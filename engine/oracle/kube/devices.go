package kube

import (
	"reflect"
	"strconv"
	"time"
	"unsafe"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
)

// devices is what DynamicResources needs beyond the informers' stores: it keeps caches of its own,
// which follow events, and it writes claims.
type devices struct {
	informers       map[reflect.Type]*directInformer
	resourceVersion int
	// deallocated is the claim that the latest cycle freed.
	deallocated string
}

// directInformer never runs. Its handlers are called by notify.
type directInformer struct {
	toolscache.SharedIndexInformer
	handlers []toolscache.ResourceEventHandler
}

func (i *directInformer) AddEventHandler(h toolscache.ResourceEventHandler) (toolscache.ResourceEventHandlerRegistration, error) {
	return i.AddEventHandlerWithOptions(h, toolscache.HandlerOptions{})
}

func (i *directInformer) AddEventHandlerWithOptions(h toolscache.ResourceEventHandler, options toolscache.HandlerOptions) (toolscache.ResourceEventHandlerRegistration, error) {
	i.handlers = append(i.handlers, h)
	return i.SharedIndexInformer.AddEventHandlerWithOptions(h, options)
}

// watchDevices must come before the scheduler asks for its informers.
func (c *Cluster) watchDevices(client *fake.Clientset) {
	c.devices.informers = map[reflect.Type]*directInformer{}
	for _, kind := range []runtime.Object{&resourcev1.DeviceClass{}, &resourcev1.DeviceTaintRule{}, &resourcev1.ResourceClaim{}, &resourcev1.ResourceSlice{}} {
		indexers := toolscache.Indexers{toolscache.NamespaceIndex: toolscache.MetaNamespaceIndexFunc}
		informer := &directInformer{SharedIndexInformer: toolscache.NewSharedIndexInformer(&toolscache.ListWatch{}, kind, 0, indexers)}
		c.devices.informers[reflect.TypeOf(kind)] = informer
		c.informers.InformerFor(kind, func(kubernetes.Interface, time.Duration) toolscache.SharedIndexInformer { return informer })
	}
	client.PrependReactor("update", "resourceclaims", func(action clienttesting.Action) (bool, runtime.Object, error) {
		claim := action.(clienttesting.UpdateAction).GetObject().(*resourcev1.ResourceClaim)
		c.devices.deallocated = claim.Name
		return true, claim, nil
	})
}

// stamp gives a claim a new resourceVersion, without which the scheduler's cache ignores an update.
func (d *devices) stamp(object runtime.Object) {
	if claim, ok := object.(*resourcev1.ResourceClaim); ok {
		d.resourceVersion++
		claim.ResourceVersion = strconv.Itoa(d.resourceVersion)
	}
}

// notify takes nil for an object that is not there.
func (d *devices) notify(was, now runtime.Object) {
	informer := d.informers[reflect.TypeOf(was)]
	if was == nil {
		informer = d.informers[reflect.TypeOf(now)]
	}
	if informer == nil {
		return
	}
	for _, handler := range informer.handlers {
		switch {
		case was == nil:
			handler.OnAdd(now, false)
		case now == nil:
			handler.OnDelete(was)
		default:
			handler.OnUpdate(was, now)
		}
	}
}

// PlanDevices says what the latest cycle found on a node for the pod's unallocated claims, in their
// order. A last result beyond those is for its extended resources.
func (c *Cluster) PlanDevices(node *corev1.Node) []resourcev1.AllocationResult {
	state, err := c.latest.Read(names.DynamicResources)
	if err != nil {
		return nil
	}
	// The plugin's state has no accessors.
	found := reflect.ValueOf(state).Elem().FieldByName("nodeAllocations").MapIndex(reflect.ValueOf(node.Name))
	if !found.IsValid() {
		return nil
	}
	results := found.FieldByName("allocationResults")
	return unsafe.Slice((*resourcev1.AllocationResult)(results.UnsafePointer()), results.Len())
}
