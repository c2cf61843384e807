package controlplane

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/fake"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	clienttesting "k8s.io/client-go/testing"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/oracle/apiserver"
)

// server stands in for kube-apiserver. It has resource versions, generated names, finalizers and
// graceful deletion of its own, and takes the rest from the real one's strategies and admission.
type server struct {
	*store
	ctx       context.Context
	admission *apiserver.Server
	// unsupported is the first request that the server cannot answer, which spoils the run.
	unsupported error
}

// client is a connection on which each write takes a while to arrive.
func (s *server) client(latency func() time.Duration) *fake.Clientset {
	c := fake.NewSimpleClientset()
	c.PrependReactor("*", "*", func(action clienttesting.Action) (bool, runtime.Object, error) {
		if verb := action.GetVerb(); verb != "get" && verb != "list" {
			// Virtual time stands still while anyone waits for the client's lock.
			c.Unlock()
			time.Sleep(latency())
			c.Lock()
		}
		s.Lock()
		defer s.Unlock()
		o, err := s.serve(action)
		if err != nil || o == nil {
			return true, nil, err
		}
		return true, o.DeepCopyObject(), nil
	})
	c.PrependWatchReactor("*", func(action clienttesting.Action) (bool, watch.Interface, error) {
		options := action.(clienttesting.WatchActionImpl).ListOptions
		from, err := strconv.Atoi(options.ResourceVersion)
		if err != nil {
			return true, nil, err
		}
		selects := everything
		if options.FieldSelector != "" {
			selects = unfinished
		}
		return true, s.watch(action.GetResource().Resource, from, selects), nil
	})
	return c
}

func (s *server) serve(action clienttesting.Action) (runtime.Object, error) {
	resource := action.GetResource().Resource
	if resource == "events" {
		return &corev1.Event{}, nil
	}
	switch a := action.(type) {
	case clienttesting.GetActionImpl:
		return s.get(resource, a.Name)
	case clienttesting.ListActionImpl:
		return s.listOf(resource, a.Kind)
	case clienttesting.CreateActionImpl:
		switch o := a.Object.(type) {
		case *corev1.Binding:
			return o, s.bind(o)
		case *policyv1.Eviction:
			return o, s.evict(o.Name)
		default:
			return s.create(resource, o.(object))
		}
	case clienttesting.UpdateActionImpl:
		return s.update(resource, a.Subresource, a.Object.(object))
	case clienttesting.DeleteActionImpl:
		return nil, s.delete(resource, a.Name, a.DeleteOptions)
	case clienttesting.PatchActionImpl:
		if a.PatchType == types.StrategicMergePatchType {
			return s.patch(resource, a.Subresource, a.Name, a.Patch)
		}
	}
	err := fmt.Errorf("the server does not support this %s of %s", action.GetVerb(), resource)
	if s.unsupported == nil {
		s.unsupported = err
	}
	return nil, err
}

// get gives a copy.
func (s *server) get(resource, name string) (object, error) {
	if o := s.objects[key{resource, name}]; o != nil {
		return copyOf(o), nil
	}
	return nil, apierrors.NewNotFound(schema.GroupResource{Resource: resource}, name)
}

func (s *server) listOf(resource string, kind schema.GroupVersionKind) (runtime.Object, error) {
	list, err := clientscheme.Scheme.New(kind.GroupVersion().WithKind(kind.Kind + "List"))
	if err != nil {
		return nil, err
	}
	var items []runtime.Object
	for _, o := range s.list(resource) {
		items = append(items, o)
	}
	list.(metav1.ListInterface).SetResourceVersion(s.version())
	return list, meta.SetList(list, items)
}

func (s *server) create(resource string, o object) (_ object, err error) {
	if o.GetName() == "" {
		o.SetName(o.GetGenerateName() + rand.String(5))
	}
	if s.objects[key{resource, o.GetName()}] != nil {
		return nil, apierrors.NewAlreadyExists(schema.GroupResource{Resource: resource}, o.GetName())
	}
	o.SetUID(uuid.NewUUID())
	o.SetCreationTimestamp(now())
	switch typed := o.(type) {
	case *corev1.Pod:
		typed.Namespace = namespace
		o, err = s.admission.Create(s.ctx, typed)
	case *schedulingv1.PriorityClass:
		err = s.admission.Put(typed)
	default:
		o, err = prepare(s.ctx, resource, "", o, nil)
	}
	if err != nil {
		return nil, err
	}
	s.put(resource, o)
	return o, nil
}

// now has whole seconds, as the API's timestamps do.
func now() metav1.Time { return metav1.Now().Rfc3339Copy() }

func conflict(resource, name, why string) error {
	return apierrors.NewConflict(schema.GroupResource{Resource: resource}, name, errors.New(why))
}

func (s *server) update(resource, subresource string, o object) (object, error) {
	old, err := s.get(resource, o.GetName())
	if err != nil {
		return nil, err
	}
	if version := o.GetResourceVersion(); version != "" && version != old.GetResourceVersion() || o.GetUID() != old.GetUID() {
		return nil, conflict(resource, o.GetName(), "the object has been modified")
	}
	o.SetResourceVersion(old.GetResourceVersion())
	o.SetGeneration(old.GetGeneration())
	o.SetDeletionTimestamp(old.GetDeletionTimestamp())
	o.SetDeletionGracePeriodSeconds(old.GetDeletionGracePeriodSeconds())
	if o, err = prepare(s.ctx, resource, subresource, o, old); err != nil {
		return nil, err
	}
	if !equality.Semantic.DeepEqual(o, old) {
		s.putOrRemove(resource, o)
	}
	return o, nil
}

// putOrRemove removes an object that is deleted and has nothing left to wait for.
func (s *server) putOrRemove(resource string, o object) {
	s.put(resource, o)
	if o.GetDeletionTimestamp() != nil && ptr.Deref(o.GetDeletionGracePeriodSeconds(), 0) == 0 && len(o.GetFinalizers()) == 0 {
		s.remove(resource, copyOf(o))
	}
}

func (s *server) patch(resource, subresource, name string, patch []byte) (object, error) {
	old, err := s.get(resource, name)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(old)
	if err == nil {
		text, err = strategicpatch.StrategicMergePatch(text, patch, old)
	}
	if err != nil {
		return nil, err
	}
	patched := reflect.New(reflect.TypeOf(old).Elem()).Interface().(object)
	if err := json.Unmarshal(text, patched); err != nil {
		return nil, err
	}
	return s.update(resource, subresource, patched)
}

// delete follows pkg/registry/core/pod/strategy.go, CheckGracefulDelete.
func (s *server) delete(resource, name string, options metav1.DeleteOptions) error {
	o, err := s.get(resource, name)
	if err != nil {
		return err
	}
	if p := options.Preconditions; p != nil && p.UID != nil && *p.UID != o.GetUID() {
		return conflict(resource, name, "it has another UID")
	}
	var grace int64
	if pod, ok := o.(*corev1.Pod); ok && pod.Spec.NodeName != "" && unfinished(pod) {
		grace = ptr.Deref(options.GracePeriodSeconds, *pod.Spec.TerminationGracePeriodSeconds)
	}
	if earlier := o.GetDeletionGracePeriodSeconds(); earlier == nil || grace < *earlier {
		o.SetDeletionTimestamp(&metav1.Time{Time: now().Add(time.Duration(grace) * time.Second)})
		o.SetDeletionGracePeriodSeconds(&grace)
		s.putOrRemove(resource, o)
	}
	return nil
}
