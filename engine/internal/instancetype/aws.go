package instancetype

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// A family's memory and price are in proportion to its vCPUs. Prices are estimates, after those on
// demand in us-east-1 in July 2026.
type family struct {
	name, manufacturer string
	perVCPU            float64
	// vcpus has each size. One is medium, two is large, and four are an xlarge.
	vcpus []int64
}

var (
	upTo96      = []int64{2, 4, 8, 16, 32, 48, 64, 96}
	upTo128     = []int64{2, 4, 8, 16, 32, 48, 64, 96, 128}
	upTo192     = []int64{2, 4, 8, 16, 32, 48, 64, 96, 128, 192}
	intel7      = []int64{2, 4, 8, 16, 32, 48, 64, 96, 192}
	amd7        = []int64{1, 2, 4, 8, 16, 32, 48, 64, 96, 128, 192}
	graviton    = []int64{1, 2, 4, 8, 16, 32, 48, 64}
	graviton4   = []int64{1, 2, 4, 8, 16, 32, 48, 64, 96, 192}
	gibPerVCPU  = map[byte]int64{'c': 2, 'm': 4, 'r': 8}
	proportions = []family{
		{"c5", "intel", 0.0425, []int64{2, 4, 8, 16, 36, 48, 72, 96}}, {"m5", "intel", 0.048, upTo96}, {"r5", "intel", 0.063, upTo96},
		{"c5a", "amd", 0.0385, upTo96}, {"m5a", "amd", 0.043, upTo96}, {"r5a", "amd", 0.0565, upTo96},
		{"c6i", "intel", 0.0425, upTo128}, {"m6i", "intel", 0.048, upTo128}, {"r6i", "intel", 0.063, upTo128},
		{"c6a", "amd", 0.03825, upTo192}, {"m6a", "amd", 0.0432, upTo192}, {"r6a", "amd", 0.0567, upTo192},
		{"c6g", "aws", 0.034, graviton}, {"m6g", "aws", 0.0385, graviton}, {"r6g", "aws", 0.0504, graviton},
		{"c7i", "intel", 0.044625, intel7}, {"m7i", "intel", 0.0504, intel7}, {"r7i", "intel", 0.06615, intel7},
		{"c7a", "amd", 0.05132, amd7}, {"m7a", "amd", 0.05796, amd7}, {"r7a", "amd", 0.07608, amd7},
		{"c7g", "aws", 0.03625, graviton}, {"m7g", "aws", 0.0408, graviton}, {"r7g", "aws", 0.05355, graviton},
		{"c8g", "aws", 0.03988, graviton4}, {"m8g", "aws", 0.04488, graviton4}, {"r8g", "aws", 0.05891, graviton4},
	}
)

// burstable families double their memory and price with each size, from 512Mi.
var burstable = []struct {
	name, manufacturer string
	nanoPrice          float64
	addresses          []int64
}{
	{"t3", "intel", 0.0052, []int64{4, 4, 11, 17, 35, 58, 58}},
	{"t3a", "amd", 0.0047, []int64{4, 4, 8, 17, 35, 58, 58}},
	{"t4g", "aws", 0.0042, []int64{4, 4, 11, 17, 35, 58, 58}},
}

type gpuSize struct {
	vcpus, gpus, addresses, storeGB int64
	price                           float64
}

// withGPUs have 4Gi for each vCPU.
var withGPUs = []struct {
	name, manufacturer, gpu string
	gpuMiB                  int64
	sizes                   []gpuSize
}{
	{"g4dn", "intel", "t4", 16384, []gpuSize{
		{4, 1, 29, 125, 0.526}, {8, 1, 29, 225, 0.752}, {16, 1, 29, 225, 1.204}, {32, 1, 58, 900, 2.176}, {48, 4, 234, 900, 3.912}, {64, 1, 58, 900, 4.352},
	}},
	{"g5", "amd", "a10g", 22888, []gpuSize{
		{4, 1, 58, 250, 1.006}, {8, 1, 58, 450, 1.212}, {16, 1, 234, 600, 1.624}, {32, 1, 234, 900, 2.448},
		{48, 4, 737, 3800, 5.672}, {64, 1, 234, 1900, 4.096}, {96, 4, 737, 3800, 8.144}, {192, 8, 345, 7600, 16.288},
	}},
	{"g6", "amd", "l4", 22888, []gpuSize{
		{4, 1, 58, 250, 0.805}, {8, 1, 58, 450, 0.978}, {16, 1, 234, 600, 1.323}, {32, 1, 234, 900, 2.014},
		{48, 4, 234, 3760, 4.602}, {64, 1, 737, 1880, 3.397}, {96, 4, 737, 3760, 6.675}, {192, 8, 737, 7520, 13.35},
	}},
}

