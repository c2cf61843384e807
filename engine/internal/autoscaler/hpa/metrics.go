package hpa

import (
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/quantity"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/usage"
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
	usage   *usage.Workload
	sharers int64
	// Those that are running include those that are warming up. Silent ones are on a failed node.
	pending, running, warming, silent int64
}

// measurement is what one sync of an HPA sees.
type measurement struct {
	host   autoscaler.Host
	usage  *usage.Store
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
	why    *autoscaler.Explanation
}

func measure(host autoscaler.Host, h *hpa, target cluster.WorkloadID, why *autoscaler.Explanation) *measurement {
	st := host.State()
	m := &measurement{
		host: host, usage: host.Usage(), st: st, hpa: h, target: target, current: st.Workloads[target].Replicas,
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
	g := podGroup{template: t, usage: m.usage.Of(owner)}
	if g.usage == nil {
		g.usage = m.usage.Of(m.st.Top(owner))
	}
	if g.usage != nil {
		g.sharers = usage.RunningUnder(m.st, g.usage.ID)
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

// propose is the most that any metric asks for: computeReplicasForMetrics in horizontal.go. A
// metric that cannot be read stops a scale-down.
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
		m.why.Addf("there is no scale-down while a metric cannot be read")
		return 0, false
	case len(metrics)-unread > 1:
		m.why.Addf("the highest is %d", replicas)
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
		return m.askOfPods(podMetric{name: metric.Pods.Metric.Name, target: quantity.Milli(*metric.Pods.Target.AverageValue)})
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
	m.why.Addf("a metric has no source or no target")
	return 0, false
}

func resourceMetric(name corev1.ResourceName, container string, target *autoscalingv2.MetricTarget) podMetric {
	metric := podMetric{name: string(name), container: container, isResource: true}
	if target.AverageValue != nil {
		metric.target = quantity.Milli(*target.AverageValue)
	} else if target.AverageUtilization != nil {
		metric.target, metric.utilization = int64(*target.AverageUtilization), true
	}
	return metric
}

func (m *measurement) tolerates(ratio float64) bool { return m.lowest <= ratio && ratio <= m.highest }

func (m *measurement) tolerated(subject string, ratio float64) (int32, bool) {
	m.why.Addf("%s, and the ratio %.3f is within the tolerance (%.4g to %.4g)", subject, ratio, m.lowest, m.highest)
	return m.current, true
}

// value reads an Object or External metric: its adapter's, or the target's, or else that of the first workload that has it.
func (m *measurement) value(name string, anyNamespace bool) (int64, bool) {
	for _, l := range m.host.Loops() {
		if adapter, ok := l.(autoscaler.MetricsAdapter); ok {
			if value, known, served := adapter.ExternalMetric(m.hpa.object.Key, m.target, name); served {
				return value, known
			}
		}
	}
	from := m.usage.Of(m.target)
	for i := 0; from == nil || !from.Has(name); i++ {
		if i == len(m.usage.All()) {
			return 0, false
		}
		if from = &m.usage.All()[i]; !anyNamespace && m.st.Workloads[from.ID].Namespace != m.hpa.object.Namespace {
			from = nil
		}
	}
	return from.Total(m.st, name), true
}

// askOfValue handles a metric that is one number for the whole workload.
func (m *measurement) askOfValue(name string, target *autoscalingv2.MetricTarget, anyNamespace bool) (int32, bool) {
	value, ok := m.value(name, anyNamespace)
	switch {
	case !ok:
		m.noUsage(name)
		return 0, false
	case target.AverageValue != nil:
		return m.askOfAverage(quantity.Reading{Metric: name, Milli: value}, quantity.Reading{Metric: name, Milli: quantity.Milli(*target.AverageValue)})
	case target.Value != nil:
		return m.askOfTotal(quantity.Reading{Metric: name, Milli: value}, quantity.Reading{Metric: name, Milli: quantity.Milli(*target.Value)})
	}
	m.why.Addf("the target of %s has no value of its type", name)
	return 0, false
}

// askOfAverage is GetExternalPerPodMetricReplicas in replica_calculator.go.
func (m *measurement) askOfAverage(value, target quantity.Reading) (int32, bool) {
	var pods int32
	for _, p := range m.st.PodsUnder(m.target) {
		if !p.Terminating {
			pods++
		}
	}
	subject := m.why.Sprintf("%s is %s for %s against a target of %s each", value.Metric, value, autoscaler.Count(int(pods), "pod"), target)
	if ratio := float64(value.Milli) / (float64(target.Milli) * float64(pods)); m.tolerates(ratio) {
		m.tolerated(subject, ratio)
		return pods, true
	}
	replicas := ceilReplicas(float64(value.Milli) / float64(target.Milli))
	m.why.Addf("%s, so ceil(%s/%s) = %d", subject, value, target, replicas)
	return replicas, true
}

// askOfTotal is getUsageRatioReplicaCount in replica_calculator.go.
func (m *measurement) askOfTotal(value, target quantity.Reading) (int32, bool) {
	subject := m.why.Sprintf("%s is %s against a target of %s", value.Metric, value, target)
	ratio, ready := float64(value.Milli)/float64(target.Milli), int64(1)
	if m.current > 0 {
		if m.tolerates(ratio) {
			return m.tolerated(subject, ratio)
		}
		if len(m.pods) == 0 {
			m.why.Addf("%s, but there are no pods", subject)
			return 0, false
		}
		ready = 0
		for _, g := range m.pods {
			ready += g.running
		}
	}
	replicas := ceilReplicas(ratio * float64(ready))
	m.why.Addf("%s, so ceil(%d × %s/%s) = %d", subject, ready, value, target, replicas)
	return replicas, true
}

func (m *measurement) noUsage(metric string) {
	if m.usage.Of(m.target) == nil {
		m.why.Addf("no metrics for %s, since no `usage` step has named %s", metric, m.st.Workloads[m.target].Ref())
	} else {
		m.why.Addf("no metrics for %s, which the last `usage` of %s leaves out", metric, m.st.Workloads[m.target].Ref())
	}
}
