package karpenter

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/instancetype"
)

// nodeClass is what is followed of an EC2NodeClass.
type nodeClass struct {
	instancetype.NodeClass
	live bool
	// zones are those of its subnets, where a snapshot shows them.
	zones []string
	// hash covers the fields that a snapshot keeps. A change of it, or of launchHash, makes nodes drift.
	hash, launchHash int64
	unsimulated      []string
}

// nodeClassDocument is the part of an EC2NodeClass that bears on scheduling, and that a snapshot keeps.
type nodeClassDocument struct {
	Spec   *nodeClassSpec `json:"spec,omitempty"`
	Status struct {
		Subnets []struct {
			Zone string `json:"zone"`
		} `json:"subnets,omitempty"`
	} `json:"status,omitzero"`
}

// nodeClassSpec follows pkg/apis/v1/ec2nodeclass.go of the AWS provider.
type nodeClassSpec struct {
	AMIFamily        string `json:"amiFamily,omitempty"`
	AMISelectorTerms []struct {
		Alias        string            `json:"alias,omitempty"`
		ID           string            `json:"id,omitempty"`
		Name         string            `json:"name,omitempty"`
		SSMParameter string            `json:"ssmParameter,omitempty"`
		Tags         map[string]string `json:"tags,omitempty"`
	} `json:"amiSelectorTerms,omitempty" unread:"owner"`
	Kubelet struct {
		MaxPods        *int64              `json:"maxPods,omitempty"`
		PodsPerCore    int64               `json:"podsPerCore,omitempty"`
		KubeReserved   corev1.ResourceList `json:"kubeReserved,omitempty"`
		SystemReserved corev1.ResourceList `json:"systemReserved,omitempty"`
		EvictionHard   map[string]string   `json:"evictionHard,omitempty"`
	} `json:"kubelet,omitzero" unread:"clusterDNS evictionSoft evictionSoftGracePeriod evictionMaxPodGracePeriod imageGCHighThresholdPercent imageGCLowThresholdPercent cpuCFSQuota"`
	BlockDeviceMappings []struct {
		DeviceName string `json:"deviceName,omitempty"`
		RootVolume bool   `json:"rootVolume,omitempty"`
		EBS        struct {
			VolumeSize *resource.Quantity `json:"volumeSize,omitempty"`
		} `json:"ebs,omitzero" unread:"deleteOnTermination encrypted iops kmsKeyID snapshotID throughput volumeInitializationRate volumeType"`
	} `json:"blockDeviceMappings,omitempty"`
	InstanceStorePolicy string `json:"instanceStorePolicy,omitempty"`
}

const unreadOfClass = "subnetSelectorTerms securityGroupSelectorTerms capacityReservationSelectorTerms placementGroupSelector " +
	"associatePublicIPAddress ipPrefixCount userData role instanceProfile tags networkInterfaces detailedMonitoring metadataOptions " +
	"connectionTracking context cpuOptions"

// launchSettings are the fields that bear on no pod, and whose change makes nodes drift all the same.
type launchSettings struct {
	Role, InstanceProfile, UserData, Context     string
	DetailedMonitoring, AssociatePublicIPAddress *bool
	Tags, PlacementGroupSelector, CPUOptions     map[string]string
	ConnectionTracking                           map[string]int
	MetadataOptions                              struct {
		HTTPEndpoint, HTTPProtocolIPv6, HTTPTokens string
		HTTPPutResponseHopLimit                    int
	}
	Kubelet struct {
		ClusterDNS                                                                         []string
		EvictionSoft, EvictionSoftGracePeriod                                              map[string]string
		EvictionMaxPodGracePeriod, ImageGCHighThresholdPercent, ImageGCLowThresholdPercent int
		CPUCFSQuota                                                                        *bool
	}
	BlockDeviceMappings []struct {
		EBS struct {
			DeleteOnTermination, Encrypted             bool
			IOPS, Throughput, VolumeInitializationRate int
			KMSKeyID, SnapshotID, VolumeType           string
		}
	}
}

// launchHash is zero for a class from a snapshot, which has none of the launchSettings.
func launchHash(o *api.Object) int64 {
	var document struct{ Spec launchSettings }
	options := &document.Spec.MetadataOptions
	options.HTTPEndpoint, options.HTTPProtocolIPv6, options.HTTPTokens, options.HTTPPutResponseHopLimit = "enabled", "disabled", "required", 1
	if json.Unmarshal(o.Raw, &document) != nil || document.Spec.Role+document.Spec.InstanceProfile == "" {
		return 0
	}
	content, _ := json.Marshal(document)
	return hashOf(content)
}

// configuresKubelet finds, in user data, the settings that would make a node other than Karpenter expects.
var configuresKubelet = regexp.MustCompile(`(?i)max-?pods|node-?labels|taints|(kube|system)-?reserved`)

// parseNodeClass gives nil for one that is not simulated at all, such as one for Windows or with CEL expressions.
func parseNodeClass(o *api.Object) *nodeClass {
	var document nodeClassDocument
	if o.Version != "v1" || o.HasStandIn() || json.Unmarshal(o.Raw, &document) != nil || document.Spec == nil {
		return nil
	}
	spec, kubelet := document.Spec, &document.Spec.Kubelet
	family := strings.ToLower(spec.AMIFamily)
	for _, term := range spec.AMISelectorTerms {
		alias, _, _ := strings.Cut(term.Alias, "@")
		family = cmp.Or(family, alias)
	}
	if strings.HasPrefix(family, "windows") {
		return nil
	}
	// To spell out the family that an alias implies is no change.
	spec.AMIFamily = family
	content, _ := json.Marshal(spec)
	c := &nodeClass{live: o.Live, hash: hashOf(content), launchHash: launchHash(o), NodeClass: instancetype.NodeClass{
		MaxPods: kubelet.MaxPods, PodsPerCore: kubelet.PodsPerCore, KubeReserved: kubelet.KubeReserved, SystemReserved: kubelet.SystemReserved,
		EvictionHard: kubelet.EvictionHard, RAID0: spec.InstanceStorePolicy == "RAID0", Bottlerocket: family == "bottlerocket",
	}}
	// As ephemeralStorage in the AWS provider: the root volume, or else the one that the image keeps data on.
	for i, device := range spec.BlockDeviceMappings {
		holdsData := device.DeviceName == "/dev/xvda"
		if c.Bottlerocket {
			holdsData = device.DeviceName == "/dev/xvdb"
		} else if family == "custom" {
			holdsData = i == len(spec.BlockDeviceMappings)-1
		}
		if size := device.EBS.VolumeSize; size != nil && (device.RootVolume || holdsData && c.Disk == nil) {
			c.Disk = size
		}
	}
	for _, subnet := range document.Status.Subnets {
		c.zones = append(c.zones, subnet.Zone)
	}
	var rest struct {
		Spec struct {
			UserData                                            string
			CapacityReservationSelectorTerms, NetworkInterfaces []json.RawMessage
		}
	}
	if json.Unmarshal(o.Raw, &rest) != nil || configuresKubelet.MatchString(rest.Spec.UserData) {
		c.unsimulated = append(c.unsimulated, "what spec.userData sets in the kubelet is not simulated")
	}
	if len(rest.Spec.CapacityReservationSelectorTerms) > 0 {
		c.unsimulated = append(c.unsimulated, "reserved capacity (spec.capacityReservationSelectorTerms) is not simulated")
	}
	if len(rest.Spec.NetworkInterfaces) > 0 {
		c.unsimulated = append(c.unsimulated, "spec.networkInterfaces is not simulated")
	}
	return c
}
