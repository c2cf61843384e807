package argorollout_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/argorollout"
	"github.com/schedtest/sched-test/engine/internal/controller/deployment"
	"github.com/schedtest/sched-test/engine/internal/controller/replicaset"
	"github.com/schedtest/sched-test/engine/internal/controller/restore"
	"github.com/schedtest/sched-test/engine/internal/testing/looptest"
)

func manifest(image string, replicas int, strategy string) string {
	deployment := looptest.Workload(cluster.Deployment, image, fmt.Sprintf("replicas: %d, strategy: %s", replicas, strategy), "")
	return strings.Replace(deployment, "apps/v1, kind: Deployment", "argoproj.io/v1alpha1, kind: Rollout", 1)
}

func newCluster(t *testing.T) *looptest.Cluster {
	c := looptest.New(t, argorollout.Controller{}, replicaset.Controller{}, deployment.Controller{})
	c.AddNodes("c", "d", "e")
	return c
}

// running counts the running pods of the images v1, v2 and v3.
func running(c *looptest.Cluster) (counts [3]int) {
	for _, p := range c.State.AllPods() {
		if p.Running() {
			counts[p.Template.Pod.Spec.Containers[0].Image[1]-'1']++
		}
	}
	return counts
}

func TestStrategies(t *testing.T) {
	const minute = "{pause: {duration: 1m}}"
	for _, test := range []struct {
		replicas int
		strategy string
		// each has the old and new pods at once, and after each further minute.
		each [][3]int
		most int
	}{
		{10, "{canary: {}}", [][3]int{{0, 10}}, 13},
		{10, "{canary: {maxSurge: 0, steps: [{setWeight: 41}, " + minute + ", {setWeight: 15}, " + minute + "]}}", [][3]int{{6, 4}, {8, 2}, {0, 10}}, 10},
		{1, "{canary: {steps: [{setWeight: 5}, " + minute + "]}}", [][3]int{{1, 1}, {0, 1}}, 2},
		{4, "{canary: {steps: [{setWeight: 50}, {pause: {}}, {analysis: {}}]}}", [][3]int{{0, 4}}, 5},
		{4, "{canary: {trafficRouting: {}, steps: [{setWeight: 10}, " + minute + "]}}", [][3]int{{4, 1}, {4, 4}, {0, 4}}, 8},
		{4, "{canary: {trafficRouting: {}, minPodsPerReplicaSet: 2, scaleDownDelaySeconds: 0, steps: [{setWeight: 10}, " + minute + "]}}", [][3]int{{4, 2}, {0, 4}}, 8},
		{4, "{canary: {trafficRouting: {}, steps: [{setCanaryScale: {replicas: 6}}, " + minute + "]}}", [][3]int{{4, 6}, {4, 4}, {0, 4}}, 10},
		{4, "{canary: {trafficRouting: {}, dynamicStableScale: true, steps: [{setWeight: 50}, " + minute + "]}}", [][3]int{{2, 2}, {0, 4}}, 6},
		{4, "{blueGreen: {autoPromotionEnabled: false}}", [][3]int{{4, 4}, {0, 4}}, 8},
		{4, "{blueGreen: {previewReplicaCount: 1, autoPromotionSeconds: 60, scaleDownDelaySeconds: 120}}", [][3]int{{4, 1}, {4, 4}, {4, 4}, {0, 4}}, 8},
	} {
		c := newCluster(t)
		c.Apply(manifest("v1", test.replicas, test.strategy))
		id := c.Apply(manifest("v2", test.replicas, test.strategy))
		for i, want := range test.each {
			goesOn := i < len(test.each)-1
			if got := running(c); got != want || c.Rollout(id).Waiting != goesOn || c.State.Workloads[id].Status.Rolling != goesOn {
				t.Errorf("%s: after %d minutes %v run, want %v; %+v", test.strategy, i, got, want, c.Rollout(id))
			}
			c.Wait(time.Minute)
		}
		if c.MostPods != test.most {
			t.Errorf("%s: there were at most %d pods, want %d", test.strategy, c.MostPods, test.most)
		}
	}
}

func TestUpdatesInMidCanary(t *testing.T) {
	const strategy = "{canary: {steps: [{setWeight: 25}, {pause: {duration: 1h}}]}}"
	c := newCluster(t)
	for _, step := range []struct {
		image    string
		replicas int
		want     [3]int
	}{{"v1", 4, [3]int{4}}, {"v2", 4, [3]int{3, 1}}, {"v2", 8, [3]int{6, 2}}, {"v3", 8, [3]int{6, 0, 2}}, {"v3", 4, [3]int{3, 0, 1}}, {"v1", 4, [3]int{4}}} {
		if c.Apply(manifest(step.image, step.replicas, strategy)); running(c) != step.want {
			t.Fatalf("%+v: got %v", step, running(c))
		}
	}
}

func TestIgnoredRolloutActsAsADeployment(t *testing.T) {
	c := newCluster(t)
	for _, image := range []string{"v1", "v2"} {
		c.Apply(strings.Replace(manifest(image, 4, "{canary: {steps: [{pause: {duration: 1h}}]}}"),
			"name: web", "name: web, annotations: {sched-test/ignore: unsimulated}", 1))
	}
	if got := running(c); got != [3]int{0, 4} {
		t.Errorf("got %v", got)
	}
}

func TestSnapshotGoesOnFromItsStatus(t *testing.T) {
	set := func(image string, replicas int) string {
		return "\n---\n" + strings.NewReplacer(
			"name: web", "name: web-"+image+", ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: web, uid: u, controller: true}]",
			"app: web", "app: web, role: added, rollouts-pod-template-hash: "+image,
		).Replace(looptest.Workload(cluster.ReplicaSet, image, fmt.Sprint("replicas: ", replicas), ""))
	}
	for abort, want := range map[bool][3]int{false: {2, 2}, true: {4}} {
		rollout := strings.TrimSuffix(manifest("v2", 4, "{canary: {steps: [{setWeight: 25}, {pause: {duration: 1h}}, {setWeight: 50}, {pause: {duration: 1h}}]}}"), "}") +
			fmt.Sprintf(", status: {stableRS: v1, currentPodHash: v2, currentStepIndex: 3, abort: %v}}", abort)
		c := newCluster(t)
		restore.Snapshot(c.Manager, c.Read(rollout+set("v2", 2)+set("v1", 2), true))
		for id := range c.State.AllWorkloads() {
			c.Wake(id)
		}
		if c.Settle(); running(c) != want || len(c.State.Workloads) != 3 {
			t.Errorf("abort %v: got %v in %d workloads", abort, running(c), len(c.State.Workloads))
		}
	}
}
