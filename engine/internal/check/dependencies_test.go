package check

import (
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/runner"
)

func TestMissingDependencies(t *testing.T) {
	nodes := clusterFile("nodes: {name: n, count: 2}")
	core := func(kind, metadata string) string {
		return "---\n{apiVersion: v1, kind: " + kind + ", metadata: {" + metadata + "}}\n"
	}
	reading := func(source string) string {
		return strings.Replace(deployment("web", 1, "1", ""), "name: main,", "name: main, envFrom: [{"+source+"}],", 1)
	}
	migration := func(podSpec, container string) string {
		return "---\n{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}}, " +
			"spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: app, " + container + "}], " + podSpec + "}}}}\n"
	}
	web, config := reading("configMapRef: {name: settings}"), core("ConfigMap", "name: settings")
	optional, secret := reading("configMapRef: {name: settings, optional: true}"), reading("secretRef: {name: token}")
	asRobot, robot := migration("serviceAccountName: robot", ""), core("ServiceAccount", "name: robot")
	configured, plain := migration("", "envFrom: [{configMapRef: {name: settings}}]"), deployment("web", 1, "1", "")
	runCases(t, []checkCase{
		{name: "a renamed ConfigMap", cluster: nodes, base: web + config, manifests: web + core("ConfigMap", "name: other"),
			want: runner.Fail, says: []string{`deployment/web: its new pods could not start without the ConfigMap "settings"`, "the change deletes it"}},
		{name: "one that the cluster's workload reads", cluster: nodes + web, base: config, manifests: core("ConfigMap", "name: other"), want: runner.Fail, says: []string{"deployment/web"}},
		{name: "one that goes with its reader", cluster: nodes + web, base: web + config, manifests: core("ConfigMap", "name: other"), want: runner.Pass},
		{name: "a deleted claim", cluster: nodes + lateBinding, base: dataClaim + deployment("web", 1, "1", usesData), manifests: deployment("web", 1, "1", usesData),
			want: runner.Fail, says: []string{`without the PersistentVolumeClaim "data"`}},
		{name: "a claim that is no longer used", cluster: nodes + lateBinding, base: dataClaim + deployment("web", 1, "1", usesData), manifests: plain, want: runner.Pass},
		{name: "an optional one", cluster: nodes, base: optional + config, manifests: optional, want: runner.Pass},
		{name: "one that the input never shows", cluster: nodes, base: web, manifests: newImage(web), want: runner.Pass},
		{name: "a deleted Secret", cluster: nodes, base: secret + core("Secret", "name: token"), manifests: secret, want: runner.Fail, says: []string{`Secret "token"`}},
		{name: "a Secret that an operator takes over", cluster: nodes, base: secret + core("Secret", "name: token"),
			manifests: secret + "---\n{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: token}}\n", want: runner.Pass},
		{name: "a hook before its account", cluster: nodes, base: plain, manifests: plain + asRobot + robot,
			want: runner.Fail, says: []string{`job/migrate: its new pods could not start without the ServiceAccount "robot"`, "only after"}},
		{name: "an account from the last release", cluster: nodes, base: plain + robot, manifests: plain + asRobot + robot, want: runner.Pass},
		{name: "an account that is a hook too", cluster: nodes, base: plain, want: runner.Pass,
			manifests: plain + asRobot + core("ServiceAccount", "name: robot, annotations: {helm.sh/hook: pre-upgrade, helm.sh/hook-weight: '-1'}")},
		{name: "a first install's hook before its ConfigMap", cluster: nodes, manifests: plain + configured + config, want: runner.Fail, says: []string{`ConfigMap "settings"`}},
		{name: "an upgrade whose ConfigMaps are not shown", cluster: nodes + plain, manifests: plain + configured + config, want: runner.Pass},
	})
}
