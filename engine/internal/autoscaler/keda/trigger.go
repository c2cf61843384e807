package keda

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/quantity"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/cron"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

// scaler names the keys of a trigger's metadata that hold its target and its activation value.
type scaler struct {
	// targets are alternatives. The activation key is the one that is used, after "activation".
	targets []string
	// fallback is the target if none is written. Zero means that one must be.
	fallback float64
}

// scalers follows schema/generated/scalers-schema.json. It has those that compare one number with one target.
var scalers = func() map[string]scaler {
	all := map[string]scaler{}
	add := func(targets string, fallback float64, types ...string) {
		for _, name := range types {
			all[name] = scaler{strings.Fields(targets), fallback}
		}
	}
	add("threshold", 0, "prometheus", "loki", "new-relic", "dynatrace", "sumologic", "azure-data-explorer", "azure-log-analytics")
	add("threshold", 100, "graphite")
	add("lagThreshold", 10, "kafka", "apache-kafka", "nats-jetstream")
	add("queueLength", 5, "aws-sqs-queue", "azure-queue")
	add("messageCount", 5, "azure-servicebus")
	add("listLength", 5, "redis", "redis-cluster", "redis-sentinel")
	add("value queueLength", 20, "rabbitmq")
	add("value", 10, "gcp-pubsub")
	add("value", 100, "gcp-cloudtasks")
	add("value", 0, "beanstalkd", "etcd")
	add("targetValue queryValue", 0, "datadog")
	add("targetValue", 0, "metrics-api", "elasticsearch", "opensearch", "mssql", "aws-dynamodb", "azure-monitor", "azure-app-insights")
	add("targetValue", 5, "gcp-stackdriver", "gcp-spanner")
	add("targetQueryValue", 0, "postgresql", "cassandra", "clickhouse", "solr")
	add("queryValue", 0, "mysql", "mongodb", "couchdb")
	add("targetMetricValue", 0, "aws-cloudwatch")
	add("targetQueueSize", 10, "activemq")
	add("targetQueueSize", 5, "temporal")
	add("shardCount", 2, "aws-kinesis-stream", "aws-dynamodb-streams")
	add("blobCount", 5, "azure-blob")
	add("unprocessedEventThreshold", 64, "azure-eventhub")
	add("targetPipelinesQueueLength", 1, "azure-pipelines")
	add("targetObjectCount", 100, "gcp-storage")
	add("queueDepth", 20, "ibmmq")
	add("thresholdValue", 0, "influxdb")
	add("depthThreshold", 10, "nsq")
	add("msgBacklogThreshold", 10, "pulsar")
	return all
}()

const cronType = "cron"

var (
	cronKeys     = []string{"start", "end", "timezone", "desiredReplicas"}
	resourceKeys = []string{"value", "containerName", "type"}
)

type trigger struct {
	Type             string                         `json:"type"`
	Name             string                         `json:"name,omitempty"`
	MetricType       autoscalingv2.MetricTargetType `json:"metricType,omitempty"`
	UseCachedMetrics bool                           `json:"useCachedMetrics,omitempty"`
	Metadata         map[string]string              `json:"metadata"`

	// unsimulated says why its metric cannot be read here, if that is so.
	unsimulated string
	// target, activation and desired are in thousandths.
	target, activation, desired int64
	start, end                  cron.Schedule
}

func (t *trigger) isResource() bool { return t.Type == "cpu" || t.Type == "memory" }

// metric is its name in `usage` and in the HPA.
func (t *trigger) metric() string {
	if t.unsimulated != "" {
		return "a trigger that is not simulated"
	}
	return cmp.Or(t.Name, t.Type)
}

func activationKey(target string) string {
	return "activation" + strings.ToUpper(target[:1]) + target[1:]
}

// resolve reads the metadata. KEDA's webhook lets a mistake there pass, and the scaler then never starts.
func (t *trigger) resolve(hasFormula bool) {
	var err error
	t.target = 1000
	switch known, found := scalers[t.Type]; {
	case t.isResource():
		t.MetricType = cmp.Or(t.MetricType, autoscalingv2.MetricTargetType(t.Metadata["type"]))
		err = t.resolveResource()
	case hasFormula:
		err = errors.New("scalingModifiers has a formula")
	case t.MetricType != "" && t.MetricType != autoscalingv2.AverageValueMetricType && t.MetricType != autoscalingv2.ValueMetricType:
		err = errors.New("its metricType must be AverageValue or Value")
	case t.Type == cronType:
		err = t.resolveCron()
	case found:
		err = t.resolveThreshold(known)
	default:
		err = fmt.Errorf("the scaler %q is not known%s", t.Type, diag.Suggest(t.Type, slices.AppendSeq([]string{"cpu", "memory", cronType}, maps.Keys(scalers))))
	}
	if err != nil {
		t.unsimulated, t.target = err.Error(), 1000
	}
}

