package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/runner"
)

func nodePoolOf(limits string) string {
	return clusterFile("instanceTypes: [{name: small, cpu: 4, memory: 16Gi, price: 1}]") + "---\n{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: main}, " +
		"spec: {limits: {" + limits + "}, template: {spec: {nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}}}}}\n"
}

func scaledJobOf(most int, jobSpec string) string {
	return fmt.Sprintf("---\n{apiVersion: keda.sh/v1alpha1, kind: ScaledJob, metadata: {name: encode}, spec: {maxReplicaCount: %d, %s, jobTargetRef: "+
		"{%stemplate: {spec: {containers: [{name: c, image: i, resources: {requests: {cpu: 1, memory: 1Gi}}}]}}}}}\n", most, onQueue, jobSpec)
}

// Each cluster can grow to two nodes of 4 CPUs.
var boundedClusters = map[string]string{
	"NodePool": nodePoolOf("cpu: 8"),
	"pool":     clusterFile("nodes: {name: pool, cpu: 4, autoscale: {min: 0, max: 2}}"),
	"slow":     clusterFile("nodes: {name: pool, cpu: 4, autoscale: {min: 0, max: 2, bootTime: 5m}}\ntiming: {pods: '*', start: 3m, stop: 1m}"),
}

func TestRulesLetPoolsGrowToTheirBounds(t *testing.T) {
	vpa := func(cpu int) string {
		return fmt.Sprintf("---\n{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: web}, spec: {targetRef: "+
			"{apiVersion: apps/v1, kind: Deployment, name: web}, resourcePolicy: {containerPolicies: [{containerName: '*', maxAllowed: {cpu: %d, memory: 1Gi}}]}}}\n", cpu)
	}
	one := deployment("web", 1, "1", "")
	var cases []checkCase
	for name, cluster := range boundedClusters {
		for _, c := range []struct{ rule, within, beyond string }{
			{"hpa-max-does-not-fit", one + hpaOf("web", 1, 8), one + hpaOf("web", 1, 9)},
			{"hpa-max-does-not-fit", one + scaledObject("web", "maxReplicaCount: 8, "+onQueue), one + scaledObject("web", "maxReplicaCount: 9, "+onQueue)},
			{"hpa-max-does-not-fit", scaledJobOf(8, ""), scaledJobOf(9, "")},
			{"hpa-max-does-not-fit", scaledJobOf(4, "parallelism: 2, "), scaledJobOf(5, "parallelism: 2, ")},
			{"rollout-deadlock", deployment("web", 1, "3", ""), deployment("web", 2, "3", "")},
			{"vpa-outgrows-nodes", deployment("web", 0, "1", "") + vpa(4), deployment("web", 0, "1", "") + vpa(5)},
		} {
			cases = append(cases,
				checkCase{name: name + " within " + c.rule, cluster: cluster, manifests: c.within, want: runner.Pass, omits: c.rule},
				checkCase{name: name + " beyond " + c.rule, cluster: cluster, manifests: c.beyond, want: runner.Pass, says: []string{c.rule}})
		}
	}
	_, pool, _ := strings.Cut(nodePoolOf(""), "---")
	onAWS := oneNode + "---" + pool
	oldAPI := oneNode + "---\n{apiVersion: karpenter.sh/v1beta1, kind: NodePool, metadata: {name: old}}\n"
	runCases(t, append(cases,
		checkCase{name: "says the limit", cluster: nodePoolOf("cpu: 8"), manifests: one + hpaOf("web", 1, 50), want: runner.Pass, says: []string{"8 would run", "8 of 8 cpu is taken"}},
		checkCase{name: "says why a pod is passed over", cluster: nodePoolOf(""), manifests: deployment("web", 1, "1", "nodeSelector: {karpenter.sh/capacity-typ: spot}"), want: runner.Fail, says: []string{"Karpenter does not allow the label"}},
		checkCase{name: "a type in place of a file", cluster: clusterFile("instanceTypes: [m5.large]"), manifests: one, want: runner.Error, says: []string{"write {name: m5.large}"}},
		checkCase{name: "a type that the table lacks", cluster: onAWS, manifests: deployment("web", 1, "1", "nodeSelector: {node.kubernetes.io/instance-type: i4i.large}"), want: runner.Pass, says: []string{"unchecked: "}, omits: "unknown-node-label"},
		checkCase{name: "a family that it lacks", cluster: onAWS, manifests: deployment("web", 1, "1", "nodeSelector: {karpenter.k8s.aws/instance-family: i4i}"), want: runner.Pass, says: []string{"unchecked: "}, omits: "unknown-node-label"},
		checkCase{name: "no limit", cluster: nodePoolOf(""), manifests: one + hpaOf("web", 1, 500), want: runner.Pass, omits: "does not fit"},
		checkCase{name: "a pool that is not simulated", cluster: oldAPI, manifests: one + hpaOf("web", 1, 50), want: runner.Pass, omits: "does not fit"},
		checkCase{name: "a run gets a new node", cluster: nodePoolOf(""), manifests: cronJobOf("1", ""), want: runner.Pass, omits: "no room"},
		checkCase{name: "a run gets none", cluster: nodePoolOf("cpu: 4"), manifests: deployment("web", 1, "4", "") + cronJobOf("1", ""), want: runner.Pass, says: []string{"no room"}},
	))
}

