package autoscaler

import (
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

const (
	defaultTolerance = 0.1
	// metricsWindow is how long a pod must have been ready for its cpu to count, while it is
	// younger than cpuInitialization.
	metricsWindow     = 15 * time.Second
	cpuInitialization = 5 * time.Minute
)

// podGroup counts the pods of one template that an HPA selects.
type podGroup struct {
	template *cluster.Template
	// usage is nil if the pods have no metrics. Otherwise sharers pods share it.
	usage   *usage
	sharers int64
	// Those that are running include those that are warming up. Silent ones are on a failed node.
	pending, running, warming, silent int64
}

// measurement is what one sync of an HPA sees.
type measurement struct {
	*Autoscalers
	st     *cluster.State
	hpa    *hpa
	target cluster.WorkloadID
	pods   []podGroup
	// current is the target's spec.replicas.
	current int32
	// The HPA ignores ratios from lowest to highest.
	lowest, highest float64
	// warmAt is when a pod's cpu next begins to count.
	warmAt time.Duration
	why    *account
}

func (a *Autoscalers) measure(st *cluster.State, h *hpa, target cluster.WorkloadID, why *account) *measurement {
	m := &measurement{
		Autoscalers: a, st: st, hpa: h, target: target, current: st.Workloads[target].Replicas,
		lowest: 1 - tolerance(nil), highest: 1 + tolerance(nil), warmAt: cluster.Never, why: why,
	}
	if b := h.spec.Behavior; b != nil {
		m.lowest, m.highest = 1-tolerance(b.ScaleDown), 1+tolerance(b.ScaleUp)
	}
	for t := range st.Matching(h.object.Namespace, st.Workloads[target].Selector) {
		// Bare pods may share a template, though each has usage of its own.
		owner := cluster.NoWorkload
		for _, p := range st.PodsWith(t) {
			if p.Owner != owner {
				owner = p.Owner
				m.pods = append(m.pods, m.groupOf(t, owner))
			}
			m.count(&m.pods[len(m.pods)-1], p)
		}
	}
	return m
}

func tolerance(rules *autoscalingv2.HPAScalingRules) float64 {
	if rules == nil || rules.Tolerance == nil {
		return defaultTolerance
	}
	return rules.Tolerance.AsApproximateFloat64()
}

func (m *measurement) groupOf(t *cluster.Template, owner cluster.WorkloadID) podGroup {
	g := podGroup{template: t, usage: m.usageOf(owner)}
	if g.usage == nil {
		g.usage = m.usageOf(m.st.Top(owner))
	}
	if g.usage != nil {
		g.sharers = runningUnder(m.st, g.usage.workload)
	}
	return g
}

func (m *measurement) count(g *podGroup, p *cluster.Pod) {
	switch {
	case p.Terminating:
	case p.Pending():
		g.pending++
	case !p.Ready:
		g.silent++
	default:
		g.running++
		if warm := min(p.ReadySince+metricsWindow, p.Started+cpuInitialization); warm > m.st.Now {
			g.warming++
			m.warmAt = min(m.warmAt, warm)
		}
	}
}

// propose is the most that any metric asks for. A metric that cannot be read stops a scale-down.
func (m *measurement) propose() (replicas int32, ok bool) {
	metrics, unread := m.hpa.spec.Metrics, 0
	for i := range metrics {
		if asked, ok := m.ask(&metrics[i]); ok {
			replicas = max(replicas, asked)
		} else {
			unread++
		}
	}
	switch {
	case unread == len(metrics):
		return 0, false
	case unread > 0 && replicas < m.current:
		m.why.addf("there is no scale-down while a metric cannot be read")
		return 0, false
	case len(metrics)-unread > 1:
		m.why.addf("the highest is %d", replicas)
	}
	return replicas, true
}

func (m *measurement) ask(metric *autoscalingv2.MetricSpec) (int32, bool) {
	switch {
	case metric.Resource != nil:
		return m.askOfPods(resourceMetric(metric.Resource.Name, "", &metric.Resource.Target))
	case metric.ContainerResource != nil:
		source := metric.ContainerResource
		return m.askOfPods(resourceMetric(source.Name, source.Container, &source.Target))
	case metric.Pods != nil && metric.Pods.Target.AverageValue != nil:
		return m.askOfPods(podMetric{name: metric.Pods.Metric.Name, target: milli(*metric.Pods.Target.AverageValue)})
	case metric.Object != nil:
		// Only an Object metric's target is read by its type.
		target := metric.Object.Target
		if target.Type != autoscalingv2.ValueMetricType {
			target.Value = nil
		}
		if target.Type != autoscalingv2.AverageValueMetricType {
			target.AverageValue = nil
		}
		return m.askOfValue(metric.Object.Metric.Name, &target, false)
	case metric.External != nil:
		return m.askOfValue(metric.External.Metric.Name, &metric.External.Target, true)
	}
	m.why.addf("a metric has no source or no target")
	return 0, false
}

func resourceMetric(name corev1.ResourceName, container string, target *autoscalingv2.MetricTarget) podMetric {
	metric := podMetric{name: string(name), container: container, isResource: true}
	if target.AverageValue != nil {
		metric.target = milli(*target.AverageValue)
	} else if target.AverageUtilization != nil {
		metric.target, metric.utilization = int64(*target.AverageUtilization), true
	}
	return metric
}

func (m *measurement) tolerates(ratio float64) bool { return m.lowest <= ratio && ratio <= m.highest }

func (m *measurement) tolerated(subject string, ratio float64) (int32, bool) {
	m.why.addf("%s, and the ratio %.3f is within the tolerance (%.4g to %.4g)", subject, ratio, m.lowest, m.highest)
	return m.current, true
}

// value reads an Object or External metric: the target's, or else that of the first workload that has it.
func (m *measurement) value(name string, anyNamespace bool) (int64, bool) {
	from := m.usageOf(m.target)
	for i := 0; from == nil || !from.has(name); i++ {
		if i == len(m.usages) {
			return 0, false
		}
		if from = &m.usages[i]; !anyNamespace && m.st.Workloads[from.workload].Namespace != m.hpa.object.Namespace {
			from = nil
		}
	}
	return from.metrics[name].sum(runningUnder(m.st, from.workload)), true
}

func (u *usage) has(metric string) bool {
	_, ok := u.metrics[metric]
	return ok
}

// askOfValue handles a metric that is one number for the whole workload.
func (m *measurement) askOfValue(name string, target *autoscalingv2.MetricTarget, anyNamespace bool) (int32, bool) {
	value, ok := m.value(name, anyNamespace)
	switch {
	case !ok:
		m.noUsage(name)
		return 0, false
	case target.AverageValue != nil:
		return m.askOfAverage(reading{name, value}, reading{name, milli(*target.AverageValue)})
	case target.Value != nil:
		return m.askOfTotal(reading{name, value}, reading{name, milli(*target.Value)})
	}
	m.why.addf("the target of %s has no value of its type", name)
	return 0, false
}

func (m *measurement) askOfAverage(value, target reading) (int32, bool) {
	var pods int32
	for _, p := range m.st.PodsUnder(m.target) {
		if !p.Terminating {
			pods++
		}
	}
	subject := m.why.sprintf("%s is %s for %s against a target of %s each", value.metric, value, count{int(pods), "pod"}, target)
	if ratio := float64(value.milli) / (float64(target.milli) * float64(pods)); m.tolerates(ratio) {
		m.tolerated(subject, ratio)
		return pods, true
	}
	replicas := ceilReplicas(float64(value.milli) / float64(target.milli))
	m.why.addf("%s, so ceil(%s/%s) = %d", subject, value, target, replicas)
	return replicas, true
}

func (m *measurement) askOfTotal(value, target reading) (int32, bool) {
	subject := m.why.sprintf("%s is %s against a target of %s", value.metric, value, target)
	ratio, ready := float64(value.milli)/float64(target.milli), int64(1)
	if m.current > 0 {
		if m.tolerates(ratio) {
			return m.tolerated(subject, ratio)
		}
		if len(m.pods) == 0 {
			m.why.addf("%s, but there are no pods", subject)
			return 0, false
		}
		ready = 0
		for _, g := range m.pods {
			ready += g.running
		}
	}
	replicas := ceilReplicas(ratio * float64(ready))
	m.why.addf("%s, so ceil(%d × %s/%s) = %d", subject, ready, value, target, replicas)
	return replicas, true
}

func (m *measurement) noUsage(metric string) {
	if m.usageOf(m.target) == nil {
		m.why.addf("no metrics for %s, since no `usage` step has named %s", metric, m.st.Workloads[m.target].Ref())
	} else {
		m.why.addf("no metrics for %s, which the last `usage` of %s leaves out", metric, m.st.Workloads[m.target].Ref())
	}
}
