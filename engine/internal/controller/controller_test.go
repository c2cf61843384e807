package controller_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/deployment"
	"github.com/schedtest/sched-test/engine/internal/controller/replicaset"
	"github.com/schedtest/sched-test/engine/internal/testing/looptest"
)

func TestRefusedPodsAreRetriedAfterAChange(t *testing.T) {
	const quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: %d}}}"
	c := looptest.New(t, replicaset.Controller{})
	c.Apply(fmt.Sprintf(quota, 1))
	id := c.Apply(looptest.Workload(cluster.ReplicaSet, "v1", "replicas: 2", ""))
	c.WantPods("web-0@a")
	if got := c.State.Refusal(id); !strings.Contains(got, `pods "web-" is forbidden: exceeded quota: q`) {
		t.Errorf("the refusal is %q", got)
	}
	c.Apply(fmt.Sprintf(quota, 2))
	c.WantPods("web-0@a web-1@b")
	if got := c.State.Refusal(id); got != "" {
		t.Errorf("the refusal stays: %q", got)
	}
}

func TestChildrenSyncBeforeTheirParent(t *testing.T) {
	c := looptest.New(t, deployment.Controller{}, replicaset.Controller{})
	id := c.Apply(looptest.Workload(cluster.Deployment, "v1", "", ""))
	set := c.State.Workloads[id].Children[0]
	c.Wake(set)
	if got := c.Queued(); !slices.Equal(got, []cluster.WorkloadID{id, set}) {
		t.Errorf("the queue is %v, with the next one last", got)
	}
}

func TestCloneHasItsOwnQueue(t *testing.T) {
	c := looptest.New(t, replicaset.Controller{})
	id := c.Apply(looptest.Workload(cluster.ReplicaSet, "v1", "", ""))
	clone, idle := c.Clone(c.Host), c.AppendKey(nil)
	c.Wake(id)
	if bytes.Equal(c.AppendKey(nil), idle) || !bytes.Equal(clone.AppendKey(nil), idle) {
		t.Error("queued work must change the key of the original, and not that of the clone")
	}
}
