package clusterautoscaler

import (
	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
)

// A placer tries pending pods on the nodes of a clone. *scheduler.Rearrangement is the quick one.
type placer interface {
	Takes(pod cluster.PodID) cluster.Room
	Free(node cluster.NodeID) cluster.Room
	Fits(pod cluster.PodID, node cluster.NodeID) bool
	Move(pod cluster.PodID, to cluster.NodeID)
	// FollowNode is called once the clone has gained or lost a node.
	FollowNode(node cluster.NodeID)
}

// binder is the placer for any pods. It binds them in the clone.
type binder struct {
	host autoscaler.Host
	st   *cluster.State
}

func (b binder) Takes(pod cluster.PodID) cluster.Room { return b.st.Pods[pod].Template.Takes() }

func (b binder) Free(node cluster.NodeID) cluster.Room { return b.st.Nodes[node].Free() }

func (b binder) Fits(pod cluster.PodID, node cluster.NodeID) bool {
	return b.host.Fits(b.st, pod, node)
}

func (b binder) Move(pod cluster.PodID, to cluster.NodeID) { b.host.Assume(b.st, pod, to) }

func (binder) FollowNode(cluster.NodeID) {}

// placerFor goes on from another placer, in a clone of that one's state.
func placerFor(host autoscaler.Host, clone *cluster.State, from placer) placer {
	if r, rearranges := from.(*scheduler.Rearrangement); rearranges {
		return r.Clone(clone)
	}
	return binder{host, clone}
}

// place puts a pod on the first node that it fits, or gives NoNode.
func (l *nodeList) place(p placer, pod cluster.PodID) cluster.NodeID {
	node := l.firstFit(p.Takes(pod).Needed(), func(id cluster.NodeID) bool { return p.Fits(pod, id) })
	if node != cluster.NoNode {
		p.Move(pod, node)
		l.setFree(node, p.Free(node))
	}
	return node
}
