package autoscaler

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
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
	return reading{p.name, level}.String()
}

// of is what each running pod of a group reports.
func (p podMetric) of(g *podGroup) (int64, bool) {
	named := func(c corev1.Container) bool { return c.Name == p.container }
	if g.usage == nil || g.running == 0 || p.container != "" && slices.IndexFunc(g.template.Pod.Spec.Containers, named) != 0 {
		return 0, false
	}
	if p.isResource && !slices.Contains(resourceNames[:], corev1.ResourceName(p.name)) {
		return 0, false
	}
	l, ok := g.usage.metrics[p.name]
	return l.perPod(g.sharers), ok
}

// tally sums over some pods.
type tally struct{ pods, used, requested int64 }

func (t *tally) add(pods, used, requested int64) {
	t.pods += pods
	t.used = plus(t.used, mulDiv(used, pods, 1))
	t.requested = plus(t.requested, mulDiv(requested, pods, 1))
}

func (t *tally) include(other tally) {
	t.pods, t.used, t.requested = t.pods+other.pods, plus(t.used, other.used), plus(t.requested, other.requested)
}

// level is the utilization in whole percent or the average, and its ratio to the target.
func (p podMetric) level(t tally) (level int64, ratio float64) {
	if level = t.used / t.pods; p.utilization {
		level = min(mulDiv(t.used, 100, t.requested), math.MaxInt32)
	}
	return level, float64(level) / float64(p.target)
}

// podTallies sorts the pods as the controller does. The usage of the missing is what it assumes
// of them on the way down.
type podTallies struct{ ready, unready, missing tally }

func (m *measurement) tally(metric podMetric) (all podTallies, noRequest string) {
	for i := range m.pods {
		g := &m.pods[i]
		request, assumed := int64(0), metric.target
		if metric.utilization {
			var problem string
			if request, problem = requestOf(g.template.Pod, corev1.ResourceName(metric.name), metric.container); problem != "" {
				noRequest = max(noRequest, problem)
			}
			assumed = mulDiv(request, max(100, metric.target), 100)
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

// requestOf is what utilization is measured against, in thousandths.
func requestOf(pod *corev1.Pod, name corev1.ResourceName, container string) (request int64, problem string) {
	if container == "" && resourcehelper.IsPodLevelRequestsSet(pod) {
		q, ok := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})[name]
		if !ok {
			return 0, fmt.Sprintf("missing pod-level request for %s", name)
		}
		return milli(q), ""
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
			request, found = plus(request, milli(q)), true
		}
	}
	if !found {
		return 0, fmt.Sprintf("the pods have no container %s", container)
	}
	return request, ""
}

func (m *measurement) askOfPods(metric podMetric) (int32, bool) {
	all, noRequest := m.tally(metric)
	switch {
	case metric.target <= 0:
		m.why.addf("%s has no target", metric)
	case noRequest != "":
		m.why.addf("no request to measure %s against (%s)", metric, noRequest)
	case all.ready.pods == 0:
		m.explainSilence(metric, all)
	case metric.utilization && all.ready.requested == 0:
		m.why.addf("no request to measure %s against (it is zero)", metric)
	default:
		return m.replicasFor(metric, all)
	}
	return 0, false
}

func (m *measurement) explainSilence(metric podMetric, all podTallies) {
	switch u := m.usageOf(m.target); {
	case u == nil || !u.has(metric.name):
		m.noUsage(metric.name)
	case runningUnder(m.st, m.target) == 0:
		m.why.addf("no metrics for %s, since no pod is running", metric)
	case metric.container != "" && all.missing.pods > 0:
		m.why.addf("no metrics for %s, since `usage` is booked to the first container", metric)
	case metric.name == string(corev1.ResourceCPU):
		m.why.addf("no metrics for %s, since no pod has been ready for %s", metric, span(metricsWindow))
	default:
		m.why.addf("no metrics for %s, since the only resource metrics are cpu and memory", metric)
	}
}

// replicasFor is the controller's formula. Pods that tell nothing are assumed to oppose the change.
func (m *measurement) replicasFor(metric podMetric, all podTallies) (int32, bool) {
	counted := all.ready
	level, ratio := metric.level(counted)
	subject := m.why.sprintf("%s is %s on %s against a target of %s", metric, metric.show(level), count{int(counted.pods), "pod"}, metric.show(metric.target))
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
		subject = m.why.sprintf("%s, or %s with %d more, not ready or with no metrics, taken as %s", subject, metric.show(level), counted.pods-all.ready.pods, assumption)
	}
	if m.tolerates(ratio) {
		return m.tolerated(subject, ratio)
	}
	replicas := ceilReplicas(ratio * float64(counted.pods))
	if cautious && ((first < 1) != (ratio < 1) || ratio < 1 && replicas > m.current || ratio > 1 && replicas < m.current) {
		m.why.addf("%s, which points the other way", subject)
		return m.current, true
	}
	m.why.addf("%s, so ceil(%d × %s/%s) = %d", subject, counted.pods, metric.show(level), metric.show(metric.target), replicas)
	return replicas, true
}
