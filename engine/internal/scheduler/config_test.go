package scheduler

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestConfigurationsThatAreRefused(t *testing.T) {
	for profile, want := range map[string]string{
		"plugins: {score: {enabled: [{name: NodeAfinity}]}}":                                        `unknown plugin "NodeAfinity"`,
		"plugins: {score: {disabled: [{name: ImageLocallity}]}}":                                    "ImageLocality",
		"plugins: {filter: {enabled: [{name: ImageLocality}]}}":                                     "does not run at this extension point",
		"plugins: {multiPoint: {disabled: [{name: '*'}]}}":                                          "needs a queueSort plugin",
		"plugins: {preFilter: {disabled: [{name: NodePorts}]}}":                                     "NodePorts is enabled but not at preFilter",
		"pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: Most}}}]":           `"Most" is not LeastAllocated`,
		"pluginConfig: [{name: NodeResourcesFit, args: {scoring: {}}}]":                             "args.scoring: unknown or repeated field",
		"pluginConfig: [{name: NodeResourcesBalancedAllocation, args: {resources: [{name: CPU}]}}]": `did you mean "cpu"?`,
		"pluginConfig: [{name: NodeAffinity, args: {kind: NodeResourcesFitArgs}}]":                  `args.kind: "NodeResourcesFitArgs" is not NodeAffinityArgs`,
		"pluginConfig: [{name: NodeAffinity, args: {apiVersion: apps/v1}}]":                         `args.apiVersion: "apps/v1" is not kubescheduler.config.k8s.io/v1`,
		"pluginConfig: [{name: InterPodAffinity, args: {hardPodAffinityWeight: 101}}]":              "101 is not between 0 and 100",
		"pluginConfig: [{name: PodTopologySpread, args: {defaultConstraints: [{}]}}]":               "must be List",
	} {
		if _, errs := readConfig(t, "profiles: [{schedulerName: s, "+profile+"}]", nil); !strings.Contains(fmt.Sprint(errs), want) {
			t.Errorf("%s gives %v, want %s", profile, errs, want)
		}
	}
}

func TestProfilesGoBySchedulerName(t *testing.T) {
	config, errs := readConfig(t, `profiles: [{schedulerName: default-scheduler}, {schedulerName: packer, pluginConfig: [
		{name: NodeResourcesFit, args: {apiVersion: kubescheduler.config.k8s.io/v1, kind: NodeResourcesFitArgs, scoringStrategy: {type: MostAllocated}}}]}]`, nil)
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	w := newWorld(t)
	w.s = New(config)
	w.pool("n", 2, "")
	w.placed("old", w.template("old", "cpu: 2, memory: 8Gi", ""), "n-0")
	w.wantOutcome(w.pending("spread", w.template("web", "cpu: 1, memory: 4Gi", "")), "n-1")
	w.wantOutcome(w.pending("packed", w.template("web", "cpu: 1, memory: 4Gi", "schedulerName: packer")), "n-0")
}

func TestProfileSettings(t *testing.T) {
	w := newWorld(t)
	w.node("a", "x", "spec: {taints: [{key: k, effect: NoSchedule}]}")
	w.node("b", "z", "")
	pod := w.pending("p", w.template("web", "example.com/gpu: 1", ""))
	const noGPU, taint = "Insufficient example.com/gpu", "node(s) had untolerated taint(s)"
	w.wantReasons(pod, taint, noGPU)

	w.configure("plugins: {filter: {enabled: [{name: NodeResourcesFit}]}}", nil)
	w.wantReasons(pod, noGPU, noGPU)

	w.configure(`plugins: {filter: {disabled: [{name: TaintToleration}]}, score: {enabled: [{name: TaintToleration, weight: 7}]}}, pluginConfig: [
		{name: NodeResourcesFit, args: {ignoredResourceGroups: [example.com]}},
		{name: NodeAffinity, args: {addedAffinity: {REQUIRED: {nodeSelectorTerms: [{matchExpressions: [{key: ZONE, operator: In, values: [x]}]}]}}}}]`, nil)
	w.wantReasons(pod, "", "node(s) didn't match scheduler-enforced node affinity")
	w.wantScores(pod, "TaintToleration", "700 -")
}

// pluginFunc is given the name of a node, and those of its pods.
type pluginFunc func(node string, pods []string) Answer

// nameRule sees pods and nodes by their names.
type nameRule struct{ answer pluginFunc }

func (*nameRule) Reads(...string) bool                            { return true }
func (*nameRule) ViewPod(_ string, pod *corev1.Pod) string        { return pod.Name }
func (*nameRule) ViewNode(node *corev1.Node) string               { return node.Name }
func (r *nameRule) Evaluate(_, node string, pods []string) Answer { return r.answer(node, pods) }

func (w *world) enable(plugin pluginFunc) {
	rule := &nameRule{plugin}
	w.configure("plugins: {multiPoint: {enabled: [{name: mine, weight: 2}]}}", map[string]Plugin{"mine": {rule, rule}})
}

func TestCustomPlugin(t *testing.T) {
	w := newWorld(t)
	w.node("a", "", "")
	w.node("bbb", "", "")
	w.enable(func(node string, pods []string) Answer {
		if len(pods) > 0 {
			return Answer{Reasons: []string{"has " + pods[0]}}
		}
		return Answer{Score: int64(10 * len(node))}
	})
	pod := w.pending("p", w.template("web", "", "priority: 9"))
	w.wantScores(pod, "mine", "20 60")
	w.wantOutcome(pod, "bbb")
	w.placed("low", w.template("low", "", ""), "bbb")
	w.placed("peer", w.template("peer", "", "priority: 9"), "a")
	w.wantReasons(pod, "has peer", "has low")
	w.wantOutcome(pod, "bbb without low")
	if err := w.s.Err(); err != nil {
		t.Error(err)
	}
}

func TestAFailingPluginIsAnError(t *testing.T) {
	for want, plugin := range map[string]pluginFunc{
		"broken":                                 func(string, []string) Answer { return Answer{Err: errors.New("broken")} },
		"the score 101 is not between 0 and 100": func(string, []string) Answer { return Answer{Score: 101} },
	} {
		w := newWorld(t)
		// The error names the first node to arrive, which is not the first of any group.
		w.node("z", "", "")
		w.pool("a", 40, "")
		w.enable(plugin)
		w.wantOutcome(w.pending("p", w.template("web", "", "")), "nowhere")
		if want = "the plugin mine, for pod default/p on node z: " + want; fmt.Sprint(w.s.Err()) != want {
			t.Errorf("got %v, want %s", w.s.Err(), want)
		}
	}
}
