package instancetype

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// described is what is read of an item of `aws ec2 describe-instance-types`.
type described struct {
	InstanceType          string
	SupportedUsageClasses []string
	Hypervisor            string
	NitroEnclavesSupport  string
	ProcessorInfo         struct {
		SupportedArchitectures   []string
		Manufacturer             string
		SustainedClockSpeedInGhz float64
	}
	VCpuInfo            struct{ DefaultVCpus int32 }
	MemoryInfo          struct{ SizeInMiB int32 }
	InstanceStorageInfo struct{ TotalSizeInGB int32 }
	NetworkInfo         struct {
		MaximumNetworkInterfaces, Ipv4AddressesPerInterface int32
		DefaultNetworkCardIndex                             int
		NetworkCards                                        []struct {
			MaximumNetworkInterfaces int32
			BaselineBandwidthInGbps  float64
		}
		EncryptionInTransitSupported bool
		EfaInfo                      struct{ MaximumEfaInterfaces int32 }
	}
	EbsInfo struct {
		EbsOptimizedSupport string
		EbsOptimizedInfo    struct{ MaximumBandwidthInMbps int }
	}
	GpuInfo struct {
		Gpus []struct {
			Name, Manufacturer string
			Count              int32
			MemoryInfo         struct{ SizeInMiB int32 }
		}
	}
	NeuronInfo struct {
		NeuronDevices []struct {
			Name     string
			Count    int32
			CoreInfo struct{ Count int32 }
		}
	}
}

// ParseDescribed reads the JSON of `aws ec2 describe-instance-types`. It holds no prices: a type
// has that of the built-in table, or none.
func ParseDescribed(content []byte) ([]*Type, error) {
	var output struct{ InstanceTypes []described }
	if err := json.Unmarshal(content, &output); err != nil {
		return nil, err
	}
	if len(output.InstanceTypes) == 0 {
		return nil, errors.New("it lists no InstanceTypes")
	}
	var types []*Type
	for i := range output.InstanceTypes {
		d := &output.InstanceTypes[i]
		if d.InstanceType == "" || d.VCpuInfo.DefaultVCpus <= 0 || d.MemoryInfo.SizeInMiB <= 0 || d.NetworkInfo.Ipv4AddressesPerInterface <= 0 {
			return nil, fmt.Errorf("InstanceTypes[%d] needs InstanceType, VCpuInfo, MemoryInfo and NetworkInfo", i)
		}
		// Karpenter passes over the types for macOS.
		if slices.ContainsFunc(d.ProcessorInfo.SupportedArchitectures, func(arch string) bool { return strings.HasSuffix(arch, "_mac") }) {
			continue
		}
		types = append(types, d.instanceType())
	}
	return types, nil
}

var gpuResources = map[string]corev1.ResourceName{"NVIDIA": nvidiaGPU, "AMD": "amd.com/gpu", "Habana": "habana.ai/gaudi"}

func (d *described) machine() *Machine {
	network := &d.NetworkInfo
	interfaces := network.MaximumNetworkInterfaces
	if card := network.DefaultNetworkCardIndex; card >= 0 && card < len(network.NetworkCards) {
		interfaces = network.NetworkCards[card].MaximumNetworkInterfaces
	}
	m := &Machine{
		VCPUs: int64(d.VCpuInfo.DefaultVCpus), MemoryMiB: int64(d.MemoryInfo.SizeInMiB), InstanceStoreGB: int64(d.InstanceStorageInfo.TotalSizeInGB),
		Addresses: int64(interfaces)*int64(network.Ipv4AddressesPerInterface-1) + 2,
		ARM:       slices.Contains(d.ProcessorInfo.SupportedArchitectures, "arm64"), Devices: corev1.ResourceList{},
	}
	add := func(name corev1.ResourceName, count int64) {
		if sum := m.Devices[name]; name != "" && count > 0 {
			m.Devices[name] = *resource.NewQuantity(sum.Value()+count, resource.DecimalSI)
		}
	}
	for _, gpu := range d.GpuInfo.Gpus {
		add(gpuResources[gpu.Manufacturer], int64(gpu.Count))
	}
	for _, device := range d.NeuronInfo.NeuronDevices {
		add("aws.amazon.com/neuron", int64(device.Count))
		add("aws.amazon.com/neuroncore", int64(device.Count)*int64(device.CoreInfo.Count))
	}
	add("vpc.amazonaws.com/efa", int64(network.EfaInfo.MaximumEfaInterfaces))
	return m
}

func (d *described) instanceType() *Type {
	label := func(text string) string { return strings.ToLower(strings.ReplaceAll(text, " ", "-")) }
	t := newType(d.InstanceType, d.machine(), label(d.ProcessorInfo.Manufacturer))
	t.Labels[AWSPrefix+"hypervisor"] = d.Hypervisor
	t.Labels[AWSPrefix+"encryption-in-transit-supported"] = strconv.FormatBool(d.NetworkInfo.EncryptionInTransitSupported)
	t.Labels[AWSPrefix+"nitro-enclaves-supported"] = strconv.FormatBool(d.NitroEnclavesSupport == "supported")
	t.Labels[AWSPrefix+"cpu-sustained-clock-speed-mhz"] = strconv.Itoa(int(math.Round(d.ProcessorInfo.SustainedClockSpeedInGhz * 1000)))
	d.labelBandwidths(t)
	if gpus := d.GpuInfo.Gpus; len(gpus) == 1 {
		t.labelGPUs(label(gpus[0].Manufacturer), label(gpus[0].Name), int64(gpus[0].Count), int64(gpus[0].MemoryInfo.SizeInMiB))
	}
	if devices := d.NeuronInfo.NeuronDevices; len(devices) == 1 {
		t.Labels[AWSPrefix+"accelerator-manufacturer"], t.Labels[AWSPrefix+"accelerator-name"] = "aws", label(devices[0].Name)
		t.Labels[AWSPrefix+"accelerator-count"] = strconv.Itoa(int(devices[0].Count))
	}
	if known := Known(t.Name); known != nil {
		t.SetPrice(*known.OnDemand)
	} else {
		t.SetPrice(Guess(t.Capacity))
	}
	if d.SupportedUsageClasses != nil && !slices.Contains(d.SupportedUsageClasses, "spot") {
		t.Spot = nil
	}
	if d.SupportedUsageClasses != nil && !slices.Contains(d.SupportedUsageClasses, "on-demand") {
		t.OnDemand = nil
	}
	return t
}

// labelBandwidths sums the network cards' baselines, where the AWS provider has a table of each type's baseline.
func (d *described) labelBandwidths(t *Type) {
	if ebs := &d.EbsInfo; ebs.EbsOptimizedSupport == "default" {
		t.Labels[AWSPrefix+"ebs-bandwidth"] = strconv.Itoa(ebs.EbsOptimizedInfo.MaximumBandwidthInMbps)
	}
	megabits := 0
	for _, card := range d.NetworkInfo.NetworkCards {
		megabits += int(math.Round(card.BaselineBandwidthInGbps * 1000))
	}
	if megabits > 0 {
		t.Labels[AWSPrefix+"network-bandwidth"] = strconv.Itoa(megabits)
	}
}
