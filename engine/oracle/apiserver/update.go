package apiserver

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	_ "k8s.io/kubernetes/pkg/apis/apps/install" // Each registers defaults, conversions and declarative validation.
	_ "k8s.io/kubernetes/pkg/apis/batch/install"
	"k8s.io/kubernetes/pkg/apis/core"
	_ "k8s.io/kubernetes/pkg/apis/node/install"
	_ "k8s.io/kubernetes/pkg/apis/scheduling/install"
	_ "k8s.io/kubernetes/pkg/apis/storage/install"
	"k8s.io/kubernetes/pkg/registry/apps/daemonset"
	"k8s.io/kubernetes/pkg/registry/apps/deployment"
	"k8s.io/kubernetes/pkg/registry/apps/replicaset"
	"k8s.io/kubernetes/pkg/registry/apps/statefulset"
	"k8s.io/kubernetes/pkg/registry/batch/cronjob"
	"k8s.io/kubernetes/pkg/registry/batch/job"
	"k8s.io/kubernetes/pkg/registry/core/node"
	"k8s.io/kubernetes/pkg/registry/core/persistentvolume"
	"k8s.io/kubernetes/pkg/registry/core/persistentvolumeclaim"
	"k8s.io/kubernetes/pkg/registry/core/pod"
	"k8s.io/kubernetes/pkg/registry/core/resourcequota"
	"k8s.io/kubernetes/pkg/registry/core/service"
	"k8s.io/kubernetes/pkg/registry/node/runtimeclass"
	"k8s.io/kubernetes/pkg/registry/scheduling/priorityclass"
	"k8s.io/kubernetes/pkg/registry/storage/csidriver"
	"k8s.io/kubernetes/pkg/registry/storage/csinode"
	"k8s.io/kubernetes/pkg/registry/storage/csistoragecapacity"
	"k8s.io/kubernetes/pkg/registry/storage/storageclass"
)

var strategies = map[string]rest.RESTCreateUpdateStrategy{
	"CSIDriver": csidriver.Strategy, "CSINode": csinode.Strategy, "CSIStorageCapacity": csistoragecapacity.Strategy,
	"CronJob": cronjob.Strategy, "DaemonSet": daemonset.Strategy, "Deployment": deployment.Strategy, "Job": job.Strategy,
	"Node": node.Strategy, "PersistentVolume": persistentvolume.Strategy, "PersistentVolumeClaim": persistentvolumeclaim.Strategy,
	"Pod": pod.Strategy, "PriorityClass": priorityclass.Strategy, "ReplicaSet": replicaset.Strategy,
	"ResourceQuota": resourcequota.Strategy, "RuntimeClass": runtimeclass.Strategy, "Service": service.Strategy,
	"StatefulSet": statefulset.Strategy, "StorageClass": storageclass.Strategy,
}

// Stored is an object that the server has accepted.
type Stored struct {
	object   runtime.Object
	strategy rest.RESTCreateUpdateStrategy
	context  func(context.Context) context.Context
}

// Store creates an object from its JSON, with the strategy of its kind.
func Store(ctx context.Context, manifest []byte) (*Stored, error) {
	object, kind, err := legacyscheme.Codecs.UniversalDecoder().Decode(manifest, nil, nil)
	if err != nil {
		return nil, err
	}
	accessor, err := meta.Accessor(object)
	if err != nil {
		return nil, err
	}
	s := &Stored{object: object, strategy: strategies[kind.Kind], context: func(ctx context.Context) context.Context {
		info := &request.RequestInfo{IsResourceRequest: true, APIGroup: kind.Group, APIVersion: kind.Version}
		return request.WithRequestInfo(request.WithNamespace(ctx, accessor.GetNamespace()), info)
	}}
	if s.strategy == nil {
		return nil, fmt.Errorf("no strategy for %s", kind.Kind)
	}
	rest.FillObjectMetaSystemFields(accessor)
	accessor.SetUID("uid")
	allocate(object)
	err = rest.BeforeCreate(s.strategy, s.context(ctx), object)
	accessor.SetResourceVersion("1")
	return s, err
}

// allocate stands in for the allocators of the Service registry.
func allocate(object runtime.Object) {
	if s, ok := object.(*core.Service); ok && s.Spec.Type != core.ServiceTypeExternalName {
		if s.Spec.ClusterIP == "" {
			s.Spec.ClusterIP = "10.96.0.99"
		}
		s.Spec.ClusterIPs, s.Spec.IPFamilies = []string{s.Spec.ClusterIP}, []core.IPFamily{core.IPv4Protocol}
		s.Spec.IPFamilyPolicy = new(core.IPFamilyPolicySingleStack)
	}
}

// Bind marks a claim as bound, with the capacity that it asked for.
func (s *Stored) Bind() {
	claim := s.object.(*core.PersistentVolumeClaim)
	claim.Status.Phase, claim.Status.Capacity = core.ClaimBound, claim.Spec.Resources.Requests.DeepCopy()
}

// Update gives the server's refusal, if any, to replace the object with another that it would create.
func (s *Stored) Update(ctx context.Context, updated *Stored) error {
	return rest.BeforeUpdate(s.strategy, s.context(ctx), updated.object.DeepCopyObject(), s.object.DeepCopyObject())
}
