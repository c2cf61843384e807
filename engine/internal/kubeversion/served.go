package kubeversion

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/kinds"
)

// Serves reports whether the version can serve a kind, if need be behind a flag. It is true of any that is not built in.
func (v Version) Serves(kind schema.GroupVersionKind) bool {
	if feature, limited := served[kind.GroupVersion().String()+" "+kind.Kind]; limited {
		return v.Has(feature)
	}
	known, builtIn := kinds.Find(kind.Group, kind.Kind)
	return kind.Group != "extensions" && (!builtIn || slices.Contains(known.Versions, kind.Version))
}

// served has the kinds that only some versions serve (api/openapi-spec/swagger.json).
var served = map[string]Feature{
	"admissionregistration.k8s.io/v1 MutatingAdmissionPolicy":               from(36),
	"admissionregistration.k8s.io/v1 MutatingAdmissionPolicyBinding":        from(36),
	"admissionregistration.k8s.io/v1beta1 MutatingAdmissionPolicy":          from(34),
	"admissionregistration.k8s.io/v1beta1 MutatingAdmissionPolicyBinding":   from(34),
	"admissionregistration.k8s.io/v1beta1 ValidatingAdmissionPolicy":        {33, 33},
	"admissionregistration.k8s.io/v1beta1 ValidatingAdmissionPolicyBinding": {33, 33},
	"certificates.k8s.io/v1 ClusterTrustBundle":                             from(37),
	"certificates.k8s.io/v1 PodCertificateRequest":                          from(37),
	"certificates.k8s.io/v1alpha1 ClusterTrustBundle":                       {33, 36},
	"certificates.k8s.io/v1alpha1 PodCertificateRequest":                    {34, 34},
	"certificates.k8s.io/v1beta1 PodCertificateRequest":                     from(35),
	"networking.k8s.io/v1beta1 IPAddress":                                   {33, 36},
	"networking.k8s.io/v1beta1 ServiceCIDR":                                 {33, 36},
	"policy/v1beta1 PodSecurityPolicy":                                      {10, 24},
	"resource.k8s.io/v1 DeviceClass":                                        DynamicResourceAllocation,
	"resource.k8s.io/v1 DeviceTaintRule":                                    DRADeviceTaintRules,
	"resource.k8s.io/v1 ResourceClaim":                                      DynamicResourceAllocation,
	"resource.k8s.io/v1 ResourceClaimTemplate":                              DynamicResourceAllocation,
	"resource.k8s.io/v1 ResourceSlice":                                      DynamicResourceAllocation,
	"resource.k8s.io/v1alpha3 ResourcePoolStatusRequest":                    from(36),
	"resource.k8s.io/v1beta2 DeviceTaintRule":                               from(36),
	"scheduling.k8s.io/v1alpha1 Workload":                                   {35, 35},
	"scheduling.k8s.io/v1alpha2 PodGroup":                                   {36, 36},
	"scheduling.k8s.io/v1alpha2 Workload":                                   {36, 36},
	"scheduling.k8s.io/v1alpha3 CompositePodGroup":                          from(37),
	"scheduling.k8s.io/v1alpha3 PodGroup":                                   from(37),
	"scheduling.k8s.io/v1alpha3 Workload":                                   from(37),
	"scheduling.k8s.io/v1beta1 PodGroup":                                    from(37),
	"scheduling.k8s.io/v1beta1 Workload":                                    from(37),
	"storage.k8s.io/v1 VolumeAttributesClass":                               VolumeAttributesClass,
	"storage.k8s.io/v1alpha1 VolumeAttributesClass":                         {33, 34},
	"storage.k8s.io/v1beta1 VolumeAttributesClass":                          {33, 36},
	"storagemigration.k8s.io/v1 StorageVersionMigration":                    from(37),
	"storagemigration.k8s.io/v1alpha1 StorageVersionMigration":              {33, 34},
	"storagemigration.k8s.io/v1beta1 StorageVersionMigration":               from(35),
}