func TestSlipsInWhatAutoscalersReadAreNamed(t *testing.T) {
	one := deployment("web", 1, "1", "")
	class := func(name, spec string) string {
		return nodePoolOf("") + "---\n{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: " + name + "}, spec: {" + spec + "}}\n"
	}
	paused := func(key string) string {
		return one + strings.Replace(scaledObject("web", onQueue), "metadata: {", "metadata: {annotations: {autoscaling.keda.sh/"+key+": '1'}, ", 1)
	}
	runCases(t, []checkCase{
		{name: "a limit", cluster: nodePoolOf("cpus: 8"), manifests: one, want: runner.Pass, says: []string{"nodepool/main (spec.limits.cpus sets no limit"}},
		{name: "in the only source of nodes", cluster: strings.Replace(nodePoolOf(""), "limits:", "weight: '1', limits:", 1), manifests: one, want: runner.Error, says: []string{"spec.weight"}},
		{name: "a class's name", cluster: class("defaut", ""), manifests: one, want: runner.Pass, says: []string{`its EC2NodeClass "default" is not in the input`}},
		{name: "a class's field", cluster: class("default", "kubelet: {maxpods: 1}"), manifests: one, want: runner.Pass, says: []string{`did you mean "maxPods"?`}},
		{name: "none in a class", cluster: class("default", "role: a, kubelet: {cpuCFSQuota: true}"), manifests: one, want: runner.Pass, omits: "not simulated"},
		{name: "an annotation", cluster: oneNode, manifests: paused("pause-replicas"), want: runner.Pass, says: []string{`did you mean "paused-replicas"?`}},
		{name: "none in an annotation", cluster: oneNode, manifests: paused("paused-replicas"), want: runner.Pass, omits: "not simulated"},
		{name: "a type's name", cluster: clusterFile("instanceTypes: {name: m5.larg}"), manifests: one, want: runner.Error, says: []string{`has no type "m5.larg"`}},
		{name: "none in a type with a size", cluster: oneNode + "instanceTypes: {name: m9.large, cpu: 2, memory: 8Gi}\n", manifests: one, want: runner.Pass},
	})
}

func TestTheClustersOwnPodsGetNodesFirst(t *testing.T) {
	var cases []checkCase
	for name, cluster := range boundedClusters {
		cluster += deployment("old", 2, "3", "")
		cases = append(cases,
			checkCase{name: name + " has room", cluster: cluster, manifests: deployment("web", 1, "1", ""), want: runner.Pass},
			checkCase{name: name + " is full", cluster: cluster, manifests: deployment("web", 1, "4", ""), want: runner.Fail, says: []string{"deployment/web: its pod would stay Pending"}})
	}
	runCases(t, cases)
}

