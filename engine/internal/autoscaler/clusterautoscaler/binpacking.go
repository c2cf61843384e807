package clusterautoscaler

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
)

// binpacker tries pending pods on nodes that do not exist yet, in a clone of the cluster.
type binpacker struct {
	host  autoscaler.Host
	st    *cluster.State
	names autoscaler.NodeNames
	// moves, unless it is nil, has where the pods went. They then stay pending in st.
	moves *scheduler.Rearrangement
	// added are the new nodes, and old the others.
	added, old nodeList
}

// newBinpacker is for some pods of the host's state. To explain a misfit, it has to bind them.
func newBinpacker(host autoscaler.Host, pods []cluster.PodID, explain bool) *binpacker {
	base := binpacker{host: host, st: host.State()}
	if !explain {
		if r := host.Rearrange(base.st, pods); r != nil && !slices.ContainsFunc(pods, func(id cluster.PodID) bool { return !r.Cheap(id) }) {
			base.moves = r
		}
	}
	return base.fork()
}

// fork goes on from here in another clone, to which all nodes so far are old.
func (p *binpacker) fork() *binpacker {
	c := &binpacker{host: p.host, st: p.st.Clone(), names: autoscaler.NodeNames{}}
	if p.moves != nil {
		c.moves = p.moves.Clone(c.st)
	}
	var old []cluster.NodeID
	for id, n := range c.st.AllNodes() {
		if !n.Failed {
			old = append(old, id)
		}
	}
	c.old.reset(old, len(c.st.Nodes), c.free)
	return c
}

func (p *binpacker) start(pool *Pool, shape int) cluster.NodeID {
	node := p.host.TryNode(p.st, pool.newNode(p.st, shape, p.names), pool.Shapes[shape].Name)
	p.follow(node)
	return node
}

func (p *binpacker) follow(node cluster.NodeID) {
	if p.moves != nil {
		p.moves.FollowNode(node)
	}
}

func (p *binpacker) free(node cluster.NodeID) cluster.Room {
	if p.moves != nil {
		return p.moves.Free(node)
	}
	return p.st.Nodes[node].Free()
}

func (p *binpacker) needs(pod cluster.PodID) cluster.Room {
	if p.moves != nil {
		return p.moves.Takes(pod).Needed()
	}
	return p.st.Pods[pod].Template.Needs()
}

func (p *binpacker) fits(pod cluster.PodID, node cluster.NodeID) bool {
	if p.moves != nil {
		return p.moves.Fits(pod, node)
	}
	return p.host.Fits(p.st, pod, node)
}

func (p *binpacker) assume(pod cluster.PodID, node cluster.NodeID) {
	if p.moves != nil {
		p.moves.Move(pod, node)
	} else {
		p.host.Assume(p.st, pod, node)
	}
}

// place puts a pod on a new node that has room, or gives NoNode. An old node may do too, if the
// pod's place depends on where other pods have just gone.
func (p *binpacker) place(pod cluster.PodID) cluster.NodeID {
	if len(p.added.nodes) == 0 {
		return cluster.NoNode
	}
	if node := p.placeAmong(&p.added, pod); node != cluster.NoNode || !dependsOnOthers(&p.st.Pods[pod].Template.Pod.Spec) {
		return node
	}
	return p.placeAmong(&p.old, pod)
}

func dependsOnOthers(spec *corev1.PodSpec) bool {
	return len(spec.TopologySpreadConstraints) > 0 || spec.Affinity != nil && spec.Affinity.PodAffinity != nil
}

func (p *binpacker) placeAmong(nodes *nodeList, pod cluster.PodID) cluster.NodeID {
	node := nodes.firstFit(p.needs(pod), func(id cluster.NodeID) bool { return p.fits(pod, id) })
	if node != cluster.NoNode {
		p.assume(pod, node)
		nodes.setFree(node, p.free(node))
	}
	return node
}

// keepSchedulable drops the pods whose affinity only other pending pods could meet. They wait for a
// later scale-up: SchedulablePodGroups in core/scaleup/orchestrator/orchestrator.go.
func (p *binpacker) keepSchedulable(pods []cluster.PodID, pool *Pool, shapes []int, why *autoscaler.Explanation) []cluster.PodID {
	fits := map[*cluster.Template]bool{}
	return slices.DeleteFunc(pods, func(pod cluster.PodID) bool {
		t := p.st.Pods[pod].Template
		if affinity := t.Pod.Spec.Affinity; affinity == nil || affinity.PodAffinity == nil {
			return false
		}
		if _, known := fits[t]; !known {
			alone := p.fork()
			fits[t] = alone.placeOnNew(pod, pool, shapes, why) >= 0
			alone.st.Discard()
		}
		return !fits[t]
	})
}

// placeOnNew adds a node of the first shape that the pod fits, and gives that shape or -1.
func (p *binpacker) placeOnNew(pod cluster.PodID, pool *Pool, shapes []int, why *autoscaler.Explanation) int {
	var reasons []string
	for _, shape := range shapes {
		node := p.start(pool, shape)
		if p.fits(pod, node) {
			p.assume(pod, node)
			p.added.add(node, p.free)
			return shape
		}
		if why != nil {
			reasons = append(reasons, p.host.Misfit(p.st, pod, node))
		}
		p.st.RemoveNode(node)
		p.follow(node)
	}
	for _, shape := range pool.Shapes {
		if outage, lost := p.st.OutageOf(shape.Object.Labels); lost {
			reasons = append(reasons, outage.String()+" is lost")
		}
	}
	slices.Sort(reasons)
	why.Addf("%s would not fit a new node, with its DaemonSets (%s)", p.st.Pods[pod].Name, strings.Join(slices.Compact(reasons), "; "))
	return -1
}
