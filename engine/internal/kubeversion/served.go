package kubeversion

import "k8s.io/apimachinery/pkg/runtime/schema"

// Serves reports whether the version can serve a kind, if need be behind a flag. It is true of any that is not built in.
func (v Version) Serves(kind schema.GroupVersionKind) bool {
	feature, limited := served[kind.GroupVersion().String()+" "+kind.Kind]
	return !limited || v.Has(feature)
}

// served has the kinds that only some versions serve (k8s.io/api, APILifecycleIntroduced).
var served = map[string]Feature{
	"admissionregistration.k8s.io/v1 MutatingAdmissionPolicy":             from(36),
	"admissionregistration.k8s.io/v1 MutatingAdmissionPolicyBinding":      from(36),
	"admissionregistration.k8s.io/v1beta1 MutatingAdmissionPolicy":        from(34),
	"admissionregistration.k8s.io/v1beta1 MutatingAdmissionPolicyBinding": from(34),
	"certificates.k8s.io/v1 ClusterTrustBundle":                           from(37),
	"certificates.k8s.io/v1 PodCertificateRequest":                        from(37),
	"certificates.k8s.io/v1beta1 PodCertificateRequest":                   from(35),
	"resource.k8s.io/v1 DeviceClass":                                      DynamicResourceAllocation,
	"resource.k8s.io/v1 DeviceTaintRule":                                  DRADeviceTaintRules,
	"resource.k8s.io/v1 ResourceClaim":                                    DynamicResourceAllocation,
	"resource.k8s.io/v1 ResourceClaimTemplate":                            DynamicResourceAllocation,
	"resource.k8s.io/v1 ResourceSlice":                                    DynamicResourceAllocation,
	"resource.k8s.io/v1alpha3 ResourcePoolStatusRequest":                  from(36),
	"resource.k8s.io/v1beta2 DeviceTaintRule":                             from(36),
	"scheduling.k8s.io/v1alpha3 CompositePodGroup":                        from(37),
	"scheduling.k8s.io/v1alpha3 PodGroup":                                 from(37),
	"scheduling.k8s.io/v1alpha3 Workload":                                 from(37),
	"scheduling.k8s.io/v1beta1 PodGroup":                                  from(37),
	"scheduling.k8s.io/v1beta1 Workload":                                  from(37),
	"storage.k8s.io/v1 VolumeAttributesClass":                             VolumeAttributesClass,
	"storagemigration.k8s.io/v1 StorageVersionMigration":                  from(37),
	"storagemigration.k8s.io/v1beta1 StorageVersionMigration":             from(35),
}
