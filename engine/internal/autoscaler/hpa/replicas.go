package hpa

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/quantity"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/usage"
)

// podMetric is a metric that each pod reports: Resource, ContainerResource or Pods.
type podMetric struct {
	name, container string
	isResource      bool
	// target is a percentage of the request with utilization, and otherwise thousandths.
	target      int64
	utilization bool
}

func (p podMetric) String() string {
	if p.container != "" {
		return p.name + " of " + p.container
	}
	return p.name
}

func (p podMetric) show(level int64) string {
	if p.utilization {
		return strconv.FormatInt(level, 10) + "%"
	}
	return quantity.Reading{Metric: p.name, Milli: level}.String()
}

// of is what each running pod of a group reports.
func (p podMetric) of(g *podGroup) (int64, bool) {
	named := func(c corev1.Container) bool { return c.Name == p.container }
	if g.usage == nil || g.running == 0 || p.container != "" && slices.IndexFunc(g.template.Pod.Spec.Containers, named) != 0 {
		return 0, false
	}
	if p.isResource && !slices.Contains(quantity.Names[:], corev1.ResourceName(p.name)) {
		return 0, false
	}
	return g.usage.Each(p.name, g.sharers)
}

// sums adds up some pods.
type sums struct{ pods, used, requested int64 }

func (t *sums) add(pods, used, requested int64) {
	t.pods += pods
	t.used = quantity.Add(t.used, quantity.MulDiv(used, pods, 1))
	t.requested = quantity.Add(t.requested, quantity.MulDiv(requested, pods, 1))
}

func (t *sums) include(other sums) {
	t.pods, t.used, t.requested = t.pods+other.pods, quantity.Add(t.used, other.used), quantity.Add(t.requested, other.requested)
}

// level is the utilization in whole percent or the average, and its ratio to the target.
func (p podMetric) level(t sums) (level int64, ratio float64) {
	if level = t.used / t.pods; p.utilization {
		level = min(quantity.MulDiv(t.used, 100, t.requested), math.MaxInt32)
	}
	return level, float64(level) / float64(p.target)
}

// groupedPods sorts the pods as groupPods in replica_calculator.go does. The usage of the missing
// is what the controller assumes of them on the way down.
type groupedPods struct{ ready, unready, missing sums }

func (m *measurement) groupPods(metric podMetric) (all groupedPods, noRequest string) {
	for i := range m.pods {
		g := &m.pods[i]
		request, assumed := int64(0), metric.target
		if metric.utilization {
			var problem string
			if request, problem = requestOf(g.template.Pod, corev1.ResourceName(metric.name), metric.container); problem != "" {
				noRequest = max(noRequest, problem)
			}
			assumed = quantity.MulDiv(request, max(100, metric.target), 100)
		}
		all.unready.add(g.pending, 0, request)
		all.missing.add(g.silent, assumed, request)
		switch used, ok := metric.of(g); {
		case !ok:
			all.missing.add(g.running, assumed, request)
		case metric.isResource && metric.name == string(corev1.ResourceCPU):
			all.unready.add(g.warming, 0, request)
			all.ready.add(g.running-g.warming, used, request)
		default:
			all.ready.add(g.running, used, request)
		}
	}
	return all, noRequest
}

// requestOf is what utilization is measured against, in thousandths: calculateRequests in replica_calculator.go.
func requestOf(pod *corev1.Pod, name corev1.ResourceName, container string) (request int64, problem string) {
	if container == "" && resourcehelper.IsPodLevelRequestsSet(pod) {
		q, ok := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})[name]
		if !ok {
			return 0, fmt.Sprintf("missing pod-level request for %s", name)
		}
		return quantity.Milli(q), ""
	}
	found := false
	for kind, list := range [][]corev1.Container{pod.Spec.Containers, pod.Spec.InitContainers} {
		for i := range list {
			c := &list[i]
			keepsRunning := kind == 0 || c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
			if !keepsRunning || container != "" && container != c.Name {
				continue
			}
			q, ok := c.Resources.Requests[name]
			if !ok {
				return 0, fmt.Sprintf("missing request for %s in container %s", name, c.Name)
			}
			request, found = quantity.Add(request, quantity.Milli(q)), true
		}
	}
	if !found {
		return 0, fmt.Sprintf("the pods have no container %s", container)
	}
	return request, ""
}

func (m *measurement) askOfPods(metric podMetric) (int32, bool) {
	all, noRequest := m.groupPods(metric)
	switch {
	case metric.target <= 0:
		m.why.Addf("%s has no target", metric)
	case noRequest != "":
		m.why.Addf("no request to measure %s against (%s)", metric, noRequest)
	case all.ready.pods == 0:
		m.explainSilence(metric, all)
	case metric.utilization && all.ready.requested == 0:
		m.why.Addf("no request to measure %s against (it is zero)", metric)
	default:
		return m.replicasFor(metric, all)
	}
	return 0, false
}

func (m *measurement) explainSilence(metric podMetric, all groupedPods) {
	switch u := m.usage.Of(m.target); {
	case u == nil || !u.Has(metric.name):
		m.noUsage(metric.name)
	case usage.RunningUnder(m.st, m.target) == 0:
		m.why.Addf("no metrics for %s, since no pod is running", metric)
	case metric.container != "" && all.missing.pods > 0:
		m.why.Addf("no metrics for %s, since `usage` is booked to the first container", metric)
	case metric.name == string(corev1.ResourceCPU):
		m.why.Addf("no metrics for %s, since no pod has been ready for %s", metric, autoscaler.Span(metricsWindow))
	default:
		m.why.Addf("no metrics for %s, since the only resource metrics are cpu and memory", metric)
	}
}

// replicasFor is GetResourceReplicas and calcPlainMetricReplicas in replica_calculator.go. Pods
// that tell nothing are assumed to oppose the change.
func (m *measurement) replicasFor(metric podMetric, all groupedPods) (int32, bool) {
	counted := all.ready
	level, ratio := metric.level(counted)
	subject := m.why.Sprintf("%s is %s on %s against a target of %s", metric, metric.show(level), autoscaler.Count(int(counted.pods), "pod"), metric.show(metric.target))
	cautious := all.missing.pods > 0 || all.unready.pods > 0 && ratio > 1
	first := ratio
	if cautious && ratio != 1 {
		assumption := "busy"
		if ratio > 1 {
			all.missing.used, assumption = 0, "idle"
			counted.include(all.unready)
		}
		counted.include(all.missing)
		level, ratio = metric.level(counted)
		subject = m.why.Sprintf("%s, or %s with %d more, not ready or with no metrics, taken as %s", subject, metric.show(level), counted.pods-all.ready.pods, assumption)
	}
	if m.tolerates(ratio) {
		return m.tolerated(subject, ratio)
	}
	replicas := ceilReplicas(ratio * float64(counted.pods))
	if cautious && ((first < 1) != (ratio < 1) || ratio < 1 && replicas > m.current || ratio > 1 && replicas < m.current) {
		m.why.Addf("%s, which points the other way", subject)
		return m.current, true
	}
	m.why.Addf("%s, so ceil(%d × %s/%s) = %d", subject, counted.pods, metric.show(level), metric.show(metric.target), replicas)
	return replicas, true
}

func ceilReplicas(x float64) int32 { return int32(min(math.Ceil(x), math.MaxInt32)) }
