package engine_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine"
)

// These scenarios would pass on a typo, or on nothing, if nobody looked.

func TestWhatHasNoEffectIsReported(t *testing.T) {
	const start = `nodes:
  - {name: one, zone: us-east-1a, labels: {size: large, pool: online, chip: cpu, team: web}}
  - {name: two, zone: us-east-1b, labels: {size: small}}
pods: [{name: web, replicas: 1}, {name: db, kind: StatefulSet, replicas: 1}]
manifests:
  apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {name: web}
  spec:
    scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    maxReplicas: 3
    metrics: [{type: Pods, pods: {metric: {name: requests}, target: {type: AverageValue, averageValue: 10}}}]
`
	const expectWeb = "expect: {pods: web}\n"
	for rest, want := range map[string]struct{ error, warning string }{
		`expect: {pods: web, onlyOn: zone!=us-east-1a}`:                          {error: `did you mean "topology.kubernetes.io/zone"?`},
		`expect: {pods: web, onlyOn: size!=smal}`:                                {error: `did you mean "small"?`},
		`expect: {pods: web, onlyOn: size!=Large}`:                               {error: `did you mean "large"?`},
		`expect: {pods: "app in (db, wbe)"}`:                                     {error: `did you mean "web"?`},
		`expect: {pods: web, onlyOn: size!=smal, optional: true}`:                {},
		`expect: {pods: web, onlyOn: chip!=gpu}`:                                 {},
		`expect: {pods: web, onlyOn: size!=xlarge}`:                              {warning: `did you mean "large"?`},
		`expect: {pods: web, onlyOn: pool!=offline}`:                             {warning: `did you mean "online"?`},
		`expect: {pods: web, onlyOn: topology.kubernetes.io/zone!=us-east-1d}`:   {warning: "=us-east-1d"},
		`expect: {pods: web, except: app=web, pending: 0}`:                       {warning: "except leaves out every pod"},
		`expect: {pods: "*", except: app=web, pending: 0}`:                       {},
		`expect: {pods: web, spread: {over: zone, maxPerDomain: 1, among: one}}`: {warning: "there is no maxSkew"},
		expectWeb + `steps: {usage: {deployment/web: {requests: 50}}}`:           {},
		expectWeb + `steps: {usage: {deployment/web: {each: {reqeusts: 50}}}}`:   {error: `did you mean "requests"?`},
		expectWeb + `steps: {usage: {deployment/web: {queries: 50}}}`:            {warning: `no HPA reads the metric "queries"`},
	} {
		t.Run(rest, func(t *testing.T) {
			if want.error != "" {
				runTo(t, engine.Error, scenarioOf(t, start+rest), engine.Options{}, want.error)
				return
			}
			warnings := runTo(t, engine.Pass, scenarioOf(t, start+rest), engine.Options{}).Warnings
			told := tell(slices.DeleteFunc(warnings, func(f engine.Finding) bool { return f.Rule != "no-effect" }))
			if !strings.Contains(told, want.warning) || want.warning == "" && told != "" {
				t.Errorf("want %q, got\n%s", want.warning, told)
			}
		})
	}
}

func TestAStatefulSetHasNoPodPastItsReplicas(t *testing.T) {
	const start = "nodes: {name: node}\npods: {name: db, kind: StatefulSet, replicas: 2}\nexpect: {pods: db-2, pending: 0}\nsteps: "
	for step, want := range map[string]engine.Status{
		"{restart: sts/db}":                        engine.Error,
		"{scale: {sts/db: 2}}":                     engine.Error,
		"{scale: {sts/db: 3}}":                     engine.Pass,
		"{patch: {sts/db: {spec: {replicas: 3}}}}": engine.Pass,
	} {
		runTo(t, want, scenarioOf(t, start+step), engine.Options{})
	}
}

func TestPodsInNoDomain(t *testing.T) {
	const start = `nodes: [{name: zoned, zone: a, unschedulable: true}, {name: bare}]
pods: {name: web, replicas: 2}
expect: `
	for spread, want := range map[string]string{
		"{over: zone, maxSkew: 1}":               "all run on nodes with no label",
		"{over: zone, maxPerDomain: 1}":          "all run on nodes with no label",
		"{over: node, maxSkew: 0, among: zoned}": "all run outside the domains",
	} {
		s := scenarioOf(t, start+"{pods: web, spread: "+spread+"}")
		if told := tell(runTo(t, engine.Pass, s, engine.Options{}).Warnings); !strings.Contains(told, want) {
			t.Errorf("%s: got\n%s", spread, told)
		}
	}
	runTo(t, engine.Fail, scenarioOf(t, start+"{pods: web, apartFrom: {pods: web, over: zone}}"), engine.Options{}, "web-0 shares the node bare with web-1")
}

func TestAnExpectedViolationExcusesNoOther(t *testing.T) {
	const start = "nodes: {name: node}\npods: [{name: web, replicas: 1}, {name: api, replicas: 0}]\nexpect: {violation: mine}\nsteps: "
	const everyPod = `deny contains {"msg": pod.metadata.name, "object": pod} if some pod in input.pods`
	for _, c := range []struct {
		rule, step string
		want       engine.Status
	}{
		{everyPod, "{restart: deployment/web}", engine.Pass},
		{everyPod, "{scale: {deployment/web: 0, deployment/api: 1}}", engine.Fail},
		{`warn contains "w" if input.step == "start"; deny contains "d" if input.step != "start"`, "{wait: 1s}", engine.Fail},
		{`warn contains "w" if input.step != "start"; deny contains "d" if true`, "{wait: 1s}", engine.Pass},
	} {
		policy := write(t, filepath.Join(t.TempDir(), "rule.rego"), "package schedtest.rules.mine\n"+strings.ReplaceAll(c.rule, "; ", "\n"))
		runTo(t, c.want, scenarioOf(t, start+c.step), engine.Options{Policies: []string{policy}})
	}
}

