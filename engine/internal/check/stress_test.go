package check

import (
	"testing"

	"github.com/schedtest/sched-test/engine/internal/runner"
)

func survive(what ...string) Request { return Request{Survive: what} }

func TestSurviveALabel(t *testing.T) {
	cluster := clusterFile("nodes: [{name: spot, count: 2, labels: {capacity: spot, rack: r1}}, {name: steady, labels: {capacity: steady, rack: r2}}]")
	two := deployment("web", 2, "3", "")
	runCases(t, []checkCase{
		{name: "any value", cluster: cluster, manifests: two, Request: survive("rack"), want: runner.Fail, says: []string{"if the nodes of one rack are lost (with rack r1 picked)"}},
		{name: "any value, with room", cluster: cluster, manifests: small, Request: survive("rack"), want: runner.Pass},
		{name: "the large value", cluster: cluster, manifests: two, Request: survive("capacity=spot"), want: runner.Fail, says: []string{"if the nodes with capacity=spot are lost"}},
		{name: "the small value", cluster: cluster, manifests: two, Request: survive("capacity=steady"), want: runner.Pass},
		{name: "one zone", cluster: threeZones, manifests: deployment("web", 3, "3", ""), Request: survive("zone=b"), want: runner.Fail},
		{name: "no such key", cluster: cluster, manifests: small, Request: survive("rak"), want: runner.Error, says: []string{"rak"}},
		{name: "no such value", cluster: cluster, manifests: small, Request: survive("capacity=spto"), want: runner.Error, says: []string{"spto"}},
		{name: "a label that the base lacks", baseCluster: threeZones, cluster: cluster, manifests: small, Request: survive("capacity=spot"), want: runner.Pass},
		{name: "the second is replayed", cluster: clusterFile("nodes: [{name: a, labels: {rack: r1}}, {name: b, count: 2, labels: {rack: r2}}]"), manifests: two,
			Request: survive("node", "rack"), want: runner.Fail, says: []string{"rack r2"}},
	})
}

func TestSurviveADrain(t *testing.T) {
	const web = "matchLabels: {app: web}"
	strict, drain := small+budgetOf(web, "minAvailable: 2"), survive("drain")
	runCases(t, []checkCase{
		{name: "the like of the node has room", cluster: threeZones, manifests: deployment("web", 3, "4", "") + budgetOf(web, "maxUnavailable: 1"), Request: drain, want: runner.Pass},
		{name: "a strict budget", cluster: threeZones, manifests: strict, Request: drain, want: runner.Fail, says: []string{"deployment/web: the drain cannot finish", "disruption budget"}},
		{name: "only the budget is new", cluster: threeZones + small, manifests: budgetOf(web, "maxUnavailable: 0"), Request: drain, want: runner.Fail},
		{name: "strict before", cluster: threeZones, base: strict, manifests: newImage(strict), Request: drain, want: runner.Pass},
		{name: "strict for one more", cluster: threeZones, base: strict, manifests: small + deployment("api", 1, "1", "") + budgetOf("", "maxUnavailable: 0"), Request: drain,
			want: runner.Fail, says: []string{"deployment/api: the drain"}},
		{name: "a budget covers a CronJob's run", cluster: threeZones, manifests: cronJobOf("1", "") + budgetOf("", "minAvailable: 1"), Request: drain,
			want: runner.Fail, says: []string{"cronjob/nightly: the drain"}},
		{name: "pinned to its node", cluster: threeZones, manifests: deployment("web", 1, "1", "nodeSelector: {kubernetes.io/hostname: node-2}"), Request: drain,
			want: runner.Fail, says: []string{"would stay Pending if a node is drained"}},
	})
}

// Each node is unlike the others, and only the loss of the last one does harm.
func TestOnlyHarmlessLossesAreSkipped(t *testing.T) {
	cluster := clusterFile("nodes: [{name: a, cpu: 1}, {name: b, cpu: 2}, {name: c, cpu: 5, labels: {disk: ssd}}, {name: d, cpu: 6}]")
	on := func(node string) string { return "nodeSelector: {kubernetes.io/hostname: " + node + "}" }
	vip := func(podSpec string) string { return deployment("vip", 1, "5", podSpec) }
	// Both fit on d once c is lost, but not on c.
	web := deployment("web", 1, "1", "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "+
		"[{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [c, d]}]}]}}}")
	runCases(t, []checkCase{
		{name: "its own node", cluster: cluster, manifests: deployment("web", 1, "1", on("d")), Request: survive("node"), want: runner.Fail, says: []string{"node d picked"}},
		{name: "an equal pod", cluster: cluster + vip(""), manifests: web, Request: survive("node"), want: runner.Pass},
		{name: "a higher pod", cluster: cluster + vip(critical), manifests: web, Request: survive("node"), want: runner.Fail, says: []string{"node d picked", "preempts"}},
		{name: "a higher replacement", cluster: cluster + vip(""), base: web, manifests: web + defaultClass("usual"), Request: survive("node"), want: runner.Fail, says: []string{"node d picked"}},
	})
	request, options := checkCase{cluster: cluster + vip(""), manifests: web, Request: survive("node")}.save(t)
	options.Ties = runner.TiesFirst
	if runs := Run(t.Context(), request, options).Ties.Runs; runs != 2 {
		t.Errorf("%d nodes were tried, and only the first and that of web need be", runs)
	}
}
