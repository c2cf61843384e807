// Package kinds knows the kinds that Kubernetes 1.37 serves, and the names that kubectl has for them.
package kinds

import (
	"slices"
	"strings"
	"sync"
)

// Kind is a built-in kind.
type Kind struct {
	Group, Name string
	// Versions are those that a cluster can serve, the preferred one first.
	Versions      []string
	ClusterScoped bool
	shortNames    []string
}

// APIVersion is what a manifest writes for one of the kind's versions.
func (k Kind) APIVersion(version string) string {
	return strings.TrimPrefix(k.Group+"/"+version, "/")
}

// Stable reports whether an API version is neither an alpha nor a beta, which are off by default.
func Stable(version string) bool {
	return !strings.Contains(version, "alpha") && !strings.Contains(version, "beta")
}

// All lists the built-in kinds.
var All = sync.OnceValue(func() (all []Kind) {
	for _, row := range served {
		for entry := range strings.FieldsSeq(row.kinds) {
			entry, clusterScoped := strings.CutPrefix(entry, "^")
			names := strings.Split(entry, ",")
			all = append(all, Kind{row.group, names[0], strings.Fields(row.versions), clusterScoped, names[1:]})
		}
	}
	return all
})

// Find looks a built-in kind up.
func Find(group, name string) (Kind, bool) {
	all := All()
	if i := slices.IndexFunc(all, func(k Kind) bool { return k.Name == name && k.Group == group }); i >= 0 {
		return all[i], true
	}
	return Kind{}, false
}

// BuiltIn reports whether Kubernetes itself defines a kind.
func BuiltIn(group, name string) bool {
	_, found := Find(group, name)
	return found
}

// ClusterScoped reports whether objects of a kind have no namespace. With no definition at hand,
// a custom kind is judged by its name.
func ClusterScoped(group, name string) bool {
	if k, builtIn := Find(group, name); builtIn {
		return k.ClusterScoped
	}
	return strings.HasPrefix(name, "Cluster") && name != "Cluster" ||
		strings.HasSuffix(name, "Configuration") && strings.HasSuffix(group, ".config.k8s.io") ||
		strings.HasPrefix(group, "karpenter.")
}

var spellings = sync.OnceValue(func() map[string]string {
	names := map[string]string{"vpa": "VerticalPodAutoscaler", "ro": "Rollout", "rollout": "Rollout", "rollouts": "Rollout"}
	for _, k := range All() {
		singular := strings.ToLower(k.Name)
		for _, name := range append([]string{singular, plural(singular)}, k.shortNames...) {
			names[name] = k.Name
			names[name+"."+k.Group] = k.Name
			names[name+"."+k.Versions[0]+"."+k.Group] = k.Name
		}
	}
	return names
})

func plural(singular string) string {
	if stem, ok := strings.CutSuffix(singular, "y"); ok {
		return stem + "ies"
	}
	if strings.HasSuffix(singular, "s") {
		return singular + "es"
	}
	return singular + "s"
}

// Resolve turns a kind as typed for kubectl ("deploy", "deployments.apps") into the kind as a
// manifest spells it. A name that it does not know comes back as it is.
func Resolve(typed string) string {
	if name, known := spellings()[strings.ToLower(typed)]; known {
		return name
	}
	return typed
}

// InWrongGroup reports whether a kind as typed for kubectl pairs a built-in kind with a built-in
// group that lacks it ("deployments.batch").
func InWrongGroup(typed string) bool {
	name, group, _ := strings.Cut(strings.ToLower(typed), ".")
	kind, builtIn := spellings()[name]
	_, found := Find(group, kind)
	return builtIn && group != "" && !found && slices.ContainsFunc(All(), func(k Kind) bool { return k.Group == group })
}

// A ^ marks a kind with no namespace. Short names follow a kind after commas.
var served = []struct{ group, versions, kinds string }{
	{"", "v1", "Binding ^ComponentStatus,cs ConfigMap,cm Endpoints,ep Event,ev LimitRange,limits ^Namespace,ns ^Node,no " +
		"^PersistentVolume,pv PersistentVolumeClaim,pvc Pod,po PodTemplate ReplicationController,rc ResourceQuota,quota " +
		"Secret Service,svc ServiceAccount,sa"},
	{"admissionregistration.k8s.io", "v1", "^MutatingWebhookConfiguration ^ValidatingAdmissionPolicy ^ValidatingAdmissionPolicyBinding ^ValidatingWebhookConfiguration"},
	{"admissionregistration.k8s.io", "v1 v1beta1 v1alpha1", "^MutatingAdmissionPolicy ^MutatingAdmissionPolicyBinding"},
	{"apiextensions.k8s.io", "v1", "^CustomResourceDefinition,crd,crds"},
	{"apiregistration.k8s.io", "v1", "^APIService"},
	{"apps", "v1", "ControllerRevision DaemonSet,ds Deployment,deploy ReplicaSet,rs StatefulSet,sts"},
	{"autoscaling", "v2 v1", "HorizontalPodAutoscaler,hpa"},
	{"batch", "v1", "CronJob,cj Job"},
	{"certificates.k8s.io", "v1", "^CertificateSigningRequest,csr"},
	{"certificates.k8s.io", "v1 v1beta1", "^ClusterTrustBundle PodCertificateRequest"},
	{"coordination.k8s.io", "v1", "Lease"},
	{"coordination.k8s.io", "v1beta1 v1alpha2", "LeaseCandidate"},
	{"discovery.k8s.io", "v1", "EndpointSlice"},
	{"events.k8s.io", "v1", "Event"},
	{"flowcontrol.apiserver.k8s.io", "v1", "^FlowSchema ^PriorityLevelConfiguration"},
	{"networking.k8s.io", "v1", "Ingress,ing ^IngressClass ^IPAddress,ip NetworkPolicy,netpol ^ServiceCIDR"},
	{"node.k8s.io", "v1", "^RuntimeClass"},
	{"policy", "v1", "PodDisruptionBudget,pdb"},
	{"rbac.authorization.k8s.io", "v1", "^ClusterRole ^ClusterRoleBinding Role RoleBinding"},
	{"resource.k8s.io", "v1 v1beta2 v1beta1", "^DeviceClass ResourceClaim ResourceClaimTemplate ^ResourceSlice"},
	{"resource.k8s.io", "v1 v1beta2 v1alpha3", "^DeviceTaintRule"},
	{"resource.k8s.io", "v1alpha3", "^ResourcePoolStatusRequest"},
	{"scheduling.k8s.io", "v1", "^PriorityClass,pc"},
	{"scheduling.k8s.io", "v1beta1 v1alpha3", "PodGroup Workload"},
	{"scheduling.k8s.io", "v1alpha3", "CompositePodGroup"},
	{"storage.k8s.io", "v1", "^CSIDriver ^CSINode CSIStorageCapacity ^StorageClass,sc ^VolumeAttachment ^VolumeAttributesClass,vac"},
}
