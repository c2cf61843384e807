package karpenter

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/instancetype"
)

const (
	zoneIDLabel = "topology.k8s.aws/zone-id"
	// autoModePrefix takes the place of instancetype.AWSPrefix in EKS Auto Mode.
	autoModeGroup  = "eks.amazonaws.com"
	autoModePrefix = autoModeGroup + "/instance-"
)

// offeringKeys are the labels that differ between the offerings of one instance type.
var offeringKeys = []string{corev1.LabelTopologyZone, capacityTypeLabel, zoneIDLabel}

// tableKeys follow instancetype.AWSPrefix in the labels that the built-in table has wherever they apply.
var tableKeys = []string{
	"category", "family", "generation", "size", "cpu", "cpu-manufacturer", "memory", "hypervisor", "capability-flex", "local-nvme", "tenancy",
	"gpu-name", "gpu-manufacturer", "gpu-count", "gpu-memory", "accelerator-name", "accelerator-manufacturer", "accelerator-count",
}

// untabledKeys are the AWS provider's labels that the built-in table lacks.
var untabledKeys = []string{
	instancetype.AWSPrefix + "cpu-sustained-clock-speed-mhz", instancetype.AWSPrefix + "ebs-bandwidth", instancetype.AWSPrefix + "network-bandwidth",
	instancetype.AWSPrefix + "encryption-in-transit-supported", instancetype.AWSPrefix + "nitro-enclaves-supported",
	"karpenter.k8s.aws/capacity-reservation-id", "karpenter.k8s.aws/capacity-reservation-type", "karpenter.k8s.aws/capacity-reservation-interruptible",
	"karpenter.k8s.aws/placement-group-id", "karpenter.k8s.aws/placement-group-partition",
}

// awsKeys are all that the AWS provider sets from an instance type.
var awsKeys = func() []string {
	keys := append(slices.Clone(untabledKeys), corev1.LabelWindowsBuild)
	for _, key := range tableKeys {
		keys = append(keys, instancetype.AWSPrefix+key)
	}
	return keys
}()

// wellKnown labels may be asked for although a NodePool does not define them: pkg/apis/v1/labels.go.
var wellKnown = func() map[string]bool {
	keys := map[string]bool{}
	core := []string{nodePoolLabel, corev1.LabelTopologyRegion, corev1.LabelInstanceTypeStable, corev1.LabelArchStable, corev1.LabelOSStable}
	for _, key := range slices.Concat(core, offeringKeys, awsKeys) {
		keys[key] = true
	}
	return keys
}()

// describesType tells whether a node's label follows from its instance type.
func describesType(key string) bool {
	return key == corev1.LabelInstanceTypeStable || key == corev1.LabelArchStable || key == corev1.LabelOSStable ||
		slices.ContainsFunc([]string{instancetype.AWSPrefix, autoModePrefix, "karpenter.azure.com/sku-"}, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

// onAWS tells whether the built-in table is the pool's.
func (p *nodePool) onAWS() bool {
	group := p.classRef.Group
	return group == cluster.EC2NodeClasses.Group || group == autoModeGroup || group == "" && cmp.Or(p.classRef.Kind, cluster.EC2NodeClasses.Kind) == cluster.EC2NodeClasses.Kind
}

// key is the pool's own name for a label of the AWS provider.
func (p *nodePool) key(key string) string {
	if rest, ok := strings.CutPrefix(key, instancetype.AWSPrefix); ok && p.classRef.Group == autoModeGroup {
		return autoModePrefix + rest
	}
	return key
}

// fixedLabels are on each of the pool's nodes: NewNodeClaimTemplate.
func (p *nodePool) fixedLabels() map[string]string {
	labels := map[string]string{"karpenter.sh/registered": "true", "karpenter.sh/initialized": "true"}
	maps.Copy(labels, p.labels)
	labels[nodePoolLabel] = p.name
	if ref := p.classRef; ref.Group != "" && ref.Kind != "" {
		labels[ref.Group+"/"+strings.ToLower(ref.Kind)] = ref.Name
	}
	if p.classRef.Group == autoModeGroup {
		labels[autoModeGroup+"/compute-type"] = "auto"
	}
	return labels
}

// PossibleLabels lists, by key, the values that the labels of a NodePool's nodes may have. An
// empty list stands for any value. It gives nil for an object that is no simulated NodePool.
func PossibleLabels(o *api.Object, written []*instancetype.Type) map[string][]string {
	p := simulatedPool(o)
	if p == nil {
		return nil
	}
	possible := map[string][]string{capacityTypeLabel: {onDemand, spot}}
	add := func(labels map[string]string) {
		for key, value := range labels {
			if key = p.key(key); !slices.Contains(possible[key], value) {
				possible[key] = append(possible[key], value)
			}
		}
	}
	add(p.fixedLabels())
	open := written == nil && p.onAWS()
	if open {
		written = instancetype.AWS()
	}
	for _, t := range written {
		add(t.Labels)
	}
	if open {
		// AWS has more types than the table.
		possible[corev1.LabelInstanceTypeStable] = nil
		for _, key := range awsKeys {
			possible[p.key(key)] = nil
		}
	}
	for _, r := range p.written {
		if r.lists() {
			possible[r.key] = append(possible[r.key], r.values...)
		} else if possible[r.key] == nil {
			possible[r.key] = nil
		}
	}
	for _, key := range []string{corev1.LabelHostname, corev1.LabelTopologyZone, corev1.LabelTopologyRegion, zoneIDLabel, ebsZoneLabel} {
		possible[key] = nil
	}
	return possible
}

const ebsZoneLabel = "topology.ebs.csi.aws.com/zone"

// PatchedLabels gives one value to each label that a patch of a NodePool sets or requires.
func PatchedLabels(patch []byte, value string) map[string]string {
	var patched struct{ Spec nodePoolSpec }
	labels := map[string]string{}
	if json.Unmarshal(patch, &patched) == nil && patched.Spec.Template != nil {
		for key := range patched.Spec.Template.Metadata.Labels {
			labels[key] = value
		}
		for _, r := range patched.Spec.Template.Spec.Requirements {
			labels[r.Key] = value
		}
	}
	return labels
}