// AWS is the built-in table, sorted by name: the common families, without their bare-metal sizes.
var AWS = sync.OnceValue(func() (types []*Type) {
	add := func(name, manufacturer string, m Machine, price float64) *Type {
		m.ARM = manufacturer == "aws"
		t := newType(name, &m, manufacturer)
		t.Labels[AWSPrefix+"hypervisor"] = "nitro"
		t.SetPrice(Price{rounded(price), Estimated})
		types = append(types, t)
		return t
	}
	for _, f := range proportions {
		for _, vcpus := range f.vcpus {
			m := Machine{VCPUs: vcpus, MemoryMiB: vcpus * gibPerVCPU[f.name[0]] << 10, Addresses: usualAddresses(vcpus)}
			add(f.name+"."+sizeName(vcpus), f.manufacturer, m, f.perVCPU*float64(vcpus))
		}
	}
	for _, f := range burstable {
		for i, size := range []string{"nano", "micro", "small", "medium", "large", "xlarge", "2xlarge"} {
			m := Machine{VCPUs: 2 << max(i-4, 0), MemoryMiB: 512 << i, Addresses: f.addresses[i]}
			add(f.name+"."+size, f.manufacturer, m, f.nanoPrice*float64(int(1)<<i))
		}
	}
	for _, f := range withGPUs {
		for _, s := range f.sizes {
			m := Machine{VCPUs: s.vcpus, MemoryMiB: s.vcpus << 12, Addresses: s.addresses, InstanceStoreGB: s.storeGB,
				Devices: corev1.ResourceList{nvidiaGPU: *resource.NewQuantity(s.gpus, resource.DecimalSI)}}
			add(f.name+"."+sizeName(s.vcpus), f.manufacturer, m, s.price).labelGPUs("nvidia", f.gpu, s.gpus, f.gpuMiB)
		}
	}
	slices.SortFunc(types, func(a, b *Type) int { return cmp.Compare(a.Name, b.Name) })
	return types
})

// Known finds a type of the built-in table, or gives nil.
func Known(name string) *Type {
	if i, found := slices.BinarySearchFunc(AWS(), name, func(t *Type, name string) int { return cmp.Compare(t.Name, name) }); found {
		return AWS()[i]
	}
	return nil
}

// HasFamily tells whether the built-in table has a family, such as m5.
func HasFamily(name string) bool { return Known(name+".xlarge") != nil }

func sizeName(vcpus int64) string {
	switch vcpus {
	case 1:
		return "medium"
	case 2:
		return "large"
	case 4:
		return "xlarge"
	}
	return fmt.Sprintf("%dxlarge", vcpus/4)
}

func usualAddresses(vcpus int64) int64 {
	interfaces, each := int64(15), int64(50)
	switch {
	case vcpus == 1:
		interfaces, each = 2, 4
	case vcpus == 2:
		interfaces, each = 3, 10
	case vcpus <= 8:
		interfaces, each = 4, 15
	case vcpus <= 48:
		interfaces, each = 8, 30
	}
	return interfaces*(each-1) + 2
}

// newType labels a machine as computeRequirements in the AWS provider does.
func newType(name string, m *Machine, manufacturer string) *Type {
	t := &Type{Name: name, Machine: m, Labels: labelsFromName(name)}
	t.Capacity, t.Allocatable = m.amounts(&NodeClass{})
	if m.ARM {
		t.Labels[corev1.LabelArchStable] = "arm64"
	}
	t.Labels[AWSPrefix+"cpu"], t.Labels[AWSPrefix+"memory"] = strconv.FormatInt(m.VCPUs, 10), strconv.FormatInt(m.MemoryMiB, 10)
	t.Labels[AWSPrefix+"capability-flex"] = strconv.FormatBool(strings.Contains(name, "-flex."))
	if manufacturer != "" {
		t.Labels[AWSPrefix+"cpu-manufacturer"] = manufacturer
	}
	if m.InstanceStoreGB > 0 {
		t.Labels[AWSPrefix+"local-nvme"] = strconv.FormatInt(m.InstanceStoreGB, 10)
	}
	return t
}

func (t *Type) labelGPUs(manufacturer, name string, count, memoryMiB int64) {
	t.Labels[AWSPrefix+"gpu-manufacturer"], t.Labels[AWSPrefix+"gpu-name"] = manufacturer, name
	t.Labels[AWSPrefix+"gpu-count"], t.Labels[AWSPrefix+"gpu-memory"] = strconv.FormatInt(count, 10), strconv.FormatInt(memoryMiB, 10)
}