func TestAPluginThatNoProfileEnablesGetsANote(t *testing.T) {
	policy := write(t, filepath.Join(t.TempDir(), "plugin.rego"), "package schedtest.plugins.my_score\nscore := 1\n")
	for enabled, want := range map[string]bool{"": true, "{name: my_score}": false, "{name: my-score}": false} {
		s := scenarioOf(t, `nodes: {name: node}
expect: {nodes: node, count: 1}
scheduler: {apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, profiles: [{plugins: {score: {enabled: [`+enabled+`]}}}]}
`)
		if notes := runTo(t, engine.Pass, s, engine.Options{Policies: []string{policy}}).Notes; (len(notes) > 0) != want {
			t.Errorf("with %q enabled: %q", enabled, notes)
		}
	}
}

func TestAMisspeltContainerOfAVPAWarns(t *testing.T) {
	for name, count := range map[string]string{"mian": "1", "main": "0", "istio-proxy": "0"} {
		runTo(t, engine.Pass, scenarioOf(t, `nodes: {name: node}
pods: {name: web, replicas: 1}
manifests:
  apiVersion: autoscaling.k8s.io/v1
  kind: VerticalPodAutoscaler
  metadata: {name: web}
  spec:
    targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    resourcePolicy: {containerPolicies: [{containerName: `+name+`, mode: "Off"}]}
expect: {violation: missing-reference, count: `+count+`}
`), engine.Options{})
	}
}

func TestRulesSeeThePodsQOSClass(t *testing.T) {
	policy := write(t, filepath.Join(t.TempDir(), "rule.rego"), `package schedtest.rules.qos
deny contains pod.metadata.name if { some pod in input.pods; lower(pod.status.qosClass) != pod.metadata.name }
warn contains pod.metadata.name if { some pod in input.pods; pod.status.qosClass }
`)
	runTo(t, engine.Pass, scenarioOf(t, `nodes: {name: node}
pods: [{name: besteffort}, {name: burstable, limits: {cpu: 1}}, {name: guaranteed, limits: {cpu: 1, memory: 1Gi}}]
expect: {violation: qos, count: 3}
`), engine.Options{Policies: []string{policy}})
}

func TestAnExpectationOnNoPodWarns(t *testing.T) {
	const start = "nodes: {name: node}\npods: [{name: web, replicas: 0}, {name: db}]\nexpect: "
	for expectation, warns := range map[string]bool{
		"{pods: web, pending: 0, requests: {cpu: 9}}":           true,
		"{pods: web, pending: 0, neverOn: node}":                true,
		"{pods: web, pending: 0}":                               false,
		"{pods: '*', each: workload, pending: 0, onlyOn: node}": false,
	} {
		told := tell(runTo(t, engine.Pass, scenarioOf(t, start+expectation), engine.Options{}).Warnings)
		if strings.Contains(told, "judges no pod") != warns {
			t.Errorf("%s: got\n%s", expectation, told)
		}
	}
}

func TestTimeThatHasNoEffectIsReported(t *testing.T) {
	const (
		template = "template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: app}]"
		cronJob  = "manifests: {apiVersion: batch/v1, kind: CronJob, metadata: {name: web}, spec: {schedule: '@daily', jobTemplate: {spec: {" + template + ", restartPolicy: Never}}}}}}\n"
		scaled   = "pods: {name: web, replicas: 1}\nmanifests: {apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: web}, spec: {scaleTargetRef: {name: web}, " +
			"triggers: [{type: cron, metadata: {timezone: UTC, start: 0 8 * * *, end: 0 18 * * *, desiredReplicas: '2'}}]}}\n"
		rollout = "manifests: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: web}, spec: {progressDeadlineAbort: true, strategy: {canary: {}}, " + template + "}}}}\n"
	)
	for _, test := range []struct {
		text, about string
		reported    bool
	}{
		{"pods: {name: web}\ntiming: {pods: web, run: 1m}", "`run` is only for", true},
		{cronJob + "timing: {pods: app=web, run: 1m}", "`run` is only for", false},
		{cronJob + "steps: {wait: 1h}", "no `clock`", true},
		{cronJob + "steps: {wait: 1h}\nclock: 2026-01-05T00:00:00Z", "no `clock`", false},
		{cronJob, "no `clock`", false},
		{scaled + "steps: {wait: 1h}", "no cron trigger is active while it waits: scaledobject/web", true},
		{scaled + "steps: {wait: 1h}\nclock: 2026-01-05T00:00:00Z", "no `clock`", false},
		{rollout + "steps: [{restart: rollout/web}, {wait: 601s}]", "the abort at", true},
		{rollout + "steps: [{wait: 1h}, {restart: rollout/web}, {wait: 600s}]", "the abort at", false},
	} {
		result := runTo(t, engine.Pass, scenarioOf(t, "nodes: {name: node}\nexpect: {pods: web, pending: 0}\n"+test.text), engine.Options{})
		if told := tell(result.Warnings) + strings.Join(result.Notes, "\n"); strings.Contains(told, test.about) != test.reported {
			t.Errorf("%s: got\n%s", test.text, told)
		}
	}
}

func TestScalingToTheMaximumOfNoHPAWarns(t *testing.T) {
	s := scenarioOf(t, "nodes: {name: node}\npods: {name: web, replicas: 1}\nsteps: {scale: {'*': max}, expect: {pods: web}}")
	if told := tell(runTo(t, engine.Pass, s, engine.Options{}).Warnings); !strings.Contains(told, "there is no HPA") {
		t.Errorf("the warnings are\n%s", told)
	}
}
