package scheduler

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

const reasonPorts = "node(s) didn't have free ports for the requested pod ports"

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
	if ports := cluster.HostPorts(t.Pod); len(ports) > 0 {
		if x.ports == nil {
			x.ports = map[*cluster.Template][]corev1.ContainerPort{}
		}
		x.templates, x.ports[t] = append(x.templates, t), ports
	}
}

func newNodePorts(f *framework) extensions {
	wanted := cluster.HostPorts(f.template.Pod)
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
	if cluster.PortsClash(pl.wanted, pl.index.ports[other]) {
		return append(list, contribution{pl.taken, 1})
	}
	return list
}

func (*nodePorts) readsBoundLabels() bool { return false }

func (pl *nodePorts) Filter(n *nodeInfo) code {
	if pl.taken.occupied(n) {
		return n.reject(unschedulable, reasonPorts)
	}
	return success
}
