package scheduler

import corev1 "k8s.io/api/core/v1"

const (
	nodeUnschedulableName = "NodeUnschedulable"
	reasonUnschedulable   = "node(s) were unschedulable"
)

var nodeUnschedulablePlugin = registration{
	name: nodeUnschedulableName, extends: filtering, extendsWith: preFilterIsNew,
	factory: factoryFunc(newNodeUnschedulable),
}

// nodeUnschedulable keeps pods off cordoned nodes (nodeunschedulable/node_unschedulable.go, Filter).
type nodeUnschedulable struct{ filterOnly }

func newNodeUnschedulable(f *framework) extensions {
	if tolerates(f.template.Pod.Spec.Tolerations, &corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}) {
		return extensions{}
	}
	column := f.column(columnKey{plugin: nodeUnschedulableName}, func() specPlugin { return nodeUnschedulable{} })
	return extensions{filter: column, reads: onlyItsColumn, column: column}
}

func (nodeUnschedulable) Filter(node *corev1.Node) string {
	if node.Spec.Unschedulable {
		return reasonUnschedulable
	}
	return ""
}
