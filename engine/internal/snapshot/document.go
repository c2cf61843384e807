package snapshot

import (
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/api/argo"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/keda"
	"github.com/schedtest/sched-test/engine/internal/controller/deployment"
	"github.com/schedtest/sched-test/engine/internal/load/helm"
)

// document is an object as a snapshot writes it. The API's own types would write many empty fields.
type document[Spec any] struct {
	head
	Spec   Spec   `json:"spec,omitzero"`
	Status status `json:"status,omitzero"`
}

type head struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Metadata   metadata `json:"metadata"`
}

type metadata struct {
	Name              string            `json:"name"`
	Namespace         string            `json:"namespace,omitempty"`
	CreationTimestamp metav1.Time       `json:"creationTimestamp,omitzero"`
	DeletionTimestamp *metav1.Time      `json:"deletionTimestamp,omitempty"`
	Labels            map[string]string `json:"labels,omitempty"`
	Annotations       map[string]string `json:"annotations,omitempty"`
	OwnerReferences   []owner           `json:"ownerReferences,omitempty"`
}

type owner struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	Controller *bool  `json:"controller,omitempty"`
}

// status has the fields that are kept of any kind's status.
type status struct {
	Phase      string       `json:"phase,omitempty"`
	StartTime  *metav1.Time `json:"startTime,omitempty"`
	Conditions []condition  `json:"conditions,omitempty"`

	ResourceClaimStatuses       []corev1.PodResourceClaimStatus        `json:"resourceClaimStatuses,omitempty"`
	ExtendedResourceClaimStatus *corev1.PodExtendedResourceClaimStatus `json:"extendedResourceClaimStatus,omitempty"`

	Allocatable      corev1.ResourceList     `json:"allocatable,omitempty"`
	Images           []corev1.ContainerImage `json:"images,omitempty"`
	DeclaredFeatures []string                `json:"declaredFeatures,omitempty"`
	NodeInfo         nodeInfo                `json:"nodeInfo,omitzero"`

	CurrentRevision        string `json:"currentRevision,omitempty"`
	UpdateRevision         string `json:"updateRevision,omitempty"`
	CurrentNumberScheduled int32  `json:"currentNumberScheduled,omitempty"`
	UpdatedNumberScheduled int32  `json:"updatedNumberScheduled,omitempty"`
	Succeeded              int32  `json:"succeeded,omitempty"`
	argo.Status

	Recommendation map[string]json.RawMessage `json:"recommendation,omitempty"`
}

type nodeInfo struct {
	KubeletVersion string `json:"kubeletVersion"`
}

type condition struct {
	Type   string                 `json:"type"`
	Status corev1.ConditionStatus `json:"status"`
}

func headOf(o *api.Object) head {
	h := head{
		APIVersion: schema.GroupVersion{Group: o.Group, Version: o.Version}.String(), Kind: o.Kind,
		Metadata: metadata{
			Name: o.Name, Namespace: o.Namespace, Labels: o.Typed.GetLabels(), Annotations: withLastAppliedReplicas(o, keptAnnotations(o.Typed.GetAnnotations())),
			CreationTimestamp: o.Typed.GetCreationTimestamp(), DeletionTimestamp: o.Typed.GetDeletionTimestamp(),
		},
	}
	for _, ref := range o.Typed.GetOwnerReferences() {
		h.Metadata.OwnerReferences = append(h.Metadata.OwnerReferences, owner{ref.APIVersion, ref.Kind, ref.Name, ref.Controller})
	}
	return h
}

// annotationPrefixes begin the annotations that steer scheduling, eviction or rollouts.
var annotationPrefixes = []string{
	"sched-test/",
	admission.RestartedAt,
	corev1.MirrorPodAnnotationKey,
	corev1.PodDeletionCost,
	"argocd.argoproj.io/hook",
	"autoscaling.alpha.kubernetes.io/behavior",
	"autoscaling.alpha.kubernetes.io/metrics",
	keda.AnnotationPrefix,
	"cluster-autoscaler.kubernetes.io/daemonset-pod",
	"cluster-autoscaler.kubernetes.io/enable-ds-eviction",
	"cluster-autoscaler.kubernetes.io/pod-scale-up-delay",
	"cluster-autoscaler.kubernetes.io/safe-to-evict",
	"cluster-autoscaler.kubernetes.io/scale-down-disabled",
	"cronjob.kubernetes.io/instantiate",
	deployment.DesiredReplicasAnnotation,
	deployment.MaxReplicasAnnotation,
	"deprecated.daemonset.template.generation",
	"helm.sh/hook",
	"karpenter.sh/do-not-disrupt",
	helm.ReleaseNameAnnotation,
	helm.ReleaseNamespaceAnnotation,
	"linkerd.io/inject",
	"openshift.io/node-selector",
	"pv.kubernetes.io/",
	"scaledobject.keda.sh/transfer-hpa-ownership",
	"scheduler.alpha.kubernetes.io/",
	"scheduling.k8s.io/group-name",
	"sidecar.istio.io/inject",
	"storage.alpha.kubernetes.io/migrated-plugins",
	"storageclass.beta.kubernetes.io/",
	"storageclass.kubernetes.io/is-default-class",
	"validations.keda.sh/hpa-ownership",
	"volume.beta.kubernetes.io/storage-",
	"volume.kubernetes.io/",
}

func keptAnnotations(all map[string]string) (kept map[string]string) {
	for key, value := range all {
		if slices.ContainsFunc(annotationPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
			if kept == nil {
				kept = map[string]string{}
			}
			kept[key] = value
		}
	}
	return kept
}

// innerMeta is what is kept of the metadata of a template.
func innerMeta(meta metav1.ObjectMeta) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: meta.Name, Labels: meta.Labels, Annotations: keptAnnotations(meta.Annotations)}
}
