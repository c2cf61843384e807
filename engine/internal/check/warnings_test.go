package check

import (
	"testing"

	"github.com/schedtest/sched-test/engine/internal/runner"
)

var failOnWarn = Request{FailOnWarn: true}

func TestWhatWasNotChecked(t *testing.T) {
	const settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}\n"
	const unpulled = "---\n{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: db}, spec: {chart: {spec: {chart: db, sourceRef: {kind: HelmRepository, name: charts}}}}}\n"
	reordered := "{kind: Broker, spec: {replicas: 3}, apiVersion: queues.example.com/v1, metadata: {name: orders}} # a comment\n"
	runCases(t, []checkCase{
		{name: "no base", cluster: oneNode, manifests: small + brokerOf(3), want: runner.Pass, says: []string{"unchecked: broker/orders"}, omits: "vacuous"},
		{name: "added", cluster: oneNode, base: small, manifests: small + brokerOf(3), Request: failOnWarn, want: runner.Fail, says: []string{"unchecked: broker/orders"}},
		{name: "edited", cluster: oneNode, base: brokerOf(3), manifests: brokerOf(4), Request: failOnWarn, want: runner.Fail, says: []string{"unchecked: broker/orders"}},
		{name: "only laid out anew", cluster: oneNode, base: brokerOf(3), manifests: reordered, Request: failOnWarn, want: runner.Pass, omits: "unchecked"},
		{name: "covered by a stand-in", cluster: oneNode, manifests: annotated("sched-test/ignore: unsimulated", brokerOf(3)), want: runner.Pass, omits: "unchecked"},
		{name: "in the cluster", cluster: oneNode + brokerOf(3), manifests: small, want: runner.Pass, omits: "unchecked"},
		{name: "edited in the cluster", baseCluster: oneNode + brokerOf(3), cluster: oneNode + brokerOf(4), manifests: small, want: runner.Pass, says: []string{"unchecked: broker/orders"}},
		{name: "left alone in a changed cluster", baseCluster: oneNode + brokerOf(3), cluster: threeZones + brokerOf(3), manifests: small, want: runner.Pass, omits: "unchecked"},
		{name: "a chart that is not there", cluster: oneNode, base: small + unpulled, manifests: small + unpulled, want: runner.Pass, omits: "unchecked"},
		{name: "that chart in a changed cluster", baseCluster: threeZones, cluster: oneNode, manifests: small + unpulled, want: runner.Pass, says: []string{"unchecked: helmrelease/db"}},
		{name: "no workload", cluster: oneNode + small, manifests: settings, want: runner.Pass, says: []string{"vacuous"}},
		{name: "only a scaler", cluster: oneNode + small, manifests: hpaOf("web", 3, 3), want: runner.Pass, omits: "vacuous"},
		{name: "only a deletion", cluster: oneNode, base: settings + small, manifests: settings, want: runner.Pass, omits: "vacuous"},
	})
}

func TestWarningsAboutTheChange(t *testing.T) {
	twice := deployment("web", 1, "9", "") + small
	agent := func(podSpec string) string {
		return controllerOf("DaemonSet", "agent", "100m", "minReadySeconds: 0", podSpec)
	}
	nowhere, uncounted := agent("nodeSelector: {logs: here}"), controllerOf("Deployment", "web", "1", "minReadySeconds: 0", "")
	runCases(t, []checkCase{
		{name: "defined twice", cluster: oneNode, manifests: twice, want: runner.Pass,
			says: []string{"manifests.yaml:2: deployment/web: manifests.yaml:8:1 defines it otherwise", "unchecked: deployment/web"}},
		{name: "defined twice alike", cluster: oneNode, manifests: small + small, want: runner.Pass, omits: ruleDuplicate},
		{name: "defined twice before", cluster: oneNode, base: twice, manifests: twice, Request: failOnWarn, want: runner.Pass},

		{name: "a DaemonSet leaves", cluster: threeZones, base: agent(""), manifests: nowhere, Request: failOnWarn, want: runner.Fail, says: []string{"it ran on 3 nodes, and would run on none"}},
		{name: "a live DaemonSet leaves", cluster: threeZones + agent(""), manifests: nowhere, want: runner.Pass, says: []string{ruleDaemonSetGone}},
		{name: "a taint drives it out", baseCluster: oneNode, cluster: tainted, manifests: agent(""), want: runner.Pass, says: []string{ruleDaemonSetGone}},
		{name: "it is meant to leave", cluster: threeZones, base: agent(""), manifests: annotated("sched-test/ignore: "+ruleDaemonSetGone, nowhere), want: runner.Pass, omits: ruleDaemonSetGone},
		{name: "a new DaemonSet for other nodes", cluster: threeZones, manifests: nowhere, want: runner.Pass, says: []string{"daemonset/agent runs on no node"}, omits: ruleDaemonSetGone},

		{name: "replicas removed", cluster: oneNode, base: small, manifests: uncounted + hpaOf("web", 2, 4), Request: failOnWarn, want: runner.Fail, says: []string{"from 2 pods to 1"}},
		{name: "one replica removed", cluster: oneNode, base: deployment("web", 1, "1", ""), manifests: uncounted, want: runner.Pass, omits: ruleReplicasRemoved},
		{name: "replicas never set", cluster: oneNode, base: uncounted + hpaOf("web", 2, 4), manifests: newImage(uncounted) + hpaOf("web", 2, 4), want: runner.Pass, omits: ruleReplicasRemoved},
	})
}

func TestWarningsThatDecideAreSearched(t *testing.T) {
	const notOnSecond = "package schedtest.rules.second\n\nwarn contains \"on the second\" if input.pods[_].spec.nodeName == \"node-1\"\n"
	one := annotated("sched-test/ignore: missing-requests", deployment("web", 1, "1", ""))
	runCases(t, []checkCase{
		{name: "they decide", cluster: threeZones, manifests: one, policy: notOnSecond, Request: failOnWarn, want: runner.Fail, says: []string{"on the second"}},
		{name: "they do not", cluster: threeZones, manifests: one, policy: notOnSecond, want: runner.Pass, omits: "on the second"},
	})
}
