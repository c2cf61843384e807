package claims_test

import (
	"testing"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/claims"
	"github.com/schedtest/sched-test/engine/internal/controller/replicaset"
	"github.com/schedtest/sched-test/engine/internal/testing/looptest"
)

const spec = "{accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"

func TestClaimOutlivesItsDeletionWhileInUse(t *testing.T) {
	c := looptest.New(t, replicaset.Controller{})
	c.Apply("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: " + spec + "}")
	id := c.Apply(looptest.Workload(cluster.ReplicaSet, "v1", "", "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"))
	key := cluster.KeyOf(cluster.Claims, "default", "data")
	claims.Of(c.Host.Loops()).Delete(key)
	if c.Settle(); c.State.Object(key) == nil {
		t.Fatal("the claim went while a pod used it")
	}
	c.Scale(id, 0)
	if c.Settle(); c.State.Object(key) != nil {
		t.Error("the claim stays after its pod")
	}
}

func TestEphemeralClaimGoesWithItsPod(t *testing.T) {
	c := looptest.New(t, replicaset.Controller{})
	c.Apply(looptest.Workload(cluster.ReplicaSet, "v1", "", "volumes: [{name: tmp, ephemeral: {volumeClaimTemplate: {spec: "+spec+"}}}]"))
	c.State.DeletePod(c.Pod("web-0"), cluster.Deleted)
	c.Settle()
	if all := c.State.Objects(cluster.Claims); len(all) != 1 || all[0].Name != "web-1-tmp" {
		t.Errorf("the claims are %v", all)
	}
}
