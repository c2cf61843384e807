// Package apiserver takes a new pod through kube-apiserver's own defaulting, admission and validation.
package apiserver

import (
	"context"
	"encoding/json"
	"errors"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/resourcequota"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/fake"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	api "k8s.io/kubernetes/pkg/apis/core"
	_ "k8s.io/kubernetes/pkg/apis/core/install" // Registers the defaults and conversions.
	schedulingdefaults "k8s.io/kubernetes/pkg/apis/scheduling/v1"
	quotaevaluator "k8s.io/kubernetes/pkg/quota/v1/evaluator/core"
	podregistry "k8s.io/kubernetes/pkg/registry/core/pod"
	"k8s.io/kubernetes/plugin/pkg/admission/defaulttolerationseconds"
	"k8s.io/kubernetes/plugin/pkg/admission/limitranger"
	"k8s.io/kubernetes/plugin/pkg/admission/priority"
	"k8s.io/kubernetes/plugin/pkg/admission/runtimeclass"
	"k8s.io/utils/clock"
)

// Server holds the objects that admission reads, and what the pods so far have used of each quota.
type Server struct {
	client    kubernetes.Interface
	informers informers.SharedInformerFactory
	// plugins are in kube-apiserver's order.
	plugins []plugin
	quotas  []corev1.ResourceQuota
}

type plugin interface {
	admission.MutationInterface
	SetReadyFunc(admission.ReadyFunc)
}

// New makes a server that has only the system's priority classes.
func New() (*Server, error) {
	limits, err := limitranger.NewLimitRanger(nil)
	if err != nil {
		return nil, err
	}
	tolerations := defaulttolerationseconds.NewDefaultTolerationSeconds()
	tolerations.InspectFeatureGates(utilfeature.DefaultFeatureGate)
	priorities, runtimes := priority.NewPlugin(), runtimeclass.NewRuntimeClass()

	s := &Server{client: fake.NewSimpleClientset(), plugins: []plugin{limits, priorities, tolerations, runtimes}}
	s.informers = informers.NewSharedInformerFactory(s.client, 0)
	for _, p := range []interface {
		plugin
		SetExternalKubeClientSet(kubernetes.Interface)
		SetExternalKubeInformerFactory(informers.SharedInformerFactory)
	}{limits, priorities, runtimes} {
		p.SetExternalKubeClientSet(s.client)
		p.SetExternalKubeInformerFactory(s.informers)
		p.SetReadyFunc(func() bool { return true })
	}
	for _, class := range schedulingdefaults.SystemPriorityClasses() {
		err = errors.Join(err, s.Put(class))
	}
	return s, err
}

// Put adds a LimitRange, ResourceQuota, PriorityClass or RuntimeClass.
func (s *Server) Put(object runtime.Object) error {
	object = object.DeepCopyObject()
	legacyscheme.Scheme.Default(object)
	switch object := object.(type) {
	case *corev1.LimitRange:
		return s.informers.Core().V1().LimitRanges().Informer().GetStore().Add(object)
	case *schedulingv1.PriorityClass:
		schedulingdefaults.SetObjectDefaults_PriorityClass(object)
		return s.informers.Scheduling().V1().PriorityClasses().Informer().GetStore().Add(object)
	case *nodev1.RuntimeClass:
		return s.informers.Node().V1().RuntimeClasses().Informer().GetStore().Add(object)
	case *corev1.ResourceQuota:
		object.Status = corev1.ResourceQuotaStatus{Hard: object.Spec.Hard, Used: corev1.ResourceList{}}
		for name := range object.Spec.Hard {
			object.Status.Used[name] = resource.Quantity{}
		}
		s.quotas = append(s.quotas, *object)
		return nil
	}
	return errors.New("admission does not read this kind")
}

// Create gives the pod as it would be stored, or the refusal.
func (s *Server) Create(ctx context.Context, written *corev1.Pod) (*corev1.Pod, error) {
	pod, err := decode(written)
	if err != nil {
		return nil, err
	}
	request := admission.NewAttributesRecord(pod, nil, corev1.SchemeGroupVersion.WithKind("Pod"), pod.Namespace, pod.Name,
		corev1.SchemeGroupVersion.WithResource("pods"), "", admission.Create, &metav1.CreateOptions{}, false, nil)

	for _, p := range s.plugins {
		if err := p.Admit(ctx, request, nil); err != nil {
			return nil, err
		}
	}
	if err := validate(ctx, pod); err != nil {
		return nil, err
	}
	for _, p := range s.plugins {
		if validator, ok := p.(admission.ValidationInterface); ok {
			if err := validator.Validate(ctx, request, nil); err != nil {
				return nil, err
			}
		}
	}
	quotas, err := resourcequota.CheckRequest(s.quotas, request, quotaevaluator.NewPodEvaluator(nil, clock.RealClock{}), nil)
	if err != nil {
		return nil, err
	}
	s.quotas = quotas

	// Reading the pod back from storage applies the defaults once more.
	stored := &corev1.Pod{}
	err = legacyscheme.Scheme.Convert(pod, stored, nil)
	legacyscheme.Scheme.Default(stored)
	return stored, err
}

// Validate gives the errors of a pod as written, before any admission.
func Validate(ctx context.Context, written *corev1.Pod) error {
	pod, err := decode(written)
	if err != nil {
		return err
	}
	return validate(ctx, pod)
}

func decode(written *corev1.Pod) (*api.Pod, error) {
	text, err := json.Marshal(written)
	if err != nil {
		return nil, err
	}
	pod, kind := &api.Pod{}, corev1.SchemeGroupVersion.WithKind("Pod")
	_, _, err = legacyscheme.Codecs.UniversalDecoder().Decode(text, &kind, pod)
	return pod, err
}

func validate(ctx context.Context, pod *api.Pod) error {
	podregistry.Strategy.PrepareForCreate(ctx, pod)
	if problems := podregistry.Strategy.Validate(ctx, pod); len(problems) > 0 {
		return apierrors.NewInvalid(api.Kind("Pod"), pod.Name, problems)
	}
	return nil
}
