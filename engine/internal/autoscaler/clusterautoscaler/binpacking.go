package clusterautoscaler

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// binpacker tries pending pods on nodes that do not exist yet, in a clone of the cluster.
type binpacker struct {
	host  autoscaler.Host
	st    *cluster.State
	names autoscaler.NodeNames
	// added are the new nodes, and old the others.
	added, old nodeList
}

func newBinpacker(host autoscaler.Host, st *cluster.State) *binpacker {
	var old []cluster.NodeID
	for id := range st.AllNodes() {
		old = append(old, id)
	}
	return &binpacker{host, st.Clone(), autoscaler.NodeNames{}, newNodeList(st, nil), newNodeList(st, old)}
}

func (p *binpacker) start(pool *Pool, shape int) cluster.NodeID {
	return p.host.TryNode(p.st, pool.newNode(p.st, shape, p.names), pool.Shapes[shape].Name)
}

// place puts a pod on a new node that has room. An old node may do too, if the pod's place
// depends on where other pods have just gone.
func (p *binpacker) place(pod cluster.PodID) bool {
	if len(p.added.nodes) == 0 {
		return false
	}
	spec := &p.st.Pods[pod].Template.Pod.Spec
	dependsOnOthers := len(spec.TopologySpreadConstraints) > 0 || spec.Affinity != nil && spec.Affinity.PodAffinity != nil
	return p.added.place(p.host, p.st, pod) || dependsOnOthers && p.old.place(p.host, p.st, pod)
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
			fits[t] = newBinpacker(p.host, p.st).placeOnNew(pod, pool, shapes, why) >= 0
		}
		return !fits[t]
	})
}

// placeOnNew adds a node of the first shape that the pod fits, and gives that shape or -1.
func (p *binpacker) placeOnNew(pod cluster.PodID, pool *Pool, shapes []int, why *autoscaler.Explanation) int {
	var reasons []string
	for _, shape := range shapes {
		node := p.start(pool, shape)
		if p.host.Fits(p.st, pod, node) {
			p.host.Assume(p.st, pod, node)
			p.added.add(p.st, node)
			return shape
		}
		if why != nil {
			reasons = append(reasons, p.host.Misfit(p.st, pod, node))
		}
		p.st.RemoveNode(node)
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

// largestFirst orders pods by size, with those of one owner together.
func largestFirst(st *cluster.State, a, b cluster.PodID) int {
	p, q := &st.Pods[a], &st.Pods[b]
	// cmp.Or would compare the names every time.
	if order := cmp.Or(cmp.Compare(q.Template.Requests.CPU, p.Template.Requests.CPU), cmp.Compare(q.Template.Requests.Memory, p.Template.Requests.Memory)); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(st.Workloads[p.Owner].Name, st.Workloads[q.Owner].Name), st.ComparePods(a, b))
}
