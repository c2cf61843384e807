package expect

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

// requests is the effective request of each pod.
type requests struct{ amounts }

func readRequests(r scenario.Reader, n *document.Node) podCheck { return requests{readAmounts(r, n)} }

func (c requests) evaluate(v *evaluator, g *group) mismatch {
	for _, name := range slices.Sorted(maps.Keys(c.amounts)) {
		want := c.amounts[name]
		var wrong []cluster.PodID
		for _, id := range g.live {
			if !want.Holds(*request(v.Pods[id].Template, name)) {
				wrong = append(wrong, id)
			}
		}
		if len(wrong) == 0 {
			continue
		}
		return func() Failure {
			v.sortPods(wrong)
			t := v.Pods[wrong[0]].Template
			return Failure{
				Message: fmt.Sprintf("expected a %s request of %s, but that of %s is %s", name, want.Text, v.podName(wrong[0]), request(t, name)),
				Why:     append(requestParts(&t.Pod.Spec, corev1.ResourceName(name)), v.world.Autoscalers.Explain(v.State, v.Pods[wrong[0]].Owner)...),
			}
		}
	}
	return nil
}

func request(t *cluster.Template, name string) *resource.Quantity {
	return cluster.Quantity(corev1.ResourceName(name), t.Requests.Of(corev1.ResourceName(name)))
}

// requestParts lists what goes into a pod's effective request, after admission.
func requestParts(spec *corev1.PodSpec, name corev1.ResourceName) []string {
	var parts []string
	add := func(what string, list corev1.ResourceList) {
		if q, ok := list[name]; ok {
			parts = append(parts, what+": "+q.String())
		}
	}
	if spec.Resources != nil {
		add("the pod's own request, which overrides its containers'", spec.Resources.Requests)
	}
	for _, c := range spec.InitContainers {
		if c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways {
			add("sidecar "+c.Name, c.Resources.Requests)
		} else {
			add("init container "+c.Name+", which counts only if it is the largest", c.Resources.Requests)
		}
	}
	for _, c := range spec.Containers {
		add("container "+c.Name, c.Resources.Requests)
	}
	add("the runtime's overhead", spec.Overhead)
	if parts == nil {
		return []string{fmt.Sprintf("no container requests %s", name)}
	}
	return parts
}
