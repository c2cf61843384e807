package volumebinder_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/volumebinder"
	"github.com/schedtest/sched-test/engine/internal/testing/looptest"
)

func TestBindsAfterAChangeToStorage(t *testing.T) {
	c := looptest.New(t)
	c.Apply(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /data}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
	binder := volumebinder.New(c.Host)
	if binder.Sync(choice.First{}) {
		t.Fatal("it has work before it saw a change")
	}
	for i := range c.State.Journal {
		binder.Observe(&c.State.Journal[i])
	}
	binder.Sync(choice.First{})
	if got := c.State.Objects(cluster.Claims)[0].Typed.(*corev1.PersistentVolumeClaim).Spec.VolumeName; got != "disk" {
		t.Errorf("the claim is bound to %q", got)
	}
}
