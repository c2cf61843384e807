package kubeversion

// Feature is a behaviour that only some versions have. One with a feature gate has its name.
type Feature struct{ first, last int }

func from(first int) Feature { return Feature{first, newest} }

// Alpha stands for the feature gates that no version has on.
var Alpha Feature

// Has reports whether the version behaves so.
func (v Version) Has(f Feature) bool { return f.first <= v.minor() && v.minor() <= f.last }

// Since is the first version that has the feature.
func (f Feature) Since() Version { return ofMinor(f.first) }

// The scheduler. Files are under pkg/scheduler/framework/plugins.
var (
	// BalanceChangeScore scores the change in balance, not the balance after (noderesources/balanced_allocation.go).
	BalanceChangeScore = from(36)
	// OversizedIsUnresolvable keeps preemption off a node whose allocatable is below the request (noderesources/fit.go).
	OversizedIsUnresolvable = from(34)
	// RatioNeedsItsType refuses requestedToCapacityRatio beside another scoring strategy.
	RatioNeedsItsType = from(36)
	// NamespaceSelectorRegression has an incoming pod's namespaceSelector match every namespace if it
	// matches one with no labels (interpodaffinity/filtering.go).
	NamespaceSelectorRegression = Feature{34, 34}
	// ImageVolumeLocality adds image volumes to the score, and ImageVolumeThreshold to its upper bound (imagelocality).
	ImageVolumeLocality  = from(36)
	ImageVolumeThreshold = from(37)
	NodeDeclaredFeatures = from(36)
	// NodeNamePreFilter lets a profile enable NodeName, NodeUnschedulable and TaintToleration at preFilter.
	NodeNamePreFilter = from(37)
	// PortworxAlwaysMigrated counts in-tree Portworx volumes whatever the CSINode says (nodevolumelimits/utils.go).
	PortworxAlwaysMigrated = from(36)
	VolumeLimitScaling     = from(37)
	StorageCapacityScoring = from(37)
)

// The scheduler's messages.
var (
	// TaintReasonHidesTaint leaves out the taint's key and value (tainttoleration).
	TaintReasonHidesTaint = from(34)
	// ReadWriteOncePodReworded is the newer reason of volumerestrictions.
	ReadWriteOncePodReworded = from(34)
	// DRAPostFilterReasons has DynamicResources say that it did nothing.
	DRAPostFilterReasons = Feature{34, 36}
	// PreemptionNamesNode words a successful preemption (pkg/scheduler/framework/preemption).
	PreemptionNamesNode = from(37)
)

// Dynamic resource allocation.
var (
	DynamicResourceAllocation = from(34)
	// DRAScore rewards the earlier alternatives of firstAvailable.
	DRAScore                   = from(35)
	DRAConsumableCapacity      = from(36)
	DRADeviceBindingConditions = from(36)
	DRADeviceTaints            = from(36)
	DRAExtendedResource        = from(36)
	DRAPartitionableDevices    = from(36)
	DRADeviceTaintRules        = from(37)
	DRAFractionalCapacityRange = from(37)
	// ClaimsKeepDisabledFields stores a claim's tolerations and distinctAttribute, though their gates are off
	// (pkg/registry/resource/resourceclaim/strategy.go).
	ClaimsKeepDisabledFields = Feature{34, 34}
)

// The API server.
var (
	PodLevelResources = from(34)
	// PodLevelResourcesFixDefaulting fills in pod-level resources after admission, even with no pod-level limit.
	PodLevelResourcesFixDefaulting = from(37)
	// SpreadSelectorMerge puts a spread constraint's matchLabelKeys into its selector at creation (pkg/registry/core/pod/strategy.go).
	SpreadSelectorMerge        = from(34)
	VolumeAttributesClass      = from(34)
	ImageVolume                = from(35)
	ContainerRestartRules      = from(35)
	EnvFiles                   = from(35)
	HostnameOverride           = from(35)
	PodTopologyLabelsAdmission = from(35)
	HPAConfigurableTolerance   = from(35)
	HPAScaleToZero             = from(37)
	// CSIServiceAccountTokenSecrets and MutableCSINodeAllocatableCount are fields of a CSIDriver.
	CSIServiceAccountTokenSecrets  = from(35)
	MutableCSINodeAllocatableCount = from(35)
	ClusterTrustBundleProjection   = from(37)
	PodCertificateRequest          = from(37)
	// RestartPolicyOnlyOnSidecars refuses it on any other container, where later versions drop or keep it.
	RestartPolicyOnlyOnSidecars = Feature{33, 33}
	// MutableSuspendedJobs lets the resources and scheduling directives of a suspended Job change.
	MutableSuspendedJobs = from(36)
)

// The controllers. Files are under pkg/controller.
var (
	MaxUnavailableStatefulSet = from(37)
	// StatefulSetUpdateAwaitsMinReady has a Parallel set's update wait for minReadySeconds (statefulset/stateful_set_control.go).
	StatefulSetUpdateAwaitsMinReady = from(34)
	// OnDeleteAdvancesRevision updates the current revision of an OnDelete set (statefulset/stateful_set_utils.go).
	OnDeleteAdvancesRevision = from(37)
	// HPAGeneration syncs an HPA as soon as it is created or edited (podautoscaler/horizontal.go).
	HPAGeneration = from(37)
)
