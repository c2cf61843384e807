package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/runner"
)

const runningJob = `---
apiVersion: batch/v1
kind: Job
metadata: {name: nightly-1, ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: nightly, controller: true}]}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: "app:1"}]}}}
---
apiVersion: v1
kind: Pod
metadata: {name: nightly-1-abc, ownerReferences: [{apiVersion: batch/v1, kind: Job, name: nightly-1, controller: true}]}
spec: {nodeName: n1, restartPolicy: Never, containers: [{name: main, image: "app:1"}]}
status: {phase: Running}
`

func TestTemplatesThatMadeNoPod(t *testing.T) {
	const nowhere = "its next pod would fit on no node, even an empty one"
	held := func(kind, strategy, cpu string) string { return controllerOf(kind, "web", cpu, strategy, "") }
	const onDelete, partitioned = "updateStrategy: {type: OnDelete}", "updateStrategy: {rollingUpdate: {partition: 1}}"
	pool := clusterFile("nodes: [{name: n1}, {name: large, cpu: 16, autoscale: {max: 1}}]")
	unlike := clusterFile("nodes: [{name: large, cpu: 8}, {name: small, cpu: 2}]")
	nearWeb := "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]}}"
	cases := []checkCase{
		{name: "a pool could add a node", cluster: pool, manifests: cronJobOf("9", ""), want: runner.Pass},
		{name: "no pool has a large enough node", cluster: pool, manifests: cronJobOf("17", ""), want: runner.Fail, says: []string{nowhere}},
		{name: "a DaemonSet holds the room", cluster: oneNode + controllerOf("DaemonSet", "agent", "1", "minReadySeconds: 0", ""), manifests: cronJobOf("4", ""), want: runner.Fail},
		{name: "its neighbour stays", cluster: oneNode + deployment("web", 1, "1", "") + deployment("other", 1, "3", ""), manifests: cronJobOf("3", nearWeb), want: runner.Pass},
		{name: "refused", cluster: oneNode, manifests: cronJobOf("1", "priorityClassName: gold"), want: runner.Fail, says: []string{"its next pod would be refused", "gold"}},
		{name: "the kubelet refuses it", cluster: oneNode, manifests: cronJobOf("1", "os: {name: windows}"), want: runner.Fail, says: []string{"cronjob/nightly: its next pod would not start"}},
		{name: "another scheduler's", cluster: oneNode, manifests: cronJobOf("1", "schedulerName: volcano"), want: runner.Pass, says: []string{"unchecked: cronjob/nightly"}},
		{name: "an old run is going", manifests: cronJobOf("9", ""), want: runner.Fail, says: []string{nowhere}, cluster: oneNode + cronJobOf("1", "") + runningJob},
		{name: "no better in the base", cluster: oneNode, base: cronJobOf("9", ""), manifests: newImage(cronJobOf("9", "")), want: runner.Pass},
		{name: "the same in the cluster", cluster: oneNode + cronJobOf("9", ""), manifests: cronJobOf("9", ""), want: runner.Pass},
		{name: "a DaemonSet outgrows one node", cluster: unlike, base: held("DaemonSet", onDelete, "1"), manifests: held("DaemonSet", onDelete, "4"), want: runner.Fail, says: []string{"some of its nodes"}},
		{name: "it had outgrown that before", cluster: unlike, base: held("DaemonSet", onDelete, "3"), manifests: held("DaemonSet", onDelete, "4"), want: runner.Pass},
		{name: "it outgrows the other too", cluster: unlike, base: held("DaemonSet", onDelete, "3"), manifests: held("DaemonSet", onDelete, "9"), want: runner.Fail, says: []string{nowhere}},
		{name: "a new taint", baseCluster: oneNode, cluster: tainted, manifests: cronJobOf("1", ""), want: runner.Fail, says: []string{nowhere, "untolerated taint"}},
		{name: "a new taint on the cluster's own", baseCluster: oneNode + cronJobOf("1", ""), cluster: tainted + cronJobOf("1", ""), want: runner.Fail},
	}
	for name, of := range map[string]func(cpu string) string{
		"CronJob": func(cpu string) string { return cronJobOf(cpu, "") },
		"suspended Job": func(cpu string) string {
			return strings.Replace(jobOf("job-"+cpu, cpu, ""), "spec: {", "spec: {suspend: true, ", 1)
		},
		"no replicas":          func(cpu string) string { return deployment("web", 0, cpu, "") },
		"paused":               func(cpu string) string { return held("Deployment", fmt.Sprint("paused: ", cpu != "1"), cpu) },
		"partitioned":          func(cpu string) string { return held("StatefulSet", partitioned, cpu) },
		"OnDelete StatefulSet": func(cpu string) string { return held("StatefulSet", onDelete, cpu) },
		"OnDelete DaemonSet":   func(cpu string) string { return held("DaemonSet", onDelete, cpu) },
	} {
		busy := oneNode + deployment("other", 1, "2", "")
		cases = append(cases,
			checkCase{name: name + " fits an empty node", cluster: busy, base: of("1"), manifests: of("4"), want: runner.Pass},
			checkCase{name: name + " fits nowhere", cluster: busy, base: of("1"), manifests: of("5"), want: runner.Fail, says: []string{nowhere, "Insufficient cpu"}})
	}
	runCases(t, cases)
}
