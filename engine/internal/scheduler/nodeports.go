package scheduler

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

const (
	reasonPorts = "node(s) didn't have free ports for the requested pod ports"
	anyAddress  = "0.0.0.0"
)

var nodePortsPlugin = registration{name: "NodePorts", extends: filtering, needsPreFilter: atFilter, factory: factoryFunc(newNodePorts)}

// nodePorts keeps apart the pods that want the same host port (nodeports/node_ports.go, Filter).
type nodePorts struct {
	index  *portIndex
	wanted []corev1.ContainerPort
	// taken counts the pods that hold a wanted port.
	taken *domainCounts
}

// portIndex has the templates with host ports.
type portIndex struct {
	templates []*cluster.Template
	ports     map[*cluster.Template][]corev1.ContainerPort
}

func (x *portIndex) add(t *cluster.Template) {
	if ports := hostPorts(t.Pod); len(ports) > 0 {
		if x.ports == nil {
			x.ports = map[*cluster.Template][]corev1.ContainerPort{}
		}
		x.templates, x.ports[t] = append(x.templates, t), ports
	}
}

// hostPorts lists those that a pod holds while it runs (util/utils.go, GetHostPorts).
func hostPorts(pod *corev1.Pod) (ports []corev1.ContainerPort) {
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

func newNodePorts(f *framework) extensions {
	wanted := hostPorts(f.template.Pod)
	if len(wanted) == 0 {
		return extensions{}
	}
	taken := f.newDomainCounts(domainCounts{topology: &f.s.nodes.perNode, scope: ownDomain})
	pl := &nodePorts{templateIndexOf[portIndex](f.s.templates), wanted, taken}
	return extensions{filter: pl, counter: pl, reads: onlyDomainCounts}
}

func (pl *nodePorts) relatedTemplates(visit func(*cluster.Template)) {
	for _, t := range pl.index.templates {
		visit(t)
	}
}

func (pl *nodePorts) appendContributions(list []contribution, other *cluster.Template) []contribution {
	for _, a := range pl.wanted {
		for _, b := range pl.index.ports[other] {
			if a.HostPort == b.HostPort && a.Protocol == b.Protocol && (a.HostIP == b.HostIP || a.HostIP == anyAddress || b.HostIP == anyAddress) {
				return append(list, contribution{pl.taken, 1})
			}
		}
	}
	return list
}

func (pl *nodePorts) Filter(n *nodeInfo) code {
	if pl.taken.occupied(n) {
		return n.reject(unschedulable, reasonPorts)
	}
	return success
}
