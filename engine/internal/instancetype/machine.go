package instancetype

import (
	"cmp"
	"maps"
	"math"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"
)

const nvidiaGPU = "nvidia.com/gpu"

// Machine is the hardware of an AWS instance type.
type Machine struct {
	VCPUs, MemoryMiB int64
	// Addresses is how many pods its network interfaces allow: interfaces × (addresses each − 1) + 2.
	Addresses int64
	ARM       bool
	// InstanceStoreGB is the size of its local disks together.
	InstanceStoreGB int64
	// Devices are its GPUs and the like, as extended resources.
	Devices corev1.ResourceList
}

// NodeClass is what an EC2NodeClass says of a node's amounts. Its zero value has the defaults.
type NodeClass struct {
	MaxPods                      *int64
	PodsPerCore                  int64
	KubeReserved, SystemReserved corev1.ResourceList
	// EvictionHard has a quantity or a percentage for each signal.
	EvictionHard map[string]string
	// Disk is the size of the volume for ephemeral storage.
	Disk *resource.Quantity
	// RAID0 puts ephemeral storage on the instance store, where there is one.
	RAID0        bool
	Bottlerocket bool
}

// Under is the type with the amounts that a node class gives it.
func (t *Type) Under(class *NodeClass) *Type {
	if t.Machine == nil {
		return t
	}
	under := *t
	under.Capacity, under.Allocatable = t.Machine.amounts(class)
	return &under
}

// amounts follows NewInstanceType in pkg/providers/instancetype/types.go of Karpenter's AWS provider.
func (m *Machine) amounts(class *NodeClass) (capacity, allocatable corev1.ResourceList) {
	pods := ptr.Deref(class.MaxPods, m.Addresses)
	if class.PodsPerCore > 0 && !class.Bottlerocket {
		pods = min(pods, class.PodsPerCore*m.VCPUs)
	}
	memory := m.MemoryMiB
	if m.ARM {
		memory -= 64
	}
	memory -= (memory*75 + 999) / 1000
	disk := ptr.Deref(class.Disk, mebibytes(20<<10))
	if class.RAID0 && m.InstanceStoreGB > 0 {
		disk = *resource.NewScaledQuantity(m.InstanceStoreGB, resource.Giga)
	}
	capacity = corev1.ResourceList{
		corev1.ResourceCPU:              *resource.NewQuantity(m.VCPUs, resource.DecimalSI),
		corev1.ResourceMemory:           mebibytes(memory),
		corev1.ResourcePods:             *resource.NewQuantity(pods, resource.DecimalSI),
		corev1.ResourceEphemeralStorage: disk,
	}
	maps.Copy(capacity, m.Devices)
	if !class.Bottlerocket {
		pods = m.Addresses
	}
	kubeReserved := corev1.ResourceList{
		corev1.ResourceCPU:              *resource.NewMilliQuantity(reservedMillicores(m.VCPUs), resource.DecimalSI),
		corev1.ResourceMemory:           mebibytes(11*pods + 255),
		corev1.ResourceEphemeralStorage: mebibytes(1 << 10),
	}
	maps.Copy(kubeReserved, class.KubeReserved)
	eviction := corev1.ResourceList{
		corev1.ResourceMemory:           threshold(cmp.Or(class.EvictionHard["memory.available"], "100Mi"), mebibytes(memory)),
		corev1.ResourceEphemeralStorage: threshold(cmp.Or(class.EvictionHard["nodefs.available"], "10%"), disk),
	}
	allocatable = corev1.ResourceList{}
	for name, amount := range capacity {
		amount = amount.DeepCopy()
		amount.Sub(kubeReserved[name])
		amount.Sub(class.SystemReserved[name])
		amount.Sub(eviction[name])
		allocatable[name] = amount
	}
	return capacity, allocatable
}

func mebibytes(n int64) resource.Quantity { return *resource.NewQuantity(n<<20, resource.BinarySI) }

// reservedMillicores is 6% of the first core, 1% of the second, 0.5% of the next two and 0.25% of the rest.
func reservedMillicores(cores int64) int64 {
	return 60*min(cores, 1) + 10*min(max(cores-1, 0), 1) + 5*min(max(cores-2, 0), 2) + 5*max(cores-4, 0)/2
}

// threshold resolves an eviction signal. To the kubelet, 100% turns it off.
func threshold(signal string, of resource.Quantity) resource.Quantity {
	text, isPercent := strings.CutSuffix(signal, "%")
	if !isPercent {
		amount, _ := resource.ParseQuantity(signal)
		return amount
	}
	percent, _ := strconv.ParseFloat(text, 64)
	if percent == 100 {
		percent = 0
	}
	return *resource.NewQuantity(int64(math.Ceil(float64(of.Value())/100*percent)), resource.BinarySI)
}
