package karpenter

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/instancetype"
)

const awsClass = "nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}"

func TestNodePoolsThatAreRefused(t *testing.T) {
	requiring := func(requirement string) string {
		return "template: {spec: {" + awsClass + ", requirements: [{" + requirement + "}]}}"
	}
	plain := "template: {spec: {" + awsClass + "}}, "
	for spec, want := range map[string]string{
		requiring("key: a, operator: in, values: [b]"):                         `"in" is not In, NotIn`,
		requiring("key: a, operator: In"):                                      "needs at least 1 value",
		requiring("key: a, operator: In, values: [b], minValues: 2"):           "needs at least 2 values",
		requiring("key: a, operator: Gt, values: [b]"):                         "needs one whole number",
		requiring("key: a, operator: Gt, values: [2]"):                         "requirements[0].values[0]: expected text, found 2; put it in quotes",
		requiring("key: kubernetes.io/hostname, operator: Exists"):             "does not allow the label",
		requiring("key: karpenter.k8s.aws/instance-famly, operator: Exists"):   `did you mean "karpenter.k8s.aws/instance-family"`,
		requiring("key: " + capacityTypeLabel + ", operator: In, values: [x]"): "is on-demand, spot or reserved",
		"template: {spec: {expireAfter: 30d}}":                                 `"30d" is no duration`,
		"template: {spec: {taints: [{key: a}]}}":                               "a taint needs",
		plain + "weight: 0":                                                    "from 1 to 100",
		plain + "disruption: {consolidationPolicy: WhenUnderutilized}":         "is not WhenEmpty",
		plain + "disruption: {budgets: [{nodes: 1}]}":                          "budgets[0].nodes: expected text",
		plain + "disruption: {budgets: [{nodes: 101%}]}":                       "no percentage",
		plain + "disruption: {budgets: [{schedule: '@daily'}]}":                "go together",
		plain + "disruption: {budgets: [{reasons: [Expired]}]}":                `"Expired" is not`,
	} {
		if _, errs := parseNodePool(nodePoolObject("main", spec)); !strings.Contains(errs.String(), want) {
			t.Errorf("%s: got %q, want %q", spec, errs, want)
		}
	}
}

