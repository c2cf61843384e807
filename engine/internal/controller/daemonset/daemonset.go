// Package daemonset runs a pod on each eligible node. It follows pkg/controller/daemon/daemon_controller.go.
package daemonset

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/natural"
)

// Controller implements controller.Controller.
type Controller struct {
	controller.Defaults
	cache map[*cluster.WorkloadSpec]*nodeCache
	// onNode is scratch space for daemonSet.onNode.
	onNode *[]nodePods
}

// New makes the controller for one cluster and its clones.
func New() Controller {
	return Controller{cache: map[*cluster.WorkloadSpec]*nodeCache{}, onNode: new([]nodePods)}
}

// Kind implements controller.Controller.
func (Controller) Kind() cluster.Kind { return cluster.DaemonSet }

// nodePods is what a DaemonSet has on one node.
type nodePods struct {
	current, outdated cluster.PodID
	terminating       bool
}

// daemonSet is one sync of a DaemonSet.
type daemonSet struct {
	*controller.Manager
	id          cluster.WorkloadID
	w           *cluster.Workload
	ch          choice.Chooser
	eligibility []eligibility
	onNode      []nodePods
	// oddNames has the names of its pods that are not plainly named after the node they are on.
	oddNames           []string
	rolls, hasOutdated bool
	surge, unavailable int
}

// Sync implements controller.Controller.
func (c Controller) Sync(m *controller.Manager, id cluster.WorkloadID, ch choice.Chooser) {
	w := &m.State.Workloads[id]
	d := daemonSet{Manager: m, id: id, w: w, ch: ch, eligibility: c.eligibilities(m.State, w.WorkloadSpec)}
	*c.onNode = slices.Grow((*c.onNode)[:0], len(m.State.Nodes))
	d.onNode, w.Replicas = (*c.onNode)[:len(m.State.Nodes)], 0
	for _, eligibility := range d.eligibility[:len(m.State.Nodes)] {
		if eligibility == mayStart {
			w.Replicas++
		}
	}
	strategy := w.Typed.(*appsv1.DaemonSet).Spec.UpdateStrategy
	if d.rolls = strategy.Type != appsv1.OnDeleteDaemonSetStrategyType; d.rolls && strategy.RollingUpdate != nil {
		d.surge = int(controller.Share(strategy.RollingUpdate.MaxSurge, w.Replicas, true))
		d.unavailable = int(controller.Share(strategy.RollingUpdate.MaxUnavailable, w.Replicas, true))
	}
	if d.surge == 0 {
		d.unavailable = max(d.unavailable, 1)
	}
	before := len(m.State.Journal)
	if d.deleteUnwanted(); len(m.State.Journal) == before {
		d.createMissing()
	}
	if len(m.State.Journal) > before {
		m.Wake(id)
		return
	}
	if d.finished() {
		w.Status.Rolling = false
	}
	// Even a finished rollout goes on to the outdated pods on nodes that get no new one.
	switch {
	case !d.rolls || !d.hasOutdated:
	case d.surge > 0:
		d.rollWithSurge()
	default:
		d.roll()
	}
}

// deleteUnwanted finds each node's pods, and deletes those that may not stay.
func (d *daemonSet) deleteUnwanted() {
	for node := range d.onNode {
		d.onNode[node] = nodePods{current: cluster.NoPod, outdated: cluster.NoPod}
	}
	var unwanted []cluster.PodID
	for pod, p := range d.State.PodsOf(d.id) {
		node := p.Home()
		if node == cluster.NoNode {
			unwanted = append(unwanted, pod)
			continue
		}
		if p.Origin == nil && !d.plainlyNamed(p.Name, node) {
			d.oddNames = append(d.oddNames, p.Name)
		}
		place := &d.onNode[node].outdated
		if p.Revision == d.w.Revision {
			place = &d.onNode[node].current
		}
		switch {
		case p.Terminating:
			d.onNode[node].terminating = true
		case d.eligibility[node] == ineligible:
			unwanted = append(unwanted, pod)
		case *place == cluster.NoPod:
			*place = pod
		default:
			keep, drop := d.keepOlder(*place, pod)
			*place, unwanted = keep, append(unwanted, drop)
		}
	}
	for _, at := range d.onNode {
		if d.hasOutdated = d.hasOutdated || at.outdated != cluster.NoPod; at.current == cluster.NoPod || at.outdated == cluster.NoPod {
			continue
		}
		if d.surge == 0 {
			_, drop := d.keepOlder(at.outdated, at.current)
			unwanted = append(unwanted, drop)
		} else if !d.State.Pods[at.outdated].Ready || d.isAvailable(at.current) {
			unwanted = append(unwanted, at.outdated)
		}
	}
	d.State.SortPods(unwanted)
	for _, pod := range unwanted {
		d.State.DeletePod(pod, cluster.Deleted)
	}
}

