package check

import (
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/runner"
)

var checkCases = []checkCase{
	{name: "fits", cluster: threeZones, manifests: small, want: runner.Pass},
	{name: "stays Pending", cluster: oneNode, manifests: small + deployment("api", 2, "2", ""), want: runner.Fail,
		says: []string{"manifests.yaml:8: deployment/api: 1 of 2 pods would stay Pending", "1 Insufficient cpu"}},
	{name: "is refused", cluster: oneNode, manifests: deployment("web", 2, "1", "priorityClassName: gold"), want: runner.Fail,
		says: []string{"2 of 2 pods would be refused", "no PriorityClass with name gold"}},
	{name: "is invalid", cluster: oneNode, manifests: deployment("web", 1, "1", "tolerations: [{operator: Exists, value: a}]"), want: runner.Error,
		says: []string{"manifests.yaml:6: ", "tolerations[0].operator"}},
	{name: "a second default class", cluster: oneNode + defaultClass("old"), manifests: defaultClass("new"), want: runner.Error, says: []string{"old is already marked as default"}},
	{name: "the same default class", cluster: oneNode + defaultClass("old"), manifests: defaultClass("old"), want: runner.Pass},
	{name: "no nodes", cluster: tooBig, manifests: small, want: runner.Error, says: []string{"the cluster has no nodes"}},
	{name: "gets its namespace", cluster: oneNode, manifests: tooBig, Request: Request{Namespace: "shop"}, want: runner.Fail, says: []string{"deployment/big in shop"}},
	{name: "only by luck", cluster: clusterFile("nodes: [{name: a, cpu: 2}, {name: b, cpu: 2, labels: {disk: ssd}}]"),
		manifests: deployment("web", 1, "2", "") + deployment("db", 1, "2", "nodeSelector: {disk: ssd}"), want: runner.Fail, says: []string{"deployment/db: its pod would stay Pending"}},

	{name: "stuck against the cluster", cluster: threeZones + deployment("web", 3, "1", onePerNode), manifests: newImage(deployment("web", 3, "1", onePerNode)),
		want: runner.Fail, says: []string{"manifests.yaml:2: the rollout of deployment/web is stuck", "anti-affinity"}},
	{name: "stuck after minReadySeconds", cluster: oneNode + controllerOf("StatefulSet", "db", "1", "replicas: 3", ""),
		manifests: controllerOf("StatefulSet", "db", "1500m", "replicas: 3, minReadySeconds: 90", ""), want: runner.Fail, says: []string{"is stuck: 2 of 3"}},
	{name: "paused", cluster: oneNode + small, manifests: controllerOf("Deployment", "web", "4", "paused: true", ""), want: runner.Pass, says: []string{"it is paused"}},
	{name: "a CronJob", cluster: oneNode + small, want: runner.Pass, says: []string{"cronjob/nightly would find no room if it ran now: 0/1 nodes"},
		manifests: "{apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly}, spec: {schedule: '@daily', jobTemplate: {spec: {template: " +
			"{spec: {restartPolicy: Never, containers: [{name: main, resources: {requests: {cpu: 3}}}]}}}}}}"},
	{name: "a pool grows", cluster: clusterFile("nodes: {name: pool, autoscale: {min: 0, max: 4, bootTime: 3m}}"),
		manifests: controllerOf("StatefulSet", "db", "3", "replicas: 4", ""), want: runner.Pass},
	{name: "an HPA's minimum", cluster: oneNode, manifests: hpaOf("web", 5, 9) + controllerOf("Deployment", "web", "1", "paused: false", ""), want: runner.Fail, says: []string{"1 of 5 pods"}},

	{name: "preempts", cluster: clusterFile("nodes: {name: n1}\npods: {name: batch, requests: {cpu: 4}}"), manifests: deployment("web", 1, "1", critical),
		want: runner.Pass, says: []string{"deployment/web preempts pod/batch on n1"}},
	{name: "displaces", cluster: oneNode + deployment("batch", 1, "4", ""), manifests: deployment("web", 1, "1", critical), want: runner.Fail,
		says: []string{"manifests.yaml:2: deployment/batch: its pod would stay Pending", "deployment/web preempts batch-0 of deployment/batch on n1"}},
	{name: "displaces a placeholder", manifests: small, want: runner.Pass, says: []string{"preempts spare-0"},
		cluster: oneNode + deployment("spare", 1, "4", "priorityClassName: spare") + "---\n{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: spare}, value: -1}"},
	{name: "the cluster's own trouble", cluster: oneNode + tooBig, manifests: small, want: runner.Pass, omits: "big"},
	{name: "Pending already", cluster: pendingSnapshot + deployment("web", 2, "3", ""), manifests: deployment("web", 2, "3", ""), want: runner.Pass,
		says: []string{"Pending in the snapshot already, and not counted: default/web-abc-2"}},
	{name: "one more Pending", cluster: pendingSnapshot + deployment("web", 2, "3", ""), manifests: deployment("web", 3, "3", ""), want: runner.Fail, says: []string{"1 of 3 pods"}},

	{name: "warns", cluster: threeZones + deployment("other", 2, "1", ""), manifests: small, want: runner.Pass, says: []string{"missing-budget"}, omits: "other"},
	{name: "fails on warnings", cluster: threeZones, manifests: small, Request: Request{FailOnWarn: true}, want: runner.Fail, says: []string{"missing-budget"}},
	{name: "is denied", cluster: oneNode, manifests: small, policy: noOldImages, want: runner.Fail, says: []string{"web-0 runs app:1"}},
	{name: "mends a denial", cluster: oneNode + small, manifests: newImage(small), policy: noOldImages, want: runner.Pass},

	{name: "base: no worse", cluster: oneNode, base: tooBig, manifests: newImage(tooBig) + small, want: runner.Pass,
		says: []string{"no more than before the change: deployment/big", "deployment/web is new and lands on n1 (2)"}},
	{name: "base: worse", cluster: oneNode, base: tooBig, manifests: deployment("big", 3, "9", ""), want: runner.Fail, says: []string{"3 of 3 pods would stay Pending, up from 2"}},
	{name: "base: stuck", cluster: threeZones, base: deployment("web", 3, "1", onePerNode), manifests: newImage(deployment("web", 3, "1", onePerNode)),
		want: runner.Fail, says: []string{"manifests.yaml:2: the rollout of deployment/web is stuck"}},
	{name: "base: stuck before", cluster: threeZones + deployment("web", 3, "2", onePerNode), base: deployment("web", 3, "1", onePerNode),
		manifests: newImage(deployment("web", 3, "1", onePerNode)), want: runner.Pass, says: []string{"no more than before the change: deployment/web"}},
	{name: "base: newly stuck, and short before", cluster: threeZones, base: deployment("web", 4, "1", onePerNode), manifests: deployment("web", 4, "9", onePerNode), want: runner.Fail},
	{name: "base: prunes", cluster: oneNode, base: deployment("old", 1, "4", ""), manifests: small, want: runner.Pass, says: []string{"deployment/old is pruned and leaves n1"}},
	{name: "base: moves", cluster: threeZones, base: deployment("web", 1, "1", ""), manifests: deployment("web", 1, "1", "nodeSelector: {topology.kubernetes.io/zone: c}"),
		want: runner.Pass, says: []string{"deployment/web has a new template and moves from node-0 to node-2"}},
	{name: "base: old warnings", cluster: threeZones, base: small, manifests: newImage(small), Request: Request{FailOnWarn: true}, want: runner.Pass, omits: "missing-budget"},
	{name: "base: old denials", cluster: threeZones, base: small, manifests: deployment("web", 2, "2", ""), policy: noOldImages, want: runner.Pass},
	{name: "base: more denials", cluster: threeZones, base: small, manifests: deployment("web", 3, "1", ""), policy: noOldImages, want: runner.Fail},
	{name: "base: as unlucky as before", cluster: clusterFile("nodes: [{name: a, cpu: 2}, {name: b, cpu: 2, labels: {disk: ssd}}]"),
		base:      deployment("web", 1, "2", "") + deployment("db", 1, "2", "nodeSelector: {disk: ssd}"),
		manifests: deployment("web", 1, "2", "") + deployment("db", 1, "2", "nodeSelector: {disk: ssd}") + barePod, want: runner.Pass},

	{name: "a new taint", baseCluster: oneNode, cluster: tainted, manifests: small, want: runner.Fail, says: []string{"untolerated taint"}},
	{name: "an old taint", baseCluster: tainted, cluster: tainted, manifests: small, want: runner.Pass},
	{name: "a taint on the cluster's own", baseCluster: oneNode + small, cluster: tainted + small, want: runner.Fail, says: []string{"cluster.yaml:5: deployment/web"}},
	{name: "both bases", baseCluster: oneNode, cluster: oneNode, base: tooBig, manifests: tooBig + small, want: runner.Pass},

	{name: "survives", cluster: threeZones, manifests: deployment("web", 4, "2", ""), Request: Request{Survive: []string{"node", "zone"}}, want: runner.Pass},
	{name: "no room after a loss", cluster: threeZones, manifests: deployment("web", 5, "2", ""), Request: Request{Survive: []string{"node"}},
		want: runner.Fail, says: []string{"1 of 5 pods would stay Pending if a node is lost"}},
	{name: "survives a node, not every zone", cluster: clusterFile("nodes: [{name: a, zone: a}, {name: b, count: 2, zone: b}]"), manifests: deployment("web", 2, "3", ""),
		Request: Request{Survive: []string{"node", "zone"}}, want: runner.Fail, says: []string{"if a zone is lost", "zone b"}},
	{name: "a bare pod is lost", cluster: threeZones, manifests: barePod, Request: Request{Survive: []string{"node"}}, want: runner.Fail, says: []string{"gone for good"}},
	{name: "no zones", cluster: oneNode, manifests: small, Request: Request{Survive: []string{"zone"}}, want: runner.Error, says: []string{"zone"}},
	{name: "base: never survived", cluster: threeZones, base: deployment("web", 3, "3", ""), manifests: deployment("web", 3, "3", "") + deployment("api", 1, "100m", ""),
		Request: Request{Survive: []string{"zone"}}, want: runner.Pass},
	{name: "base: survives no longer", cluster: threeZones, base: deployment("web", 2, "3", ""), manifests: deployment("web", 3, "3", ""),
		Request: Request{Survive: []string{"zone"}}, want: runner.Fail},

	{name: "fits at max", cluster: oneNode, manifests: small + hpaOf("web", 2, 4), Request: Request{AtMax: true}, want: runner.Pass},
	{name: "not at max", cluster: oneNode, manifests: small + hpaOf("web", 2, 6), Request: Request{AtMax: true}, want: runner.Fail,
		says: []string{"2 of 6 pods would stay Pending with every HPA at its maximum"}},
	{name: "only the HPA is new", cluster: oneNode + small, manifests: hpaOf("web", 2, 6), Request: Request{AtMax: true}, want: runner.Fail},
	{name: "no HPA", cluster: oneNode, manifests: small, Request: Request{AtMax: true}, want: runner.Pass, says: []string{"there is no HPA"}},
	{name: "base: a higher maximum", cluster: oneNode, base: small + hpaOf("web", 2, 5), manifests: small + hpaOf("web", 2, 6), Request: Request{AtMax: true},
		want: runner.Fail, says: []string{"up from 1"}},
}

