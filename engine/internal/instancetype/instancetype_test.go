package instancetype

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

func show(t *Type) string {
	a := t.Allocatable
	return fmt.Sprintf("%dm %dMi %d pods %dGi", a.Cpu().MilliValue(), a.Memory().Value()>>20, a.Pods().Value(), a.StorageEphemeral().Value()>>30)
}

// The amounts are those that Karpenter's reference of instance types publishes.
func TestTheTableGivesThePublishedAmounts(t *testing.T) {
	for name, want := range map[string]string{
		"g4dn.xlarge": "3920m 14481Mi 29 pods 17Gi",
		"m5.large":    "1930m 6903Mi 29 pods 17Gi",
		"c6g.medium":  "940m 1392Mi 8 pods 17Gi",
		"t3.small":    "1930m 1418Mi 11 pods 17Gi",
	} {
		if got := show(Known(name)); got != want {
			t.Errorf("%s has %s, want %s", name, got, want)
		}
	}
}

func TestANodeClassChangesTheAmounts(t *testing.T) {
	for want, class := range map[string]NodeClass{
		"1930m 6903Mi 110 pods 17Gi": {MaxPods: new(int64(110))},
		"1930m 6012Mi 110 pods 17Gi": {MaxPods: new(int64(110)), Bottlerocket: true},
		"1930m 6903Mi 8 pods 89Gi":   {PodsPerCore: 4, Disk: new(resource.MustParse("100Gi"))},
		"1700m 6245Mi 29 pods 17Gi": {
			KubeReserved: corev1.ResourceList{"cpu": resource.MustParse("200m")}, SystemReserved: corev1.ResourceList{"cpu": resource.MustParse("100m")},
			EvictionHard: map[string]string{"memory.available": "10%"},
		},
	} {
		if got := show(Known("m5.large").Under(&class)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestParseDescribed(t *testing.T) {
	const machine = `"VCpuInfo": {"DefaultVCpus": 4}, "MemoryInfo": {"SizeInMiB": 16384}, "NetworkInfo": {"MaximumNetworkInterfaces": 3, "Ipv4AddressesPerInterface": 10}`
	types, err := ParseDescribed([]byte(`{"InstanceTypes": [
		{"InstanceType": "g4dn.xlarge", ` + machine + `, "GpuInfo": {"Gpus": [{"Name": "T4", "Manufacturer": "NVIDIA", "Count": 1}]}},
		{"InstanceType": "x9z.xlarge", ` + machine + `, "SupportedUsageClasses": ["on-demand"]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	gpu, other := types[0], types[1]
	if gpus := gpu.Allocatable[nvidiaGPU]; show(gpu) != show(Known(gpu.Name)) || gpus.Value() != 1 || gpu.Labels[AWSPrefix+"gpu-name"] != "t4" || gpu.OnDemand.Basis != Estimated {
		t.Errorf("got %+v", gpu)
	}
	if other.Spot != nil || other.OnDemand.Basis != Guessed || other.Labels[AWSPrefix+"category"] != "x" || other.Labels[AWSPrefix+"generation"] != "9" {
		t.Errorf("got %+v", other)
	}
	for _, bad := range []string{"", "{}", "InstanceTypes: []", `{"InstanceTypes": [{"InstanceType": "m5.large"}]}`} {
		if _, err := ParseDescribed([]byte(bad)); err == nil {
			t.Errorf("%q is taken", bad)
		}
	}
}

func TestDescribedBandwidths(t *testing.T) {
	types, err := ParseDescribed([]byte(`{"InstanceTypes": [{"InstanceType": "m5.large", "VCpuInfo": {"DefaultVCpus": 2}, "MemoryInfo": {"SizeInMiB": 8192},
		"NetworkInfo": {"Ipv4AddressesPerInterface": 10, "NetworkCards": [{"MaximumNetworkInterfaces": 3, "BaselineBandwidthInGbps": 0.75}]},
		"EbsInfo": {"EbsOptimizedSupport": "default", "EbsOptimizedInfo": {"MaximumBandwidthInMbps": 4750}}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	if labels := types[0].Labels; labels[AWSPrefix+"network-bandwidth"] != "750" || labels[AWSPrefix+"ebs-bandwidth"] != "4750" {
		t.Errorf("got %v", labels)
	}
}
