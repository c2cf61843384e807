package attachdetach_test

import (
	"testing"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/replicaset"
	"github.com/schedtest/sched-test/engine/internal/testing/looptest"
)

func TestVolumeMovesOnceItsLastPodIsGone(t *testing.T) {
	c := looptest.New(t, replicaset.Controller{})
	c.Apply(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: disk.example.com, volumeHandle: disk}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {volumeName: disk, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
	id := c.Apply(looptest.Workload(cluster.ReplicaSet, "v1", "replicas: 4", "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"))
	c.WantPods("web-0@a web-1@b:unready web-2@a web-3@b:unready")
	c.State.DeletePod(c.Pod("web-0"), cluster.Deleted)
	c.Scale(id, 3)
	c.WantPods("web-1@b:unready web-2@a web-3@b:unready")
	c.State.DeletePod(c.Pod("web-2"), cluster.Deleted)
	c.WantPods("web-1@b web-3@b web-4@a:unready")
}
