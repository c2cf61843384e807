// Package claims creates and deletes PersistentVolumeClaims. It follows pvcprotection, pvprotection
// and ephemeral in pkg/controller/volume.
package claims

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// Loop deletes claims when the pods that use them are gone.
type Loop struct {
	loop.NoTimers `state:"derived"`
	st            *cluster.State `state:"derived"`
	// terminating has the deleted claims that a pod still uses.
	terminating []api.Key `state:"keyed"`
}

// New makes the loop for an empty cluster.
func New(host loop.Host) *Loop { return &Loop{st: host.State()} }

// Of finds the loop among a cluster's.
func Of(loops []loop.Loop) *Loop { return loop.Find[*Loop](loops) }

// Clone implements loop.Loop.
func (l *Loop) Clone(host loop.Host) loop.Loop {
	return &Loop{st: host.State(), terminating: slices.Clone(l.terminating)}
}

// AppendKey implements loop.Loop.
func (l *Loop) AppendKey(key []byte) []byte {
	key = loop.AppendInts(key, len(l.terminating))
	for _, claim := range l.terminating {
		key = loop.AppendStrings(key, claim.Namespace, claim.Name)
	}
	return key
}

// Sync has nothing to do: a claim goes in the same transition as its last pod.
func (l *Loop) Sync(choice.Chooser) bool { return false }

// Delete deletes a claim, once no placed pod uses it.
func (l *Loop) Delete(key api.Key) {
	if l.inUse(key) {
		if !slices.Contains(l.terminating, key) {
			l.terminating = append(l.terminating, key)
		}
		return
	}
	remove(l.st, key)
}

func (l *Loop) inUse(key api.Key) bool {
	for _, p := range l.st.AllPods() {
		if !p.Pending() && p.Template.Namespace == key.Namespace && slices.ContainsFunc(p.Template.Pod.Spec.Volumes, func(v corev1.Volume) bool {
			return v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == key.Name
		}) {
			return true
		}
	}
	return false
}

// Observe removes the claims that were waiting for a pod to go.
func (l *Loop) Observe(c *cluster.Change) {
	if c.Kind != cluster.PodRemoved {
		return
	}
	for i := range c.Template.Pod.Spec.Volumes {
		if v := &c.Template.Pod.Spec.Volumes[i]; v.Ephemeral != nil {
			remove(l.st, cluster.KeyOf(cluster.Claims, c.Template.Namespace, c.Name+"-"+v.Name))
		}
	}
	waiting := l.terminating
	l.terminating = nil
	for _, key := range waiting {
		l.Delete(key)
	}
}