func TestWhatIsNotFollowedIsNamed(t *testing.T) {
	plain := "template: {spec: {" + awsClass + "}}"
	for spec, want := range map[string]string{
		plain:                         "",
		plain + ", limits: {cpus: 8}": `spec.limits.cpus sets no limit, since no node has such a resource; did you mean "cpu"?`,
		plain + ", limits: {requests.memory: 8Gi}":                                        `did you mean "memory"?`,
		plain + ", limits: {nvidia.com/gpus: 8}":                                          `did you mean "nvidia.com/gpu"?`,
		plain + ", limits: {cpu: 8, nodes: 2, hugepages-2Mi: 1Gi, example.com/dongle: 1}": "",
		plain + ", replicas: 2":                                                           "a static NodePool",
		plain + ", limit: {}":                                                             `the unknown field spec.limit is not simulated; did you mean "limits"?`,
		plain + ", disruption: {consolidateAfter: 0s, budgets: [{schedule: '@daily', duration: 1h}]}": "without `clock`",
	} {
		if got := strings.Join(New(nil).Unsimulated(cluster.New(), nodePoolObject("main", spec)), "\n"); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
	standIn := nodePoolObject("main", plain)
	standIn.Typed.SetAnnotations(map[string]string{"sched-test/ignore": "single-node, unsimulated"})
	if IsNodePool(standIn) || IsNodePool(nodePoolObject("only-a-name", "")) {
		t.Error("a NodePool with a stand-in, or with no template, is simulated")
	}
}

func TestAPodWithNoNodeSaysWhyAndIsUncheckedOnlyIfAnUnknownTypeMightServe(t *testing.T) {
	const aws = "key: " + instancetype.AWSPrefix
	general := "requirements: [{" + aws + "category, operator: In, values: [c, m, r]}]"
	for _, c := range []struct {
		pool, limits, pod, requests, why string
		unchecked                        bool
	}{
		{"", "", "", "cpu: 5000", "it asks for 5000 cpu, and the largest has 191450m", false},
		{"", "", "", "cpu: 500", "no instance type fits", true},
		{general, "", "", "cpu: 500", "no instance type fits", false},
		{general, "", "", "cpu: 300", "no instance type fits", true},
		{general, "cpu: 200", "", "cpu: 300", "no instance type fits", false},
		{general, "cpu: 3", "", "cpu: 2500m", "the limit is reached: 0 of 3 cpu", false},
		{general, "", "", "nvidia.com/gpu: 1", "the largest has 0", false},
		{general, "", "", "vpc.amazonaws.com/pod-eni: 1", "the largest has 0", true},
		{"", "", "", "aws.amazon.com/neuron: 1", "the largest has 0", true},
		{"", "", "", "example.com/dongle: 1", "the largest has 0", false},
		{"requirements: [{" + aws + "family, operator: In, values: [m5]}]", "", "", "cpu: 100", "no instance type fits", false},
		{"requirements: [{" + aws + "size, operator: In, values: [large, 2xlarge]}]", "", "", "cpu: 9", "no instance type fits", false},
		{"requirements: [{" + aws + "cpu, operator: Lt, values: ['17']}]", "", "", "cpu: 20", "no instance type fits", false},
		{"requirements: [{" + aws + "network-bandwidth, operator: Gt, values: ['5000']}]", "", "", "cpu: 1", "no instance type meets", true},
		{"", "", "node.kubernetes.io/instance-type: p5.48xlarge", "cpu: 1", "no instance type meets", true},
		{"", "", "node.kubernetes.io/instance-type: m5.lage", "cpu: 1", "no instance type meets", false},
		{"", "", "kubernetes.io/arch: x86_64", "cpu: 1", "no instance type meets kubernetes.io/arch In [x86_64]", false},
		{"", "", zoneKey + ": us-east-1a", "cpu: 1", "might reach topology.kubernetes.io/zone In [us-east-1a]: the input names no zones", true},
		{"requirements: [{key: " + zoneKey + ", operator: NotIn, values: [a]}]", "", zoneKey + ": a", "cpu: 1", "the node would have NotIn [a]", false},
		{"", "", "team: red", "cpu: 1", "which the pool does not give", false},
		{"taints: [{key: gpu, effect: NoSchedule}]", "", "", "cpu: 500", "does not tolerate the taint gpu:NoSchedule", false},
		{"", "", "kubernetes.io/hostname: one", "cpu: 1", "does not allow the label", false},
	} {
		f := newFixture()
		f.addPool("main", fmt.Sprintf("limits: {%s}, template: {spec: {%s, %s}}", c.limits, awsClass, c.pool))
		w := f.addWorkload(cluster.ReplicaSet, "default", "web", "", fmt.Sprintf("nodeSelector: {%s}, containers: [{name: main, resources: {requests: {%s}}}]", c.pod, c.requests))
		pod := f.addPod(w, cluster.NoNode, time.Minute)
		if why := strings.Join(f.loop.ExplainNodes(), "\n"); !strings.Contains(why, c.why) || (f.loop.WhyUnchecked(pod) != "") != c.unchecked {
			t.Errorf("%+v: got %q, and unchecked %q", c, why, f.loop.WhyUnchecked(pod))
		}
	}
}

func TestEqualPodsThatDifferAreTriedInEitherOrder(t *testing.T) {
	outcomes := func(secondZone string) (all []string) {
		f := newFixture()
		f.addPool("main", "limits: {cpu: 1}, template: {spec: {"+awsClass+"}}")
		for name, zone := range map[string]string{"one": "a", "two": secondZone} {
			spec := "nodeSelector: {" + zoneKey + ": " + zone + "}, containers: [{name: main, resources: {requests: {cpu: 900m}}}]"
			f.addPod(f.addWorkload(cluster.ReplicaSet, "default", name, "", spec), cluster.NoNode, time.Minute)
		}
		v := f.loop.view()
		for o, more := (&odometer{}), true; more; more = o.next() {
			all = append(all, provisioning{result: v.schedule(v.waiting, v.active, false, o)}.String())
		}
		return all
	}
	if got, want := outcomes("b"), []string{"c6g.medium in a", "c6g.medium in b"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := outcomes("a"); len(got) != 1 {
		t.Errorf("pods that are alike give the runs %q", got)
	}
}

// With oneRun, every order of the booting nodes is tried.
func TestTheOrderOfBootingNodesChangesNothingForUniformPods(t *testing.T) {
	for _, second := range []string{"cpu: 1", "cpu: 2"} {
		f := newFixture()
		f.types = []*instancetype.Type{instancetype.Known("m5.large"), instancetype.Known("m5.xlarge")}
		f.addPool("main", "template: {spec: {"+awsClass+"}}")
		for i, cpu := range []string{"1", "2", "3"} {
			node := fromYAML[corev1.Node]("{metadata: {name: booting-%d}, status: {allocatable: {cpu: %s, pods: 9}}}", i, cpu)
			f.loop.booting = append(f.loop.booting, bootingNode{node: cluster.NewNodeSpec(node, "", diag.Pos{}, false)})
		}
		for name, requests := range map[string]string{"one": "cpu: 1", "two": second} {
			w := f.addWorkload(cluster.ReplicaSet, "default", name, "", "containers: [{name: main, resources: {requests: {"+requests+"}}}]")
			for range 4 {
				f.addPod(w, cluster.NoNode, time.Minute)
			}
		}
		outcomes := func(oneRun bool) (keys map[string]bool, runs int) {
			v := f.loop.view()
			v.oneRun, keys = oneRun, map[string]bool{}
			for o, more := (&odometer{}), true; more; more, runs = o.next(), runs+1 {
				keys[provisioning{result: v.schedule(v.waiting, v.active, false, o)}.key()] = true
			}
			return keys, runs
		}
		got, runs := outcomes(false)
		if want, allRuns := outcomes(true); !maps.Equal(got, want) || (runs == 1) != (second == "cpu: 1") || allRuns == 1 {
			t.Errorf("with %s: got %v in %d runs, want %v of %d", second, got, runs, want, allRuns)
		}
	}
}

func TestIntersectionAllowsWhatBothAllow(t *testing.T) {
	var all []*requirement
	for _, operator := range []corev1.NodeSelectorOperator{"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Gte", "Lte"} {
		for _, values := range [][]string{{"2"}, {"3", "x"}, {"4", "1", "2"}} {
			all = append(all, newRequirement("key", operator, values))
		}
	}
	for _, a := range all {
		for _, b := range all {
			for _, value := range []string{"0", "1", "2", "3", "4", "5", "x", "y"} {
				if both := a.has(value) && b.has(value); a.intersection(b).has(value) != both || both && !a.agrees(b) {
					t.Fatalf("%s and %s give %s, which is wrong about %s", a, b, a.intersection(b), value)
				}
			}
		}
	}
}
