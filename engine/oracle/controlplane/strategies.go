package controlplane

import (
	"context"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	_ "k8s.io/kubernetes/pkg/apis/policy/install" // Package apiserver registers the other groups.
	"k8s.io/kubernetes/pkg/registry/apps/daemonset"
	"k8s.io/kubernetes/pkg/registry/apps/deployment"
	"k8s.io/kubernetes/pkg/registry/apps/replicaset"
	"k8s.io/kubernetes/pkg/registry/apps/statefulset"
	"k8s.io/kubernetes/pkg/registry/batch/job"
	"k8s.io/kubernetes/pkg/registry/core/pod"
	"k8s.io/kubernetes/pkg/registry/policy/poddisruptionbudget"
)

// strategies are kube-apiserver's own, by resource. They count generations, and keep spec and status apart.
var strategies = map[string]struct {
	whole  rest.RESTCreateUpdateStrategy
	status rest.RESTUpdateStrategy
}{
	pods:           {pod.Strategy, pod.StatusStrategy},
	budgets:        {poddisruptionbudget.Strategy, poddisruptionbudget.StatusStrategy},
	"deployments":  {deployment.Strategy, deployment.StatusStrategy},
	"replicasets":  {replicaset.Strategy, replicaset.StatusStrategy},
	"statefulsets": {statefulset.Strategy, statefulset.StatusStrategy},
	"daemonsets":   {daemonset.Strategy, daemonset.StatusStrategy},
	"jobs":         {job.Strategy, job.StatusStrategy},
}

// prepare gives what is stored of a new object, or of one that updates an old one.
func prepare(ctx context.Context, resource, subresource string, o, old object) (object, error) {
	legacyscheme.Scheme.Default(o)
	strategy, known := strategies[resource]
	if !known {
		return o, nil
	}
	internal, err := legacyscheme.Scheme.ConvertToVersion(o, runtime.InternalGroupVersioner)
	if err != nil {
		return nil, err
	}
	if old == nil {
		strategy.whole.PrepareForCreate(ctx, internal)
	} else {
		before, err := legacyscheme.Scheme.ConvertToVersion(old, runtime.InternalGroupVersioner)
		if err != nil {
			return nil, err
		}
		if subresource == "status" {
			strategy.status.PrepareForUpdate(ctx, internal, before)
		} else {
			strategy.whole.PrepareForUpdate(ctx, internal, before)
		}
	}
	stored := reflect.New(reflect.TypeOf(o).Elem()).Interface().(object)
	return stored, legacyscheme.Scheme.Convert(internal, stored, nil)
}