func TestCheck(t *testing.T) { runCases(t, checkCases) }

func TestCheckRendersTheBaseWithItsOwnValues(t *testing.T) {
	t.Parallel()
	chart := t.TempDir()
	write(t, chart+"/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}")
	write(t, chart+"/templates/web.yaml", deployment("web", 1, "{{ .Values.cpu }}", ""))
	change, _ := checkCase{cluster: oneNode}.save(t)
	change.Manifests, change.Base, change.Values = []string{chart}, []string{chart}, []string{write(t, t.TempDir()+"/new.yaml", "cpu: 9")}
	if result := Run(t.Context(), change, runner.Options{}); result.Status != runner.Pass {
		t.Errorf("with the same values:\n%s", checkReport(result))
	}
	change.BaseValues = []string{write(t, t.TempDir()+"/old.yaml", "cpu: 1")}
	if result := Run(t.Context(), change, runner.Options{}); result.Status != runner.Fail || !strings.HasSuffix(result.Failures[0].File, "new.yaml") {
		t.Errorf("with other values:\n%s", checkReport(result))
	}
	change.Base = []string{write(t, t.TempDir()+"/pod.yaml", barePod)}
	if result := Run(t.Context(), change, runner.Options{}); result.Status != runner.Fail {
		t.Errorf("with no chart in the base:\n%s", checkReport(result))
	}
}
