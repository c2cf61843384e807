package daemonset

import (
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// roll follows rollingUpdate in update.go.
// It deletes outdated pods: those that are down at once, and others within maxUnavailable.
func (d *daemonSet) roll() {
	var down, candidates []cluster.PodID
	allowed := d.unavailable
	for node, at := range d.onNode {
		switch {
		case d.isAvailable(at.outdated):
			candidates = append(candidates, at.outdated)
		case at.outdated != cluster.NoPod:
			down = append(down, at.outdated)
			allowed--
		case at.current != cluster.NoPod && !d.isAvailable(at.current), at.current == cluster.NoPod && (at.terminating || d.eligibility[node] == mayStart):
			allowed--
		}
	}
	d.deleteOutdated(down, candidates, allowed)
}

// rollWithSurge starts new pods beside outdated ones, which deleteUnwanted deletes when those are up.
func (d *daemonSet) rollWithSurge() {
	if d.deleteMisscheduled() {
		d.Wake(d.id)
		return
	}
	var down, candidates []cluster.PodID
	allowed := d.surge
	for node, at := range d.onNode {
		switch {
		case at.outdated == cluster.NoPod:
		case at.current != cluster.NoPod:
			allowed--
		case d.eligibility[node] != mayStart:
		case d.isAvailable(at.outdated):
			candidates = append(candidates, at.outdated)
		default:
			down = append(down, at.outdated)
		}
	}
	nodesOf := func(pods []cluster.PodID) (nodes []cluster.NodeID) {
		for _, pod := range pods {
			nodes = append(nodes, d.State.Pods[pod].Home())
		}
		return nodes
	}
	if allowed >= len(candidates) {
		d.createOnEach(nodesOf(append(down, candidates...)))
		return
	}
	d.createOnEach(nodesOf(down))
	loop.ChooseN(d.Host, d.ch, choice.Tie{Kind: choice.Rollout, What: d.w.Ref()}, candidates, allowed, func(pod cluster.PodID) {
		d.Create(d.requestFor(d.State.Pods[pod].Node))
	})
}

// deleteMisscheduled is for a surge. It deletes outdated pods on nodes that get no new one: those that
// are down at once, and others while more pods are available than are wanted. It reports whether it did.
func (d *daemonSet) deleteMisscheduled() bool {
	var down, candidates []cluster.PodID
	spare := -int(d.w.Replicas)
	for node, at := range d.onNode {
		up := d.isAvailable(at.outdated)
		if up || at.outdated == cluster.NoPod && d.isAvailable(at.current) {
			spare++
		}
		switch {
		case at.outdated == cluster.NoPod || at.current != cluster.NoPod || d.eligibility[node] == mayStart:
		case up:
			candidates = append(candidates, at.outdated)
		default:
			down = append(down, at.outdated)
		}
	}
	return d.deleteOutdated(down, candidates, spare)
}

// deleteOutdated deletes all that are down and up to so many candidates, and reports whether that is any.
func (d *daemonSet) deleteOutdated(down, candidates []cluster.PodID, allowed int) bool {
	tie := choice.Tie{Kind: choice.Rollout, What: d.w.Ref()}
	remove := func(pod cluster.PodID) { d.State.DeletePod(pod, cluster.Deleted) }
	loop.ChooseN(d.Host, d.ch, tie, down, len(down), remove)
	loop.ChooseN(d.Host, d.ch, tie, candidates, allowed, remove)
	return len(down) > 0 || min(len(candidates), allowed) > 0
}
