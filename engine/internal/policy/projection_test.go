package policy

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/scheduler"
)

// waysToRead are plugins whose answer depends on each value that they read.
var waysToRead = []string{
	`reject contains input.pod.metadata.labels.app`,
	`reject contains json.marshal(input)`,
	`reject contains key if input[key].metadata.labels.app == "a"`,
	`reject contains "set" if input.node.spec.unschedulable`,
	`reject contains "unset" if not input.node.metadata.labels.app`,
	`reject contains "has" if { _ = input.pod.spec.nodeSelector }`,
	`reject contains key if { _ = input.pod.metadata.labels[key] }`,
	`reject contains "same" if input.pod.metadata.labels == input.node.metadata.labels`,
	`reject contains "same" if { x = input.pod.metadata.labels; x = input.node.metadata.labels }`,
	`reject contains "same" if { x := input.pod.metadata.labels; y := input.node.metadata.labels; x == y }`,
	`reject contains app if { {"app": app} = input.pod.metadata.labels }`,
	`reject contains input.node.metadata.labels[input.pod.metadata.labels.app]`,
	`reject contains input.pods[1].metadata.name`,
	`reject contains c.image if { some pod in input.pods; some c in pod.spec.containers }`,
	`reject contains input.node.status.nodeInfo.architecture`,
	`reject contains sprintf("%d", [count(input.pods)])`,
	`reject contains sprintf("%d", [count(input.pod.metadata.labels)])`,
	`reject contains sprintf("%d", [count(input.pod.metadata.name)])`,
	`reject contains concat(",", [pod.metadata.name | some pod in input.pods])`,
	`reject contains [input.pod, input.node][_].metadata.name`,
	`reject contains "all" if every pod in input.pods { pod.metadata.labels.app == "a" }`,
	`reject contains "in" if "a" in input.pod.metadata.labels`,
	`reject contains object.get(input, ["pod", "metadata", "name"], "")`,
	`reject contains $"{input.pod.metadata.labels.app}"`,
	"import input.pod.metadata as m\nreject contains m.name",
	"name(o) := o.metadata.name\nreject contains name(input.node)",
	"labels := input.pod.metadata.labels\nreject contains labels.app",
	"by[input.node.metadata.name].x := 1\nreject contains key if by[key]",
	"app := \"none\" if input.node.spec.unschedulable\nelse := input.pod.metadata.labels.app\nreject contains app",
	"is(x) if x = input.node.metadata.labels\nreject contains \"same\" if is(input.pod.metadata.labels)",
	"app := input.pod.metadata.labels.app\nreject contains x if { x := app with input.pod as input.node }",
}

func randomObjects(random *rand.Rand) (*corev1.Node, []*corev1.Pod) {
	word := func() string { return []string{"a", "bb", "app"}[random.IntN(3)] }
	labels := func() map[string]string {
		return []map[string]string{nil, {"app": word()}, {"app": word()}, {word(): word(), word(): word()}}[random.IntN(4)]
	}
	node := &corev1.Node{Spec: corev1.NodeSpec{Unschedulable: random.IntN(2) == 0}}
	node.Name, node.Labels, node.Status.NodeInfo.Architecture = word(), labels(), word()
	pods := make([]*corev1.Pod, 1+random.IntN(4))
	for i := range pods {
		pods[i] = &corev1.Pod{Spec: corev1.PodSpec{NodeSelector: labels(), Containers: []corev1.Container{{Image: word()}}}}
		pods[i].Name, pods[i].Labels = word(), labels()
	}
	return node, pods
}

// askRule places the first pod beside the others.
func askRule(r scheduler.Rule, node *corev1.Node, pods []*corev1.Pod) scheduler.Answer {
	var neighbours []string
	for _, pod := range pods[1:] {
		if r.Reads(scheduler.InputPods) {
			neighbours = append(neighbours, r.ViewPod(scheduler.InputPods, pod))
		}
	}
	return r.Evaluate(r.ViewPod(scheduler.InputPod, pods[0]), r.ViewNode(node), neighbours)
}

func rejectRules(t *testing.T, texts ...string) []*pluginRule {
	t.Helper()
	written := files{}
	for i, text := range texts {
		written[fmt.Sprintf("p%d.rego", i)] = fmt.Sprintf("package schedtest.plugins.p%d\n\n%s\n", i, text)
	}
	set, errs := load(t, written)
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	plugins, rules := set.Plugins(), make([]*pluginRule, len(texts))
	for i := range rules {
		rules[i] = plugins[fmt.Sprint("p", i)].Reject.(*pluginRule)
	}
	return rules
}

func TestViewsGiveTheAnswersOfTheWholeInput(t *testing.T) {
	all := &projection{whole: true}
	for i, rule := range rejectRules(t, waysToRead...) {
		plain := &pluginRule{query: rule.query, read: rule.read, inputs: map[string]*projection{scheduler.InputPod: all, inputNode: all, scheduler.InputPods: all}}
		plain.terms.Limit = cachedObjects
		random, answers := rand.New(rand.NewPCG(uint64(i), 0)), map[string]bool{}
		for range 40 {
			node, pods := randomObjects(random)
			got, want := askRule(rule, node, pods), askRule(plain, node, pods)
			if want.Err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%s\ngives %v, but on the whole input %v", waysToRead[i], got, want)
			}
			answers[strings.Join(got.Reasons, ",")] = true
		}
		if len(answers) < 2 {
			t.Errorf("%s\nalways gives %v", waysToRead[i], answers)
		}
	}
}

func TestAViewHoldsOnlyWhatIsRead(t *testing.T) {
	rule := rejectRules(t, `reject contains "full" if { some c in input.pod.spec.containers; c.image == "a"; count(input.pods) > 3 }`)[0]
	pod := &corev1.Pod{Spec: corev1.PodSpec{Hostname: "h", Containers: []corev1.Container{{Name: "main", Image: "a"}}}}
	got := []string{rule.ViewPod(scheduler.InputPod, pod), rule.ViewPod(scheduler.InputPods, pod), rule.ViewNode(&corev1.Node{})}
	if want := []string{`{"spec":{"containers":[{"image":"a"}]}}`, "{}", "{}"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
