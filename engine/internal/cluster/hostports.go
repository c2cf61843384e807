package cluster

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

const anyAddress = "0.0.0.0"

// HostPorts lists those that a pod holds while it runs, each with its address and protocol
// (pkg/scheduler/util/utils.go, GetHostPorts).
func HostPorts(pod *corev1.Pod) (ports []corev1.ContainerPort) {
	collect := func(c *corev1.Container) {
		for _, port := range c.Ports {
			if port.HostPort > 0 {
				port.HostIP, port.Protocol = cmp.Or(port.HostIP, anyAddress), cmp.Or(port.Protocol, corev1.ProtocolTCP)
				ports = append(ports, port)
			}
		}
	}
	for i := range pod.Spec.InitContainers {
		if c := &pod.Spec.InitContainers[i]; ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways {
			collect(c)
		}
	}
	for i := range pod.Spec.Containers {
		collect(&pod.Spec.Containers[i])
	}
	return ports
}

// PortsClash reports whether two pods with these HostPorts cannot share a node.
func PortsClash(some, others []corev1.ContainerPort) bool {
	for _, a := range some {
		for _, b := range others {
			if a.HostPort == b.HostPort && a.Protocol == b.Protocol && (a.HostIP == b.HostIP || a.HostIP == anyAddress || b.HostIP == anyAddress) {
				return true
			}
		}
	}
	return false
}
