// Package resourceclaim releases ResourceClaims when their pods are gone. It follows syncClaim in
// pkg/controller/resourceclaim/controller.go. The claims that are made for a pod in this run need no
// controller: see cluster.PodDevices.
package resourceclaim

import (
	"slices"

	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/dra"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// Loop remembers nothing: a claim is released in the same transition as its last pod.
type Loop struct {
	loop.NoTimers `state:"derived"`
	st            *cluster.State `state:"derived"`
}

// New makes the loop for an empty cluster.
func New(host loop.Host) *Loop { return &Loop{st: host.State()} }

// Clone implements loop.Loop.
func (*Loop) Clone(host loop.Host) loop.Loop { return New(host) }

// AppendKey implements loop.Loop.
func (*Loop) AppendKey(key []byte) []byte { return key }

// Sync implements loop.Loop.
func (*Loop) Sync(choice.Chooser) bool { return false }

// Observe implements loop.Loop.
func (l *Loop) Observe(c *cluster.Change) { Release(l.st, c) }

// Release does what follows from a change, if it removes a pod.
func Release(st *cluster.State, c *cluster.Change) {
	if c.Kind != cluster.PodRemoved || !c.Template.MayUseDevices() {
		return
	}
	for _, o := range slices.Clone(st.ObjectsIn(cluster.ResourceClaims, c.Template.Namespace)) {
		if claim, typed := o.Typed.(*resourcev1.ResourceClaim); typed {
			release(st, o, claim, c)
		}
	}
}

func release(st *cluster.State, o *api.Object, claim *resourcev1.ResourceClaim, removed *cluster.Change) {
	if owner := metav1.GetControllerOfNoCopy(claim); owner != nil && owner.Kind == "Pod" && owner.Name == removed.Name {
		st.RemoveObject(o.Key)
		return
	}
	isPod := func(r resourcev1.ResourceClaimConsumerReference) bool {
		return r.Resource == "pods" && r.Name == removed.Name
	}
	listed := slices.ContainsFunc(claim.Status.ReservedFor, isPod)
	if !listed && (removed.Node == cluster.NoNode || !dra.Names(removed.Template, claim.Name)) {
		return
	}
	rest := *claim
	rest.Status.ReservedFor = slices.DeleteFunc(slices.Clone(claim.Status.ReservedFor), isPod)
	switch inUse := dra.Consumers(st, &rest) > 0; {
	case inUse && listed:
		dra.SetStatus(st, o, rest.Status)
	case inUse:
	case claim.DeletionTimestamp != nil:
		st.RemoveObject(o.Key)
	case claim.Status.Allocation != nil:
		dra.Deallocate(st, o)
	}
}

// Put stores a claim. An update leaves its status and its deletion alone, as the API server does.
func Put(st *cluster.State, o *api.Object) {
	if old := st.Object(o.Key); old != nil && !o.Live {
		if was, typed := old.Typed.(*resourcev1.ResourceClaim); typed {
			updated, claim := *o, *o.Typed.(*resourcev1.ResourceClaim)
			claim.DeletionTimestamp, updated.Typed = was.DeletionTimestamp, &claim
			dra.SetStatus(st, &updated, was.Status)
			return
		}
	}
	st.PutObject(o)
}

// Delete deletes a claim. Its finalizer keeps one that is in use, with its devices, until its last pod has gone.
func Delete(st *cluster.State, o *api.Object) {
	claim, typed := o.Typed.(*resourcev1.ResourceClaim)
	if !typed || dra.Consumers(st, claim) == 0 {
		st.RemoveObject(o.Key)
		return
	}
	marked := *claim
	marked.DeletionTimestamp = new(metav1.Unix(0, 0))
	st.PutObject(o.With(&marked))
}