func (t *trigger) resolveResource() (err error) {
	switch t.MetricType {
	case autoscalingv2.UtilizationMetricType:
		t.target, err = t.number("value")
	case autoscalingv2.AverageValueMetricType:
		var amount resource.Quantity
		if amount, err = resource.ParseQuantity(t.Metadata["value"]); err != nil {
			return fmt.Errorf("its value %q is no quantity", t.Metadata["value"])
		}
		t.target = quantity.Milli(amount)
	default:
		return errors.New("its metricType must be Utilization or AverageValue")
	}
	if err == nil && t.target == 0 {
		return errors.New("it has no value")
	}
	return err
}

func (t *trigger) resolveCron() (err error) {
	zone := t.Metadata["timezone"]
	if zone == "" {
		return errors.New("it has no timezone, which KEDA requires")
	}
	if t.start, err = cron.Parse(t.Metadata["start"], zone); err != nil {
		return fmt.Errorf("its start or timezone cannot be read: %w", err)
	}
	if t.end, err = cron.Parse(t.Metadata["end"], zone); err != nil {
		return fmt.Errorf("its end cannot be read: %w", err)
	}
	if t.desired, err = t.number("desiredReplicas"); err == nil && (t.desired == 0 || t.Metadata["start"] == t.Metadata["end"]) {
		return errors.New("it needs desiredReplicas, and an end other than its start")
	}
	return err
}

func (t *trigger) resolveThreshold(known scaler) (err error) {
	keys := known.keys()
	for _, written := range slices.Sorted(maps.Keys(t.Metadata)) {
		if key, fromEnv := strings.CutSuffix(written, "FromEnv"); fromEnv && slices.Contains(keys, key) {
			return fmt.Errorf("its %s comes from the environment", key)
		}
		if meant := diag.Misspelt(written, keys); meant != "" {
			return fmt.Errorf("KEDA would not read its %q; did you mean %q?", written, meant) //nolint:staticcheck // it is a question to the user
		}
	}
	t.target = int64(known.fallback * 1000)
	for _, key := range slices.Backward(known.targets) {
		if t.Metadata[key] != "" {
			if t.target, err = t.number(key); err != nil {
				return err
			}
		}
		activation, err := t.number(activationKey(key))
		if t.activation = max(t.activation, activation); err != nil {
			return err
		}
	}
	if t.target == 0 {
		return fmt.Errorf("it has no %s", known.targets[0])
	}
	return nil
}

func (s scaler) keys() []string {
	keys := slices.Clone(s.targets)
	for _, key := range s.targets {
		keys = append(keys, activationKey(key))
	}
	return keys
}

// number is in thousandths, and 0 if the key is not written.
func (t *trigger) number(key string) (int64, error) {
	value, err := strconv.ParseFloat(cmp.Or(t.Metadata[key], "0"), 64)
	if err != nil || !(value >= 0) {
		return 0, fmt.Errorf("its %s %q is no number from 0 up", key, t.Metadata[key])
	}
	return int64(math.Round(min(value*1000, quantity.Max))), nil
}

func (t *trigger) followsClock(st *cluster.State) bool {
	return t.Type == cronType && t.unsimulated == "" && !st.Clock().IsZero()
}

// read gives its metric in thousandths, unless the scenario does not tell it. For cron it is
// GetMetricsAndActivity in pkg/scalers/cron_scaler.go.
func (t *trigger) read(host autoscaler.Host, target cluster.WorkloadID) (value int64, known bool) {
	st := host.State()
	if t.followsClock(st) {
		if t.start.Next(st.Date()).Before(t.end.Next(st.Date())) {
			return 0, true
		}
		return t.desired, true
	}
	if used := host.Usage().Of(target); used != nil && t.unsimulated == "" && used.Has(t.metric()) {
		return used.Total(st, t.metric()), true
	}
	return 0, false
}

// nextWindow is when a cron trigger next starts or ends.
func (s *Spec) nextWindow(st *cluster.State) time.Duration {
	next := cluster.Never
	for i := range s.Triggers {
		if t := &s.Triggers[i]; t.followsClock(st) {
			next = min(next, st.Instant(t.start.Next(st.Date())), st.Instant(t.end.Next(st.Date())))
		}
	}
	return next
}

// Strip leaves only what is simulated in the triggers' metadata, which often has addresses and queries.
func (s *Spec) Strip() *Spec {
	stripped := *s
	stripped.Triggers = slices.Clone(s.Triggers)
	for i := range stripped.Triggers {
		t := &stripped.Triggers[i]
		kept := scalers[t.Type].keys()
		if t.isResource() {
			kept = resourceKeys
		} else if t.Type == cronType {
			kept = cronKeys
		}
		t.Metadata = maps.Clone(t.Metadata)
		maps.DeleteFunc(t.Metadata, func(key, _ string) bool { return !slices.Contains(kept, strings.TrimSuffix(key, "FromEnv")) })
	}
	return &stripped
}