func TestAnEditThatPodsSurviveOnlyOnOldNodes(t *testing.T) {
	types, pool, _ := strings.Cut(nodePoolOf("cpu: 8"), "---\n")
	pool = "---\n" + pool
	web := deployment("web", 2, "3", "")
	var cases []checkCase
	for _, c := range []struct{ was, now, says string }{
		{"cpu: 8", "cpu: 4", "the limit is reached"},
		{"nodeClassRef:", "taints: [{key: a, effect: NoSchedule}], nodeClassRef:", "does not tolerate the taint"},
		{"cpu: 8", "cpu: 12", ""},
		{"template: {", "template: {metadata: {labels: {team: a}}, ", ""},
	} {
		edited := strings.Replace(pool, c.was, c.now, 1)
		for _, form := range []checkCase{
			{name: c.now + " with a base", cluster: types, base: pool + web, manifests: edited + web},
			{name: c.now + " with none", cluster: types + pool + web, manifests: edited},
		} {
			if form.want, form.omits = runner.Pass, ruleIrreplaceable; c.says != "" {
				form.says, form.omits = []string{"nodepool/main: once its nodes expire or are lost, pods of deployment/web would stay Pending", c.says}, ""
			}
			cases = append(cases, form)
		}
	}
	over := nodePoolOf("cpu: 0") + "---\n{apiVersion: v1, kind: Node, metadata: {name: n1, labels: {karpenter.sh/nodepool: main}}, status: {allocatable: {cpu: 8, memory: 16Gi, pods: 9}}}\n" + web
	runCases(t, append(cases, checkCase{name: "it was so before", cluster: over, manifests: strings.Replace(pool, "cpu: 8", "cpu: 1", 1), want: runner.Pass, omits: ruleIrreplaceable}))
}

func TestAtMaxWithOnlyAScaledJob(t *testing.T) {
	strict := Request{AtMax: true, FailOnWarn: true}
	runCases(t, []checkCase{
		{name: "has an effect", cluster: nodePoolOf(""), manifests: scaledJobOf(6, ""), Request: strict, want: runner.Pass, omits: "there is no HPA"},
		{name: "nothing to scale", cluster: oneNode, manifests: cronJobOf("1", ""), Request: strict, want: runner.Fail, says: []string{"there is no HPA"}},
	})
}

// An empty pod affinity changes nothing, but that each Job is started by itself.
func TestJobsAsOneFailAsSeparateOnesDo(t *testing.T) {
	verdict := func(cluster, manifests string) string {
		request, options := checkCase{cluster: cluster, manifests: manifests, Request: Request{AtMax: true}}.save(t)
		options.Ties = runner.TiesFirst
		result := Run(t.Context(), request, options)
		for _, f := range result.Failures {
			return f.Message
		}
		return string(result.Status)
	}
	for name, cluster := range boundedClusters {
		for _, jobSpec := range []string{"", "parallelism: 2, ", "parallelism: 3, completions: 2, ", "minReplicaCount"} {
			for _, most := range []int{4, 5, 8, 9} {
				job := scaledJobOf(most, jobSpec)
				if jobSpec == "minReplicaCount" {
					job = strings.Replace(scaledJobOf(most, ""), "maxReplicaCount", "minReplicaCount: 2, maxReplicaCount", 1)
				}
				got := verdict(cluster, job)
				if want := verdict(cluster, strings.Replace(job, "containers:", "affinity: {podAffinity: {}}, containers:", 1)); got != want {
					t.Errorf("%s, %d Jobs with %q: got %q, want %q", name, most, jobSpec, got, want)
				}
			}
		}
	}
	request, options := checkCase{cluster: clusterFile("nodes: {name: pool, cpu: 16, memory: 64Gi, autoscale: {min: 1, max: 3}}"), manifests: scaledJobOf(30, ""), Request: Request{AtMax: true}}.save(t)
	if result := Run(t.Context(), request, options); !result.Ties.Exhaustive || !result.Races.Exhaustive {
		t.Errorf("30 Jobs are not proved: %+v, %+v", result.Ties, result.Races)
	}
}
