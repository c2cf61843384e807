package keda

import (
	"maps"
	"strings"
	"testing"
)

func TestResolve(t *testing.T) {
	for _, c := range []struct {
		kind               string
		metadata           map[string]string
		target, activation int64
		unsimulated        string
	}{
		{kind: "kafka", target: 10_000},
		{kind: "prometheus", metadata: map[string]string{"threshold": "0.5", "activationThreshold": "2"}, target: 500, activation: 2000},
		{kind: "rabbitmq", metadata: map[string]string{"queueLength": "3"}, target: 3000},
		{kind: "datadog", metadata: map[string]string{"queryValue": "7", "activationQueryValue": "1"}, target: 7000, activation: 1000},
		{kind: "memory", metadata: map[string]string{"type": "AverageValue", "value": "1Ki"}, target: 1024_000},
		{kind: "prometheus", unsimulated: "it has no threshold"},
		{kind: "prometheus", metadata: map[string]string{"threshold": "NaN"}, unsimulated: "no number"},
		{kind: "kafka", metadata: map[string]string{"lagThreshhold": "5"}, unsimulated: `did you mean "lagThreshold"?`},
		{kind: "redis", metadata: map[string]string{"listLengthFromEnv": "N"}, unsimulated: "from the environment"},
		{kind: "promethues", unsimulated: `did you mean "prometheus"?`}, //nolint:misspell // the typo is the test
		{kind: "cpu", metadata: map[string]string{"value": "50"}, unsimulated: "metricType"},
		{kind: "cron", metadata: map[string]string{"start": "0 8 * * *", "end": "0 9 * * *", "desiredReplicas": "2"}, unsimulated: "no timezone"},
		{kind: "cron", metadata: map[string]string{"start": "0 8 * * *", "end": "0 9 * * *", "timezone": "Mars/Olympus"}, unsimulated: "timezone"},
	} {
		got := trigger{Type: c.kind, Metadata: c.metadata}
		got.resolve(false)
		if c.unsimulated == "" && (got.unsimulated != "" || got.target != c.target || got.activation != c.activation) || !strings.Contains(got.unsimulated, c.unsimulated) {
			t.Errorf("%s %v: got %+v", c.kind, c.metadata, got)
		}
	}
}

func TestStripDropsAddressesAndQueries(t *testing.T) {
	s := Spec{Triggers: []trigger{{Type: "prometheus", Metadata: map[string]string{"threshold": "1", "serverAddress": "secret"}}}}
	if kept := s.Strip().Triggers[0].Metadata; !maps.Equal(kept, map[string]string{"threshold": "1"}) {
		t.Errorf("it kept %v", kept)
	}
}
