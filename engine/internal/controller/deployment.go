package controller

import (
	"cmp"
	"maps"
	"math"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// deployment is one sync of a Deployment.
type deployment struct {
	*Manager
	id       cluster.WorkloadID
	spec     *appsv1.DeploymentSpec
	replicas int32
	// surge and unavailable are the strategy's bounds, in pods.
	surge, unavailable int32
	// latest is the ReplicaSet with the Deployment's template, if there is one yet.
	latest cluster.WorkloadID
}

func (m *Manager) syncDeployment(id cluster.WorkloadID) {
	m.adoptSets(id)
	d := m.deployment(id)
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
	if w := &m.st.Workloads[id]; w.Status.Rolling && d.finished() {
		w.Status.Rolling = false
	}
}

func (m *Manager) deployment(id cluster.WorkloadID) deployment {
	w := &m.st.Workloads[id]
	d := deployment{Manager: m, id: id, spec: &w.Typed.(*appsv1.Deployment).Spec, replicas: w.Replicas, latest: cluster.NoWorkload}
	if i := slices.IndexFunc(w.Children, func(set cluster.WorkloadID) bool { return d.set(set).Revision == w.Revision }); i >= 0 {
		d.latest = w.Children[i]
	}
	if bounds := d.spec.Strategy.RollingUpdate; bounds != nil && d.spec.Strategy.Type != appsv1.RecreateDeploymentStrategyType {
		d.surge = share(bounds.MaxSurge, d.replicas, true)
		d.unavailable = share(bounds.MaxUnavailable, d.replicas, false)
		if d.surge == 0 && d.unavailable == 0 {
			d.unavailable = 1
		}
		d.unavailable = min(d.unavailable, d.replicas)
	}
	return d
}

// adoptSets takes over the ReplicaSets with no owner that a Deployment selects.
func (m *Manager) adoptSets(id cluster.WorkloadID) {
	w := &m.st.Workloads[id]
	for _, set := range m.looseSets {
		s := &m.st.Workloads[set]
		if !s.Gone && s.Parent == cluster.NoWorkload && s.Namespace == w.Namespace && s.Kind == string(cluster.ReplicaSet) &&
			metav1.GetControllerOfNoCopy(s.Typed) == nil && w.Selector.Matches(labels.Set(s.Typed.GetLabels())) {
			m.st.SetParent(set, id)
			s.Status.Desired, s.Status.Max = w.Replicas, w.Replicas
			slices.SortFunc(m.dirty, m.syncsLater)
		}
	}
}

func (d *deployment) set(id cluster.WorkloadID) *cluster.Workload { return &d.st.Workloads[id] }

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

func (d *deployment) availableIn(set cluster.WorkloadID) (count int32) {
	minReady := d.set(d.id).MinReady
	if minReady == 0 {
		return d.set(set).Running
	}
	for _, p := range d.st.PodsOf(set) {
		if d.available(p, minReady) {
			count++
		}
	}
	return count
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

func (d *deployment) ensureLatest() {
	if d.latest == cluster.NoWorkload {
		spec := d.set(d.id).WorkloadSpec
		d.latest = d.st.PutWorkload(d.replicaSetFor(spec, revisionHash(spec.Revision)), d.id)
	}
}

func (m *Manager) replicaSetFor(deployment *cluster.WorkloadSpec, hash string) *cluster.WorkloadSpec {
	return m.derive(derivation{from: deployment, name: hash}, func() *cluster.WorkloadSpec {
		hashed := func(plain map[string]string) map[string]string {
			with := map[string]string{}
			maps.Copy(with, plain)
			with[appsv1.DefaultDeploymentUniqueLabelKey] = hash
			return with
		}
		template := *deployment.PodTemplate
		template.Labels = hashed(template.Labels)
		selector := valueOr(deployment.Typed.(*appsv1.Deployment).Spec.Selector, metav1.LabelSelector{})
		selector.MatchLabels = hashed(selector.MatchLabels)
		key := api.Key{Group: appsv1.GroupName, Kind: string(cluster.ReplicaSet), Namespace: deployment.Namespace, Name: deployment.Name + "-" + hash}
		set := &appsv1.ReplicaSet{
			TypeMeta: metav1.TypeMeta{APIVersion: appsv1.SchemeGroupVersion.String(), Kind: key.Kind},
			ObjectMeta: metav1.ObjectMeta{
				Namespace: key.Namespace, Name: key.Name, Labels: template.Labels,
				OwnerReferences: []metav1.OwnerReference{controllerReference(deployment)},
			},
			Spec: appsv1.ReplicaSetSpec{Selector: &selector, Template: template},
		}
		return &cluster.WorkloadSpec{
			Object:         &api.Object{Key: key, Version: "v1", Pos: deployment.Pos, Live: deployment.Live, Typed: set},
			ControllerKind: cluster.ReplicaSet, Selector: parseSelector(&selector), PodTemplate: &set.Spec.Template, Revision: deployment.Revision,
		}
	})
}

// recreate starts the new pods once the last old one is gone, terminating or not.
func (d *deployment) recreate() {
	for _, set := range d.old() {
		d.resize(set, 0)
	}
	for _, p := range d.st.PodsUnder(d.id) {
		if p.Owner != d.latest {
			return
		}
	}
	d.ensureLatest()
	d.resize(d.latest, d.replicas)
}

// roll grows the new ReplicaSet if it may, and otherwise shrinks the old ones as far as it may.
func (d *deployment) roll() {
	d.ensureLatest()
	size := d.set(d.latest).Replicas
	if grown := min(size+max(d.replicas+d.surge-d.total(), 0), d.replicas); grown != size {
		d.resize(d.latest, grown)
		return
	}
	least := d.replicas - d.unavailable
	spare := d.total() - least - (size - d.availableIn(d.latest))
	if spare <= 0 {
		return
	}
	old, available := d.old(), d.availableIn(d.latest)
	shrink := func(set cluster.WorkloadID, by int32) int32 {
		if by > 0 {
			d.resize(set, d.set(set).Replicas-by)
		}
		return max(by, 0)
	}
	for _, set := range old {
		healthy := d.availableIn(set)
		available += healthy
		spare -= shrink(set, min(spare, d.set(set).Replicas-healthy))
	}
	spare = available - least
	for _, set := range old {
		spare -= shrink(set, min(spare, d.set(set).Replicas))
	}
}

// rescale follows a change of replicas. In mid-rollout every ReplicaSet takes its share of it.
func (d *deployment) rescale() {
	active, children := d.active(), d.set(d.id).Children
	switch {
	case len(active) == 1:
		d.resize(active[0], d.replicas)
	case len(active) == 0 && d.latest != cluster.NoWorkload:
		d.resize(d.latest, d.replicas)
	case len(active) == 0 && len(children) > 0:
		d.resize(children[len(children)-1], d.replicas)
	case d.saturated():
		for _, set := range d.old() {
			d.resize(set, 0)
		}
	case len(active) > 1 && d.spec.Strategy.Type != appsv1.RecreateDeploymentStrategyType:
		d.shareOut(active)
	}
}

func (d *deployment) saturated() bool {
	if d.latest == cluster.NoWorkload {
		return false
	}
	latest := d.set(d.latest)
	return latest.Replicas == d.replicas && latest.Status.Desired == d.replicas && d.availableIn(d.latest) == d.replicas
}

func (d *deployment) shareOut(active []cluster.WorkloadID) {
	allowed := int32(0)
	if d.replicas > 0 {
		allowed = d.replicas + d.surge
	}
	change := allowed - d.total()
	if change > 0 {
		slices.Reverse(active)
	}
	slices.SortStableFunc(active, func(a, b cluster.WorkloadID) int { return cmp.Compare(d.set(b).Replicas, d.set(a).Replicas) })
	sizes, left := make([]int32, len(active)), change
	for i, set := range active {
		s := d.set(set)
		part := int32(math.Round(float64(s.Replicas)*float64(allowed)/float64(max(s.Status.Max, 1)))) - s.Replicas
		switch {
		case left == 0:
			part = 0
		case change > 0:
			part = min(part, left)
		default:
			part = max(part, left)
		}
		sizes[i], left = s.Replicas+part, left-part
	}
	sizes[0] = max(sizes[0]+left, 0)
	for i, set := range active {
		d.resize(set, sizes[i])
	}
}