// keepOlder keeps, of two pods on one node, the placed one, and then the older.
func (d *daemonSet) keepOlder(a, b cluster.PodID) (keep, drop cluster.PodID) {
	p, q := &d.State.Pods[a], &d.State.Pods[b]
	if cmp.Or(natural.TrueLast(p.Pending(), q.Pending()), cmp.Compare(p.Created, q.Created), cmp.Compare(p.Revision, q.Revision)) <= 0 {
		return a, b
	}
	return b, a
}

func (d *daemonSet) isAvailable(pod cluster.PodID) bool {
	return pod != cluster.NoPod && d.State.Available(&d.State.Pods[pod], d.w.MinReady)
}

// createMissing creates a pod for every node that should have one and has none.
func (d *daemonSet) createMissing() {
	var empty []cluster.NodeID
	for node, at := range d.onNode {
		if d.eligibility[node] == mayStart && at.current == cluster.NoPod && at.outdated == cluster.NoPod && (!at.terminating || d.surge > 0) {
			empty = append(empty, cluster.NodeID(node))
		}
	}
	d.createOnEach(empty)
}

func (d *daemonSet) requestFor(node cluster.NodeID) controller.PodRequest {
	stem := d.w.Name + "-" + d.State.Nodes[node].Name
	name := stem
	for n := int32(1); d.nameInUse(name, node); n++ {
		name = controller.Numbered(stem, n)
	}
	return controller.PodRequest{Owner: d.id, Spec: d.w.WorkloadSpec, Name: name, Pinned: node}
}

func (d *daemonSet) plainlyNamed(name string, node cluster.NodeID) bool {
	stem, ok := strings.CutSuffix(name, d.State.Nodes[node].Name)
	return ok && len(stem) == len(d.w.Name)+1
}

func (d *daemonSet) nameInUse(name string, node cluster.NodeID) bool {
	if slices.Contains(d.oddNames, name) {
		return true
	}
	if other := d.State.NodeNamed(name[len(d.w.Name)+1:]); other != node && other != cluster.NoNode {
		return true
	}
	if old := d.onNode[node].outdated; old != cluster.NoPod && d.State.Pods[old].Name == name {
		return true
	}
	for _, p := range d.State.PodsOn(node) {
		if p.Name == name && p.Template.Namespace == d.w.Namespace {
			return true
		}
	}
	return d.PodNameReserved(d.w.Namespace, name)
}

// finished reads only the nodes that should have a pod, as the status does.
func (d *daemonSet) finished() bool {
	for node, at := range d.onNode {
		if d.eligibility[node] == mayStart && (at.outdated != cluster.NoPod || !d.isAvailable(at.current)) {
			return false
		}
	}
	return true
}

// DescribeRollout implements controller.Controller.
func (Controller) DescribeRollout(m *controller.Manager, id cluster.WorkloadID, r *controller.Rollout) {
	r.Bounds = "it moves on to other nodes only as new pods become available"
	if m.State.Workloads[id].Typed.(*appsv1.DaemonSet).Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
		r.Held = controller.HeldOnDelete
	}
}

// ExtraPod always fails.
func (Controller) ExtraPod(*controller.Manager, cluster.WorkloadID) (controller.PodRequest, error) {
	return controller.PodRequest{}, errors.New("a DaemonSet has one pod on each node")
}
