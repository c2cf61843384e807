package main

import (
	"context"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	v1 "sigs.k8s.io/karpenter/pkg/apis/v1"
)

// memory is an API server in memory. controller-runtime's fake client would spend most of a run on JSON.
type memory struct {
	// Client is nil: Karpenter's decisions call nothing but the methods below.
	client.Client
	byType map[reflect.Type][]client.Object
}

func newMemory(objects []client.Object) *memory {
	m := &memory{byType: map[reflect.Type][]client.Object{}}
	for _, o := range objects {
		m.byType[reflect.TypeOf(o)] = append(m.byType[reflect.TypeOf(o)], o)
	}
	return m
}

func (m *memory) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	for _, o := range m.byType[reflect.TypeOf(into)] {
		if o.GetName() == key.Name && (o.GetNamespace() == "" || o.GetNamespace() == key.Namespace) {
			reflect.ValueOf(into).Elem().Set(reflect.ValueOf(o.DeepCopyObject()).Elem())
			return nil
		}
	}
	return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
}

func (m *memory) List(_ context.Context, into client.ObjectList, options ...client.ListOption) error {
	wanted := (&client.ListOptions{}).ApplyOptions(options)
	var items []runtime.Object
	for _, o := range m.byType[reflect.PointerTo(reflect.ValueOf(into).Elem().FieldByName("Items").Type().Elem())] {
		if wanted.Namespace != "" && wanted.Namespace != o.GetNamespace() || wanted.LabelSelector != nil && !wanted.LabelSelector.Matches(labels.Set(o.GetLabels())) {
			continue
		}
		if pod, ok := o.(*corev1.Pod); ok && wanted.FieldSelector != nil && !wanted.FieldSelector.Matches(fields.Set{"spec.nodeName": pod.Spec.NodeName}) {
			continue
		}
		items = append(items, o.DeepCopyObject())
	}
	return meta.SetList(into, items)
}

func (m *memory) Status() client.SubResourceWriter { return claimStatus{} }

// claimStatus takes the conditions that Karpenter sets. It has set them on the stored NodeClaim already.
type claimStatus struct{ client.SubResourceWriter }

func (claimStatus) Patch(_ context.Context, o client.Object, _ client.Patch, _ ...client.SubResourcePatchOption) error {
	if _, ok := o.(*v1.NodeClaim); !ok {
		return apierrors.NewMethodNotSupported(schema.GroupResource{}, "patch")
	}
	return nil
}
