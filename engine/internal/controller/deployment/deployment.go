// Package deployment scales the ReplicaSets of a Deployment. It follows pkg/controller/deployment.
package deployment

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
)

// Controller implements controller.Controller.
type Controller struct{ controller.Defaults }

// Kind implements controller.Controller.
func (Controller) Kind() cluster.Kind { return cluster.Deployment }

// deployment is one sync of a Deployment.
type deployment struct {
	*controller.Manager
	id       cluster.WorkloadID
	spec     *appsv1.DeploymentSpec
	replicas int32
	// surge and unavailable are the strategy's bounds, in pods.
	surge, unavailable int32
	// latest is the ReplicaSet with the Deployment's template, if there is one yet.
	latest cluster.WorkloadID
}

// Sync implements controller.Controller.
func (Controller) Sync(m *controller.Manager, id cluster.WorkloadID, _ choice.Chooser) {
	adoptSets(m, id)
	d := read(m, id)
	switch {
	case d.spec.Paused && len(d.set(id).Children) == 0:
		d.set(id).Refusal = "it is paused, so it has no ReplicaSet yet"
	case d.spec.Paused || d.rescaled():
		d.rescale()
	case d.spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType:
		d.recreate()
	default:
		d.roll()
	}
	if w := &m.State.Workloads[id]; w.Status.Rolling && d.finished() {
		w.Status.Rolling = false
	}
}

func read(m *controller.Manager, id cluster.WorkloadID) deployment {
	w := &m.State.Workloads[id]
	d := deployment{Manager: m, id: id, spec: &w.Typed.(*appsv1.Deployment).Spec, replicas: w.Replicas, latest: cluster.NoWorkload}
	if i := slices.IndexFunc(w.Children, func(set cluster.WorkloadID) bool { return d.set(set).Revision == w.Revision }); i >= 0 {
		d.latest = w.Children[i]
	}
	if bounds := d.spec.Strategy.RollingUpdate; bounds != nil && d.spec.Strategy.Type != appsv1.RecreateDeploymentStrategyType {
		d.surge, d.unavailable = controller.SurgeAndUnavailable(bounds.MaxSurge, bounds.MaxUnavailable, d.replicas)
	}
	return d
}

// DescribeRollout implements controller.Controller.
func (Controller) DescribeRollout(m *controller.Manager, id cluster.WorkloadID, r *controller.Rollout) {
	d := read(m, id)
	r.Bounds = fmt.Sprintf("its strategy allows %d above and %d below its %d replicas", d.surge, d.unavailable, d.replicas)
	r.OnlySurges = d.unavailable == 0 && d.surge > 0
	if d.spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType {
		r.Bounds = "its strategy is Recreate: no new pod starts until every old one is gone"
	}
	if d.spec.Paused {
		r.Held = "it is paused"
	}
}

// ExtraPod is a pod of the ReplicaSet with the Deployment's template.
func (c Controller) ExtraPod(m *controller.Manager, id cluster.WorkloadID) (controller.PodRequest, error) {
	d := read(m, id)
	d.ensureLatest()
	return c.Defaults.ExtraPod(m, d.latest)
}

func (d *deployment) set(id cluster.WorkloadID) *cluster.Workload { return &d.State.Workloads[id] }

// active lists the ReplicaSets that want pods, oldest first.
func (d *deployment) active() []cluster.WorkloadID {
	return slices.DeleteFunc(slices.Clone(d.set(d.id).Children), func(set cluster.WorkloadID) bool { return d.set(set).Replicas == 0 })
}

func (d *deployment) old() []cluster.WorkloadID {
	return slices.DeleteFunc(d.active(), func(set cluster.WorkloadID) bool { return set == d.latest })
}

func (d *deployment) total() (wanted int32) {
	for _, set := range d.set(d.id).Children {
		wanted += d.set(set).Replicas
	}
	return wanted
}

func (d *deployment) availableIn(set cluster.WorkloadID) int32 {
	return d.State.AvailablePods(set, d.set(d.id).MinReady)
}

func (d *deployment) finished() bool {
	return d.latest != cluster.NoWorkload && len(d.old()) == 0 && d.availableIn(d.latest) == d.replicas
}

// resize sets a ReplicaSet's replicas, and notes the Deployment's size on it.
func (d *deployment) resize(set cluster.WorkloadID, replicas int32) {
	s := d.set(set)
	if s.Replicas != replicas || s.Status.Desired != d.replicas || s.Status.Max != d.replicas+d.surge {
		s.Replicas, s.Status.Desired, s.Status.Max = replicas, d.replicas, d.replicas+d.surge
		d.Wake(set)
	}
}

func (d *deployment) rescaled() bool {
	return slices.ContainsFunc(d.set(d.id).Children, func(set cluster.WorkloadID) bool {
		return d.set(set).Replicas > 0 && d.set(set).Status.Desired != d.replicas
	})
}
