package clusterautoscaler

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// binpacker tries pending pods on nodes that do not exist yet, in a clone of the cluster.
type binpacker struct {
	host   autoscaler.Host
	st     *cluster.State
	names  autoscaler.NodeNames
	placer placer
	// added are the new nodes, and old the others.
	added, old nodeList
}

// newBinpacker is for some pods of the host's state. Only one that is made to explain can say why a pod does not fit.
func newBinpacker(host autoscaler.Host, pods []cluster.PodID, explain bool) *binpacker {
	base := binpacker{host: host, st: host.State()}
	if !explain {
		if r := host.Rearrange(base.st, pods); r != nil && !slices.ContainsFunc(pods, func(id cluster.PodID) bool { return !r.Cheap(id) }) {
			base.placer = r
		}
	}
	return base.fork()
}

// fork goes on from here in another clone, to which all nodes so far are old.
func (p *binpacker) fork() *binpacker {
	st := p.st.Clone()
	c := &binpacker{host: p.host, st: st, names: autoscaler.NodeNames{}, placer: placerFor(p.host, st, p.placer)}
	var old []cluster.NodeID
	for id, n := range st.AllNodes() {
		if !n.Failed {
			old = append(old, id)
		}
	}
	c.old.reset(old, len(st.Nodes), c.placer.Free)
	return c
}

func (p *binpacker) start(pool *Pool, shape int) cluster.NodeID {
	node := p.host.TryNode(p.st, pool.newNode(p.st, shape, p.names), pool.Shapes[shape].Name)
	p.placer.FollowNode(node)
	return node
}

// place puts a pod on a new node that has room, or gives NoNode. An old node may do too, if the
// pod's place depends on where other pods have just gone.
func (p *binpacker) place(pod cluster.PodID) cluster.NodeID {
	if len(p.added.nodes) == 0 {
		return cluster.NoNode
	}
	if node := p.added.place(p.placer, pod); node != cluster.NoNode || !dependsOnOthers(&p.st.Pods[pod].Template.Pod.Spec) {
		return node
	}
	return p.old.place(p.placer, pod)
}

func dependsOnOthers(spec *corev1.PodSpec) bool {
	return len(spec.TopologySpreadConstraints) > 0 || spec.Affinity != nil && spec.Affinity.PodAffinity != nil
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
		if p.placer.Fits(pod, node) {
			p.placer.Move(pod, node)
			p.added.add(node, p.placer.Free)
			return shape
		}
		if why != nil {
			reasons = append(reasons, p.host.Misfit(p.st, pod, node))
		}
		p.st.RemoveNode(node)
		p.placer.FollowNode(node)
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
